"""The result of an elicitation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mallows.base.result import TabularResult, result
from mallows.base.tails import coin_tail
from mallows.base.types import Label
from mallows.models.mallows import Mallows


@dataclass(frozen=True)
class Standing:
    """An item's place in the best guess, from 1, the range of places certified for it, and its comparisons."""

    item: Label
    place: int
    low: int
    high: int
    comparisons: int


@dataclass(frozen=True)
class Progress:
    """After some comparisons: the estimate of those still needed, if there was one, and the pairs proven."""

    comparisons: int
    remaining: int | None
    proven: int


@dataclass(frozen=True)
class ClosePair:
    """Two items whose answers are so near to even that they hold the result up."""

    first: Label
    second: Label
    wins: int
    losses: int
    ties: int


@dataclass(frozen=True)
class PositionBias:
    """The wins of the side shown first and second, and the two-sided binomial p-value against an even split."""

    left: int
    right: int
    pvalue: float


def position_bias(left: int, right: int) -> PositionBias:
    """Sides are drawn by a fair coin, so for a judge that ignores them, each win is on the left with chance ½."""
    fewer, more = sorted((left, right))
    return PositionBias(left, right, min(1.0, 2 * float(coin_tail(more, fewer))) if more else 1.0)


def goal_answer(goal: str, order: tuple[Label, ...], k: int | None, phi: float | None) -> Any:
    """`Elicitation.answer`, from the order of all items. `k` is for the goal "top", and `phi` for "model"."""
    if goal == "model" and phi is not None:
        return Mallows(order, phi)
    return {"best": order[0], "top": frozenset(order[:k]), "order": order}[goal]


@result
class Elicitation(TabularResult):
    """What the questions so far have shown.

    Attributes
    ----------
    answer : label, frozenset, tuple or Mallows
        The best item, the top k, the order from best to worst, or the model. A best guess unless `certified`.
    certified : bool
        Whether `answer` carries the guarantee: the chance of certifying a wrong one is at most `delta`.
    comparisons, ties : int
        The answers received, a whole list counting as one, and how many of them were ties.
    remaining : int or None
        A rough estimate of the comparisons still needed. None where more would not help.
    status : {"running", "finished", "budget", "stuck", "exhausted"}
        "stuck" means a `cycle`, or a pair that is always tied. "exhausted" means that the examples have run out.
    goal, delta, tolerance, kl
        As given. `delta` is None for the method "consistent".
    order : tuple
        The best guess at the order of all items, whatever the goal.
    places : tuple of Standing
        The same order with each item's certified range of places. All ranges hold together, at any moment.
    proven : tuple of (winner, loser)
        The pairs from which those ranges follow.
    close : tuple of ClosePair
        Pairs that hold the result up.
    cycle : tuple
        Items of which each beats the next and the last beats the first, if the answers show any.
    phi_interval : (float, float) or None
        For the goal "model", the spreads that the answers leave open.
    bias : PositionBias
        How often each side won. In a list, that is the item shown first against the one shown last.
    trace : tuple of Progress
        Some dozens of moments of the run, for a plot.
    examples_used, examples_needed : int or None
        For a test set: those put to the judge, and how many to add for about an even chance of a certificate.
    cost : float or None
        For a `Study`: the sum of the costs that its judge returned, if any.
    """

    answer: Any
    certified: bool
    comparisons: int
    remaining: int | None
    status: str
    goal: str
    delta: float | None
    tolerance: float
    kl: float | None
    order: tuple[Label, ...]
    places: tuple[Standing, ...]
    proven: tuple[tuple[Label, Label], ...]
    close: tuple[ClosePair, ...]
    cycle: tuple[Label, ...]
    phi_interval: tuple[float, float] | None
    ties: int
    bias: PositionBias
    trace: tuple[Progress, ...]
    examples_used: int | None = None
    examples_needed: int | None = None
    cost: float | None = None

    def _records(self) -> Sequence[Standing]:
        return self.places

    def _lines(self) -> list[tuple[str, str]]:
        optional = (
            "tolerance",
            "kl",
            "close",
            "cycle",
            "phi_interval",
            "ties",
            "examples_used",
            "examples_needed",
            "cost",
        )
        hidden = {"places", "proven", "trace"} | {name for name in optional if not getattr(self, name)}
        return [line for line in super()._lines() if line[0] not in hidden]
