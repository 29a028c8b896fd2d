"""Do groups rank differently? A permutation test that assumes no model."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mallows.base.checks import check_between, check_choice, check_probability, generator
from mallows.base.doubt import Doubt, doubts_among
from mallows.base.errors import InputError
from mallows.base.phrases import counted
from mallows.base.result import TabularResult, result
from mallows.base.types import FloatArray, IntArray, Label, Seed
from mallows.estimation.weighting import SampleSize
from mallows.inference.comparing.contrasts import Contrast, shift_contrasts, spread_contrast
from mallows.inference.comparing.features import Features
from mallows.inference.comparing.groups import Groups, form_groups
from mallows.inference.comparing.pooling import too_few
from mallows.inference.comparing.sameness import Sameness, sameness
from mallows.inference.comparing.scope import SCOPES, Scope
from mallows.inference.comparing.shifts import ItemShift, PairShift, find_shifts
from mallows.inference.comparing.studentised import Studentised
from mallows.inference.comparing.trend import Trend
from mallows.inference.comparing.unused import verdict_doubts
from mallows.inference.simulated.monte_carlo import (
    CombinedPart,
    MonteCarloVerdict,
    combine,
    combined_fields,
    replicate_count,
)
from mallows.rankings.observations import column_name
from mallows.rankings.rankings import Rankings
from mallows.rankings.reading import source_of
from mallows.resampling.engine import BATCH_CELLS, batch_sizes, replicate
from mallows.resampling.pvalues import rounding_slack

PARTS = ("places", "item", "pair", "spread")
# The default number of shuffles takes about this long, in rough nanoseconds.
_BUDGET = 4e9
# Fewer shuffles at a time would waste the matrix product.
_LEAST_BATCH = 8
# With this many people in each group there are over 5·10⁸ shuffles, which is enough for any level.
_ENOUGH_PEOPLE = 30
# With more than this share of a file's rows skipped, a verdict on a margin comes with a caution.
_MOST_SKIPPED = 0.1
# A margin is a positive, finite number of places.
_LEAST_MARGIN, _MOST_MARGIN = 1e-6, 1e6


@dataclass(frozen=True)
class ComparedGroup:
    """One group of `n` people.

    `spread` is how many places they are from the group's own average place for an item, as a root mean square. It is
    nan for one person. `effective_n` is how many independent people of equal weight would be as precise. `clusters` is
    None without clusters.
    """

    name: str
    n: int
    spread: float
    effective_n: float
    clusters: int | None = None


@result
class TwoSampleTest(MonteCarloVerdict, TabularResult):
    """The result of `two_sample_test`. `statistic` is that of the part with the least p-value.

    Attributes
    ----------
    groups : tuple of ComparedGroup
        In the order given. The places and shares of `items` and `pairs` follow it.
    paired : bool
        Whether the groups are the same people.
    parts : tuple of CombinedPart
        "places" sums the squared standard scores of every item's mean place; "item" and "pair" are the largest
        standard score of one; "spread" is the variance between the groups' spreads.
    items : tuple of ItemShift
    pairs : tuple of PairShift
        The clearest differences first. The chance that any of either is wrongly marked ``reject`` is at most alpha.
    contrasts : tuple of Contrast
        Which groups are shown to differ, with their sizes: on each of the 12 clearest items and pairs, and in spread.
    design : SampleSize or None
        For data with weights, clusters or strata: their `description`, and the `effective_n` and the number of
        `clusters` of all the groups together.
    trend : Trend or None
        The slopes, if `by` was tested as a trend. The groups are then bands of it, and there are no contrasts.
    sameness : Sameness or None
        With a `margin`: whether every item's mean place is shown to stay within it.
    """

    groups: tuple[ComparedGroup, ...]
    paired: bool
    parts: tuple[CombinedPart, ...]
    items: tuple[ItemShift, ...]
    pairs: tuple[PairShift, ...]
    contrasts: tuple[Contrast, ...]
    design: SampleSize | None = None
    trend: Trend | None = None
    sameness: Sameness | None = None

    def _records(self) -> Sequence[dict[str, Any]]:
        names = [f"place in {group.name}" for group in self.groups]
        return [
            {"item": shift.item, **dict(zip(names, shift.places, strict=True))}
            | {"pvalue": shift.pvalue, "reject": shift.reject}
            for shift in self.items
        ]


def group_order(test: TwoSampleTest, group: int) -> list[Label]:
    """The items that one group ranked, by their mean place there."""
    ranked = [shift for shift in test.items if not math.isnan(shift.places[group])]
    return [shift.item for shift in sorted(ranked, key=lambda shift: shift.places[group])]


def two_sample_test(
    a: Rankings,
    b: Rankings | None = None,
    *more: Rankings,
    by: str | Sequence[str] | None = None,
    paired: bool = False,
    id: str | None = None,
    scope: Scope = "auto",
    trend: bool | None = None,
    margin: float | None = None,
    alpha: float = 0.05,
    replicates: int | None = None,
    rng: Seed = 0,
) -> TwoSampleTest:
    """Test whether two or more groups rank alike, and find the items and pairs on which they do not.

    Parameters
    ----------
    a, b, *more : Rankings
        The groups, with ties, partial lists and counts. Their weights, clusters and strata are honoured.
    by : str or sequence of str, optional
        In place of `b`: one of ``a.columns``, whose values make the groups, or several, whose combinations do.
    paired : bool
        The two groups are the same people, row for row.
    id : str, optional
        The column that says who is who. It implies `paired`.
    scope : {"auto", "shared", "all"}
        Compare all the items, or only those that every group mentions. "auto" leaves out an item that some group was
        plainly not offered, and says so in `doubts`.
    trend : bool, optional
        Whether to test for a steady change along `by`. By default, if it holds more than 12 distinct numbers.
    margin : float, optional
        Also test whether every item's mean place differs between the groups by less than this many places.
    alpha : float
        The level: how often a true null hypothesis may be rejected.
    replicates : int, optional
        The number of shuffles. By default 9,999, or as few as 999 for large data.
    rng : int or Generator
        For the shuffles. By default the same data always gets the same answer.

    Returns
    -------
    TwoSampleTest
        `reject` and `pvalue`, the `groups`, the `items` and `pairs` that differ, and the `contrasts` that are shown.

    Notes
    -----
    The test takes the strongest of four signs: all mean places together, one item, one pair, and the spread within the
    groups. People are shuffled between the groups B times, or if paired, each person's two answers are swapped by a
    coin. If b shuffles show as strong a sign, p = (1 + b)/(1 + B). So the level holds at every n, with no model.

    Each item and each pair also has a test of its own. Items and pairs get α/2 each, shared out by Holm's method.
    With three or more groups, a contrast names two sides only if a test of those two alone rejects, at α shared out
    among all the contrasts.

    Under a design, or along a trend, each sign is a studentised difference of weighted means, or a slope. Clusters that
    lie within the groups are shuffled whole, which is exact without weights. Otherwise the replicates are drawn from
    the design's covariance, which is approximate. So are the tests of items, of pairs and of a margin.

    References
    ----------
    Phipson and Smyth (2010), Permutation p-values should never be zero, Statistical Applications in Genetics and
    Molecular Biology 9(1), article 39.
    Holm (1979), A simple sequentially rejective multiple test procedure, Scandinavian Journal of Statistics 6, 65–70.

    Examples
    --------
    >>> import mallows
    >>> data = mallows.read("examples/desserts.csv")  # simulated
    >>> test = mallows.two_sample_test(data, by="segment", replicates=999)
    >>> test.reject, [group.name for group in test.groups]
    (True, ['adult', 'child'])
    """
    alpha, paired = check_probability("alpha", alpha), bool(paired) or id is not None
    check_choice("scope", scope, SCOPES)
    margin = None if margin is None else check_between("margin", margin, _LEAST_MARGIN, _MOST_MARGIN)
    samples = [a, *([] if b is None else [b]), *more]
    groups = form_groups(samples, by, paired, id, scope, trend)
    test = _test(groups, margin, alpha, replicates, generator(rng))

    def differs(designed: list[Rankings], times: int) -> bool:
        trial = _test(form_groups(designed, by, paired, id, scope, trend), margin, alpha, times, generator(0))
        return _verdicts(trial) != _verdicts(test)

    given = [*([by] if isinstance(by, str) else by or ()), *([id] if id else [])]
    doubts = verdict_doubts(samples, differs, alpha, [column_name(a, name, "to group by") for name in given])
    if margin is not None:
        doubts = [*doubts, *_skipped_doubts(samples)]
    return replace(test, notes=(*doubts, *test.notes))


def _skipped_doubts(samples: Sequence[Rankings]) -> Iterator[Doubt]:
    """A side whose rows are largely empty has changed, however alike its other rows are."""
    for sample in samples:
        skipped = sum(sample.reading.skipped.values()) if sample.reading else 0
        if skipped > _MOST_SKIPPED * (len(sample) + skipped):
            yield Doubt(
                f"{skipped:,} of the {len(sample) + skipped:,} rows of {source_of(sample)} were skipped, as the notes "
                "say. The verdict on the margin is about the other rows only.",
                "skipped",
                unsettles=True,
            )


def _verdicts(test: TwoSampleTest) -> tuple[bool, str | None]:
    return test.reject, test.sameness.verdict if test.sameness else None


def _test(
    groups: Groups, margin: float | None, alpha: float, replicates: int | None, random: np.random.Generator
) -> TwoSampleTest:
    if groups.trend and margin is not None:
        raise InputError(
            f"A margin is for groups, and {groups.trend.column!r} would be tested as a trend. Group by a column of "
            "bands, or make a group of each value with --no-trend (trend=False)."
        )
    run = _studentised_test if groups.design or groups.trend else _permutation_test
    test = run(groups, alpha, replicates, random)
    return test if margin is None else replace(test, sameness=sameness(groups, margin, alpha))


def _studentised_test(groups: Groups, alpha: float, replicates: int | None, rng: np.random.Generator) -> TwoSampleTest:
    """Under a design, or along a trend."""
    found = Studentised.of(groups)
    statistics = found.statistics(replicate_count(replicates, alpha, _BUDGET / found.work), rng)
    parts = combine(PARTS, statistics, alpha)
    strongest = min(parts, key=lambda part: part.pvalue)
    items, pairs = found.shifts(strongest.pvalue, alpha)
    errors, whole = found.errors()
    contrasts = []
    if not groups.trend:
        contrasts = list(found.shift_contrasts(strongest.pvalue, alpha))
        if parts[PARTS.index("spread")].reject:
            contrasts += found.spread_contrast(errors, alpha)
    notes, size = [], None
    if groups.design:
        # Paired groups are the same people, who count once.
        distinct = slice(1 if groups.paired else None)
        people = sum(group.n for group in groups.rows[distinct])
        effective_n = sum(each.effective_n for each in errors[distinct])
        notes = too_few(groups.names, errors, whole)
        caution = next(map(str, doubts_among(notes)), None)
        size = SampleSize(groups.design.description, people, effective_n, whole.clusters, caution)
    notes += _limit_notes(groups, len(found.items), len(found.pairs))
    return TwoSampleTest(
        statistic=strongest.statistic,
        **combined_fields(parts, statistics, alpha, (*notes, *groups.notes)),
        groups=tuple(
            ComparedGroup(name, group.n, spread if group.n > 1 else math.nan, each.effective_n, each.clusters)
            for name, group, spread, each in zip(
                groups.names, groups.rows, found.spreads().tolist(), errors, strict=True
            )
        ),
        paired=groups.paired,
        items=items,
        pairs=pairs,
        contrasts=tuple(contrasts),
        design=size,
        trend=found.trend(strongest.pvalue, alpha),
        method=found.method,
    )


def _permutation_test(
    groups: Groups, alpha: float, replicates: int | None, random: np.random.Generator
) -> TwoSampleTest:
    """For independent people of equal weight."""
    paired = groups.paired
    features = Features.of(groups.rows, groups.items, paired)
    rows, width = features.matrix.shape
    # Nanoseconds for one shuffle: to deal out each row, to sum its features, and to score each feature.
    work = (len(groups.rows) - 1) * (rows * (20 + width / 8) + 40 * width)
    replicates = replicate_count(replicates, alpha, _BUDGET / work)
    observed = features.design.table.astype(np.float64) @ features.matrix
    statistics, beaten = _shuffled(features, observed, replicates, random)
    parts = combine(PARTS, statistics, alpha)
    strongest = min(parts, key=lambda part: part.pvalue)
    items, pairs = find_shifts(features, groups.items, beaten, replicates, strongest.pvalue, alpha)
    spreads = features.spreads(observed)
    contrasts = list(shift_contrasts(features, groups.names, groups.items, (items, pairs), alpha, random))
    if parts[PARTS.index("spread")].reject:
        contrasts += spread_contrast(features, groups.names, spreads, alpha)
    notes = _size_notes(groups, features, alpha, paired)
    if any(contrast.kind == "spread" for contrast in contrasts):
        notes.append("Which groups agree more comes from a t-test, which is approximate.")
    return TwoSampleTest(
        statistic=strongest.statistic,
        **combined_fields(parts, statistics, alpha, (*notes, *groups.notes)),
        groups=tuple(
            ComparedGroup(name, group.n, spread if group.n > 1 else math.nan, float(group.n))
            for name, group, spread in zip(groups.names, groups.rows, spreads.tolist(), strict=True)
        ),
        paired=paired,
        items=items,
        pairs=pairs,
        contrasts=tuple(contrasts),
        method=f"{'paired ' if paired else ''}permutation test, with no model; Holm's method for items and pairs",
    )


def _statistics(features: Features, sums: FloatArray) -> tuple[FloatArray, FloatArray]:
    """For sums by [shuffle, group, feature]: the statistic of each of `PARTS`, and each item's standard score."""
    count = len(features.items)
    scores = np.abs(sums[..., : len(features)]) / features.deviations(sums)
    largest = scores.max(axis=1)
    weights, spreads = features.design.table.sum(axis=1) - 1.0, features.spreads(sums)
    weights /= max(weights.sum(), 1)
    parts = (
        (scores[..., :count] ** 2).mean(axis=1).sum(axis=1),
        largest[:, :count].max(axis=1),
        largest[:, count:].max(axis=1, initial=0),
        (spreads - (spreads @ weights)[:, None]) ** 2 @ weights * features.design.table.sum(),
    )
    return np.column_stack(parts), largest[:, :count]


def _shuffled(
    features: Features, observed: FloatArray, replicates: int, rng: np.random.Generator
) -> tuple[FloatArray, IntArray]:
    """The statistics of the data and then of each shuffle, and how many shuffles moved each item as far."""
    first, moved = _statistics(features, observed[None])
    beaten, reach = np.zeros(moved.shape[1], np.int64), moved - rounding_slack(moved)

    def statistics(sums: FloatArray) -> FloatArray:
        last = observed.sum(axis=0) - sums.sum(axis=1, keepdims=True)
        parts, scores = _statistics(features, np.concatenate((sums, last), axis=1))
        # Counted as they come: a score for every item in every shuffle might not fit in memory.
        beaten[:] += (scores >= reach).sum(axis=0)
        return parts

    sizes = batch_sizes(replicates, max(BATCH_CELLS // max(len(features.matrix), observed.size), _LEAST_BATCH))
    shuffles = (features.design.sums(features.matrix, times, rng) for times in sizes)
    shuffled = replicate(shuffles, statistics, replicates, "Shuffling people between the groups")
    return np.vstack((first, shuffled)), beaten


def _size_notes(groups: Groups, features: Features, alpha: float, paired: bool) -> list[str]:
    notes, sizes = [], [rows.n for rows in groups.rows]
    if len(sizes) == 2 and min(sizes) < _ENOUGH_PEOPLE:
        # Swapping two equal groups gives the same statistics, so half of those shuffles are repeats.
        ways = 2 ** sizes[0] if paired else math.comb(sum(sizes), min(sizes))
        if ways * alpha < (2 if sizes[0] == sizes[1] else 1):
            notes.append(f"There are too few people for any difference to show at level {alpha:g}. Ask more.")
    return notes + _limit_notes(groups, len(features.items), len(features.pairs))


def _limit_notes(groups: Groups, items: int, pairs: int) -> list[str]:
    notes, size = [], len(groups.items)
    if items < size:
        notes.append(f"To fit in memory, only the {items:,} most listed of {size:,} items are compared.")
    if pairs < math.comb(size, 2):
        notes.append(
            f"Of {counted(math.comb(size, 2), 'pair')}, only the {pairs:,} that lie closest in the "
            "pooled order are compared."
        )
    if any(len(np.unique(rows.present)) > 1 for rows in groups.rows):
        notes.append("The lists differ in length, so places are scaled to a list of average length.")
    return notes
