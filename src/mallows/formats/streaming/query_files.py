"""A file of one list for each query, read into `QueryLists`.

A large, regular file is read a block at a time, and only a hash of each item is kept. Its layout is still decided by
`detect`, on its head. Anything unusual sends the whole file to `read`, which repairs it or names the fault.
"""

import codecs
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import count

import numpy as np
from numpy.typing import NDArray

from mallows.base.errors import InputError
from mallows.base.types import BoolArray, FloatArray, IntArray
from mallows.formats.finishing import finished
from mallows.formats.layouts.cell_lists import ListCells
from mallows.formats.layouts.detect import detect
from mallows.formats.layouts.long import LongRows
from mallows.formats.layouts.trec import contradicted, contradiction_doubt, tie_remark
from mallows.formats.options import ReadOptions
from mallows.formats.read import read_loaded, read_part
from mallows.formats.refusal import UnclearError
from mallows.formats.sources.decoding import decoded
from mallows.formats.sources.loading import LoadedFile, load
from mallows.formats.sources.opening import is_folder
from mallows.formats.sources.sniffing import container_of, is_json, refuse_saved, sniff
from mallows.formats.sources.unpacking import plain_suffix
from mallows.formats.sources.unsupported import refuse_unsupported_bytes
from mallows.formats.streaming.query_blocks import LogBlocks, QueryBlock, TallBlocks, UnusualError
from mallows.formats.streaming.query_objects import as_plain_lists
from mallows.formats.tabular import read_text_table, text_table
from mallows.rankings.comparisons import Comparisons
from mallows.rankings.observations import refuse_design
from mallows.rankings.query_lists import QueryLists, query_column
from mallows.rankings.rankings import Rankings

# `read` takes about a second for a file of this size, so a smaller one has nothing to gain.
_LARGE = 2**22
# The bytes that the layout is judged on, and those of a block, whose cells should stay in the processor's cache.
_HEAD, _BLOCK = 2**17, 2**19
# The lists that are sorted and checked at a time.
_LISTS_AT_ONCE = 2**13

# Reading in blocks honours the options that only choose the layout. All others must be as in `_PLAIN`.
_LAYOUT_OPTIONS = ("layout", "question", "unranked", "columns", "keep", "count", "best", "zero", "repeats", "delimiter")
_PLAIN = ReadOptions(spelling="exact", empty="keep")

_Parser = Callable[[bytes], QueryBlock]


def read_query_lists(path: str, options: ReadOptions, query: str | None = None, by: str | None = None) -> QueryLists:
    """The lists in `path`. `query` and `by` name its columns of ids and of segments."""
    # Ids that differ in letter case are different documents, and an empty list is an answer.
    options = replace(options, spelling=options.spelling or "exact", empty=options.empty or "keep")
    is_plain = options == replace(_PLAIN, **{name: getattr(options, name) for name in _LAYOUT_OPTIONS})
    if is_plain and path != "-" and os.path.isfile(path) and os.path.getsize(path) > _LARGE:
        try:
            return _in_blocks(path, options, query, by)
        except (UnusualError, OSError, ValueError, LookupError, TypeError, RecursionError):
            pass
    data = finished(_whole(path, options), options)
    refuse_design(data, "A gate")
    if not isinstance(data, Rankings):
        raise InputError(f"{path} is a log of pairwise judgments. Give a list of results for each query.")
    return QueryLists.of(data, path, query, by)


def _whole(path: str, options: ReadOptions) -> Rankings | Comparisons:
    """As `read` would give it, but results in JSON may be objects."""
    if is_folder(path):
        return read_part(path, options)
    file = load(path)
    if container_of(file.content, file.suffix) == "text" and options.delimiter is None:
        refuse_unsupported_bytes(file.content, file.name)
        text, remarks = decoded(file.content, file.name, options.encoding)
        refuse_saved(text, file.name)
        if is_json(text, file.suffix):
            return _from_json(file, text, remarks, options)
    return read_loaded(file, options)


def _from_json(file: LoadedFile, text: str, remarks: tuple[str, ...], options: ReadOptions) -> Rankings | Comparisons:
    if plain := as_plain_lists(text, file.name, options):
        lines, how, stated = plain
        return read_text_table(lines, remarks + how, file.name, stated)
    try:
        return read_loaded(file, options)
    except UnclearError as error:
        error.problem += '\nThe plainest form is a line for each query: {"query": "q1", "results": ["d7", "d2"]}.'
        raise


def _parser(path: str, options: ReadOptions, query: str | None, by: str | None) -> tuple[_Parser, int, QueryLists]:
    """What parses a block, the byte at which the rows start, and the lists in the head of the file."""
    with open(path, "rb") as file:
        head = file.read(_HEAD)
    mark = len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0
    text = _lines(head[mark : head.rfind(b"\n") + 1]).decode()
    kind, options = sniff(text, path, plain_suffix(path), options)
    if kind == "json" and as_plain_lists(text, path, options):
        raise UnusualError
    table = text_table(text, (), path, options)
    plan = detect(table, options)
    data, layout = plan.apply(table), plan.layout
    if not isinstance(data, Rankings) or plan.count is not None or table.skipped or table.repaired:
        raise UnusualError
    if isinstance(layout, ListCells) and layout.is_worst_first:
        raise UnusualError
    if data.reading and layout.name == "trec":
        # What the head shows of ties and ranks is counted again in the whole file.
        data = replace(data, reading=replace(data.reading, remarks=()))
    lists = QueryLists.of(data, path, query, by)
    if kind == "json" and isinstance(layout, ListCells) and (layout.name, layout.style) == ("lists", "["):
        key = table.headings[layout.columns[0]].name if text.lstrip().startswith("{") else None
        return LogBlocks(key, lists.id_column, by), mark, lists
    if not isinstance(layout, LongRows) or len(layout.who) > 1 or layout.only or layout.zero == "missing":
        raise UnusualError
    if lists.id_column != query_column(data) or table.numbers[0] != (1 if kind == "trec" else 2):
        raise UnusualError
    if options.delimiter and not options.delimiter.isascii():
        raise UnusualError
    segment = None if by is None else table.find(by)
    start = mark if kind == "trec" else head.index(b"\n") + 1
    return TallBlocks(layout, options.delimiter, table.width, segment), start, lists


def _lines(content: bytes) -> bytes:
    """`content` with plain line ends, and one of them at its end."""
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n")
    if b"\r" in content or b"\0" in content or (not content.isascii() and "\ufeff" in content.decode()):
        raise UnusualError
    return content.rstrip(b"\n") + b"\n"


def _spans(path: str, start: int) -> Iterator[tuple[int, bytes]]:
    """Blocks of whole lines, each with the byte at which it starts."""
    with open(path, "rb") as file:
        file.seek(start)
        while content := file.read(_BLOCK) + file.readline(_HEAD):
            if file.peek(1) and not content.endswith(b"\n"):
                raise UnusualError
            yield start, content
            start += len(content)


def _in_blocks(path: str, options: ReadOptions, query: str | None, by: str | None) -> QueryLists:
    parse, first, head = _parser(path, options, query, by)
    tall = parse if isinstance(parse, TallBlocks) else None
    spans, ids, segments = [], [], []
    keys, values, sizes, ranks = bytearray(), bytearray(), bytearray(), bytearray()
    for start, content in _spans(path, first):
        block = parse(_lines(content))
        spans.append((start, len(content), len(keys) // 8))
        ids += block.ids
        segments += block.segments
        keys += block.keys.tobytes()
        values += block.values.tobytes()
        ranks += block.ranks.astype(np.float32).tobytes()
        sizes += block.sizes.tobytes()
    entries = np.frombuffer(keys, np.int64)
    lengths: IntArray = np.frombuffer(sizes, np.int64)
    # Where each entry stood in the file, so that its name can be looked up again.
    origin = np.arange(len(entries), dtype=np.min_scalar_type(len(entries)))
    scores = np.frombuffer(values, np.float64)
    if tall:
        ids, segments, lengths = _gathered(ids, segments, lengths, (entries, scores, origin))
    offsets = np.append(0, np.cumsum(lengths))
    tied = _put_in_order(offsets, entries, scores, origin)
    if tall:
        tall.check_ranks(scores, offsets)
    if tall and tall.layout.name == "trec":
        notes = _run_notes(path, offsets, scores, tied, np.frombuffer(ranks, np.float32), origin)
        head = replace(head, notes=(*head.notes, *notes))
    origin_block = _blocks_of(origin, [before for _, _, before in spans])

    @lru_cache(maxsize=4)
    def block_at(number: int) -> QueryBlock:
        with open(path, "rb") as file:
            file.seek(spans[number][0])
            return parse(_lines(file.read(spans[number][1])))

    def name_of(entry: int) -> str:
        try:
            block = block_at(int(origin_block[entry]))
            return block.names(np.flatnonzero(block.keys == entries[entry])[:1])[0]
        except (UnusualError, OSError, ValueError, LookupError):
            raise InputError(f"{path} changed while it was being read. Run this again once it is written.") from None

    return replace(
        head, keys=entries, tied=tied, offsets=offsets, name_of=name_of, ids=ids or None, segments=segments or None
    )


def _run_notes(
    path: str, offsets: IntArray, values: FloatArray, tied: BoolArray, ranks: NDArray[np.float32], origin: IntArray
) -> list[str]:
    """What `read` says of a TREC run. Any `ranks` are still in the order of the file, and the rest is sorted."""
    against = with_ties = 0
    for span, row in _some_lists(offsets):
        with_ties += len(np.unique(row[tied[span]]))
        if len(ranks):
            against += contradicted(row, values[span], ranks[origin[span]].astype(np.float64))
    return ([contradiction_doubt(against, path)] if against else []) + ([tie_remark(with_ties)] if with_ties else [])


def _some_lists(offsets: IntArray) -> Iterator[tuple[slice, IntArray]]:
    """The entries of a few lists at a time, and which of those lists each is in."""
    for start in range(0, len(offsets) - 1, _LISTS_AT_ONCE):
        ends = offsets[start : start + _LISTS_AT_ONCE + 1]
        yield slice(ends[0], ends[-1]), np.repeat(np.arange(len(ends) - 1), np.diff(ends))


def _blocks_of(origin: IntArray, starts: list[int]) -> IntArray:
    """The block of each entry, from the number of entries before each block."""
    numbers = np.arange(len(starts), dtype=np.min_scalar_type(len(starts)))
    return np.repeat(numbers, np.diff(starts, append=len(origin)))[origin]


def _gathered(
    ids: list[str], segments: list[str], sizes: IntArray, columns: tuple[IntArray, FloatArray, IntArray]
) -> tuple[list[str], list[str], IntArray]:
    """From runs of rows to queries: their ids, segments and lengths. `columns` are put in that order, in place."""
    number: defaultdict[str, int] = defaultdict(count().__next__)
    owners = np.fromiter(map(number.__getitem__, ids), np.int32, len(ids))
    if (np.diff(owners) < 0).any():
        order = np.argsort(np.repeat(owners, sizes), kind="stable")
        for column in columns:
            column[:] = column[order]
    if segments:
        named = np.array(segments, object)
        first = named[np.unique(owners, return_index=True)[1]]
        if (first[owners] != named).any():
            raise UnusualError
        segments = first.tolist()
    return list(number), segments, np.bincount(owners, sizes).astype(np.int64)


def _put_in_order(offsets: IntArray, keys: IntArray, values: FloatArray, origin: IntArray) -> BoolArray:
    """Sort each list by its `values`, if it has any, in place. Returns which entries tie with the one before."""
    tied = np.zeros(len(keys), np.bool_)
    for span, row in _some_lists(offsets):
        if (np.diff(np.sort(keys[span] + row)) == 0).any():
            # A list repeats an item.
            raise UnusualError
        if len(values):
            is_same_list = np.diff(row) == 0
            if (np.diff(values[span])[is_same_list] < 0).any():
                order = np.lexsort((values[span], row))
                for column in (keys, values, origin):
                    column[span] = column[span][order]
            tied[span][1:] = is_same_list & (np.diff(values[span]) == 0)
    return tied
