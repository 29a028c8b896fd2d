"""Fitting a Mallows model: the centre, the spread, and an interval that allows for the centre's error."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

from mallows.base.checks import check_probability, generator
from mallows.base.result import TabularResult, result
from mallows.base.time_limit import TIME_LIMIT
from mallows.base.types import IntArray, Label, Seed
from mallows.estimation.consensus import (
    Consensus,
    Method,
    caveats_of,
    check_method,
    consensus,
    order_records,
)
from mallows.estimation.design_spread import DesignEvidence
from mallows.estimation.misfit import misfit_notes
from mallows.estimation.optimism import Optimism, Refits
from mallows.estimation.spread import estimate_spread, log_likelihood, spread_interval, spread_notes
from mallows.estimation.weighting import SampleSize, in_people, sample_size, size_doubts, weighted
from mallows.models.exact.stages import Stages
from mallows.models.mallows import Mallows
from mallows.rankings.comparisons import Comparisons
from mallows.rankings.labels import as_labels
from mallows.rankings.rankings import Rankings
from mallows.rankings.summary import TABLE_LIMIT, Data, check_data, shapes_of, tally_of
from mallows.rankings.tally import Tally
from mallows.resampling.shapes import upper_groups

if TYPE_CHECKING:
    from mallows.estimation.distance_fit import DistanceFit
    from mallows.estimation.pairwise_fit import PairwiseFit

# A note tells of the correction for an estimated centre if it moves the upper end by this share of the width.
_NOTED_CORRECTION = 1 / 20


@dataclasses.dataclass(frozen=True, eq=False)
class FitEvidence:
    """What a fit keeps of its rankings, and what is simulated from that on first use.

    `refits` is None for a given centre. With a `design`, the tally is weighted, and no test can use it.
    """

    tally: Tally
    refits: Refits | None
    phi_interval: tuple[float, float]
    design: DesignEvidence | None = None
    _added_pairs: dict[object, float] = dataclasses.field(default_factory=dict)

    @property
    def parts(self) -> int:
        """What the tally counts for one person."""
        return self.design.parts if self.design else 1

    @property
    def pairs(self) -> int:
        """The pairs, over all people, that are ranked and not tied."""
        return in_people(self.stages.highest, self.parts)

    @cached_property
    def stages(self) -> Stages:
        """Of all the rankings together."""
        return Stages(self.tally.whole.stages)

    @cached_property
    def optimism(self) -> tuple[Optimism, ...]:
        """At the two ends of `phi_interval`."""
        none = Optimism.none(len(self.tally.kept) + 1)
        return tuple(self.refits.optimism(phi) if self.refits else none for phi in self.phi_interval)

    @cached_property
    def reach(self) -> int:
        """How far apart, in the true centre, its neighbours can be. It is 1 for a centre that is beyond doubt."""
        return max(end.reach for end in self.optimism)

    @cached_property
    def _misfitted_centers(self) -> list[IntArray]:
        return self.refits.misfitted_centers(self.phi_interval[1]) if self.refits else []

    def added_pairs(self, shapes: Counter[tuple[int, int]]) -> float:
        """See `Refits.added_pairs`. A search for power or for n asks about the same mix of shapes many times."""
        people = shapes.total()
        mix = tuple((shape, count / people) for shape, count in sorted(shapes.items()))
        if self.refits and mix not in self._added_pairs:
            self._added_pairs[mix] = self.refits.added_pairs(self.phi_interval[1], self._misfitted_centers, shapes)
        return self._added_pairs.get(mix, 0.0)


@result
class Fit(TabularResult):
    """A fitted model. It keeps its evidence, so a test against it allows for its error.

    Attributes
    ----------
    model : Mallows
        The centre and the maximum-likelihood spread.
    phi_interval : (float, float)
        The 95% interval for φ.
    n : int
        The number of people.
    cost : int
        The pairs, over all people, that disagree with the centre. With weights, in people of mean weight, and rounded.
    lower_bound, optimal
        The least cost that any order could have, and whether the centre is proved to reach it. None for a given centre.
    consensus : Consensus or None
        The search that found the centre. None for a given centre.
    design : SampleSize or None
        For data with weights, clusters or strata: their `description`, the `effective_n` and the number of `clusters`.
        Such a fit cannot be the reference of a test.
    """

    model: Mallows
    phi_interval: tuple[float, float]
    n: int
    cost: int
    lower_bound: int | None
    optimal: bool | None
    consensus: Consensus | None
    design: SampleSize | None = None
    _evidence: FitEvidence = dataclasses.field(compare=False)

    @property
    def log_likelihood(self) -> float:
        """ln of the probability of the rankings under `model`, given their ties and the subsets that they rank."""
        return log_likelihood(self._evidence.stages, self._evidence.tally.whole.distance) / self._evidence.parts

    def confidence_interval(self, confidence: float = 0.95) -> tuple[float, float]:
        """An interval for φ: exact for a given centre, and otherwise corrected by simulation for the centre's error."""
        if check_probability("confidence", confidence) == 0.95:
            return self.phi_interval
        stages, refits = self._evidence.stages, self._evidence.refits
        if self._evidence.design:
            return self._evidence.design.interval(self.model.phi, refits, confidence)
        exact = spread_interval(stages, self.cost, confidence)
        return refits.corrected(exact, stages, self.cost, confidence) if refits else exact

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON data. `items` and `rankings` are counts."""
        fields = super().to_dict()
        return {"items": len(self.model.center), "rankings": fields.pop("n"), **fields.pop("model"), **fields}

    def _records(self) -> Sequence[Any]:
        return order_records(self.model.center, self.consensus)


def evidence_of(fitted: Fit) -> FitEvidence:
    """What it keeps of its rankings."""
    return fitted._evidence  # noqa: SLF001


def make_fit(model: Mallows, evidence: FitEvidence, found: Consensus | None, method: str, notes: Iterable[str]) -> Fit:
    """The fit with this evidence. `found` is the search for its centre, or None if that was given."""
    return Fit(
        model=model,
        phi_interval=evidence.phi_interval,
        n=evidence.design.size.n if evidence.design else evidence.tally.n,
        cost=in_people(evidence.tally.whole.distance, evidence.parts),
        design=evidence.design.size if evidence.design else None,
        lower_bound=found.lower_bound if found else None,
        optimal=found.optimal if found else None,
        consensus=found,
        method=method,
        notes=tuple(notes),
        _evidence=evidence,
    )


@overload
def fit(
    data: Data,
    center: Iterable[Label] | None = ...,
    rng: Seed = ...,
    *,
    method: Method = ...,
    time_limit: float | None = ...,
) -> Fit: ...


@overload
def fit(
    data: Comparisons,
    center: Iterable[Label] | None = ...,
    rng: Seed = ...,
    *,
    method: Method = ...,
    time_limit: float | None = ...,
) -> "PairwiseFit": ...


@overload
def fit(
    data: Data | Comparisons,
    center: Iterable[Label] | None = ...,
    rng: Seed = ...,
    *,
    method: Method = ...,
    time_limit: float | None = ...,
    distance: str,
) -> "Fit | PairwiseFit | DistanceFit": ...


def fit(
    data: Data | Comparisons,
    center: Iterable[Label] | None = None,
    rng: Seed = 0,
    *,
    method: Method = "kemeny",
    time_limit: float | None = TIME_LIMIT,
    distance: str = "kendall",
) -> "Fit | PairwiseFit | DistanceFit":
    """Find the consensus order, and how far people stray from it.

    Parameters
    ----------
    data : Rankings, Summary or Comparisons
        With ties, partial lists and counts, and under Kendall's distance any weights, clusters and strata.
    center : sequence, optional
        A known centre, best first. By default it is estimated.
    rng : int or Generator
        For the simulation that corrects the interval when the centre is estimated.
    method : {"kemeny", "average", "rating"}
        How the centre is found; see `consensus`. For rankings, the first is the maximum-likelihood centre.
    time_limit : float or None
        Seconds for the search and its proof; see `consensus`. If none is given, a sparse log of many items gets 3.
    distance : {"kendall", "cayley", "hamming", "footrule", "spearman", "ulam"}
        Any but the first fits a `DistanceMallows`, to complete rankings without ties. Its interval takes the centre
        as known.

    Returns
    -------
    Fit, PairwiseFit or DistanceFit
        The second for `Comparisons`, and the third for another distance. `model` has the centre and the spread φ, and
        `phi_interval` is its 95% interval.
        A fit of rankings can be saved, and can be the reference of a test.

    Notes
    -----
    The model gives a ranking that reverses d pairs of the centre a probability in proportion to φ^d. For rankings,
    the maximum-likelihood spread solves E_φ[T] = T, with T the total of d over the people.

    With a given centre the interval is exact: at each end, the observed T has a tail probability of 2.5%. An estimated
    centre makes T too small, so each end is moved by the mean shortfall in simulated samples, which is approximate.

    Under a sampling design T is weighted. The interval is then approximate: it is that of a plain sample of n over the
    design effect of T, by the jackknife over clusters, and smaller still where the degrees of freedom are few.

    References
    ----------
    Fligner and Verducci (1986), Distance based ranking models, Journal of the Royal Statistical Society B 48, 359–369.

    Examples
    --------
    >>> import mallows
    >>> model = mallows.Mallows(list("abcde"), 0.5)
    >>> fitted = mallows.fit(model.sample(500, rng=0))
    >>> fitted.model.center
    ('a', 'b', 'c', 'd', 'e')
    >>> low, high = fitted.phi_interval
    >>> low < 0.5 < high
    True
    """
    if distance != "kendall":
        from mallows.estimation.distance_fit import fit_distance

        return fit_distance(data, distance, center, method, time_limit, rng)
    check_method(method, data)
    if isinstance(data, Comparisons):
        from mallows.estimation.pairwise_fit import fit_comparisons

        return fit_comparisons(data, center=center, method=method, time_limit=time_limit, rng=rng)
    data, seed = check_data(data, takes_design=True), int(generator(rng).integers(2**32))
    found, refits = None, None
    if center is None:
        found = consensus(data, method=method, time_limit=time_limit)
        center = found.order
    center = as_labels(center, "center")
    if isinstance(data, Rankings) and (size := found.design if found else sample_size(data)):
        return _fit_design(data, size, center, found, method, seed)
    tally = tally_of(data, center)
    if found:
        shapes, estimator = shapes_of(data), method if len(center) <= TABLE_LIMIT else "average"
        refits = Refits(len(center), shapes, upper_groups(shapes, tally.whole.stages), estimator, seed)
    stages, cost = Stages(tally.whole.stages), tally.whole.distance
    phi, exact = estimate_spread(stages, cost), spread_interval(stages, cost, 0.95)
    interval = refits.corrected(exact, stages, cost, 0.95) if refits else exact
    model = Mallows(center, phi)
    notes = [*spread_notes(stages, cost), *misfit_notes(data, model)]
    if interval[1] - exact[1] > (exact[1] - exact[0]) * _NOTED_CORRECTION:
        notes.append(
            "A consensus sits closer to its own rankings than the true order does, so phi is estimated too low. "
            "The interval is corrected for that by simulation."
        )
    how = "its interval allows for the estimated centre (approximate)" if found else "its interval is exact"
    how = f"{found.method if found else 'given centre'}; maximum-likelihood spread; {how}"
    return make_fit(model, FitEvidence(tally, refits, interval), found, how, (*notes, *caveats_of(found), *data.notes))


def _fit_design(
    data: Rankings, size: SampleSize, center: Sequence[Label], found: Consensus | None, method: Method, seed: int
) -> Fit:
    tally = tally_of(weighted(data), center)
    stages, cost = Stages(tally.whole.stages), tally.whole.distance
    model, refits = Mallows(center, estimate_spread(stages, cost)), None
    design = DesignEvidence.of(data, size, center, tally.whole, model.phi)
    if found:
        refits = design.refits(len(center), method if len(center) <= TABLE_LIMIT else "average", seed)
    evidence = FitEvidence(tally, refits, design.interval(model.phi, refits, 0.95), design)
    notes = [*spread_notes(stages, cost), *misfit_notes(data, model, size.effective_n)]
    how = f"{found.method if found else 'given centre'}; weighted spread; its interval is from the design (approximate)"
    return make_fit(
        model, evidence, found, how, (*notes, *(caveats_of(found) if found else size_doubts(size)), *data.notes)
    )
