"""Blocks of a regular TREC run, long table or log of lists, split with no loop in Python over their cells."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import iadd, itemgetter
from typing import Any, NamedTuple

import numpy as np

from mallows.base.types import FloatArray, IntArray
from mallows.formats.layouts.long import LongRows
from mallows.formats.layouts.spelling import label_of
from mallows.formats.layouts.trec import RANK_FIELD
from mallows.formats.tables.cells import clean, trimmed
from mallows.kernels.cells import WHITE_SPACE, hash_cells, may_need_tidying, parse_decimals, split_cells
from mallows.rankings.query_lists import item_keys, packed

# Numbers this close, as a share of their size, may differ only by the rounding of `parse_decimals`.
_NEAR = 1e-15


class UnusualError(Exception):
    """A file needs the care of `read`."""


class QueryBlock(NamedTuple):
    """Runs of entries that share a query, with each run's id, segment and size. Low `values` are best."""

    ids: list[str]
    segments: list[str]
    sizes: IntArray
    keys: IntArray
    # The items of the entries with these indices.
    names: Callable[[IntArray], list[str]]
    values: FloatArray
    # Of a TREC run that is read by its scores.
    ranks: FloatArray = np.zeros(0)


@dataclass(frozen=True)
class _Column:
    """Cell i is ``content[starts[i]:stops[i]]``. `tidy` makes a name of it."""

    content: bytes
    starts: IntArray
    stops: IntArray
    tidy: Callable[[str], str]

    @property
    def arrays(self) -> tuple[IntArray, IntArray, IntArray]:
        """The arguments of a kernel."""
        return np.frombuffer(self.content, np.uint8), self.starts, self.stops

    def texts(self, cells: IntArray) -> list[str]:
        """Some of the cells, as they stand."""
        bounds = zip(self.starts[cells].tolist(), self.stops[cells].tolist(), strict=True)
        return [self.content[start:stop].decode() for start, stop in bounds]

    def names(self, cells: IntArray) -> list[str]:
        """Some of the cells, tidied."""
        names = self.texts(cells)
        for at in np.flatnonzero(may_need_tidying(self.arrays[0], self.starts[cells], self.stops[cells])).tolist():
            names[at] = self.tidy(names[at])
        return names

    def keys(self) -> IntArray:
        """The `item_keys` of all the names, none of which may be blank."""
        keys = hash_cells(*self.arrays)
        if len(untidy := np.flatnonzero(may_need_tidying(*self.arrays))):
            if not all(names := self.names(untidy)):
                raise UnusualError
            keys[untidy] = item_keys(names)
        return keys

    def numbers(self) -> FloatArray:
        """All the cells as finite numbers."""
        values, is_rounded = parse_decimals(*self.arrays)
        # Where a last bit could make or break a tie with a neighbour, Python reads the cell, as it does 1e-5.
        is_close = np.abs(np.diff(values)) <= _NEAR * np.abs(values[1:])
        is_doubtful = np.isnan(values) | (is_rounded & (np.append(is_close, False) | np.append(False, is_close)))
        values[is_doubtful] = list(map(float, self.texts(np.flatnonzero(is_doubtful))))
        if not np.isfinite(values).all():
            raise UnusualError
        return values


def _of_texts(texts: list[str], tidy: Callable[[str], str]) -> _Column:
    return _Column(*packed(texts), tidy)


def _unquoted(tidy: Callable[[str], str]) -> Callable[[str], str]:
    """`tidy` for a cell of a table, in which a quote mark is doubled."""

    def tidied(cell: str) -> str:
        if '"' in cell.replace('""', ""):
            raise UnusualError
        return tidy(cell.replace('""', '"'))

    return tidied


@dataclass(frozen=True)
class TallBlocks:
    """Parses rows of `width` cells, one row for each query and item. Without a `delimiter` they are a TREC run."""

    layout: LongRows
    delimiter: str | None
    width: int
    segment: int | None

    @property
    def has_unused_ranks(self) -> bool:
        """Whether it is a TREC run that is read by its scores."""
        return self.layout.name == "trec" and self.layout.value != RANK_FIELD

    def __call__(self, content: bytes) -> QueryBlock:
        text, mark = np.frombuffer(content, np.uint8), WHITE_SPACE if self.delimiter is None else ord(self.delimiter)
        starts, stops = np.empty((2, self.width, np.count_nonzero(text == ord("\n"))), np.int64)
        if not split_cells(text, mark, starts, stops) or (mark == WHITE_SPACE and (text[starts[0]] == ord("#")).any()):
            raise UnusualError

        def column(at: int, tidy: Callable[[str], str]) -> _Column:
            return _Column(content, starts[at], stops[at], _unquoted(tidy))

        queries, items = column(self.layout.who[0], _query_id), column(self.layout.item, label_of)
        segments = None if self.segment is None else column(self.segment, clean)
        is_new = np.diff(hash_cells(*queries.arrays)) != 0
        if segments:
            is_new |= np.diff(hash_cells(*segments.arrays)) != 0
        runs, values = np.flatnonzero(np.append(True, is_new)), column(self.layout.value, str).numbers()
        return QueryBlock(
            queries.names(runs),
            list(map(sys.intern, segments.names(runs))) if segments else [],
            np.diff(runs, append=len(values)),
            items.keys(),
            items.names,
            -values if self.layout.is_high_best else values,
            column(RANK_FIELD, str).numbers() if self.has_unused_ranks else np.zeros(0),
        )

    def check_ranks(self, values: FloatArray, offsets: IntArray) -> None:
        """Leave a negative rank to `read`, and a rank of 0 unless each list has exactly one."""
        if self.layout.is_score:
            return
        is_negative, is_zero = values > 0 if self.layout.is_high_best else values < 0, values == 0
        if is_negative.any() or (
            is_zero.any() and not (is_zero.sum() == len(offsets) - 1 == is_zero[offsets[:-1]].sum())
        ):
            raise UnusualError


def _query_id(cell: str) -> str:
    if not clean(cell) or label_of(cell) != clean(cell):
        raise UnusualError
    return clean(cell)


@dataclass(frozen=True)
class LogBlocks:
    """Parses JSON Lines. The lists, ids and segments are under these keys; without `key` each line is a list."""

    key: str | None
    query: str | None
    segment: str | None

    def __call__(self, content: bytes) -> QueryBlock:
        records = json.loads(b"[%b]" % content[:-1].replace(b"\n", b",\n"))
        lists = records if self.key is None else list(map(itemgetter(self.key), records))
        kinds = set(map(type, lists))
        if len(records) != content.count(b"\n") or not kinds <= {list, type(None)}:
            raise UnusualError
        if type(None) in kinds:
            lists = [entries or () for entries in lists]

        def column(key: str | None) -> list[str]:
            cells = [] if key is None else _as_texts(list(map(itemgetter(key), records)))
            return list(map(clean, cells)) if may_need_tidying(*_of_texts(cells, clean).arrays).any() else cells

        entries: list[Any] = reduce(iadd, lists, [])
        try:
            items = _of_texts(entries, trimmed)
        except TypeError:
            items = _of_texts(_as_texts(entries), trimmed)
        sizes = np.fromiter(map(len, lists), np.int64, len(lists))
        segments = list(map(sys.intern, column(self.segment)))
        return QueryBlock(column(self.query), segments, sizes, items.keys(), items.names, np.zeros(0))


def _as_texts(values: list[Any]) -> list[str]:
    kinds = set(map(type, values))
    if not kinds <= {str, int}:
        raise UnusualError
    return list(map(str, values)) if int in kinds else values
