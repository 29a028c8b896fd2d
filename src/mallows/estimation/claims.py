"""What a consensus has shown, as values. Every sentence, table and picture of a consensus is built from these."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mallows.base.types import BoolArray, IntArray, Label
from mallows.estimation.places import Place, Standings
from mallows.estimation.split import Split
from mallows.estimation.weighting import in_people


@dataclass(frozen=True)
class Majority:
    """`won` rankings or judgments put `first` before `second`, and `lost` do the reverse. Any others do neither."""

    first: Label
    second: Label
    won: int
    lost: int


@dataclass(frozen=True, kw_only=True)
class Claims:
    """What may be said of a consensus. The first four hold in the population, at its confidence.

    Attributes
    ----------
    first : label or None
        The item that is shown to beat every other.
    settled : tuple
        The items whose place is shown: each is shown to beat all below it, and to lose to all above it.
    contenders : tuple
        The items that are not ruled out of first place.
    leaderless : bool
        Whether every item is shown to lose to some other.
    cycle : tuple of Majority
        Majorities that run in a circle: shown ones if `cycle_shown`, and otherwise ones of this sample.
    ties : tuple of tuples
        Runs of neighbours in the order that are exactly level with one another in this sample.
    closest : Majority or None
        The first item of the order against its nearest rival for first place, if it has one.
    split : Split or None
        An item that people are shown to put either first or last.
    n : int or None
        The rankings or judgments that the counts are out of. None if no counts were kept. Weighted counts are scaled
        to add up to it, and rounded.
    """

    first: Label | None = None
    settled: tuple[Label, ...] = ()
    contenders: tuple[Label, ...] = ()
    leaderless: bool = False
    cycle: tuple[Majority, ...] = ()
    cycle_shown: bool = False
    ties: tuple[tuple[Label, ...], ...] = ()
    closest: Majority | None = None
    split: Split | None = None
    n: int | None = None


def claims_from(record: dict[str, Any]) -> Claims:
    """From their form in JSON. A missing key claims nothing."""
    return Claims(
        first=record.get("first"),
        settled=tuple(record.get("settled", ())),
        contenders=tuple(record.get("contenders", ())),
        leaderless=bool(record.get("leaderless")),
        cycle=tuple(Majority(**link) for link in record.get("cycle", ())),
        cycle_shown=bool(record.get("cycle_shown")),
        ties=tuple(map(tuple, record.get("ties", ()))),
        closest=Majority(**record["closest"]) if record.get("closest") else None,
        split=Split(**record["split"]) if record.get("split") else None,
        n=record.get("n"),
    )


def withheld(claims: Claims) -> Claims:
    """Without what they say of the population, for when a doubt puts the evidence itself in question."""
    return replace(claims, first=None, settled=(), contenders=(), leaderless=False, cycle_shown=False, split=None)


def claims_of(
    places: Sequence[Place],
    standings: Standings,
    wins: IntArray,
    is_level: BoolArray,
    n: int,
    *,
    is_log: bool,
    parts: int = 1,
) -> Claims:
    """The claims that `standings` support. All the tables number the items by their place in the order.

    `wins` counts a person of mean weight as `parts`.
    """
    labels, size = [row.item for row in places], len(places)

    def majority(a: int, b: int) -> Majority:
        return Majority(labels[a], labels[b], in_people(int(wins[a, b]), parts), in_people(int(wins[b, a]), parts))

    # This holds for all items at once even where the ranges do not: an item's last win must pass a bar of alpha / m.
    firsts = np.flatnonzero(standings.beats.sum(axis=1) == size - 1).tolist() if size > 1 else []
    contenders = np.flatnonzero(standings.best_places == 1).tolist()
    in_cycles = np.flatnonzero(standings.circles.any(axis=1))
    cycle = _shortest_cycle(standings.beats, wins, int(in_cycles[0])) if len(in_cycles) else []
    is_cycle_shown = bool(cycle)
    if not cycle and not is_log:
        # In a thin log most majorities rest on a judgment or two, and their circles are no news.
        cycle = _shortest_cycle(wins > wins.T, wins, 0)
    rivals = [at for at in contenders if at and wins[0, at] + wins[at, 0]]
    closest = min(rivals, key=lambda at: wins[0, at] / (wins[0, at] + wins[at, 0]), default=None)
    is_fixed = standings.is_simultaneous and size > 1
    return Claims(
        first=labels[firsts[0]] if firsts else None,
        settled=tuple(row.item for row in places if is_fixed and row.low == row.high),
        contenders=tuple(labels[at] for at in contenders) if size > 1 else (),
        leaderless=is_cycle_shown and bool(standings.loses.any(axis=1).all()),
        cycle=tuple(map(majority, cycle, cycle[1:] + cycle[:1])),
        cycle_shown=is_cycle_shown,
        ties=tuple(tuple(labels[at] for at in run) for run in _level_runs(is_level)),
        closest=None if closest is None else majority(0, closest),
        n=n,
    )


def _shortest_cycle(beats: BoolArray, wins: IntArray, start: int) -> list[int]:
    """A shortest chain of wins from `start` back to it, or none. Each step back takes the widest margin."""
    layers, is_seen = [np.array([start])], np.arange(len(beats)) == start
    while not beats[layers[-1], start].any():
        reached = np.flatnonzero(beats[layers[-1]].any(axis=0) & ~is_seen)
        if not len(reached):
            return []
        is_seen[reached] = True
        layers.append(reached)
    chain, loser = [], start
    for layer in reversed(layers):
        winners = layer[beats[layer, loser]]
        loser = int(winners[np.argmax(wins[winners, loser] - wins[loser, winners])])
        chain.append(loser)
    return chain[::-1]


def _level_runs(is_level: BoolArray) -> list[range]:
    runs, start = [], 0
    for at in range(1, len(is_level) + 1):
        if at == len(is_level) or not is_level[at, start:at].all():
            runs.append(range(start, at))
            start = at
    return [run for run in runs if len(run) > 1]
