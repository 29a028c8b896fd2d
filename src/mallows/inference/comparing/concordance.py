"""How often two judges give the same verdict on the questions that both answered, beyond what their habits explain.

A judge's habits are a rate of ties t, and a lean d = P(the first side wins) − P(the second does). On habits alone,

    chance = t₁t₂ + ((1 − t₁)(1 − t₂) + d₁d₂·o) / 2,

where o is 1 if both were always shown the same side first, −1 if never, and 0 if that is unknown. Then Cohen's
kappa is (agreement − chance) / (1 − chance). All are means over questions, so the delta method gives its error.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from mallows.base.types import FloatArray, IntArray
from mallows.rankings.comparisons import Comparisons, pairs_of, shown_first_of, ties_of
from mallows.rankings.design import SamplingDesign
from mallows.rankings.observations import design_of, row_weights
from mallows.resampling.covariance import weighted_means

# Where habits alone would agree this often, as when both always tie, nothing is left to measure.
_MOST_CHANCE = 1 - 1e-9


@dataclass(frozen=True)
class Concordance:
    """Two `judges` on the `questions` that they share.

    Attributes
    ----------
    agreement, chance : float
        How often a vote of each on one question is the same, a tie being a third verdict; and how often it would be
        from their rates of ties and their leanings to a side alone.
    kappa, low, high : float
        The share of the way from `chance` to full agreement, with its approximate interval.
    shown : bool
        Whether the interval leaves out 0.
    clusters : int or None
        Of the shared questions.
    """

    judges: tuple[str, str]
    questions: int
    agreement: float
    chance: float
    kappa: float
    low: float
    high: float
    shown: bool
    clusters: int | None


def question_numbers(log: Comparisons, prompts: IntArray) -> IntArray:
    """A number from 0 for each prompt and pair of items, whichever way round."""
    pairs, size = np.sort(pairs_of(log).astype(np.int64), axis=1), len(log.items)
    pair_numbers = np.unique(pairs[:, 0] * size + pairs[:, 1], return_inverse=True)[1]
    return np.unique(prompts * (pair_numbers.max() + 1) + pair_numbers, return_inverse=True)[1]


def concordance(
    log: Comparisons,
    questions: IntArray,
    members: tuple[IntArray, IntArray],
    judges: tuple[str, str],
    alpha: float,
    *,
    has_sides: bool,
) -> Concordance | None:
    """Of the judges who gave these rows. None if they share no question. `has_sides` if the logs of both tell them."""
    from scipy.special import stdtrit

    shared = np.intersect1d(questions[members[0]], questions[members[1]])
    if not len(shared):
        return None
    rows = [own[np.isin(questions[own], shared)] for own in members]
    one, other = (_habits(log, own, np.searchsorted(shared, questions[own]), has_sides) for own in rows)
    same = (one[:3] * other[:3]).sum(axis=0)
    values = np.column_stack((same, one[2], other[2], one[3], other[3], one[4] * other[4]))
    both = np.concatenate(rows)
    design = _design_of_questions(log, both, np.searchsorted(shared, questions[both]))
    means, errors = weighted_means(values, design, np.ones(len(shared), np.int64))
    agreement, t1, t2, d1, d2, alike = means.tolist()
    chance = t1 * t2 + ((1 - t1) * (1 - t2) + d1 * d2 * alike) / 2
    if chance > _MOST_CHANCE:
        return Concordance(judges, len(shared), agreement, chance, math.nan, -1.0, 1.0, False, errors.clusters)
    kappa = (agreement - chance) / (1 - chance)
    of_chance = np.array([3 * t2 - 1, 3 * t1 - 1, d2 * alike, d1 * alike, d1 * d2]) / 2
    gradient = np.append(1, (kappa - 1) * of_chance) / (1 - chance)
    # A few questions can all agree by chance, and show no variance. So one more that goes the other way is allowed for.
    variance = max(gradient @ errors.small_sample @ gradient, 0) + (errors.effective_n * (1 - chance)) ** -2
    df = float(errors.df.min())
    margin = float(stdtrit(df, 1 - alpha / 2)) * math.sqrt(variance) if df >= 1 else math.inf
    low, high = max(kappa - margin, min(kappa, -1.0)), min(kappa + margin, 1.0)
    return Concordance(judges, len(shared), agreement, chance, kappa, low, high, abs(kappa) > margin, errors.clusters)


def _habits(log: Comparisons, rows: IntArray, questions: IntArray, has_sides: bool) -> FloatArray:
    """For each question, with its items in the order of their numbers, the means of one judge's votes.

    The five rows are: the first item wins; the second does; a tie; the lean to the side shown first; and +1 or −1 as
    the first item or the second was shown there.
    """
    pairs, is_tie, weights = pairs_of(log)[rows], ties_of(log)[rows], row_weights(log)[rows]
    is_in_order, shown_first = pairs[:, 0] < pairs[:, 1], shown_first_of(log)
    side = np.zeros(len(rows)) if shown_first is None or not has_sides else np.where(shown_first[rows], 1.0, -1.0)
    verdicts = ~is_tie & is_in_order, ~is_tie & ~is_in_order, is_tie
    columns = *verdicts, np.where(is_tie, 0, side), np.where(is_in_order, side, -side)
    return np.array([np.bincount(questions, weights * column) for column in columns]) / np.bincount(questions, weights)


def _design_of_questions(log: Comparisons, rows: IntArray, questions: IntArray) -> SamplingDesign:
    """A question has the mean weight of its votes, and keeps the clusters that hold whole questions."""
    design, first = design_of(log).take(rows), np.unique(questions, return_index=True)[1]
    clusterings = tuple(
        each.take(first) for each in design.clusterings if (each.codes == each.codes[first][questions]).all()
    )
    weights = np.bincount(questions, row_weights(log)[rows]) / np.bincount(questions, log.counts[rows])
    units = clusterings[0].size if clusterings else len(first)
    return replace(SamplingDesign.simple(units), weights=weights, clusterings=clusterings)
