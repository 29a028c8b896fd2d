"""Claims that hold together: step down through the largest studentised difference.

This is the method of Mogstad, Romano, Shaikh and Wilhelm for ranks. All of it is approximate; its measured error rates
are in docs/evidence/designs.md.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mallows.base.types import BoolArray, FloatArray, IntArray
from mallows.resampling.covariance import Covariance

# Given the numbers of some claims, a row of draws for each from the joint law of the statistics where none is true.
NullDraws: TypeAlias = Callable[[IntArray], NDArray[np.floating[Any]]]

# With this many draws, the level of a 5% bar is off by about 0.35 points. The seed is fixed, so that the same data
# always gives the same claims.
DRAWS, SEED = 4000, 0
# Claims are simulated this many at a time, to stay in the processor's cache.
_BLOCK = 64
# Simulating this many open claims takes about half a second. Past it, Holm's bars stand.
_MOST_SIMULATED = 50_000
# A variance this small beside those of its two estimates, or beside the squared difference, is rounding error.
_ROUNDING = 1e-12
# Places are bounded and flat, which gives t statistics among few people heavier tails than the t law has. So a small
# variance is moderated, as by this many further people in whom it is that of the median pair. With 1, ten people's
# claims are wrong up to 6% of the time at a level of 5%.
_FURTHER_PEOPLE = 2


@dataclass(frozen=True, eq=False)
class PairClaims:
    """``beats[a, b]``: a is shown to be above b. ``loses[a, b]``: below it. If all hold together, these are mirrors."""

    beats: BoolArray
    loses: BoolArray

    @property
    def low(self) -> IntArray:
        """The best place that each item may have, from 1."""
        return 1 + self.loses.sum(axis=1)

    @property
    def high(self) -> IntArray:
        """The worst."""
        return len(self.beats) - self.beats.sum(axis=1)


def step_down(
    statistics: FloatArray, null_draws: NullDraws | None, alpha: float, *, is_normal: bool = True
) -> BoolArray:
    """Which statistics are too large for chance, with the risk `alpha` that any of them is so called wrongly.

    The bar is the 1 − alpha quantile of the largest absolute null draw among the claims still open. Those above it are
    made, and the bar is set again for the rest.

    Where each statistic `is_normal` under its null, Holm's bars are never too low, and cost nothing, so they go first.
    Without `null_draws` they are the only ones.
    """
    from scipy.special import ndtri

    order = np.argsort(-np.abs(statistics), kind="stable")
    sizes = np.abs(statistics)[order]
    made = _leading(sizes > -ndtri(alpha / 2 / np.arange(len(order), 0, -1))) if is_normal else 0
    is_affordable = not is_normal or len(order) - made <= _MOST_SIMULATED
    # A statistic below 1 passes no bar, so often there is nothing to simulate.
    if null_draws is not None and is_affordable and made < len(order) and sizes[made] > 1:
        # The draws are the same for all data, so their own error never averages out. Two standard errors of it are
        # taken off the level, where Holm's bars remain for a level that is too small to bear that.
        level = alpha - 2 * np.sqrt(alpha * (1 - alpha) / DRAWS) if is_normal else alpha
        made += _simulated_steps(sizes[made:], order[made:], null_draws, level)
    is_made = np.zeros(len(order), np.bool_)
    is_made[order[:made]] = True
    return is_made


def _simulated_steps(sizes: FloatArray, order: IntArray, null_draws: NullDraws, alpha: float) -> int:
    """How many of the falling `sizes` pass. Each is set against the largest draw of itself and all smaller ones."""
    passes = np.zeros(len(order), np.bool_)
    largest = np.zeros(1, np.float32)
    for stop in range(len(order), 0, -_BLOCK):
        start = max(stop - _BLOCK, 0)
        draws = np.abs(null_draws(order[start:stop]))
        for at in range(stop - 1, start - 1, -1):
            largest = np.maximum(largest, draws[at - start])
            # Draws are single precision, and one that equals the statistic must count against it.
            as_large = np.count_nonzero(largest >= np.float32(sizes[at] * (1 - 1e-5)))
            passes[at] = 1 + as_large <= alpha * (1 + len(largest))
    return _leading(passes)


def _leading(passes: BoolArray) -> int:
    return len(passes) if passes.all() else int(passes.argmin())


def normal_scores(differences: FloatArray, variances: FloatArray, df: FloatArray, *, are_people: bool) -> FloatArray:
    """The normal deviates with the same tails as these t statistics, so that unlike degrees of freedom share one bar.

    Where all df + 1 units agree exactly, the tail is that of a sign test, 2^−(df + 1). If the units `are_people`, whose
    answers are too discrete for a thinner one, it is never less. Below 1 degree of freedom, and for a difference that
    is not known, the deviate is 0.
    """
    from scipy.special import ndtri, stdtr

    is_usable = (df >= 1) & (np.abs(differences) > _ROUNDING)
    has_variance = variances > _ROUNDING * differences**2
    t = np.abs(differences) / np.sqrt(np.where(has_variance, variances, 1))
    tails = np.where(has_variance, stdtr(np.maximum(df, 1), -t), 0.5 ** (df + 1))
    if are_people:
        tails = np.maximum(tails, 0.5 ** (df + 1))
    return np.where(is_usable, -np.sign(differences) * ndtri(np.maximum(tails, 1e-300)), 0.0)


def differences_shown(
    estimates: FloatArray, errors: Covariance, first: IntArray, second: IntArray, alpha: float
) -> IntArray:
    """For each listed pair, 1 if `first` is shown to be the larger, −1 if `second` is, or 0. All hold together."""
    return _Differences(estimates, errors).shown(first, second, alpha)


def pair_claims(
    estimates: FloatArray, errors: Covariance, alpha: float, *, together: bool = True, are_places: bool = False
) -> PairClaims:
    """Which estimates are shown to be larger than which, and so the range of places of each, the largest first.

    With `together`, the chance of any wrong claim is about `alpha`. Otherwise that holds for each item's own claims.
    The estimates `are_places` if they are mean places of the same rankings.
    """
    size, differences = len(estimates), _Differences(estimates, errors, are_places)
    signs = np.zeros((size, size), np.int64)
    if together:
        first, second = np.triu_indices(size, 1)
        signs[first, second] = differences.shown(first, second, alpha)
        signs -= signs.T.copy()
    else:
        for item in range(size):
            others = np.delete(np.arange(size), item)
            signs[item, others] = differences.shown(np.full(size - 1, item), others, alpha)
    return PairClaims(signs > 0, signs < 0)


class _Differences:
    """The differences between some estimates, studentised, and their joint law where the true differences are 0."""

    def __init__(self, estimates: FloatArray, errors: Covariance, are_places: bool = False) -> None:
        self.estimates, self.matrix, self.df = estimates, errors.small_sample, errors.df
        self.are_people = errors.clusters is None
        self.is_moderated = are_places and self.are_people
        self.variances = np.maximum(np.diag(self.matrix), 0)

    def shown(self, first: IntArray, second: IntArray, alpha: float) -> IntArray:
        """See `differences_shown`."""
        df, seen = self._pair_df(first, second), _difference_variances(self.matrix, first, second)
        # Places are discrete, so among few units two of them can move together by chance, more often than the t law
        # allows. The variance is raised as by one further unit in which they are independent.
        variances = np.maximum(seen, (df * seen + self.variances[first] + self.variances[second]) / (df + 1))
        if self.is_moderated and (df >= 1).any():
            further = _FURTHER_PEOPLE * np.median(seen[df >= 1])
            variances = np.maximum(variances, (df * seen + further) / (df + _FURTHER_PEOPLE))
        scores = normal_scores(
            self.estimates[first] - self.estimates[second], variances, df, are_people=self.are_people
        )
        is_shown = step_down(scores, lambda chosen: self._draws(first[chosen], second[chosen]), alpha)
        return np.where(is_shown, np.sign(scores), 0).astype(np.int64)

    def _pair_df(self, first: IntArray, second: IntArray) -> FloatArray:
        """Satterthwaite's, but no more than the larger of the two, since both may come from the same units."""
        fewer, more = np.minimum(self.df[first], self.df[second]), np.maximum(self.df[first], self.df[second])
        noise = self.variances**2 / np.maximum(self.df, 1)
        pooled, pooled_noise = self.variances[first] + self.variances[second], noise[first] + noise[second]
        df = np.divide(pooled**2, pooled_noise, out=fewer.copy(), where=pooled_noise > 0)
        return np.where(fewer >= 1, np.clip(df, fewer, more), 0.0)

    @cached_property
    def _null(self) -> tuple[FloatArray, FloatArray]:
        """A covariance, and draws that have it.

        Correlations from few units are too strong by chance, which would lower the bar. So they are shrunk, the more
        the further the estimates outnumber the degrees of freedom.
        """
        size = len(self.df)
        shrinkage = size / (size + float(np.median(self.df)))
        matrix = (1 - shrinkage) * self.matrix + shrinkage * np.diag(self.variances)
        values, vectors = np.linalg.eigh(matrix)
        root = (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T
        return matrix, root.astype(np.float32) @ _standard_draws(size)

    def _draws(self, first: IntArray, second: IntArray) -> FloatArray:
        matrix, draws = self._null
        deviations = np.sqrt(_difference_variances(matrix, first, second))
        scale = np.divide(1, deviations, out=np.zeros(len(first)), where=deviations > 0)
        found = (draws[first] - draws[second]) * scale.astype(np.float32)[:, None]
        if (is_flat := deviations == 0).any():
            # A difference that shows no variance still has a normal score, and is taken as of independent estimates.
            standard = _standard_draws(len(matrix))
            found[is_flat] = (standard[first[is_flat]] - standard[second[is_flat]]) / np.sqrt(2)
        return found


@lru_cache(maxsize=2)
def _standard_draws(size: int) -> NDArray[np.float32]:
    return np.random.default_rng(SEED).standard_normal((size, DRAWS), np.float32)


def _difference_variances(matrix: FloatArray, first: IntArray, second: IntArray) -> FloatArray:
    apart = matrix[first, first] + matrix[second, second]
    variances = apart - 2 * matrix[first, second]
    return np.where(variances > _ROUNDING * apart, variances, 0.0)
