"""Is a named group of items placed better or worse than its reference allows?"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from mallows.base.checks import check_choice, check_count, check_probability, generator
from mallows.base.errors import InputError
from mallows.base.phrases import listing
from mallows.base.result import TabularResult, result
from mallows.base.types import BoolArray, FloatArray, IntArray, Label, Seed
from mallows.estimation.weighting import SampleSize
from mallows.inference.comparing.scope import SCOPES, Scope
from mallows.inference.comparing.unused import verdict_doubts
from mallows.inference.reference import ReferenceLike, as_reference
from mallows.inference.simulated.bias_baseline import AgainstBaseline
from mallows.inference.simulated.bias_null import AgainstModel, item_scores
from mallows.inference.simulated.monte_carlo import (
    MonteCarloVerdict,
    NullSample,
    monte_carlo_fields,
    replicate_count,
)
from mallows.models.place_scores import Score, mid_place
from mallows.rankings.labels import as_labels, positions
from mallows.rankings.observations import refuse_design
from mallows.rankings.rankings import Rankings, check_rankings
from mallows.resampling.pvalues import upper_pvalue
from mallows.resampling.template import Template

# The relative error of a sum of scores. A looser one would hide real differences among huge counts.
_ROUNDING = 1e-12

GroupNull = AgainstModel | AgainstBaseline


@dataclass(frozen=True)
class Member:
    """An item of the group: its mean place, and the reference's. Both are nan if nobody ranked it."""

    item: Label
    place: float
    expected_place: float


@result
class BiasTest(MonteCarloVerdict, TabularResult):
    """The result of `bias_test`. `statistic` is `observed`.

    Attributes
    ----------
    n, top, alternative
        The number of people, and the options as given.
    effect : float
        `place` − `expected_place`: how many places worse the group's items are ranked than the reference expects.
    place, expected_place, random_place : float
        Their mean place in the data, under the reference, and under rankings drawn at random. The gap between the last
        two is what the reference itself holds against the group, and is not tested.
    observed, expected : float
        What is tested: the mean place, or with `top`, how many of the top places the group holds in a ranking.
    allowed : (float, float)
        The range that holds `observed` with probability 1 − alpha under the reference, with its own error.
    direction : {"better", "worse"}
        The side of the middle of that range on which `observed` lies.
    members : tuple of Member
        The group's items, those that fell furthest first.
    design : SampleSize or None
        For data with weights, clusters or strata: their `description`, the `effective_n` and the number of `clusters`.
    """

    n: int
    top: int | None
    alternative: str
    effect: float
    place: float
    expected_place: float
    random_place: float
    observed: float
    expected: float
    allowed: tuple[float, float]
    direction: str
    members: tuple[Member, ...]
    design: SampleSize | None

    def _records(self) -> Sequence[Member]:
        return self.members


def bias_test(
    data: Rankings,
    model: ReferenceLike | Rankings,
    items: Iterable[Label],
    *,
    top: int | None = None,
    alternative: Literal["two-sided", "better", "worse"] = "two-sided",
    scope: Scope = "auto",
    alpha: float = 0.05,
    replicates: int | None = None,
    rng: Seed = 0,
) -> BiasTest:
    """Test whether a group of items is placed better or worse than a reference allows.

    A reference that puts the group low expects it low: only the departure from that is tested. To test against equal
    treatment of all items, use a model with φ = 1. Choose the group before looking at the data.

    Parameters
    ----------
    data : Rankings
        With ties, partial lists and counts. Tied items share their places equally.
    model : Mallows, fit or Rankings
        A fit's own error is allowed for. Against earlier rankings, no model is assumed, and weights, clusters and
        strata are honoured.
    items : collection of labels
        The group.
    top : int, optional
        Test how many of the first `top` places the group holds, and not its mean place.
    alternative : {"two-sided", "better", "worse"}
        "worse" looks only for a group that is placed lower than the reference expects.
    scope : {"auto", "shared", "all"}
        Against earlier rankings, as in `two_sample_test`: "auto" leaves out an item that one side was not offered.
    alpha : float
        The level: how often a true null hypothesis may be rejected.
    replicates : int, optional
        How many samples to simulate. By default from 999 to 9,999, by the size of the data.
    rng : int or Generator
        For the simulation. By default the same data always gets the same answer.

    Returns
    -------
    BiasTest
        `reject` and `pvalue`, the `direction`, the `effect` in places, and the places of the `members`.

    Notes
    -----
    The group's total score is compared with B replicates. If b lie as far out on one side, that side's p-value is
    (1 + b)/(1 + B); the two-sided one is twice the smaller.

    A known model is sampled with the data's own subsets and ties, which is exact; for large data a normal curve stands
    in for the samples. Against earlier rankings, people are shuffled between the two sets. For a fit, the replicates
    come from the spreads that it leaves possible, which is approximate. If its centre is in doubt, each side takes its
    p-value from the plausible centre that is hardest to reject, plus the chance of about α/10 that this errs.

    References
    ----------
    Berger and Boos (1994), P values maximized over a confidence set for the nuisance parameter, Journal of the American
    Statistical Association 89, 1012–1016.
    Phipson and Smyth (2010), Permutation p-values should never be zero, Statistical Applications in Genetics and
    Molecular Biology 9(1), article 39.

    Examples
    --------
    >>> import mallows
    >>> model = mallows.Mallows(list("abcde"), 0.5)
    >>> demoted = mallows.Mallows(list("acdeb"), 0.5).sample(100, rng=0)
    >>> test = mallows.bias_test(demoted, model, ["b"])
    >>> test.reject, test.direction
    (True, 'worse')
    """
    data, alpha, random = check_rankings(data, takes_design=True), check_probability("alpha", alpha), generator(rng)
    check_choice("alternative", alternative, ("two-sided", "better", "worse"))
    check_choice("scope", scope, SCOPES)
    if not isinstance(model, Rankings):
        refuse_design(data, "The test of bias against a model, unlike that against earlier rankings (--baseline),")
        null = AgainstModel(data, as_reference(model, "The test of bias"), alpha, random)
        return _test(null, items, top, alternative, alpha, replicates, random)
    test = _test(AgainstBaseline(data, model, scope), items, top, alternative, alpha, replicates, random)

    def differs(designed: list[Rankings], times: int) -> bool:
        trial, group = AgainstBaseline(designed[0], designed[1], scope), [member.item for member in test.members]
        return _test(trial, group, top, alternative, alpha, times, generator(0)).reject != test.reject

    return replace(test, notes=(*verdict_doubts([data, model], differs, alpha), *test.notes))


def _test(
    null: GroupNull,
    items: Iterable[Label],
    top: int | None,
    alternative: str,
    alpha: float,
    replicates: int | None,
    random: np.random.Generator,
) -> BiasTest:
    sides = 2 if alternative == "two-sided" else 1
    rows, is_member = null.rows, _members(items, null.labels)
    top = None if top is None else check_count("top", top, most=max(int(rows.present.max()) - 1, 1))
    score: Score = mid_place if top is None else partial(_in_top, top)
    places, ranked = item_scores(rows, mid_place, null.weights)
    if not (ranked @ is_member and null.ranked @ is_member):
        raise InputError("Nobody ranks any item of the group, on one side or both. Name items that are ranked.")
    replicates = replicate_count(replicates, alpha, null.affordable, sides=sides)
    totals = null.totals(is_member, score, replicates, random)
    total = float(item_scores(rows, score, null.weights)[0] @ is_member)
    slack = null.slack + _ROUNDING * abs(total)
    low, high = (min(upper_pvalue(sign * total, sign * totals, slack) + null.miss, 1) for sign in (-1, 1))
    better, worse = (low, high) if top is None else (high, low)
    pvalue = {"better": better, "worse": worse, "two-sided": min(2 * better, 2 * worse, 1)}[alternative]
    unit, appearances = float(ranked @ is_member if top is None else rows.n), float(ranked @ is_member)
    place, expected_place = float(places @ is_member) / appearances, _mean(null, is_member, mid_place)
    expected = _mean(null, is_member, score) * appearances / unit
    tail = max(alpha / 2 - null.miss, 0)
    ends = np.quantile(totals, [tail, 1 - tail]) / unit
    tails = (-1, 1) if sides == 2 else (1,) if (alternative == "worse") == (top is None) else (-1,)
    spare = alpha - sides * null.miss
    if spare < sides / (1 + replicates):
        raise InputError(
            f"The fit's centre is uncertain, so with {replicates:,} replicates no p-value can reach alpha = {alpha:g}. "
            "Raise alpha or --replicates, or test against the earlier rankings themselves (--baseline FILE)."
        )
    is_better = better < worse
    if null.miss:
        # Between the two extreme centres both p-values are 1/2, so they do not tell the side.
        is_better = (total / unit < ends.mean()) == (top is None)
    sample = NullSample.of("top" if top else "place", total / unit, totals / unit, spare, tails, slack / unit)
    notes = null.notes(is_member, score, total / appearances if pvalue <= alpha else None)
    unweighted = float(item_scores(rows, mid_place)[1] @ is_member)
    return BiasTest(
        statistic=total / unit,
        **monte_carlo_fields(pvalue, sample, alpha, notes, sides),
        n=rows.n,
        top=top,
        alternative=alternative,
        effect=place - expected_place,
        place=place,
        expected_place=expected_place,
        random_place=float(Template.of(rows).scores(1.0, mid_place) @ is_member) / unweighted,
        observed=total / unit,
        expected=expected,
        allowed=(float(ends[0]), float(ends[1])),
        direction="better" if is_better else "worse",
        members=_member_rows(null, is_member, places, ranked),
        design=null.sample_size,
        method=null.method,
    )


def _in_top(k: int, before: IntArray, size: IntArray) -> FloatArray:
    return np.clip(k - before, 0, size) / size


def _mean(null: GroupNull, is_member: BoolArray, score: Score) -> float:
    return float(null.scores(score) @ is_member / (null.ranked @ is_member))


def _members(items: Iterable[Label], labels: Sequence[Label]) -> BoolArray:
    group = as_labels(sorted(items, key=str) if isinstance(items, set | frozenset) else items, "The group")
    at = positions(group, labels)
    if unknown := [item for item, where in zip(group, at, strict=True) if where < 0]:
        raise InputError(
            f"The group names {listing(unknown)}, but the items are {listing(labels, most=20)}. Use those."
        )
    if len(group) == len(labels):
        raise InputError("The group holds every item, so it cannot be placed better or worse. Name only some.")
    return np.isin(np.arange(len(labels)), at)


def _member_rows(null: GroupNull, is_member: BoolArray, places: FloatArray, ranked: FloatArray) -> tuple[Member, ...]:
    with np.errstate(invalid="ignore", divide="ignore"):
        seen, expected = places / ranked, null.scores(mid_place) / null.ranked
    chosen = np.flatnonzero(is_member)
    chosen = chosen[np.argsort((expected - seen)[chosen], kind="stable")]
    return tuple(Member(null.labels[at], float(seen[at]), float(expected[at])) for at in chosen.tolist())
