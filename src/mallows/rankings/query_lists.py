"""A list for each query, without a table of the items: a million queries may name ten million documents."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from mallows.base.doubt import Doubt
from mallows.base.errors import InputError
from mallows.base.phrases import listing
from mallows.base.types import BoolArray, IntArray
from mallows.rankings.observations import column_of, rows_of
from mallows.rankings.rankings import Rankings
from mallows.rankings.reading import PASSED, Reading, source_of

# The names of a column of query ids, in lower case and without spaces or marks. The first that is present is taken.
QUERY_NAMES = ("queryid", "qid", "topicid", "query", "topic", "q", "querytext", "searchterm", "id")


def packed(names: Collection[str]) -> tuple[bytes, IntArray, IntArray]:
    """The names in one buffer of UTF-8, and where each starts and stops."""
    content = ("\0".join(names) + "\0").encode(errors="surrogatepass") if len(names) else b""
    stops = np.flatnonzero(np.frombuffer(content, np.uint8) == 0)
    if len(stops) != len(names):
        # A name holds the zero byte that ends the others.
        stops = np.cumsum([len(name.encode(errors="surrogatepass")) + 1 for name in names]) - 1
    return content, np.append(0, stops + 1)[:-1], stops


def item_keys(names: Collection[str]) -> IntArray:
    """A 64-bit hash of each name. Two names in one query share one with a chance of about 2⁻⁶⁴."""
    from mallows.kernels.cells import hash_cells

    content, starts, stops = packed(names)
    return hash_cells(np.frombuffer(content, np.uint8), starts, stops)


def spelled_id(value: Any) -> str:
    """An id as text, so that 7, 7.0 and "7" are one id whichever kind of file they came from."""
    if value is None or value != value:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def bare_name(name: str) -> str:
    """In lower case, and without spaces or marks."""
    return "".join(filter(str.isalnum, name.lower()))


def query_column(data: Rankings) -> str | None:
    """The column that names each row's query: a long table's own id, one with a usual name, or else the first."""
    if data.reading is None or data.reading.layout not in ("long", "trec"):
        bare = {bare_name(name): name for name in data.columns}
        for usual in QUERY_NAMES:
            if usual in bare:
                return bare[usual]
    return next(iter(data.columns), None)


@dataclass(frozen=True, eq=False, kw_only=True)
class QueryLists:
    """The lists of one system, stored end to end and best first.

    Attributes
    ----------
    source : str
        What messages call them.
    ids, segments : sequence of str, or None
        Each list's query, from the column `id_column`, and its segment.
    keys, tied : arrays
        For each entry, its `item_keys` value, and whether it is level with the entry before it.
    offsets : array
        List r is ``keys[offsets[r]:offsets[r + 1]]``.
    name_of : callable
        The item of an entry, by the entry's index.
    skipped, closed_gaps : int
        The rows that reading left out, and those in which it moved items up into a blank place.
    """

    source: str
    ids: Sequence[str] | None
    id_column: str | None
    segments: Sequence[str] | None
    keys: IntArray
    tied: BoolArray
    offsets: IntArray
    name_of: Callable[[int], str]
    notes: tuple[str, ...] = ()
    skipped: int = 0
    closed_gaps: int = 0

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @classmethod
    def of(cls, data: Rankings, role: str, query: str | None = None, by: str | None = None) -> Self:
        """From rankings, which messages call `role` unless they came from a file. `query` and `by` name columns."""
        rows, source, id_column = rows_of(data), source_of(data, role), query or query_column(data)
        if id_column is None and (rows.counts != 1).any():
            raise InputError(f"The rows of {source} are a tally, so they name no query. Give one list for each query.")
        notes = _reading_notes(data.reading) if data.reading else []
        if (rows.counts != 1).any():
            notes.insert(0, f"Each query of {source} counts once, whatever its count.")
        return cls(
            source=source,
            ids=None if id_column is None else _texts(column_of(data, id_column, "of queries")),
            id_column=id_column,
            segments=None if by is None else _texts(column_of(data, by, "to group by")),
            keys=item_keys(list(map(str, data.items)))[rows.entries],
            tied=rows.tie_flags(),
            offsets=rows.offsets,
            name_of=lambda entry: str(data.items[rows.entries[entry]]),
            notes=tuple(notes),
            skipped=sum(data.reading.skipped.values()) if data.reading else 0,
            closed_gaps=data.reading.repaired.get(PASSED, 0) if data.reading else 0,
        )

    def rows_for(self, old: "QueryLists") -> IntArray:
        """For each of the queries of `old`, the number of its list here, or -1."""
        if self.ids is None and old.ids is None:
            return self._rows_by_order(old)
        if self.ids is None or old.ids is None:
            without = self if self.ids is None else old
            raise InputError(f"There are no query ids in {without.source}. Give ids on both sides, or on neither.")
        if self.ids == old.ids:
            return np.arange(len(old))
        self.check_ids()
        row_of = dict(zip(self.ids, range(len(self)), strict=True))
        rows = np.fromiter((row_of.get(name, -1) for name in old.ids), np.int64, len(old))
        if (rows < 0).all():
            raise InputError(
                f"No query is on both sides: {self.id_column!r} in {self.source} holds {listing(self.ids[:3])}, and "
                f"{old.id_column!r} in {old.source} holds {listing(old.ids[:3])}. Use the same ids in both, or name "
                "their column with --query."
            )
        return rows

    def _rows_by_order(self, old: "QueryLists") -> IntArray:
        for side in (self, old):
            if side.skipped:
                raise InputError(
                    f"Lists without query ids are matched by their order, but rows of {side.source} were skipped in "
                    "reading. Add a column of ids, or keep empty lists with --empty keep (empty='keep')."
                )
        if len(self) != len(old):
            raise InputError(
                f"Lists without query ids are matched by their order, but there are {len(self):,} in {self.source} "
                f"and {len(old):,} in {old.source}. Add a column of ids."
            )
        return np.arange(len(old))

    def check_ids(self) -> None:
        """Refuse a blank id, and one that two lists share."""
        if self.ids is None or (all(self.ids) and len(set(self.ids)) == len(self)):
            return
        seen: set[str] = set()
        for number, name in enumerate(self.ids, 1):
            if not name or name in seen:
                problem = f"repeats the {self.id_column!r} {name!r}" if name else f"has a blank {self.id_column!r}"
                raise InputError(
                    f"List {number:,} of {self.source} {problem}. Give one list for each query, or name the column "
                    "of ids with --query."
                )
            seen.add(name)


def _reading_notes(reading: Reading) -> list[str]:
    """Its notes. A row that was skipped or repaired may be the very fault that a gate looks for, so that is a doubt."""
    plain = replace(reading, skipped={}, repaired={}).notes
    mended = (note for note in reading.notes if note not in plain)
    return [*plain, *(Doubt(f"{note} The gate sees {reading.source} only after that.", "mended") for note in mended)]


def _texts(values: Iterable[Any]) -> list[str]:
    return list(map(spelled_id, values))
