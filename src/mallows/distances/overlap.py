"""Rank-biased overlap, for many pairs of lists at once.

With S_d and T_d the items in the first d places of two lists, their agreement at depth d is

    A_d = 2·|S_d ∩ T_d| / (max(|S_d|, d) + max(|T_d|, d)).

Tied items all stand at the first place of their tie, so S_d may hold more than d. A list that has ended holds fewer,
and its empty places then agree with nothing. With k the depth compared and p the persistence, the similarity is

    (1 − p)·Σ_{d < k} p^(d−1)·A_d + p^(k−1)·A_k.

For lists of one length without ties, that is the extrapolated rank-biased overlap of Webber, Moffat and Zobel.
"""

from typing import NamedTuple, Self

import numpy as np

from mallows.base.types import BoolArray, FloatArray, IntArray
from mallows.rankings.query_lists import QueryLists

# Similarities are rounded to this many digits, so that the error of a sum cannot put one on the wrong side of a limit.
_DIGITS = 12


class Heads(NamedTuple):
    """The entries in the first places of some lists, and the `lengths` of those heads.

    Each entry has its list's number `row`, its index `entry` and its `key` in the `QueryLists`, and its `level`: the
    number of items strictly before it.
    """

    row: IntArray
    entry: IntArray
    key: IntArray
    level: IntArray
    lengths: IntArray

    @classmethod
    def of(cls, lists: QueryLists, rows: IntArray, top: int) -> Self:
        """Of the lists with these numbers, where -1 is an empty list. A tie at the cut is kept whole."""
        starts = lists.offsets[rows]
        lengths = np.where(rows < 0, 0, lists.offsets[rows + 1] - starts)
        row = np.repeat(np.arange(len(rows)), lengths)
        at = np.arange(len(row))
        first = (np.cumsum(lengths) - lengths)[row]
        entry = starts[row] + at - first
        level = np.maximum.accumulate(np.where(lists.tied[entry], 0, at)) - first
        if (level >= top).any():
            row, entry, level = (values[level < top] for values in (row, entry, level))
        return cls(row, entry, lists.keys[entry], level, np.bincount(row, minlength=len(rows)))

    def starts_with_tie(self) -> BoolArray:
        """For each list, whether several items share its first place."""
        return np.bincount(self.row[self.level == 0], minlength=len(self.lengths)) > 1

    def has_order(self) -> BoolArray:
        """For each list, whether any item of its head stands behind another."""
        return np.bincount(self.row[self.level > 0], minlength=len(self.lengths)) > 0


def shared_entries(new: Heads, old: Heads) -> tuple[IntArray, IntArray]:
    """The indices in `new`, and in `old`, of each item that both lists of a pair hold."""
    # The keys are hashes, so a key plus its row is as unlikely to be met twice by chance as a key is.
    keys = np.concatenate((new.key + new.row, old.key + old.row))
    order = np.argsort(keys)
    twice = np.flatnonzero(np.diff(keys[order]) == 0)
    one, other = order[twice], order[twice + 1]
    return np.minimum(one, other), np.maximum(one, other) - len(new.key)


def rank_biased_overlap(
    new: Heads, old: Heads, shared: tuple[IntArray, IntArray], top: int, persistence: float, *, extrapolate: bool
) -> FloatArray:
    """The similarity of each pair of lists, from 0 to 1. It is 0 if either is empty.

    The depth k is `top`, or the longer list's length if that is less. With `extrapolate`, the places after the end of
    the shorter list agree as well as its own did, in place of not at all.
    """
    depth = np.clip(np.maximum(new.lengths, old.lengths), 1, top)[:, None]
    pairs, deepest = len(depth), int(depth.max())
    d = np.arange(1, deepest + 1)

    def within(row: IntArray, level: IntArray) -> IntArray:
        """How many of these entries lie in the first d places, for each pair and each d."""
        return np.bincount(row * deepest + level, minlength=pairs * deepest).reshape(pairs, deepest).cumsum(axis=1)

    overlap = within(new.row[shared[0]], np.maximum(new.level[shared[0]], old.level[shared[1]]))
    size = (np.maximum(within(new.row, new.level), d) + np.maximum(within(old.row, old.level), d)) / 2
    agreement = overlap / size
    if extrapolate:
        short = np.clip(np.minimum(new.lengths, old.lengths), 1, deepest)[:, None]
        unseen = np.take_along_axis(agreement, short - 1, axis=1) * np.maximum(d - short, 0)
        agreement = np.minimum((overlap + unseen) / size, 1)
    # Past a pair's own depth its agreement stays as it was, so one set of weights serves every pair.
    agreement = np.take_along_axis(agreement, np.minimum(d, depth) - 1, axis=1)
    weights = -np.diff(persistence ** (d - 1.0), append=0)
    return (agreement @ weights).round(_DIGITS)
