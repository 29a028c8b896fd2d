"""A posterior, and its prediction for one person."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mallows.base.checks import check_count
from mallows.base.errors import InputError
from mallows.base.extras import require
from mallows.base.result import TabularResult, result
from mallows.base.types import FloatArray, IntArray, Label
from mallows.estimation.posterior.completions import Completions
from mallows.rankings.labels import label_order, positions

# Each end of a 95% range leaves out at most this chance.
TAIL = 0.025


@dataclass(frozen=True)
class PlaceChances:
    """An item's `place` by its `mean_place`, its 95% range, and its chances of being first and in the top k."""

    item: Label
    place: int
    low: int
    high: int
    mean_place: float
    first: float
    top: float


def place_chances(items: Sequence[Label], chances: FloatArray, k: int) -> tuple[PlaceChances, ...]:
    """A row for each item, by mean place, from the chances by [item, place]."""
    means, running = chances @ np.arange(1, len(items) + 1), np.minimum(np.cumsum(chances, axis=1), 1)
    lows, highs = 1 + (running <= TAIL).sum(axis=1), 1 + (running < 1 - TAIL).sum(axis=1)
    return tuple(
        PlaceChances(
            items[at], place, int(lows[at]), int(highs[at]), float(means[at]), *running[at, [0, k - 1]].tolist()
        )
        for place, at in enumerate(sorted(label_order(items).tolist(), key=means.__getitem__), 1)
    )


@result
class Prediction(TabularResult):
    """One person's complete ranking, given what they and everyone else said.

    Attributes
    ----------
    items, order, places, place_probabilities
        As in `Posterior`, but of this person's ranking rather than the centre.
    """

    items: tuple[Label, ...]
    order: tuple[Label, ...]
    places: tuple[PlaceChances, ...]
    place_probabilities: FloatArray

    def _records(self) -> Sequence[Any]:
        return self.places


@result
class Posterior(TabularResult):
    """What the data and the prior say of the centre and the spread, if the model holds.

    Attributes
    ----------
    order : tuple
        The items by their mean place in the centre.
    places : tuple of PlaceChances
        In that order, each item's `place`, 95% range from `low` to `high`, `mean_place`, and chances `first` and `top`.
    top_places : int
        The k of that last chance.
    items : tuple
        The items as the data has them, which is how the arrays are laid out.
    place_probabilities : array
        At [item, place], the chance that the centre has it there. The best place is column 0.
    precedence : array
        At [a, b], the chance that the centre has a before b.
    phi : array
        The draws of the spread, one chain after another.
    phi_mean, phi_interval
        Their mean, and their central 95%.
    distance, prior : str
        The name of the distance, and the prior in words.
    n : int
        The number of people.
    chains : int
        How many were run.
    r_hat, effective_size : float
        The worst over the spread and each item's place. A chance has a simulation error of about
        0.5/√effective_size at most.
    phi_effective_size : float
        That of the spread alone.
    converged : bool
        Whether R-hat is at most 1.01, the effective size asked for was reached, and no chain was found to be stuck.
    """

    order: tuple[Label, ...]
    places: tuple[PlaceChances, ...]
    top_places: int
    items: tuple[Label, ...]
    place_probabilities: FloatArray
    precedence: FloatArray
    phi: FloatArray
    phi_mean: float
    phi_interval: tuple[float, float]
    distance: str
    prior: str
    n: int
    chains: int
    r_hat: float
    effective_size: float
    phi_effective_size: float
    converged: bool
    _thetas: FloatArray = field(compare=False)
    _centers: IntArray = field(compare=False)
    _completions: Completions = field(compare=False)

    def top_probabilities(self, k: int) -> Mapping[Label, float]:
        """Each item's chance of being among the first `k` of the centre, in the sequence of `order`."""
        rows = place_chances(self.items, self.place_probabilities, check_count("k", k, most=len(self.items)))
        return {row.item: row.top for row in rows}

    def precedes(self, first: Label, second: Label) -> float:
        """The chance that the centre has `first` before `second`."""
        at = positions([first, second], self.items)
        if at.min() < 0:
            raise InputError(f"There is no item {first if at[0] < 0 else second!r}. Choose among those of .items.")
        return float(self.precedence[at[0], at[1]])

    def predict(self, who: Any) -> Prediction:
        """Where one person would put every item, those that they left unranked included.

        `who` is the number of a row, from 0, or a value of the column `person` if the posterior used one.
        """
        chances = self._completions.chances(who)
        places = place_chances(self.items, chances, self.top_places)
        return Prediction(
            items=self.items,
            order=tuple(row.item for row in places),
            places=places,
            place_probabilities=chances,
            method=f"posterior prediction; {self.method}",
            notes=self.doubts,
        )

    def draws(self) -> dict[str, Any]:
        """``phi`` and BayesMallows' ``alpha`` = −m·ln φ by [chain, draw]; ``place``, from 1, by [chain, draw, item]."""
        return {"phi": np.exp(-self._thetas), "alpha": len(self.items) * self._thetas, "place": self._centers + 1}

    def to_arviz(self) -> Any:
        """`draws` as the posterior group of ArviZ's container, with the items as a coordinate."""
        arviz = require("arviz", "Exporting to ArviZ")
        labels = {"coords": {"item": [str(item) for item in self.items]}, "dims": {"place": ["item"]}}
        if arviz.__version__.startswith("0."):
            return arviz.from_dict(posterior=self.draws(), **labels)
        return arviz.from_dict({"posterior": self.draws()}, **labels)

    def _records(self) -> Sequence[Any]:
        return self.places


def completions_of(found: Posterior) -> Completions:
    """What its predictions come from."""
    return found._completions  # noqa: SLF001
