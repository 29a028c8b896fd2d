"""Fitting a Mallows model to a log of pairwise judgments."""

import dataclasses
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from mallows.base.checks import check_probability, generator
from mallows.base.errors import InputError
from mallows.base.phrases import counted
from mallows.base.result import TabularResult, result
from mallows.base.time_limit import TIME_LIMIT, DefaultSeconds
from mallows.base.types import IntArray, Label, Seed
from mallows.estimation.consensus import (
    Consensus,
    Method,
    caveats_of,
    check_comparisons,
    consensus,
    order_records,
    settled_of,
)
from mallows.estimation.pair_spread import PairLog, ScoreCurve, is_calibrated
from mallows.estimation.ratings.rate import rate
from mallows.estimation.ratings.results import Ratings
from mallows.estimation.weighting import (
    SampleSize,
    in_people,
    parts_of,
    plain_sample,
    sample_size,
    size_doubts,
    weighted,
    with_lines_clustered,
    worth,
)
from mallows.models.mallows import Mallows
from mallows.rankings.comparisons import Comparisons, pairs_of, ties_of
from mallows.rankings.labels import as_labels, matched
from mallows.rankings.observations import rows_of
from mallows.rankings.reading import source_of

# A log is sparse if it has over this many items, and under this many judgments for each pair. The search for its order
# finds its best within a few seconds, and then seldom proves it, so that is all that it gets of the default time.
_SPARSE_ITEMS, _SPARSE_JUDGMENTS, _BRIEF_SECONDS = 60, 2, 3.0

INDEPENDENT = (
    "Judgments are taken as independent, and the choice of pairs as blind to the results. If a few judges gave most of "
    "them, or a judge repeats itself, the intervals are too narrow."
)


@result
class PairwiseFit(TabularResult):
    """A model fitted to pairwise judgments.

    Attributes
    ----------
    model : Mallows
        The centre and the spread: by maximum likelihood, or corrected for bias if that lies outside `phi_interval`.
    phi_interval : (float, float)
        The 95% interval for φ. It is all of 0 to 1 where it is withheld.
    has_interval : bool
        False if the log is too thin, or has too many items, for an interval that can be trusted.
    n, ties : int
        The number of judgments, and how many of them were ties.
    cost : int
        The judgments that go against the centre.
    lower_bound, optimal
        The least cost that any order could have, and whether the centre is proved to reach it. None for a given centre.
    consensus : Consensus or None
        The search that found the centre. None for a given centre.
    settled : tuple of (better, worse)
        The pairs that the log settles, all at once, with 95% confidence. Empty for a given centre.
    ratings, ratings_cost : Ratings or None, int or None
        What `rate` gives for the log, and the judgments that go against its order. It clusters by a repeated prompt or
        judge, so it may settle less. None for a given centre, and for the method "average".
    design : SampleSize or None
        For a log with weights, clusters or strata: their `description`, the `effective_n` and the number of `clusters`.
        `ties` and `cost` are then in judgments of mean weight, and rounded.
    """

    model: Mallows
    phi_interval: tuple[float, float]
    has_interval: bool
    n: int
    ties: int
    cost: int
    lower_bound: int | None
    optimal: bool | None
    consensus: Consensus | None
    settled: tuple[tuple[Label, Label], ...]
    ratings: Ratings | None = None
    ratings_cost: int | None = None
    design: SampleSize | None = None
    _curve: ScoreCurve = dataclasses.field(compare=False)

    def confidence_interval(self, confidence: float = 0.95) -> tuple[float, float]:
        """An approximate interval for φ. It allows for the error of an estimated centre, or else is all of 0 to 1."""
        confidence = check_probability("confidence", confidence)
        low, high = self._curve.interval(confidence) if self.has_interval else (0.0, 1.0)
        return (min(low, self.model.phi), max(high, self.model.phi)) if self.design else (low, high)

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON data. `items` is a count, and `rankings` and `judgments` both count judgments."""
        fields = super().to_dict()
        counts = {"items": len(self.model.center), "rankings": self.n, "judgments": fields.pop("n")}
        return {**counts, **fields.pop("model"), **fields}

    def _records(self) -> Sequence[Any]:
        return order_records(self.model.center, self.consensus)


def fit_comparisons(
    data: Comparisons,
    *,
    center: Iterable[Label] | None = None,
    method: Method = "kemeny",
    time_limit: float | None = TIME_LIMIT,
    rng: Seed = None,
) -> PairwiseFit:
    """`fit` for a log. An item beats the one k places behind it with chance h(k + 1) − h(k), h(k) = k / (1 − φ^k)."""
    data, rng = check_comparisons(data), generator(rng)
    subject = source_of(data, "the log")
    counts, parts = weighted(data), parts_of(data)
    ties = int(rows_of(counts).counts[ties_of(data)].sum())
    if ties == counts.n:
        raise InputError(f"Every judgment in {subject} is a tie, so there is nothing to fit. Give some with a winner.")
    found, ties = None, min(in_people(ties, parts), data.n - 1)
    rated, search_notes = None, []
    if center is None:
        is_brief = isinstance(time_limit, DefaultSeconds) and _is_sparse(data)
        found = consensus(data, method=method, time_limit=_BRIEF_SECONDS if is_brief else time_limit)
        center, rated = found.order, None if method == "average" else rate(data)
        if is_brief and method == "kemeny" and not found.optimal:
            search_notes.append(
                f"In so sparse a log a proof is seldom in reach, so the search for the fewest upsets ended after "
                f"{_BRIEF_SECONDS:g} seconds. For a long one, give --time-limit 60 (time_limit=60)."
            )
    center = as_labels(center, "center")
    data, place = with_lines_clustered(data), matched(data.items, center, subject, subset=True)
    log, size = PairLog.of(counts, place, len(center)), found.design if found else sample_size(data)
    likeliest = log.estimate()
    plain = _plain_log(data, log, place, likeliest) if size else log
    if plain is None:
        curve = ScoreCurve(np.array([0.0, 1.0]), np.zeros(2), np.zeros(2), math.inf)
    else:
        curve = ScoreCurve.around_estimated(plain, rng) if found else ScoreCurve.around_given(plain)
    interval = curve.interval(0.95) if plain else (0.0, 1.0)
    if size:
        interval = min(interval[0], likeliest), max(interval[1], likeliest)
    # The simulation finds each centre from decided judgments alone, so with many ties it can correct for an error that
    # this centre is shown not to have.
    is_sure = found is None
    if found and len(found.claims.settled) == log.size and not interval[0] <= likeliest <= interval[1]:
        curve, is_sure = ScoreCurve.around_given(log), True
        interval = curve.interval(0.95)
    # In a thin log the centre's own error can push the maximum of the likelihood right out of the interval.
    phi = likeliest if interval[0] <= likeliest <= interval[1] else curve.middle()
    kind = "maximum-likelihood" if phi == likeliest else "bias-corrected"
    how = f"a score interval{'' if is_sure else ' calibrated by simulation'} (approximate)"
    if size:
        kind, how = "weighted", "an interval from the design (approximate)"
    spread_notes = list(_spread_caveats(likeliest, phi))
    has_interval = plain is not None and (is_sure or is_calibrated(plain, phi, rng))
    if plain is None:
        how = "no interval"
    elif not has_interval:
        interval, how = (0.0, 1.0), "no interval"
        spread_notes.append(
            f"No interval is given for phi, and phi itself is rough: with {log.size:,} items, the errors of the "
            "consensus cannot be allowed for reliably in this log. The places and settled pairs do not rest on phi. An "
            "order from other data (--center-file) gives an interval."
        )
    caveats = size_doubts(size) if size and not found else caveats_of(found)
    return PairwiseFit(
        model=Mallows(center, phi),
        phi_interval=interval,
        has_interval=has_interval,
        n=data.n,
        ties=ties,
        cost=min(in_people(int(log.upsets.sum()), parts), data.n - ties),
        ratings=rated,
        ratings_cost=min(in_people(_upsets(counts, rated.order), parts), data.n - ties) if rated else None,
        design=size,
        lower_bound=found.lower_bound if found else None,
        optimal=found.optimal if found else None,
        consensus=found,
        settled=settled_of(found),
        method=f"{found.method if found else 'given centre'}; {kind} spread by the pair formula, with {how}",
        notes=(*caveats, *search_notes, *spread_notes, *_log_caveats(log, ties, found, size), *data.notes),
        _curve=curve,
    )


def _is_sparse(data: Comparisons) -> bool:
    size = len(data.items)
    return size > _SPARSE_ITEMS and data.n < _SPARSE_JUDGMENTS * size * (size - 1) / 2


def _upsets(log: Comparisons, order: Sequence[Label]) -> int:
    """The judgments that go against `order`, which holds every item of a judgment that counts."""
    place_of = {item: place for place, item in enumerate(order)}
    winner, loser = np.array([place_of.get(item, 0) for item in log.items])[pairs_of(log)].T
    return int(log.counts[(winner > loser) & ~ties_of(log)].sum())


def _plain_log(data: Comparisons, log: PairLog, place: IntArray, phi: float) -> PairLog | None:
    """Independent judgments that are as precise as `data` under its design, with its weighted share of upsets."""
    judgments = worth(data, *log.row_scores(data, place, phi))
    if not judgments:
        return None
    winner, loser = place[pairs_of(data)].T
    keys = np.minimum(winner, loser), np.abs(winner - loser), winner > loser, ties_of(data)
    plain = PairLog.of(plain_sample(data, judgments, keys), place, log.size)
    return plain if len(plain.games) else None


def _spread_caveats(likeliest: float, phi: float) -> Iterator[str]:
    if phi != likeliest:
        yield (
            f"Around this consensus the likeliest phi is {likeliest:.4g}, but an order that is estimated from the log "
            "can have errors of its own that bias that figure. The phi given is corrected for them by simulation."
        )
    elif phi == 0:
        yield "No judgment goes against the order, so the estimate of phi is 0."
    elif phi == 1:
        yield "The judgments follow the order no better than coin tosses would, so the estimate of phi is 1."


def _log_caveats(log: PairLog, ties: int, found: Consensus | None, size: SampleSize | None) -> Iterator[str]:
    if found and found.groups:
        yield "The spread is fitted as if no item stood between the items of another group."
    if len(log.games) < (pairs := log.size * (log.size - 1) // 2):
        yield f"Of the {pairs:,} pairs, {len(log.games):,} have a judgment with a winner."
    if ties:
        yield (
            f"{counted(ties, 'tie')} favoured neither side. A tie is half a win where items are compared through "
            "their opponents, and is left out of the upsets and the spread."
        )
    if size and size.clusters:
        yield "Clusters are taken as independent, and the choice of pairs as blind to the results."
        return
    yield INDEPENDENT
