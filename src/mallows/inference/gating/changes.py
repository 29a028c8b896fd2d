"""What changed between two systems' lists: each query's similarity, and the items that entered, left and moved."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mallows.base.types import FloatArray, IntArray
from mallows.distances.overlap import Heads, rank_biased_overlap, shared_entries
from mallows.rankings.query_lists import QueryLists

# How many queries and items of each kind a result names.
SHOWN = 10
# The places compared at a time: few enough to stay in the processor's cache.
_BLOCK_CELLS = 2**16
# Items are tallied in this many parts, by their keys, which bounds the memory that sorting them takes.
_PARTS = 16


@dataclass(frozen=True)
class ChangedQuery:
    """One query.

    `status` is "compared", or says why it scores 0: it is "missing" or "empty" in the new lists, or it "was empty".
    `entered` and `left` count the items in only the new head, and in only the old one.
    """

    query: str
    similarity: float
    status: str
    entered: int
    left: int


@dataclass(frozen=True)
class ItemChange:
    """An item, the number of `queries` in which it entered, left or moved, and its mean places in those, from 1."""

    item: str
    queries: int
    old_place: float | None
    new_place: float | None


class _Events(NamedTuple):
    """Entries of one side's lists, and their levels in the old list and the new. Without one, it repeats the other."""

    entry: IntArray
    old_level: IntArray
    new_level: IntArray


@dataclass(frozen=True)
class Measure:
    """The arguments of `rank_biased_overlap`."""

    top: int
    persistence: float
    extrapolate: bool


class ListChanges:
    """The lists of `new` against those of `old`, query by query.

    Attributes
    ----------
    rows, similarity, new_length, old_length, shared : arrays
        For each query: its list in `new` or -1, its similarity, the items in each head, and those in both.
    tied_first, tied_throughout : int
        The queries in which both lists start with a tie, and those in which each head is that one tie.
    """

    def __init__(self, new: QueryLists, old: QueryLists, measure: Measure, *, with_items: bool) -> None:
        self._new, self._old, self.rows = new, old, new.rows_for(old)
        self.similarity: FloatArray = np.zeros(len(old))
        self.new_length, self.old_length, self.shared = np.zeros((3, len(old)), np.int32)
        self.tied_first = self.tied_throughout = 0
        self._events: dict[str, list[_Events]] = {"entered": [], "left": [], "moved": []}
        longest = int(max(np.diff(side.offsets).max() for side in (new, old)))
        self._types = np.min_scalar_type(max(len(new.keys), len(old.keys))), np.min_scalar_type(longest)
        step = max(1, _BLOCK_CELLS // max(longest, 1))
        for start in range(0, len(old), step):
            block = np.arange(start, min(start + step, len(old)))
            ours, theirs = Heads.of(new, self.rows[block], measure.top), Heads.of(old, block, measure.top)
            shared = shared_entries(ours, theirs)
            self.similarity[block] = rank_biased_overlap(
                ours, theirs, shared, measure.top, measure.persistence, extrapolate=measure.extrapolate
            )
            self.new_length[block], self.old_length[block] = ours.lengths, theirs.lengths
            self.shared[block] = np.bincount(ours.row[shared[0]], minlength=len(block))
            if (is_tied := ours.starts_with_tie() & theirs.starts_with_tie()).any():
                self.tied_first += int(is_tied.sum())
                self.tied_throughout += int((is_tied & ~ours.has_order() & ~theirs.has_order()).sum())
            if with_items:
                self._note_items(ours, theirs, *shared)

    def _note_items(self, new: Heads, old: Heads, in_new: IntArray, in_old: IntArray) -> None:
        def note(kind: str, entry: IntArray, *levels: IntArray) -> None:
            compact = (level.astype(self._types[1]) for level in levels)
            self._events[kind].append(_Events(entry.astype(self._types[0]), *compact))

        for kind, own, other, found in (("entered", new, old, in_new), ("left", old, new, in_old)):
            # A query that returned nothing is no news of its items.
            is_alone = other.lengths[own.row] > 0
            is_alone[found] = False
            note(kind, own.entry[is_alone], own.level[is_alone], own.level[is_alone])
        has_moved = new.level[in_new] != old.level[in_old]
        note("moved", old.entry[in_old[has_moved]], old.level[in_old[has_moved]], new.level[in_new[has_moved]])

    def status(self, query: int) -> str:
        """As in `ChangedQuery`."""
        if not self.old_length[query]:
            return "was empty"
        if not self.new_length[query]:
            return "missing" if self.rows[query] < 0 else "empty"
        return "compared"

    def query(self, query: int) -> ChangedQuery:
        """The query with this number in the old lists."""
        name = str(query + 1) if self._old.ids is None else self._old.ids[query]
        entered, left = (int(lengths[query] - self.shared[query]) for lengths in (self.new_length, self.old_length))
        return ChangedQuery(name, float(self.similarity[query]), self.status(query), entered, left)

    def items(self, kind: str) -> tuple[ItemChange, ...]:
        """Those that "entered" or "left" in the most queries, or that "moved" by the most places in all."""
        events = _Events(*map(np.concatenate, zip(*self._events.pop(kind), strict=True)))
        lists = self._new if kind == "entered" else self._old
        leaders = sorted(_leaders(events, lists.keys, kind))[:SHOWN]
        return tuple(
            ItemChange(
                lists.name_of(entry), queries, None if kind == "entered" else old, None if kind == "left" else new
            )
            for _, _, entry, queries, old, new in leaders
        )


def _leaders(events: _Events, keys: IntArray, kind: str) -> Iterator[tuple[int, float, int, int, float, float]]:
    """The leading items of each part: minus the total, the better mean place, an entry, the queries and mean places.

    So they sort by their total, then by place, then as the file has them, and never by their keys.
    """
    parts = keys.astype(np.uint8)[events.entry] % _PARTS
    for part in np.unique(parts).tolist():
        chosen = np.flatnonzero(parts == part)
        chosen = chosen[np.argsort(keys[events.entry[chosen]])]
        entry, old, new = (values[chosen].astype(np.int64) for values in events)
        starts = np.flatnonzero(np.append(True, np.diff(keys[entry]) != 0))
        queries, first = np.diff(starts, append=len(entry)), np.minimum.reduceat(entry, starts)
        total = np.add.reduceat(np.abs(new - old), starts) if kind == "moved" else queries
        old_place, new_place = (1 + np.add.reduceat(levels, starts) / queries for levels in (old, new))
        columns = (-total, np.minimum(old_place, new_place), first, queries, old_place, new_place)
        leading = np.flatnonzero(total >= np.sort(total)[-SHOWN:][0])
        leading = leading[np.lexsort([column[leading] for column in columns[2::-1]])[:SHOWN]]
        yield from zip(*(column[leading].tolist() for column in columns), strict=True)
