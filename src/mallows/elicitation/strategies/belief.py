"""A Bayesian guess at the order and at how sharp the judge is.

It chooses questions and bets, and gives the best guess. No certificate rests on it, nor on any number here.
A link is one kind of judge: the chance of a win at each gap in places.
"""

import math
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from mallows.base.types import FloatArray, IntArray
from mallows.elicitation.strategies.tally import Pair, PairTally
from mallows.models.pairwise import precedence

# A judge is taken to follow a Mallows model, but to lapse into the wrong answer on some share of all questions.
# Each share has its prior weight. More weight on lapses forgives an upset sooner, and trusts a distant win less.
_LAPSES = {0.001: 0.85, 0.05: 0.08, 0.15: 0.05, 0.3: 0.02}
# A new chain starts at a spread of about ½.
_FIRST_LINK = 15 * len(_LAPSES)
# Sweeps thrown away, and changes of link tried in each sweep. Both can be few, as a chain starts from a good guess.
_BURN_IN = 6
_LINK_TRIES = 4
# For a choice, this many places below the cut are sampled in full. More takes time, and fewer misses a contender.
_BELOW_CUT = 10
# Below the leaders the chain mixes slowly, so an item's place is this many times as uncertain as its draws show.
# With less, a choice's proof is hung on items that were only lucky, and those claims fail.
_SLOW_MIXING_FACTOR = 4
# A pair with up to this many answers always counts in full.
_FULL_WEIGHT = 60


@lru_cache(maxsize=4)
def _links(size: int) -> tuple[FloatArray, FloatArray, FloatArray]:
    """For each kind of judge: the chance of a win at each gap in places, its logarithm, and the log prior."""
    # Values of −ln φ in steps of 12%, from a judge that errs on 1% of neighbours to one that is nearly a coin.
    rates = np.exp(np.arange(math.log(4.5), math.log(min(0.02, 1 / size)), -0.12))
    pure = [precedence(math.exp(-rate), np.arange(1 - size, size)) for rate in rates]
    chances = np.array([lapse + (1 - 2 * lapse) * row for row in pure for lapse in _LAPSES])
    # The prior is flat in ln(−ln φ), and tapers towards a coin and towards a judge that never errs.
    prior = np.outer(np.minimum(rates / 0.3, 1) / (1 + rates**2), list(_LAPSES.values())).ravel()
    return chances, np.log(chances), np.log(prior)


class Belief:
    """Draws of the order, and of the chance of a win at each gap, given a tally.

    Parameters
    ----------
    start : list of int or Belief
        Where the chain starts: an order, or the last draw of an earlier belief.
    chosen : int, optional
        If only this many leaders matter, less work goes into the places far below them.

    Attributes
    ----------
    places, links : array of int
        For each draw, the place of each item, and the number of its link.
    last_order : array of int
        Where the chain ended.
    """

    def __init__(
        self,
        tally: PairTally,
        start: "list[int] | Belief",
        rng: np.random.Generator,
        draws: int,
        chosen: int | None = None,
    ) -> None:
        from mallows.kernels.posterior import sample_orders

        size = self.size = tally.size
        self.total, self._tally, self._chosen = tally.total, tally.copy(), chosen
        self._chances, logs, prior = _links(size)
        self._answers = _opponent_lists(tally)
        self._orders: dict[int | None, IntArray] = {}
        self._known: dict[Pair, tuple[float, float, float]] = {}
        self.last_order: IntArray
        if isinstance(start, Belief):
            self.last_order, link = start.last_order.copy(), int(start.links[-1])
        else:
            self.last_order, link = np.array(start, np.int64), _FIRST_LINK
        sweeps = draws + _BURN_IN
        places, links = np.empty((sweeps, size), np.int64), np.empty(sweeps, np.int64)
        noise = rng.random((sweeps, 3 * size + 2 * _LINK_TRIES))
        head = size if chosen is None else chosen + _BELOW_CUT
        sample_orders(self._answers, logs, prior, self.last_order, link, head, noise, places, links)
        self.links: IntArray = links[_BURN_IN:]
        self.places: IntArray = places[_BURN_IN:]

    @cached_property
    def sharpness(self) -> float:
        """The chance that the judge puts two neighbours the right way round."""
        return float(self._neighbour_chances.sum()) / len(self.links)

    @cached_property
    def _neighbour_chances(self) -> FloatArray:
        return self._chances[self.links, min(self.size, 2 * self.size - 2)]

    @property
    def phi(self) -> float:
        """The Mallows spread that has this sharpness."""
        return min(1 / self.sharpness - 1, 1.0)

    def order(self, chosen: int | None = None) -> IntArray:
        """Items by mean place. With `chosen`, those most often among that many leaders come first."""
        if chosen not in self._orders:
            keys = [self.places.sum(axis=0)]
            if chosen:
                keys.append((self.places >= chosen).sum(axis=0))
            self._orders[chosen] = np.lexsort(keys)
        return self._orders[chosen]

    @cached_property
    def neighbour_doubts(self) -> dict[Pair, float]:
        """The chance that each pair of neighbours of the best guess is the wrong way round."""
        from mallows.kernels.posterior import swap_odds

        # The draws cannot resolve a small chance, and the odds of one swap miss the moves of several items.
        order, odds = self.order(), np.empty(self.size - 1)
        swap_odds(self._answers, np.log(self._chances[self.links[::4]].mean(axis=0)), order, odds)
        places = self.places[:, order]
        seen = (places[:, :-1] > places[:, 1:]).sum(axis=0) / len(places)
        doubts = np.maximum(seen, 0.5 + 0.5 * np.tanh(odds / 2))
        return dict(zip(pairwise(order.tolist()), doubts.tolist(), strict=True))

    def doubt(self, pair: Pair) -> float:
        """The chance that the second item belongs above the first. It may be 0 if they are far apart."""
        return self.neighbour_doubts.get(pair) or max(self._summary(pair)[2], self._chance_of_luck(*pair))

    @cached_property
    def _place_moments(self) -> list[tuple[float, float]]:
        return list(zip(self.places.mean(axis=0).tolist(), self.places.std(axis=0).tolist(), strict=True))

    def _chance_of_luck(self, first: int, second: int) -> float:
        """Of two items outside a choice: the chance that the first stands higher in the draws only by luck."""
        if self._chosen is None:
            return 0.0
        (upper, spread), (lower, _) = self._place_moments[first], self._place_moments[second]
        if min(upper, lower) < self._chosen or not spread:
            return 0.0
        chance = math.erfc((lower - upper) / (_SLOW_MIXING_FACTOR * spread * math.sqrt(2))) / 2
        # Under 0.3% it counts as no doubt, which spares the pair a trial.
        return chance if chance > 0.003 else 0.0

    def log_odds(self, pair: Pair) -> float:
        """The log-odds that the first item belongs above the second, trusted no further than evens against it."""
        return math.log(1 / min(self.doubt(pair) + 1e-9, 0.5) - 1)

    def lead(self, pair: Pair) -> int:
        """The first item's wins less its losses against the second, among the answers that this belief has seen."""
        return self._tally.lead(pair)

    def chance(self, pair: Pair) -> tuple[float, float]:
        """The mean and the variance of the chance that the first item beats the second."""
        return self._summary(pair)[:2]

    def _summary(self, pair: Pair) -> tuple[float, float, float]:
        if pair not in self._known:
            from mallows.kernels.posterior import summarize_pair

            self._known[pair] = summarize_pair(self._chances, self.links, self.places, *pair)
        return self._known[pair]


def _opponent_lists(tally: PairTally) -> tuple[IntArray, IntArray, FloatArray, FloatArray]:
    """The tally as the kernels take it. A pair asked far more than most is scaled down, or it would set the link."""
    from mallows.kernels.posterior import group_by_item

    items, wins = tally.slots()
    starts, opponents = np.zeros(tally.size + 2, np.int64), np.empty(len(items), np.int64)
    won, lost = np.empty(len(items)), np.empty(len(items))
    most, starts = group_by_item(items, wins, starts, opponents, won, lost), starts[:-1]
    if most > _FULL_WEIGHT:
        counts = won + lost
        typical = np.sort(np.bincount(opponents, counts, tally.size))[tally.size // 2]
        scale = np.minimum(1, max(_FULL_WEIGHT, 1.5 * typical) / np.maximum(counts, 1))
        won, lost = won * scale, lost * scale
    return starts, opponents, won, lost
