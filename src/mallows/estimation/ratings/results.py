"""What `rate` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from mallows.base.result import TabularResult, plain, result
from mallows.base.types import Label
from mallows.estimation.places import Place

Scale: TypeAlias = Literal["log-odds", "elo"]


@dataclass(frozen=True, slots=True)
class Rating:
    """One row of a board.

    `rating_low` and `rating_high` are the interval of this rating alone. `low` and `high` are its range of places,
    which comes from the number of items that it is shown to be `above` and `below`. `win_rate` counts a tie as half,
    and in rankings every pair. `votes` is the number of votes or rankings that hold the item.
    """

    item: Label
    place: int
    low: int
    high: int
    rating: float
    se: float
    rating_low: float
    rating_high: float
    win_rate: float
    votes: int
    above: int
    below: int


@dataclass(frozen=True, slots=True)
class Effect:
    """What one unit of a control adds to a side's rating, or one unit of a covariate to that of `item`.

    `step` is a typical number of units: a standard deviation, or 1 for the side and for a category. `shown` says that
    the effect is not 0; for covariates, all such claims hold together.
    """

    term: str
    item: Label | None
    estimate: float
    se: float
    low: float
    high: float
    step: float
    shown: bool


@dataclass(frozen=True, slots=True)
class JointTest:
    """The p-value for "this column changes no item's rating". The `column` None stands for all the covariates."""

    column: str | None
    pvalue: float
    reject: bool


@dataclass(frozen=True, slots=True)
class Difference:
    """An item's rating in one `group`, less that in all other rows, each relative to the mean of the shared items."""

    group: Label
    item: Label
    estimate: float
    se: float
    shown: bool


@dataclass(frozen=True, slots=True)
class SideBias:
    """The `share` of the votes with a winner that went to the side shown first, with its interval.

    `advantage` allows for which items were shown there. It is worked out if the side is not controlled, and either
    the share is shown to differ from half or some item stood on one side more than chance would have it.
    """

    share: float
    low: float
    high: float
    shown: bool
    advantage: Effect | None = None


@dataclass(frozen=True, slots=True)
class ClusterCost:
    """The `columns` clustered by, their `roles`, their `sizes` in clusters, and what that costs.

    A role is "prompt", "respondent", "judge", "line" or "cluster". Columns are `recognized` by name, or else given.
    Taken as independent, the rows speak only of these very clusters. They would then settle `settled_without` pairs,
    the items would have the `places_without`, counted within each connected group, and the median interval would be
    `widening` times narrower. None of these is worked out past 1,000 clusters.
    """

    columns: tuple[str, ...]
    roles: tuple[str, ...]
    sizes: tuple[int, ...]
    recognized: bool
    widening: float | None
    settled_without: int | None
    places_without: tuple[Place, ...] = ()


@dataclass(frozen=True, slots=True)
class Meeting:
    """The `share` that `winner` took in its `votes` against `loser`, and the share that the ratings expect."""

    winner: Label
    loser: Label
    votes: int
    share: float
    expected: float


@dataclass(frozen=True, slots=True)
class DrawProne:
    """An item's share of ties, and the share that is usual against such opponents."""

    item: Label
    tie_rate: float
    expected: float


@dataclass(frozen=True, slots=True)
class ScaleCheck:
    """Whether one scale explains every pair, and what it cannot explain.

    `misfits` are pairs whose share is shown to differ from what the ratings expect, the worst first. In `upsets` the
    lower-rated item is shown to win head to head. Each of `cycles` is three such shown wins that go round.
    """

    pvalue: float
    reject: bool
    misfits: tuple[Meeting, ...]
    upsets: tuple[Meeting, ...]
    cycles: tuple[tuple[Meeting, ...], ...]
    draw_prone: tuple[DrawProne, ...]


@result
class Ratings(TabularResult):
    """A leaderboard: each item's rating with its error, and the range of places that the data leaves open.

    Attributes
    ----------
    board : tuple of Rating
        A row for each item, best first. `order`, `ratings`, `se` and `places` are views of it.
    scale : {"log-odds", "elo"}
        Of the ratings, the effects and their errors. An item that is 1 log-odds (174 Elo) ahead wins 73% of votes.
    anchor : label or None
        The item whose rating is fixed. Without one, the mean is 0, or 1,000 Elo.
    confidence, simultaneous : float, bool
        The level, and whether the ranges of places hold all at once or each on its own.
    settled : tuple of (better, worse)
        The pairs whose ratings are shown to differ. Empty past 1,500 items, and if the ranges hold each on its own.
    groups : tuple of tuples
        Empty, unless no chain of comparisons connects all items. Ratings then mean nothing across these groups.
    n, unit, ties : int, {"vote", "ranking"}, int
        How many were used, and how many of the votes were ties.
    effective_n : float
        As many independent rows of equal weight would be as precise.
    clustering : ClusterCost or None
        How the rows were clustered.
    side : SideBias or None
        For a log that tells which side was shown first.
    effects : tuple of Effect
        A row for each control, and for each covariate term and item.
    tests : tuple of JointTest
        For each covariate, for all together, and for `by`.
    by, boards, differences : str or None, mapping, tuple of Difference
        The column, the `Ratings` of each of its values, and how each item differs between them.
    check : ScaleCheck or None
        The test of fit. None past 1,500 items.
    next_pairs : tuple of pairs
        The comparisons that would narrow the ranges most, in that order.
    log_likelihood, prior_sd, converged : float, float or None, bool
        Of the fit. The log-likelihood leaves out the prior, and has weights that average 1.
    """

    board: tuple[Rating, ...]
    scale: Scale
    anchor: Label | None
    confidence: float
    simultaneous: bool
    settled: tuple[tuple[Label, Label], ...]
    groups: tuple[tuple[Label, ...], ...]
    n: int
    unit: Literal["vote", "ranking"]
    ties: int
    effective_n: float
    clustering: ClusterCost | None
    side: SideBias | None
    effects: tuple[Effect, ...]
    tests: tuple[JointTest, ...]
    by: str | None = None
    boards: Mapping[Label, "Ratings"] = field(default_factory=dict)
    differences: tuple[Difference, ...] = ()
    check: ScaleCheck | None
    next_pairs: tuple[tuple[Label, Label], ...]
    log_likelihood: float
    prior_sd: float | None
    converged: bool

    @property
    def order(self) -> tuple[Label, ...]:
        """The items, best first."""
        return tuple(row.item for row in self.board)

    @property
    def ratings(self) -> dict[Label, float]:
        """Each item's rating."""
        return {row.item: row.rating for row in self.board}

    @property
    def se(self) -> dict[Label, float]:
        """The standard error of each item's rating."""
        return {row.item: row.se for row in self.board}

    @property
    def places(self) -> tuple[Place, ...]:
        """Each item with its place and range of places, as in `consensus`."""
        return tuple(Place(row.item, row.place, row.low, row.high) for row in self.board)

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON data. `boards` is a list, in which each board also has its ``"group"``."""
        views = {name: plain(getattr(self, name)) for name in ("order", "ratings", "se", "places")}
        boards = [{"group": plain(group), **board.to_dict()} for group, board in self.boards.items()]
        return views | super().to_dict() | {"boards": boards}

    def _fields(self) -> dict[str, Any]:
        return super()._fields() | {"boards": tuple(self.boards)}

    def _lines(self) -> list[tuple[str, str]]:
        return [(name, text) for name, text in super()._lines() if text not in ("None", "[]")]

    def _records(self) -> Sequence[Any]:
        if not self.boards:
            return self.board
        boards = [(None, self), *self.boards.items()]
        return [{"group": group, **plain(row)} for group, rated in boards for row in rated.board]
