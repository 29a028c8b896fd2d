"""For a judge that would only repeat itself: sort, asking each pair at most once."""

import math

import numpy as np

from mallows.elicitation.settings import Settings
from mallows.elicitation.strategies.sorting import once_each, select
from mallows.elicitation.strategies.strategy import Strategy
from mallows.elicitation.strategies.tally import Asking, PairTally


def sort_cost(size: int, chosen: int | None) -> float:
    """About how many comparisons `select` makes."""
    if chosen is None or 2 * chosen > size:
        # log₂(m!), the fewest possible, and an allowance for each item that binary insertion loses to rounding.
        return math.lgamma(size + 1) / math.log(2) + 0.12 * max(size - 2, 0)
    return size - 1 + (chosen - 1) * (math.log2(size) - 1)


class Consistent(Strategy):
    """Takes every answer at its word."""

    def __init__(self, settings: Settings, tally: PairTally, rng: np.random.Generator) -> None:
        super().__init__(settings, tally, rng)
        asked = "a sort by lists" if settings.list_size else "each pair asked at most once"
        self.description = f"{asked}, with no confidence level"

    def play(self) -> Asking[None]:
        self._lead_with((yield from once_each(select(self.order, self.settings.chosen), self.tally)))
        self.found = self.finished = True

    def remaining(self) -> float | None:
        if self.settings.list_size:
            # Most pairs of a list are no use to the sort, so their count does not say how far it has come.
            return None
        return sort_cost(self.settings.size, self.settings.chosen) - self.tally.total
