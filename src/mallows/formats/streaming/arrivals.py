"""Rankings read as they arrive, in constant memory, for a monitor."""

import hashlib
import io
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

from mallows.base.errors import InputError
from mallows.formats import limits
from mallows.formats.finishing import new_names, renamed
from mallows.formats.options import ReadOptions
from mallows.formats.read import read_part
from mallows.formats.sources.cutting import records_end, split_records
from mallows.formats.sources.sniffing import container_of, sniff_records
from mallows.formats.sources.unpacking import packer_of
from mallows.formats.streaming.record_reader import HEAD_ROWS, CannotBeCutError, RecordReader, is_json
from mallows.rankings.comparisons import Comparisons
from mallows.rankings.rankings import Rankings
from mallows.rankings.reading import reading_details

# The first lines, on which it is judged whether the source can be read in parts.
_SNIFFED_LINES = 1000


class BadLineError(InputError):
    """One line cannot be read, though the lines around it can."""


@dataclass(frozen=True)
class Arrival:
    """The rankings in the bytes from `start` to `end`, or the `fault` of the one bad line there.

    `sha256` is the hash of the source up to `end`. Reading can go on from `end`, unless the source was read `is_whole`.
    """

    data: Rankings | None
    fault: str | None
    start: int
    end: int
    sha256: str
    is_whole: bool = False


class Arrivals:
    """Iterates over the rankings in `blocks` of bytes, in parts. It gives None for each block that ends no row.

    A format that does not hold one ranking on each line is read to its end first.

    Parameters
    ----------
    check : callable
        Raises `InputError` for rankings that cannot be used. The rows before them are still handed on.
    should_stop : callable
        Whether `blocks` ended on request, and not at the end of the source.
    counts_bad : bool
        Whether a bad line is handed on as a fault. Otherwise it raises `InputError`.
    may_grow, is_endless : bool
        Whether a last line without its end may yet be finished; and whether `blocks` waits for more.
    skip : int
        The rows that start before this byte have been read before.

    Attributes
    ----------
    unfinished : bool
        Whether the end of the source was left unread.
    """

    def __init__(
        self,
        blocks: Iterable[bytes],
        name: str,
        options: ReadOptions,
        check: Callable[[Rankings], object] = lambda data: None,
        should_stop: Callable[[], bool] = lambda: False,
        *,
        counts_bad: bool = False,
        may_grow: bool = False,
        is_endless: bool = False,
        skip: int = 0,
    ) -> None:
        self._blocks, self._name, self._options = iter(blocks), name, options
        self._check, self._should_stop, self._new_names = check, should_stop, new_names(options.rename)
        self._counts_bad, self._may_grow, self._is_endless, self._skip = counts_bad, may_grow, is_endless, skip
        self._reader: RecordReader | None = None
        self._first: Rankings | None = None
        self._remarks: list[str] = []
        self._skipped, self._repaired, self._doubtful = Counter[str](), Counter[str](), Counter[str]()
        # The options with the delimiter; and the records that have been read, their bytes and their hash.
        self._settled, self._done, self._position, self._digest = options, 0, 0, hashlib.sha256()
        self.unfinished = False

    @property
    def notes(self) -> tuple[str, ...]:
        """How the rows so far were read."""
        if self._first is None or self._first.reading is None:
            return tuple(self._remarks)
        reading = replace(self._first.reading, skipped=dict(+self._skipped), repaired=dict(+self._repaired))
        reading = replace(reading, doubtful=dict(sorted(self._doubtful.items())))
        return (*replace(self._first, reading=reading).notes, *self._remarks)

    def __iter__(self) -> Iterator[Arrival | None]:
        unread = b""
        try:
            for block in self._blocks:
                unread += block
                if self._reader is None and block:
                    self._sniff(unread)
                records, rest = split_records(unread, self._settled.delimiter) if block else ([], b"")
                if len(rest) > limits.MAX_LINE:
                    raise limits.line_too_long(f"A row of {self._name}")
                yield from self._parts(records) if records else [None]
                if records and self._reader:
                    unread = rest
        except CannotBeCutError:
            yield from self._uncut(unread)
        else:
            yield from self._last_parts(unread)

    def _uncut(self, head: bytes) -> Iterator[Arrival]:
        if self._is_endless:
            raise InputError(f"{self._name} does not hold one ranking on each line. Drop --follow, or log JSON Lines.")
        content = bytearray(head)
        for block in self._blocks:
            content += block
            if len(content) > limits.MAX_BYTES:
                raise limits.too_large(self._name, limits.MAX_BYTES)
        if self._may_grow and self._settled.delimiter:
            end = records_end(bytes(content), self._settled.delimiter)
            self.unfinished, content = bool(content[end:].strip()), content[:end]
        if not self._should_stop():
            yield self._whole(bytes(content))

    def _last_parts(self, unread: bytes) -> Iterator[Arrival]:
        """What remains at the end of the source, or at a stop."""
        records, rest = split_records(unread, self._settled.delimiter)
        may_go_on = self._may_grow or self._should_stop()
        # A line of JSON shows by its last bracket that it is whole. A row of a table shows nothing of the kind.
        if rest.strip() and (not may_go_on or (self._settled.delimiter is None and is_json(rest))):
            records.append(rest)
            if self._settled.delimiter:
                self._remarks.append(f"The last line of {self._name} has no line end, and was taken as finished.")
        else:
            self.unfinished = bool(rest.strip())
        filled = [record for record in records if record.strip()]
        if self._reader is None and filled and (self._counts_bad or self._skip):
            self._settle(records, is_last=True)
        if self._reader:
            yield from self._parts(records)
        # A header may have come, whose rows have yet to.
        elif len(filled) > 1 or (filled and (not may_go_on or is_json(filled[0]))):
            yield self._whole(b"".join(records))

    def _sniff(self, head: bytes) -> None:
        """Settle the delimiter, once `head` has a whole line."""
        if b"\0" in head or packer_of(head) or container_of(head) != "text":
            raise CannotBeCutError
        lines = split_records(head, None)[0][:_SNIFFED_LINES]
        # A bad first line must not make JSON Lines pass for a table. An array of records opens with a bracket.
        if (self._counts_bad or self._skip) and head.lstrip()[:2] not in (b"[\n", b"[\r", b"[[", b"[{"):
            lines = list(filter(is_json, lines)) or lines
        if b"".join(lines).strip():
            if (settled := sniff_records(b"".join(lines), self._name, self._options)) is None:
                raise CannotBeCutError
            self._settled = settled

    def _whole(self, content: bytes) -> Arrival:
        file = io.BytesIO(content)
        file.name = self._name
        data = self._finished(read_part(file, self._options))
        self._check(data)
        self._tally(data)
        return replace(self._arrival([content], data), is_whole=True)

    def _finished(self, data: Rankings | Comparisons) -> Rankings:
        if isinstance(data, Comparisons):
            raise InputError(f"{self._name} is a log of pairwise judgments. Give a stream of rankings.")
        if reading_details(data.reading).design:
            raise InputError(
                f"A monitor needs independent rows of equal weight, but {self._name} is read with weights, clusters or "
                "strata. Use `mallows table`, which allows for them."
            )
        return renamed(data, self._new_names)

    def _tally(self, data: Rankings) -> None:
        if self._first is None and len(data):
            self._first = data[0]
        if data.reading:
            self._skipped.update(data.reading.skipped)
            self._repaired.update(data.reading.repaired)
            self._doubtful.update(data.reading.doubtful)

    def _arrival(self, records: list[bytes], data: Rankings | None, fault: str | None = None) -> Arrival:
        """Move past `records`."""
        start, content = self._position, b"".join(records)
        self._digest.update(content)
        self._done, self._position = self._done + len(records), start + len(content)
        return Arrival(data, fault, start, self._position, self._digest.hexdigest())

    def _settle(self, records: list[bytes], *, is_last: bool = False) -> None:
        """Find the layout, unless more rows are needed for that."""
        try:
            reader = RecordReader.of(records, self._name, self._settled)
        except InputError:
            is_overdue = len(records) > HEAD_ROWS and any(map(bytes.strip, records))
            may_start_badly = (self._counts_bad or self._skip) and (
                is_overdue or is_last or not self._settled.delimiter
            )
            if may_start_badly and (found := RecordReader.past_bad(records, self._name, self._settled)):
                reader = found
            elif is_overdue:
                raise
            else:
                return
        # What is wrong with the whole source is no bad line.
        self._finished(reader.plan.apply(reader.table, keep_columns=False))
        self._reader = reader

    def _parts(self, records: list[bytes]) -> Iterator[Arrival]:
        if self._reader is None:
            self._settle(records)
        if self._reader is None:
            return
        starts = list(accumulate(map(len, records), initial=self._position))[:-1] if self._position < self._skip else []
        known = max(self._reader.header - self._done, bisect_left(starts, self._skip))
        self._arrival(records[:known], None)
        if records[known:]:
            yield from self._halved(self._reader, records[known:])

    def _halved(self, reader: RecordReader, records: list[bytes]) -> Iterator[Arrival]:
        """The rankings of `records`. They are halved around a bad one, so that the others still count."""
        try:
            read = reader.read(records, self._done)
            with reader.naming_the_row(self._done):
                data = self._finished(read)
                if len(data):
                    self._check(data)
        except InputError as error:
            if len(records) > 1:
                yield from self._halved(reader, records[: len(records) // 2])
                yield from self._halved(reader, records[len(records) // 2 :])
            elif self._counts_bad:
                yield self._arrival(records, None, str(error))
            else:
                raise BadLineError(str(error)) from None
        else:
            self._tally(data)
            yield self._arrival(records, data)
