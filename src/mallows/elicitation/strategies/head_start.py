"""Trying an order that the user brought, so that a good one spares the proposal and a bad one costs little.

Its answers come before any claim is opened, and prove nothing. The numbers here are tuning values.
"""

import math
from collections.abc import Set
from functools import cached_property

import numpy as np

from mallows.elicitation.strategies.belief import Belief
from mallows.elicitation.strategies.cover import cover
from mallows.elicitation.strategies.proposal import interleaved
from mallows.elicitation.strategies.tally import Asking, Pair, PairTally

# This many pairs from far apart are asked first. An order that gets more than a third of them wrong is set aside.
_DISTANT_PAIRS = 6
# The leads below are for a judge who is right on this share of neighbours, and are scaled to the judge at hand.
_USUAL_CHANCE = 2 / 3
# A pair stands once it leads by the first number, or by the second once a mistake has been found. It is a mistake once
# it trails by the third. A wrong pair then stands one time in four at first, and a right one falls one time in 2,000.
_LEAD, _WARY_LEAD, _MISTAKE = 2, 5, 10
# A pair that stood is given up later only once it trails by about `_MISTAKE`, where any other is at 2.
START_CREDIT = _MISTAKE - 2
# A pair that has done neither after this many answers is left to the trial that any draft gets.
_MOST_ANSWERS = 60
# With mistakes in more than this share of its pairs, an order is only a place to start the proposal from.
_MOST_MISTAKES = 1 / 3
# Until a mistake is found, the judge is taken to be as near the usual one as this many standard errors allow. Less
# would lengthen the trial of a right start by chance.
_ERRORS = 1.5
# The chances that are tried. The least keeps the leads finite for a judge that is nearly a coin.
_CHANCES = np.arange(0.54, 0.97, 0.005)
# The share of a start's pairs that is taken to be the wrong way round while the judge's chance is estimated.
_WRONG_SHARE = 0.15


class VouchedBelief(Belief):
    """A short trial says little of an order, so its pairs of neighbours are forecast by their joint record."""

    vouched: Set[Pair] = frozenset()

    @cached_property
    def _joint_chance(self) -> tuple[float, float]:
        # The mean and the variance of a Beta law, from a uniform prior.
        won, lost, _ = (1 + sum(counts) for counts in zip(*map(self._tally.record, self.vouched), strict=True))
        mean = won / (won + lost)
        return mean, mean * (1 - mean) / (won + lost + 1)

    def chance(self, pair: Pair) -> tuple[float, float]:
        return self._joint_chance if pair in self.vouched else super().chance(pair)


def is_far_off(order: list[int], tally: PairTally) -> Asking[bool]:
    """Whether `order` is no better than a sort from scratch would start with."""
    half = len(order) // 2
    pairs = [(order[at], order[at + half]) for at in range(0, half, max(half // _DISTANT_PAIRS, 1))][:_DISTANT_PAIRS]
    while unknown := [pair for pair in pairs if not any(tally.record(pair))]:
        yield unknown
    return 3 * sum(tally.lead(pair) < 0 for pair in pairs) > len(pairs)


def _lead_scale(pairs: list[Pair], tally: PairTally, errors: float) -> float:
    """The lead from this judge that is as much evidence as a lead of 1 from the usual one. A win is worth logit(p).

    Of the chances p whose log-likelihood is within `errors`²/2 of the best, the one nearest the usual is taken.
    """
    won, lost, _ = np.array([tally.record(pair) for pair in pairs]).T[:, :, None]
    # Each pair is the right way round or not, so its record has a mixture of two binomial likelihoods.
    right, wrong = (a * np.log(_CHANCES) + b * np.log1p(-_CHANCES) for a, b in ((won, lost), (lost, won)))
    log_likelihood = np.logaddexp(right + math.log1p(-_WRONG_SHARE), wrong + math.log(_WRONG_SHARE)).sum(axis=0)
    likely = _CHANCES[log_likelihood >= log_likelihood.max() - errors**2 / 2]
    chance = min(max(_USUAL_CHANCE, likely.min()), likely.max())
    return math.log(_USUAL_CHANCE / (1 - _USUAL_CHANCE)) / math.log(chance / (1 - chance))


def vouched_pairs(order: list[int], chosen: int | None, tally: PairTally) -> Asking[set[Pair]]:
    """The pairs of the answer that stand up to a few questions, or none if too many fall. It mends `order` in place."""
    mistakes = 0
    while True:
        pairs = cover(order, chosen, lambda pair: 1, lambda pair: False)
        scale = _lead_scale(pairs, tally, 0 if mistakes else _ERRORS)
        needed, fatal = (max(round(scale * lead), 1) for lead in (_WARY_LEAD if mistakes else _LEAD, _MISTAKE))
        if wrong := next((pair for pair in pairs if tally.lead(pair) <= -fatal), None):
            order.remove(wrong[1])
            order.insert(order.index(wrong[0]), wrong[1])
            mistakes += 1
            if chosen is not None or mistakes > _MOST_MISTAKES * len(pairs):
                return set()
            continue
        # A random walk's time goes with the square of the distance.
        most = _MOST_ANSWERS * max(scale, 1) ** 2
        short = [pair for pair in pairs if tally.lead(pair) < needed and sum(tally.record(pair)) < most]
        if not short:
            return {pair for pair in pairs if tally.lead(pair) >= needed}
        # No fewer answers could decide a pair, so none is wasted.
        yield interleaved([(pair, min(needed - tally.lead(pair), fatal + tally.lead(pair))) for pair in short])
