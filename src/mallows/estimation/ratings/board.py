"""One leaderboard: from a sample to its `Ratings`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mallows.base.types import BoolArray, FloatArray, IntArray, Label
from mallows.estimation.components import grouped
from mallows.estimation.places import Place
from mallows.estimation.ratings import caveats
from mallows.estimation.ratings.clustering import clustered
from mallows.estimation.ratings.effects import control_effects, covariate_effects, side_bias, tangled_controls
from mallows.estimation.ratings.errors import RatingErrors, errors_of, finite_margins, fitted
from mallows.estimation.ratings.likelihoods import VoteLikelihood
from mallows.estimation.ratings.newton import PRIOR_SD, Optimum
from mallows.estimation.ratings.next_pairs import least_known_pairs, next_pairs
from mallows.estimation.ratings.results import ClusterCost, JointTest, Rating, Ratings, Scale, ScaleCheck, SideBias
from mallows.estimation.ratings.sample import RatedSample
from mallows.estimation.ratings.scale_check import check_scale
from mallows.estimation.ratings.standings import (
    PROBES,
    Uncertainty,
    full_uncertainty,
    probed_uncertainty,
    separated,
    shown_pairs,
)
from mallows.estimation.ratings.terms import SIDE, side_term
from mallows.rankings.comparisons import Comparisons, ties_of
from mallows.rankings.design_columns import with_design
from mallows.rankings.labels import label_order
from mallows.rankings.observations import rows_of
from mallows.rankings.repeated_columns import role_of
from mallows.rankings.vote_details import SOURCE_LINE

# On Elo's scale, 400 points are odds of 10 to 1. The mean of 1,000 is a convention.
ELO_POINTS, ELO_MEAN = 400 / math.log(10), 1000.0
# Past this many clusters, the board is not worked out a second time to show what they cost.
_MOST_COSTED = 1000
# Sides that were given out by a coin put an item this many standard deviations from even once in 16,000 times.
_EVEN_DEVIATIONS = 4


@dataclass(frozen=True)
class BoardOptions:
    """The checked arguments of `rate`. `level` is the rating of the anchor, or else the mean rating."""

    prior_sd: float | None
    confidence: float
    simultaneous: bool
    scale: Scale
    anchor: Label | None
    level: float

    @property
    def alpha(self) -> float:
        """The risk of a false claim."""
        return 1 - self.confidence

    @property
    def unit(self) -> float:
        """The points for one log-odds."""
        return ELO_POINTS if self.scale == "elo" else 1.0


@dataclass(frozen=True, eq=False)
class RatingFit:
    """A sample, its optimum, and its errors unless the items are too many for a full covariance."""

    sample: RatedSample
    optimum: Optimum
    errors: RatingErrors | None

    @classmethod
    def of(cls, sample: RatedSample, prior_sd: float | None, start: FloatArray | None = None) -> "RatingFit":
        """Fit it, from a β near the optimum if one is known."""
        optimum = fitted(sample, prior_sd, start)
        is_dense = isinstance(optimum.terms.information, np.ndarray)
        return cls(sample, optimum, errors_of(sample, optimum) if is_dense else None)

    @property
    def ratings(self) -> FloatArray:
        """In log-odds, centred within each connected group."""
        return self.optimum.beta[: len(self.sample.items)]

    def uncertainty(self, alpha: float, anchor: int | None = None) -> Uncertainty:
        """Of each parameter, with the ratings measured from any `anchor`."""
        if self.errors is None:
            return probed_uncertainty(self.sample, self.optimum, alpha, anchor)
        return full_uncertainty(self.errors.covariance, alpha, self.sample.groups, anchor)


@dataclass(frozen=True, eq=False)
class _Claims:
    """How many items each is shown to be above and below; and with a full covariance, which, and the test of fit."""

    above: IntArray
    below: IntArray
    beats: BoolArray | None = None
    check: ScaleCheck | None = None


def _claims(fit: RatingFit, spread: Uncertainty, options: BoardOptions) -> _Claims:
    sample, size = fit.sample, len(fit.sample.items)
    if not fit.optimum.converged:
        return _Claims(np.zeros(size, np.int64), np.zeros(size, np.int64))
    if fit.errors is None:
        return _Claims(*separated(fit.ratings, spread, sample.groups, options.alpha))
    shown = shown_pairs(fit.ratings, fit.errors.covariance, sample.groups, options.alpha, options.simultaneous)
    check, wins = check_scale(sample, fit.optimum.beta, fit.errors.covariance.small_sample, options.alpha)
    # A higher rating is no claim to be better than an item that is shown to win head to head.
    beats, loses = shown.beats & ~wins.T, shown.loses & ~wins
    return _Claims(beats.sum(axis=1), loses.sum(axis=1), beats, check)


def board_of(fit: RatingFit, options: BoardOptions, is_recognised: bool, notes: Sequence[str] = ()) -> Ratings:
    """The result. `is_recognised` says that the clusters were not asked for."""
    sample, beta, items, size = fit.sample, fit.optimum.beta, fit.sample.items, len(fit.sample.items)
    anchor = items.index(options.anchor) if options.anchor in items else None
    spread = fit.uncertainty(options.alpha, anchor)
    claims = _claims(fit, spread, options)
    # Items that are level to 7 decimals, well above the solver's error, go by label.
    by_label = label_order(items)
    groups = grouped(by_label[np.argsort(-fit.ratings[by_label].round(7), kind="stable")], sample.groups)
    order = np.concatenate(groups)
    win_rates, votes = sample.records()
    effects = control_effects(sample, beta, spread, options.unit)
    tests: list[JointTest] = []
    settled: list[tuple[Label, Label]] = []
    if fit.errors is None or claims.beats is None:
        suggested = least_known_pairs(order, spread.se)
    else:
        is_open = ~(claims.beats | claims.beats.T | np.eye(size, dtype=np.bool_))
        suggested = next_pairs(fit.ratings, fit.errors.inverse[:size, :size], is_open, sample.groups, votes)
        by_item, tests = covariate_effects(sample, beta, fit.errors.covariance, spread, options.alpha, options.unit)
        effects += by_item
        if options.simultaneous:
            labels = np.array(items, object)[order]
            settled = list(zip(*(labels[side] for side in np.nonzero(claims.beats[np.ix_(order, order)])), strict=True))
    side, side_doubts = _side(fit, claims.beats, options)
    log = sample.data if isinstance(sample.data, Comparisons) else None
    rated = Ratings(
        board=_rows(fit, order, anchor, spread, claims, (win_rates, votes), options),
        scale=options.scale,
        anchor=None if anchor is None else options.anchor,
        confidence=options.confidence,
        simultaneous=options.simultaneous or fit.errors is None,
        settled=tuple(settled),
        groups=tuple(tuple(items[at] for at in group.tolist()) for group in groups) if len(groups) > 1 else (),
        n=sample.data.n,
        unit="vote" if log else "ranking",
        ties=int(log.counts @ ties_of(log)) if log else 0,
        effective_n=spread.effective_n,
        clustering=_cluster_cost(fit, groups, options, is_recognised),
        side=side,
        effects=tuple(effects),
        tests=tuple(tests),
        check=claims.check,
        next_pairs=tuple((items[a], items[b]) for a, b in suggested),
        log_likelihood=fit.optimum.terms.log_likelihood,
        prior_sd=options.prior_sd,
        converged=fit.optimum.converged,
        method=_method(fit, options),
    )
    unmeasured = [items[at] for at in order.tolist() if spread.df[at] < 1]
    too_few = fit.errors.covariance.too_few if fit.errors else None
    is_vague = {effect.term: not effect.shown for effect in effects if effect.item is None}
    tangled = {name: others for name, others in _tangled(fit).items() if is_vague[name]}
    own = [*caveats.doubts(rated), *side_doubts, *caveats.control_doubts(tangled)]
    own += caveats.remarks(rated, sample, unmeasured, too_few)
    return replace(rated, notes=(*own, *notes))


def _rows(
    fit: RatingFit,
    order: IntArray,
    anchor: int | None,
    spread: Uncertainty,
    claims: _Claims,
    records: tuple[FloatArray, IntArray],
    options: BoardOptions,
) -> tuple[Rating, ...]:
    ratings, groups, place = fit.ratings, fit.sample.groups, np.arange(1, len(order) + 1)
    if anchor is not None:
        ratings = ratings - np.where(groups == groups[anchor], ratings[anchor], 0)
    values = options.level + options.unit * ratings[order]
    se, margins = options.unit * spread.se[order], options.unit * spread.margins[order]
    above, below = claims.above[order], claims.below[order]
    # As in the consensus, a range is stretched, if need be, to hold the item's place.
    low, high = np.minimum(1 + below, place), np.maximum(len(order) - above, place)
    win_rates, votes = (each[order] for each in records)
    columns = place, low, high, values, se, values - margins, values + margins, win_rates, votes, above, below
    return tuple(map(Rating, (fit.sample.items[at] for at in order.tolist()), *(each.tolist() for each in columns)))


def _tangled(fit: RatingFit) -> dict[str, list[str]]:
    return tangled_controls(fit.sample, fit.optimum, fit.errors.inverse) if fit.errors else {}


def _side(fit: RatingFit, beats: BoolArray | None, options: BoardOptions) -> tuple[SideBias | None, list[str]]:
    """The plain bias. If it is not controlled, a fit that controls it tells whether it matters.

    That holds for an even share too: a liking for one side is hidden if the weaker items stand there.
    """
    sample, side = fit.sample, side_bias(fit.sample, options.alpha)
    names = [term.name for term in sample.controls]
    if side is None or SIDE in names:
        return side, []
    if not side.shown and (fit.errors is None or _are_sides_even(fit)):
        return side, []
    # The default prior keeps this finite where the sides were never swapped.
    controlled = RatingFit.of(sample.with_side(), options.prior_sd or PRIOR_SD, np.append(fit.optimum.beta, 0))
    spread = controlled.uncertainty(options.alpha)
    advantage = control_effects(controlled.sample, controlled.optimum.beta, spread, options.unit)[-1]
    side = replace(side, advantage=advantage)
    if beats is None or controlled.errors is None:
        return side, []
    if not advantage.shown and _tangled(controlled).get(SIDE) == []:
        errors = controlled.errors.covariance
        kept = shown_pairs(controlled.ratings, errors, sample.groups, options.alpha, options.simultaneous).beats
        return side, [caveats.UNSWAPPED] if (beats & ~kept).any() else []
    gaps, controlled_gaps = (each.ratings[:, None] - each.ratings for each in (fit, controlled))
    at_risk = int(np.sum(beats & (controlled_gaps < gaps / 2)))
    return side, [caveats.side_doubt(advantage, at_risk, names)] if at_risk else []


def _are_sides_even(fit: RatingFit) -> bool:
    """Whether each item was shown first about as often as second, as if by the toss of a coin."""
    votes, counts, size = fit.sample.likelihood, fit.sample.data.counts, len(fit.sample.items)
    assert isinstance(votes, VoteLikelihood)
    assert isinstance(fit.sample.data, Comparisons)
    excess = votes.sum(counts * side_term(fit.sample.data).values)[:size]
    return bool((excess**2 <= _EVEN_DEVIATIONS**2 * rows_of(fit.sample.data).mentions()).all())


def _cluster_cost(
    fit: RatingFit, groups: Sequence[IntArray], options: BoardOptions, is_recognised: bool
) -> ClusterCost | None:
    """`groups` are the connected items, each in the order of the board."""
    sample, design, size = fit.sample, fit.sample.design, len(fit.sample.items)
    if not design.clusterings:
        return None
    sizes = tuple(clustering.occupied(sample.data.counts) for clustering in design.clusterings)
    names = design.cluster
    if len(names) > len(sizes):
        # One column lies within the other, and only the coarser counts.
        names = (min(names, key=lambda name: len(set(sample.data.columns[name].tolist()))),)
    roles = tuple("line" if name == SOURCE_LINE else role_of(name) or "cluster" for name in names)
    if not fit.errors or min(sizes) > _MOST_COSTED or names == (SOURCE_LINE,):
        return ClusterCost(names, roles, sizes, is_recognised, None, None)
    # As with cluster=None, the verdicts of one line stay together.
    sample = replace(sample, data=clustered(with_design(sample.data, design.weight), None).data)
    plain = errors_of(sample, fit.optimum)
    ratios = finite_margins(fit.errors.covariance, options.alpha) / finite_margins(plain.covariance, options.alpha)
    unclustered = RatingFit(sample, fit.optimum, plain)
    claims = _claims(unclustered, unclustered.uncertainty(options.alpha), options)
    places = tuple(
        Place(
            sample.items[at],
            place,
            min(1 + int(claims.below[at]), place),
            max(len(group) - int(claims.above[at]), place),
        )
        for group in groups
        for place, at in enumerate(group.tolist(), 1)
    )
    widening = float(np.median(ratios[:size]))
    return ClusterCost(names, roles, sizes, is_recognised, widening, int(claims.above.sum()), places)


def _method(fit: RatingFit, options: BoardOptions) -> str:
    model = "Bradley–Terry, a tie as half a win" if isinstance(fit.sample.data, Comparisons) else "Plackett–Luce"
    prior = f"a normal prior of deviation {options.prior_sd:g}" if options.prior_sd else "no prior"
    if fit.errors is None:
        errors = f"sandwich errors approximated from {PROBES} random probes; ranges from Bonferroni intervals"
    else:
        errors = "sandwich errors; approximate ranges by stepping down through jackknife t statistics"
    return f"{model}, with {prior}; {errors}"
