"""How many people a survey needs, from a pilot and no model.

A survey of N people, drawn as the pilot's n were, has mean places μ + √(n/N)·ε. The error ε is resampled from the
normal law with the pilot's jackknife covariance, which holds its weights, clusters and strata. A pair whose true gap is
g comes out right if g + √(n/N)·ε > 0. So each draw has a least N, the largest n·(ε/g)² among the pairs that it pushes
the wrong way, and the plan is a quantile of those.
"""

import dataclasses
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mallows.base.checks import check_count, check_probability
from mallows.base.errors import InputError
from mallows.base.phrases import counted, listing
from mallows.base.result import Result, result
from mallows.base.types import FloatArray, IntArray, Label
from mallows.estimation.unused_design import MATERIAL_SHARE
from mallows.estimation.weighting import SampleSize, sample_size, size_doubts
from mallows.inference.topline.groups import split_by
from mallows.inference.topline.measures import measured
from mallows.rankings.comparisons import Comparisons
from mallows.rankings.observations import column_name, design_of, row_weights, rows_of
from mallows.rankings.rankings import Rankings, check_rankings
from mallows.rankings.reading import source_of
from mallows.rankings.unused_design import design_doubts
from mallows.resampling.covariance import Covariance, weighted_means
from mallows.resampling.simultaneous import SEED

GOALS = ("best", "top", "order", "compare")
# The risk that the range misses the number that is truly needed.
_RANGE_RISK = 0.05
# The 95% point of so many draws gives N to about 2%.
_DRAWS = 10_000
# Fewer people than this are too few for the normal law: no pilot is so small, and no plan is.
FEWEST = 10
# The goal "top" holds draws for up to a quarter of the square of this many pairs.
_MOST_ITEMS = 200


@dataclass(frozen=True)
class Gap:
    """In the pilot, `ahead` has a better mean place than `behind` by `places`, with the standard error `se`.

    They are two items, or two groups, which then differ so over `item`.
    """

    ahead: Label
    behind: Label
    places: float
    se: float
    item: Label | None = None


@result
class PilotPlan(Result):
    """How many people to ask, drawn as those of a pilot were.

    Attributes
    ----------
    goal : str
        "best", "top", "order" or "compare".
    n : int or None
        The number that reaches the goal with probability 1 − `delta`, if the population is just like the pilot. None
        if the pilot has a dead heat.
    low, high : int or None
        A 95% range for that number, which allows for the pilot's own noise. `high` is None if no number can be
        promised.
    n_to_settle : int or None
        As `n`, for the answer to be not only right but shown, at the level `alpha`. For "compare" it is `n`.
    found : tuple
        The pilot's best item, top items or order, by mean place; or the two groups.
    closest : Gap
        The gap that decides the number.
    too_close : tuple of Gap
        The gaps that the pilot cannot tell from none. For "compare", `closest` if even that is one.
    given_n, chance, chance_interval
        If a number was given: it, the chance that it reaches the goal, and a 95% range for that chance.
    pilot_n : int
        The people in the pilot.
    design : SampleSize or None
        Of the pilot, if it has weights, clusters or strata.
    """

    goal: str
    n: int | None
    low: int | None
    high: int | None
    n_to_settle: int | None
    delta: float
    alpha: float
    found: tuple[Label, ...]
    closest: Gap
    too_close: tuple[Gap, ...]
    given_n: int | None
    chance: float | None
    chance_interval: tuple[float, float] | None
    pilot_n: int
    design: SampleSize | None
    # The least N of each draw, sorted: a row each for the widest gaps, the pilot's own, and the narrowest.
    _needs: FloatArray = dataclasses.field(compare=False)


def chances_of(plan: PilotPlan, sizes: IntArray) -> FloatArray:
    """The chance of reaching the goal with each of `sizes`: a row each for the highest, the estimate and the lowest."""
    return _chances(plan._needs, sizes)  # noqa: SLF001


def _chances(needs: FloatArray, sizes: IntArray) -> FloatArray:
    return np.array([np.searchsorted(row, sizes, side="right") / len(row) for row in needs])


@dataclass(frozen=True, eq=False)
class _Resampled:
    """`needs` is as in `PilotPlan`, and `to_settle` is a further such row."""

    found: tuple[Label, ...]
    closest: Gap
    too_close: tuple[Gap, ...]
    needs: FloatArray
    to_settle: FloatArray


def pilot_plan(
    pilot: Rankings | Comparisons, goal: str, top: int | None, by: str | None, n: int | None, delta: float, alpha: float
) -> PilotPlan:
    """See `plan`."""
    pilot, top = _checked(pilot, goal, top, by)
    for name, risk in (("delta", delta), ("alpha", alpha)):
        if not 0.005 <= check_probability(name, risk) < 0.5:
            raise InputError(f"{name} is {risk:g}. A pilot can speak of chances of error from 0.005 up to below 0.5.")
    n = None if n is None else check_count("n", n, FEWEST)

    def resampled(data: Rankings) -> _Resampled:
        return _between_groups(data, str(by), alpha) if goal == "compare" else _between_items(data, top, alpha)

    def people(needs: FloatArray) -> int | None:
        need = float(needs[math.ceil((1 - delta) * len(needs)) - 1])
        return max(math.ceil(need), FEWEST) if math.isfinite(need) else None

    found = resampled(pilot)
    low, middle, high = map(people, found.needs)

    def would_change(trial: Rankings) -> bool:
        other = resampled(trial)
        need = people(other.needs[1]) or math.inf
        return other.found != found.found or MATERIAL_SHARE * need > (middle or math.inf)

    fixed = [] if by is None else [column_name(pilot, by, "to group by")]
    size, chances = sample_size(pilot), None if n is None else _chances(found.needs, np.array([n]))[:, 0].tolist()
    doubts = [*design_doubts(pilot, would_change, fixed=fixed), *size_doubts(size)]
    return PilotPlan(
        goal=goal,
        n=middle,
        low=low,
        high=high,
        n_to_settle=people(found.to_settle),
        delta=delta,
        alpha=alpha,
        found=found.found,
        closest=found.closest,
        too_close=found.too_close,
        given_n=n,
        chance=chances[1] if chances else None,
        chance_interval=(chances[2], chances[0]) if chances else None,
        pilot_n=pilot.n,
        design=size,
        method="mean places, resampled from the pilot's jackknife covariance; no model (approximate)",
        notes=(*doubts, *_caveats(pilot), *pilot.notes),
        _needs=found.needs,
    )


def _checked(pilot: Rankings | Comparisons, goal: str, top: int | None, by: str | None) -> tuple[Rankings, int | None]:
    """The pilot, and how many items must be told from the rest: None for all from each other."""
    if isinstance(pilot, Comparisons):
        raise InputError(
            f"A pilot must be rankings, and {source_of(pilot)} is a log of pairwise judgments. `mallows rate` "
            "(mallows.rate) says which of its pairs to judge next."
        )
    size = len(check_rankings(pilot, "pilot", takes_design=True).items)
    if goal not in GOALS:
        raise InputError(f"goal is {goal!r}. With a pilot, choose {listing(GOALS, last='or')}.")
    if (by is None) == (goal == "compare"):
        raise InputError("The goal 'compare' and --by (by=), the column of its two groups, go together. Give both.")
    if top is not None and goal != "top":
        raise InputError("With a pilot, --top (top=) belongs to the goal 'top'. Drop it, or change the goal.")
    if not 2 <= size <= _MOST_ITEMS:
        raise InputError(f"A pilot needs 2 to {_MOST_ITEMS} items, and {source_of(pilot)} has {size:,}.")
    if pilot.n < FEWEST or not row_weights(pilot).any():
        raise InputError(f"A pilot needs at least {FEWEST} people with a weight, and {source_of(pilot)} has fewer.")
    if goal == "top":
        return pilot, check_count("top", min(3, size - 1) if top is None else top, most=size - 1)
    return pilot, 1 if goal == "best" else None


def _mean_places(places: FloatArray, pilot: Rankings) -> tuple[FloatArray, Covariance]:
    means, errors = weighted_means(places, design_of(pilot), pilot.counts)
    if (is_unknown := np.isnan(means) | (errors.df < 1)).any():
        item = pilot.items[int(is_unknown.argmax()) % len(pilot.items)]
        uneven = ", or one of them outweighs the rest" if pilot.design else ""
        raise InputError(
            f"Too few people or clusters in {source_of(pilot)} rank {item!r} to show how they vary{uneven}. "
            "Enlarge the pilot."
        )
    return means, errors


def _between_items(pilot: Rankings, top: int | None, alpha: float) -> _Resampled:
    """The `top` items must come out ahead of the rest, or else each item ahead of the next."""
    from scipy.special import ndtri, stdtrit

    means, errors = _mean_places(measured(pilot, 1)[0], pilot)
    order, size, matrix = np.argsort(means, kind="stable"), len(means), errors.small_sample
    if top is None:
        ahead, behind = order[:-1], order[1:]
    else:
        ahead, behind = np.repeat(order[:top], size - top), np.tile(order[top:], top)
    gaps = np.round(means[behind] - means[ahead], 12)
    se = np.sqrt(np.maximum(matrix[ahead, ahead] + matrix[behind, behind] - 2 * matrix[ahead, behind], 0))
    df = np.minimum(errors.df[ahead], errors.df[behind])
    # The low end needs every gap to be bounded from above at once. The high end fails only through the narrowest.
    widest = gaps + stdtrit(df, 1 - _RANGE_RISK / 2 / len(gaps)) * se
    narrowest = gaps - stdtrit(df, 1 - _RANGE_RISK / 2) * se
    values, vectors = np.linalg.eigh(matrix)
    noise = (vectors * np.sqrt(np.maximum(values, 0))) @ np.random.default_rng(SEED).standard_normal((size, _DRAWS))
    # To be shown, a gap must pass Bonferroni's bar for all the pairs.
    bars, needs = -ndtri(alpha / (size * (size - 1))) * se, np.zeros((4, _DRAWS))
    for at, (one, other) in enumerate(zip(ahead, behind, strict=True)):
        against = noise[one] - noise[other]
        cases = (against, widest[at]), (against, gaps[at]), (against, narrowest[at]), (against + bars[at], gaps[at])
        needs = np.maximum(needs, [_least_people(pilot.n, *case) for case in cases])
    needs.sort(axis=1)

    def gap(at: int) -> Gap:
        return Gap(pilot.items[ahead[at]], pilot.items[behind[at]], float(gaps[at]), float(se[at]))

    rising = np.argsort(_in_errors(gaps, se), kind="stable").tolist()
    found = tuple(pilot.items[at] for at in order[:top])
    return _Resampled(found, gap(rising[0]), tuple(gap(at) for at in rising if narrowest[at] <= 0), needs[:3], needs[3])


def _between_groups(pilot: Rankings, by: str, alpha: float) -> _Resampled:
    """The item over which two groups differ most clearly must pass Bonferroni's bar for all the items."""
    from scipy.special import ndtri, stdtrit

    split = split_by(pilot, [column_name(pilot, by, "to group by")])
    if len(split.labels) != 2:
        raise InputError(
            f"The column {by!r} has {counted(len(split.labels), 'group')}: {listing(split.labels)}. A plan tells two "
            "apart; choose them with --where."
        )
    places, size = measured(pilot, 1)[0], len(pilot.items)
    both = np.hstack([np.where((split.codes == group)[:, None], places, np.nan) for group in (0, 1)])
    means, errors = _mean_places(both, pilot)
    variances, shared = np.diag(errors.small_sample), np.diag(errors.small_sample, size)
    shifts = np.round(means[size:] - means[:size], 12)
    gaps, se = np.abs(shifts), np.sqrt(np.maximum(variances[:size] + variances[size:] - 2 * shared, 0))
    # The largest of many differences is too large by chance, so both ends allow for all the items.
    margins = stdtrit(np.minimum(errors.df[:size], errors.df[size:]), 1 - _RANGE_RISK / 2 / size) * se
    against = -ndtri(alpha / 2 / size) + ndtri((np.arange(_DRAWS) + 0.5) / _DRAWS)
    clearest = [float(_in_errors(each, se).max()) for each in (gaps + margins, gaps, gaps - margins)]
    needs = np.array([_least_people(pilot.n, against, each) for each in clearest])
    at = int(_in_errors(gaps, se).argmax())
    ahead, behind = split.labels if shifts[at] >= 0 else split.labels[::-1]
    closest = Gap(ahead, behind, float(gaps[at]), float(se[at]), pilot.items[at])
    return _Resampled(tuple(split.labels), closest, (closest,) if clearest[2] <= 0 else (), needs, needs[1])


def _in_errors(gaps: FloatArray, se: FloatArray) -> FloatArray:
    """gap / se, where a gap on which everybody agrees is infinite."""
    return np.divide(gaps, se, out=np.where(gaps > 0, np.inf, 0), where=se > 0)


def _least_people(n: int, against: FloatArray, gap: float) -> FloatArray:
    """The least N at which gap > √(n/N)·against, for each draw. No number will do without a gap."""
    return n * (np.maximum(against, 0) / gap) ** 2 if gap > 0 else np.full(len(against), np.inf)


def _caveats(pilot: Rankings) -> Iterator[str]:
    yield "The survey is taken to draw its people as the pilot did, from the same population, with the same question."
    if design_of(pilot).cluster:
        yield "Reach the number with more clusters of the pilot's size. Larger clusters would do far less."
    if pilot.unranked == "absent" and rows_of(pilot).is_partial:
        yield "People ranked different subsets, so mean places depend on which items are shown together."
