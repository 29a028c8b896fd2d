"""What a consensus and a fit need of a sampling design: weighted rows, the sample's size, and a plain one like it."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from mallows.base.doubt import Doubt
from mallows.base.errors import InputError
from mallows.base.types import FloatArray
from mallows.estimation.ratings.clustering import clustered
from mallows.rankings.comparisons import Comparisons, lines_of, pairs_of, ties_of
from mallows.rankings.observations import (
    Observations,
    Observed,
    design_of,
    row_weights,
    rows_of,
    under_design,
    with_counts,
)
from mallows.rankings.reading import source_of
from mallows.rankings.vote_details import SOURCE_LINE
from mallows.resampling.covariance import Covariance, covariance, effective_units, weighted_means

_Data = TypeVar("_Data")
# The kernels and the search take whole numbers, so a person of mean weight is counted as so many parts. The parts of
# all people are kept below the second number, which leaves room in 64 bits for sums over all pairs.
_PARTS, _MOST_PARTS = 10_000, 10**11
# Rows × pairs, for the claims of rankings under a design: about half a minute.
_MOST_WORK = 2 * 10**9
# The normal quantile of a 95% interval.
_Z95 = 1.959964


@dataclass(frozen=True)
class SampleSize:
    """How much a sample with weights, clusters or strata is worth.

    Attributes
    ----------
    description : str
        The design, such as ``weights from 'w'``.
    n : int
        The rankings or judgments. Weighted counts are scaled to add up to it.
    effective_n : float
        How many independent ones of equal weight would place the items as precisely.
    clusters : int or None
        How many hold data.
    too_few : str or None
        The sentence to show if they are too few.
    """

    description: str
    n: int
    effective_n: float
    clusters: int | None
    too_few: str | None


def size_doubts(size: SampleSize | None) -> list[Doubt]:
    """Its `too_few`, to stand beside the answer."""
    return [Doubt(size.too_few, "too_few")] if size and size.too_few else []


def with_lines_clustered(data: _Data) -> _Data:
    """`data`, where the verdicts on one line of a log are a cluster unless it has clusters already."""
    if isinstance(data, Comparisons) and lines_of(data) is not None and not design_of(data).cluster:
        found: Any = clustered(data, None).data
        return found
    return data


def parts_of(data: object) -> int:
    """What `weighted` counts for a person of mean weight. It is 1 without weights."""
    if isinstance(data, Observations) and data.design and data.design.weight:
        return max(1, min(_PARTS, _MOST_PARTS // data.n))
    return 1


def weighted(data: _Data) -> _Data:
    """The rows without a design, and with their weights as counts of `parts_of`. For estimates, never for errors."""
    if not isinstance(data, Observations) or not data.design:
        return data
    weights = row_weights(data)
    if not weights.any():
        raise InputError(f"Every weight in {source_of(data)} is 0. Give some above 0.")
    # The first rounding keeps the scale of the weights from tipping the second.
    counts = np.round(np.round(weights * parts_of(data), 4)).astype(np.int64)
    found: Any = under_design(with_counts(data, np.maximum(counts, weights > 0)), None)
    return found


def in_people(total: int, parts: int) -> int:
    """A `weighted` total in people of mean weight. Only nobody is rounded to 0."""
    if parts == 1 or not total:
        return total
    return max(round(total / parts), 1)


def is_affordable(data: Observations) -> bool:
    """Whether each row's vote on each pair can be gone through."""
    size = len(data.items)
    return isinstance(data, Comparisons) or len(data) * size * (size - 1) // 2 <= _MOST_WORK


def sample_size(data: object) -> SampleSize | None:
    """Of data with a design, or else None."""
    if not isinstance(data, Observations) or not data.design:
        return None
    errors = _item_errors(data)
    description = data.design.description.replace(f"clusters from {SOURCE_LINE!r}", "a cluster for each line")
    return SampleSize(description, data.n, errors.effective_n, errors.clusters, errors.too_few)


def _item_errors(data: Observations) -> Covariance:
    """Of each item's mean rank, or in a log its mean result. Of too many items, those of the first hundred."""
    from scipy.sparse import csr_array

    design, size, rows = design_of(data), min(len(data.items), 100), rows_of(data)
    numbers = np.where(np.arange(rows.size) < size, np.arange(rows.size), -1)
    if not isinstance(data, Comparisons):
        return weighted_means(rows.restricted(numbers, size).ranks(), design, data.counts)[1]
    items, weights = pairs_of(data).ravel(), np.repeat(row_weights(data), 2)
    results = np.where(ties_of(data)[:, None], 0.5, [1.0, 0.0]).ravel()
    games = np.bincount(items, weights, rows.size)
    means = np.divide(np.bincount(items, weights * results, rows.size), games, out=np.zeros(rows.size), where=games > 0)
    scores = csr_array((results - means[items], (rows.owners, items)), (len(data), rows.size))
    return covariance(scores[:, :size], np.ones(size), design, data.counts)


def worth(data: Observations, scores: FloatArray, variances: FloatArray) -> int:
    """How many independent rows of equal weight would give the spread as narrow a 95% interval. 0 if none is known.

    `scores` has each row's score for ln φ, and `variances` its variance under the model. The answer is n over the
    design effect, which is the jackknife variance of the weighted total over the model's, times (t / z)² for the
    degrees of freedom. If the scores show no variance, as where all agree, each cluster counts as one row.
    """
    design = design_of(data)
    margin = float(covariance(scores[:, None], np.ones(1), design, data.counts).margins(0.05)[0])
    allowed = float(row_weights(data) @ variances)
    if np.isinf(margin):
        return 0
    if allowed < 1e-9 or margin**2 < 1e-9 * allowed:
        return max(round(effective_units(design, data.counts)), 1)
    # No design is credited with more than the same weights would give without clusters.
    most = effective_units(replace(design, clusterings=()), data.counts)
    return max(round(min(data.n * allowed * (_Z95 / margin) ** 2, most)), 1)


def plain_sample(data: Observed, people: int, keys: tuple[NDArray[Any], ...]) -> Observed:
    """So many rows without a design, taken at even steps of the weight, so that `keys` keep their weighted shares."""
    order = np.lexsort(keys)
    reached = np.cumsum(row_weights(data)[order])
    counts = np.zeros(len(data), np.int64)
    counts[order] = np.diff(np.round(np.round(reached / reached[-1] * people, 6)), prepend=0)
    return under_design(with_counts(data, counts), None)[counts > 0]
