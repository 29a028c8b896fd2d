"""Which pairs of items are settled, and the interval that this leaves for each item's place."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from mallows.base.doubt import Doubt
from mallows.base.holm import holm_rejections
from mallows.base.tails import coin_tail
from mallows.base.types import BoolArray, FloatArray, IntArray, Label
from mallows.estimation.components import strong_components, table_groups
from mallows.estimation.majorities import settled_majorities
from mallows.estimation.weighting import is_affordable
from mallows.rankings.comparisons import Comparisons, pairs_of, ties_of
from mallows.rankings.observations import Observations
from mallows.rankings.summary import Data, Summary

# A few seconds of work on shared opponents.
_MOST_STEPS = 3 * 10**8
# The most values that an exact tail may range over, however few the items. Its work grows as the square of this.
_WIDEST_EXACT = 500


@dataclass(frozen=True, slots=True)
class Place:
    """An item's place in the consensus, from 1, and the range of places that the data leaves open."""

    item: Label
    place: int
    low: int
    high: int


def sign_pvalues(wins: IntArray) -> FloatArray:
    """The exact one-sided p-value for "a beats b at most half the time". Those of ½ or more are given as 1."""
    is_ahead = wins > wins.T
    won, lost = wins[is_ahead], wins.T[is_ahead]
    pvalues = np.ones(wins.shape)
    if (most := int(wins.max()) + 1) ** 2 < len(won):
        # Many pairs share few scores.
        by_score = coin_tail(np.arange(1, most + 1)[:, None], np.arange(most))
        pvalues[is_ahead] = by_score[won - 1, lost]
    else:
        pvalues[is_ahead] = coin_tail(won, lost)
    return pvalues


def settled_pairs(wins: IntArray, alpha: float) -> BoolArray:
    """``settled[a, b]``: a majority puts a before b. The chance that any such claim is false is at most `alpha`."""
    # The two directions of a pair are separate hypotheses, so a claim the wrong way round counts as an error.
    return holm_rejections(sign_pvalues(wins), len(wins) * (len(wins) - 1), alpha)


def settled_in_log(wins: IntArray, alpha: float, ties: IntArray | None = None) -> tuple[BoolArray, bool]:
    """`settled_pairs` for independent judgments, which may be spread too thinly to settle a pair on its own.

    It assumes a true order in which a better item does at least as well against every opponent, as under Mallows or
    Bradley–Terry. Then shared opponents are evidence, and settled pairs chain. The flag is False if the claims
    contradict that assumption by forming a cycle; only the direct evidence is then used.

    Against a shared opponent each of the `ties` is half a win. Between the pair itself, ties favour neither.
    """
    pvalues, hypotheses = sign_pvalues(wins), len(wins) * (len(wins) - 1)
    ties = np.zeros_like(wins) if ties is None else ties
    has_met = (wins > 0) | (wins.T > 0) | (ties > 0)
    either = pvalues
    if len(wins) > 2 and len(wins) * int(has_met.sum()) <= _MOST_STEPS:
        # Bonferroni over the two kinds of evidence.
        either = 2 * np.minimum(pvalues, _opponent_pvalues(wins, ties, has_met))
    settled = holm_rejections(either, hypotheses, alpha)
    # Warshall's transitive closure: a over b and b over c settle a over c.
    for middle in range(len(wins)):
        settled[settled[:, middle]] |= settled[middle]
    return (holm_rejections(pvalues, hypotheses, alpha), False) if settled.diagonal().any() else (settled, True)


def _opponent_pvalues(wins: IntArray, ties: IntArray, has_met: BoolArray) -> FloatArray:
    from mallows.kernels.opponents import opponent_pvalues

    pvalues, widest = np.ones(wins.shape), min(math.isqrt(4 * _MOST_STEPS // wins.size), _WIDEST_EXACT)
    for item, row in enumerate(pvalues):
        opponent_pvalues(wins, ties, item, np.flatnonzero(has_met[item]), widest, row)
    return pvalues


@dataclass(frozen=True, eq=False)
class Standings:
    """The items that each item is shown to beat, and to lose to: for all at once, or else for each item on its own."""

    beats: BoolArray
    loses: BoolArray
    is_simultaneous: bool
    notes: tuple[str, ...] = ()

    @classmethod
    def of_rankings(cls, wins: IntArray, people: int, alpha: float) -> Self:
        """For all items at once, unless there are too few `people` for even a unanimous pair to be settled that way."""
        size = len(wins)
        # A unanimous pair has the p-value 2^−people, and Holm's first bar is alpha over the m(m − 1) hypotheses.
        if 0.5**people * size * (size - 1) <= alpha:
            settled = settled_pairs(wins, alpha)
            return cls(settled, settled.T, True)
        pvalues = sign_pvalues(wins)
        both = np.array(
            [holm_rejections(np.append(pvalues[at], pvalues[:, at]), 2 * (size - 1), alpha) for at in range(size)]
        )
        return cls(both[:, :size], both[:, size:], False)

    def renumbered(self, order: IntArray) -> Self:
        """The same, with item ``order[i]`` called i."""
        at = np.ix_(order, order)
        return replace(self, beats=self.beats[at], loses=self.loses[at])

    @cached_property
    def circles(self) -> BoolArray:
        """``circles[a, b]``: chains of shown wins lead from a to b and back, so no order can follow them all."""
        # A circle needs a win over an earlier item.
        if not self.is_simultaneous or not np.tril(self.beats).any():
            return np.zeros_like(self.beats)
        component = strong_components(self.beats)
        return (component[:, None] == component) & ~np.eye(len(component), dtype=np.bool_)

    @cached_property
    def best_places(self) -> IntArray:
        """1 plus the items shown to beat each one. A win inside a circle orders nothing, and does not count."""
        return 1 + (self.loses & ~self.circles).sum(axis=1)

    @cached_property
    def worst_places(self) -> IntArray:
        """The number of items, less those that each is shown to beat outside its circle."""
        return len(self.beats) - (self.beats & ~self.circles).sum(axis=1)

    def places(self, labels: Sequence[Label]) -> tuple[Place, ...]:
        """For items numbered by their place. A range is stretched, if need be, to hold that place."""
        place = np.arange(1, len(labels) + 1)
        low, high = np.minimum(self.best_places, place), np.maximum(self.worst_places, place)
        return tuple(map(Place, labels, place.tolist(), low.tolist(), high.tolist()))


def shown_pairs(data: Data | Comparisons, numbers: IntArray, wins: IntArray, alpha: float) -> Standings:
    """Which pairs `data` shows: the one source of every claim, range and settled pair of a consensus.

    Item i of `wins` and of the result is ``data.items[numbers[i]]``.
    """
    if not isinstance(data, Summary) and data.design:
        return _under_design(data, numbers, alpha)
    if not isinstance(data, Comparisons):
        return Standings.of_rankings(wins, data.n, alpha)
    settled, is_ordered = settled_in_log(wins, alpha, tie_table(data)[np.ix_(numbers, numbers)])
    # Ties alone may link two groups, between which the order says nothing.
    group = table_groups(wins)
    settled &= group[:, None] == group
    notes = () if is_ordered else ("The judgments fit no single order, so pairs are settled on direct evidence alone.",)
    return Standings(settled, settled.T, True, notes)


def _under_design(data: Observations, numbers: IntArray, alpha: float) -> Standings:
    """From weighted majorities, each on the evidence of its own pair."""
    if not is_affordable(data):
        nothing = np.zeros((len(numbers), len(numbers)), np.bool_)
        note = "There are too many rows and items to test every pair under this design. Use `mallows rate` for that."
        return Standings(nothing, nothing, True, (Doubt(note, "too_large"),))
    beats = settled_majorities(data, alpha).beats[np.ix_(numbers, numbers)]
    note = (
        "Under a design, a pair is settled only by its own judgments. `mallows rate` also uses shared opponents, and "
        "can settle more."
    )
    return Standings(beats, beats.T, True, (note,) if isinstance(data, Comparisons) and len(numbers) > 2 else ())


def tie_table(log: Comparisons) -> IntArray:
    """``ties[a, b]``: the judgments of a and b that were ties."""
    table, is_tie = np.zeros((len(log.items), len(log.items)), np.int64), ties_of(log)
    first, second = pairs_of(log)[is_tie].T
    np.add.at(table, (first, second), log.counts[is_tie])
    return table + table.T
