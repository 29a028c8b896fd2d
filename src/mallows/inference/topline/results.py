"""`Topline`: the result of `mallows.table`."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_letters
from typing import Any

from mallows.base.result import TabularResult, result
from mallows.base.types import Label

EVERYONE = "All"


@dataclass(frozen=True, kw_only=True)
class ToplineRow:
    """One item in one group. `Topline` describes the fields."""

    group: str
    item: Label
    mean_place: float
    mean_place_se: float
    first: float
    first_se: float
    top: float
    top_se: float
    low: int
    high: int
    mean_place_low: float
    mean_place_high: float
    first_low: float
    first_high: float
    top_low: float
    top_high: float
    n: int
    mean_place_ahead_of: tuple[str, ...]
    first_ahead_of: tuple[str, ...]
    top_ahead_of: tuple[str, ...]
    by: str | None
    question: str | None


@dataclass(frozen=True, kw_only=True)
class ToplineGroup:
    """The people behind a group's rows. `effective_n` independent people of equal weight would be as precise."""

    group: str
    n: int
    effective_n: float
    clusters: int | None
    weighted_share: float
    too_few: str | None
    by: str | None
    question: str | None


@dataclass(frozen=True, kw_only=True)
class HeadToHead:
    """Of the `n` who order the pair, the `share` who put `item` before `other`, and whether a majority is `settled`."""

    group: str
    item: Label
    other: Label
    share: float
    share_se: float
    share_low: float
    share_high: float
    settled: bool
    n: int
    by: str | None
    question: str | None


@dataclass(frozen=True, kw_only=True)
class RuleWinners:
    """Who wins one question under a voting rule: one item, several that tie, or none."""

    rule: str
    winners: tuple[Label, ...]
    question: str | None


@result
class Topline(TabularResult):
    """Mean places and shares for everyone and for each group.

    Attributes
    ----------
    rows : tuple
        For each question, group and item, best first as everyone has them. `mean_place`, `first` and `top` each have
        a standard error (``_se``), an interval (``_low``, ``_high``) and the groups of the same `by` column than which
        this one is shown to favour the item more (``_ahead_of``). `low` and `high` bound the item's position among
        the mean places. `n` people rank it. The group of everyone is ``"All"``, and its `by` is None.
    groups : tuple
        Their sizes, effective sizes and numbers of clusters.
    pairs : tuple
        The head-to-head shares, if they were asked for.
    winners : tuple
        Under Condorcet, plurality, Borda and instant runoff, for everyone. Empty for rankings of subsets.
    top : int
        The k of the share in the top k.
    confidence : float
        Of each interval alone, of a group's ranges of places together, and of a `by` column's differences together.
    """

    rows: tuple[ToplineRow, ...]
    groups: tuple[ToplineGroup, ...]
    pairs: tuple[HeadToHead, ...]
    winners: tuple[RuleWinners, ...]
    top: int
    confidence: float
    # Whether the data looks like an election's, so that the winners are of interest even where they agree.
    _is_ballots: bool = False

    def _records(self) -> Sequence[Any]:
        return self.rows

    @property
    def questions(self) -> tuple[str | None, ...]:
        """Their names, or None alone for a single one."""
        return tuple(dict.fromkeys(group.question for group in self.groups))


def shown_winners(topline: Topline, question: str | None) -> list[RuleWinners]:
    """The winners of a question, if it is an election, or if some rule passes over a settled leader."""
    rules = [rule for rule in topline.winners if rule.question == question]
    leader = next(row for row in topline.rows if row.question == question)
    is_passed_over = leader.high == 1 and any(rule.winners != (leader.item,) for rule in rules)
    return rules if topline._is_ballots or is_passed_over else []  # noqa: SLF001


def banners(topline: Topline, question: str | None) -> dict[str | None, list[tuple[ToplineGroup, list[ToplineRow]]]]:
    """The groups of a question with their rows, for each `by` column. Everyone stands under None."""
    rows: dict[tuple[str | None, str], list[ToplineRow]] = {}
    for row in topline.rows:
        if row.question == question:
            rows.setdefault((row.by, row.group), []).append(row)
    found: dict[str | None, list[tuple[ToplineGroup, list[ToplineRow]]]] = {}
    for group in topline.groups:
        if group.question == question:
            found.setdefault(group.by, []).append((group, rows[group.by, group.group]))
    return found


def letters_of(groups: Sequence[ToplineGroup]) -> dict[str, str]:
    """The letter that stands for each group of a `by` column."""
    return dict(zip((group.group for group in groups), ascii_letters, strict=False))
