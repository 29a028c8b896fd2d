"""The scores that a group of items would get if nothing had changed since some earlier rankings."""

from dataclasses import replace

import numpy as np

from mallows.base.doubt import doubts_among
from mallows.base.errors import InputError
from mallows.base.phrases import listing
from mallows.base.types import BoolArray, FloatArray
from mallows.estimation.weighting import SampleSize
from mallows.inference.comparing.features import merge_rows
from mallows.inference.comparing.groups import Groups, on_same_items
from mallows.inference.comparing.pooling import design_of_samples, too_few, with_some_weight
from mallows.inference.comparing.scope import Scope
from mallows.inference.simulated.bias_null import group_scores, item_scores
from mallows.models.place_scores import Score
from mallows.rankings.observations import row_weights
from mallows.rankings.rankings import Rankings, check_rankings
from mallows.resampling.covariance import weighted_means
from mallows.resampling.engine import BATCH_CELLS, batch_sizes, replicate
from mallows.resampling.gaps import Gaps
from mallows.resampling.unit_shuffles import UnitShuffles

_NAMES = ["the data", "the baseline"]


class AgainstBaseline:
    """Earlier rankings, with no model: people are shuffled between the two. The members are as in `AgainstModel`.

    Under a design, the difference is studentised as in `compare`. `totals` then sets `method` and `sample_size`,
    which depend on the rows that rank the group.
    """

    affordable, slack, miss = np.inf, 0.0, 0.0

    def __init__(self, data: Rankings, baseline: Rankings, scope: Scope) -> None:
        baseline = check_rankings(baseline, "The baseline", takes_design=True)
        (data, left_out), (baseline, old_left_out) = with_some_weight(data), with_some_weight(baseline)
        self.labels, both, lone = on_same_items(_NAMES, [data, baseline], scope, "bias")
        self._groups = Groups(_NAMES, both, self.labels, (), design=design_of_samples([data, baseline]))
        self.rows, self._baseline = both
        self.weights, self._old_weights = (row_weights(each) if each.design else None for each in (data, baseline))
        self.ranked = item_scores(self._baseline, np.add, self._old_weights)[1]
        self.method = "permutation test against the baseline, with no model"
        self.sample_size: SampleSize | None = None
        self._notes = [*lone, *left_out, *old_left_out, *dict.fromkeys((*data.notes, *baseline.notes))]

    def scores(self, score: Score) -> FloatArray:
        """The baseline's `item_scores`."""
        return item_scores(self._baseline, score, self._old_weights)[0]

    def totals(self, is_member: BoolArray, score: Score, replicates: int, rng: np.random.Generator) -> FloatArray:
        """The group's total if its mean score were the baseline's, plus the gap that each replicate leaves."""
        groups = self._groups
        by_row = np.concatenate([group_scores(rows, is_member, score) for rows in groups.rows])
        (_, ranked), (old_total, old_ranked) = (groups.weights[rows] @ by_row[rows] for rows in groups.sides(0, 1))
        gaps = self._studentised_gaps if groups.design else self._shuffled_gaps
        return ranked * (old_total / old_ranked + gaps(by_row, replicates, rng))

    def _shuffled_gaps(self, by_row: FloatArray, replicates: int, rng: np.random.Generator) -> FloatArray:
        values, design = merge_rows(by_row, self._groups.rows)
        whole = (design.table @ values).sum(axis=0)

        def gaps(new: FloatArray) -> FloatArray:
            old = whole - new
            means = [side[:, 0] / np.maximum(side[:, 1], 1) for side in (new, old)]
            return np.where(new[:, 1] * old[:, 1] > 0, means[0] - means[1], 0)

        sizes = batch_sizes(replicates, max(BATCH_CELLS // len(values), 1))
        shuffles = (design.sums(values, times, rng)[:, 0] for times in sizes)
        return replicate(shuffles, gaps, replicates, "Shuffling people")

    def _studentised_gaps(self, by_row: FloatArray, replicates: int, rng: np.random.Generator) -> FloatArray:
        """Replicates of the studentised gap, times the standard error of the data's."""
        groups = self._groups
        counts, sides, (totals, ranked) = groups.counts, groups.sides(0, 1), by_row.T
        # The mean over the group's items is a mean over rows, each weighted by how many of them it ranks.
        values = (totals / np.where(ranked > 0, ranked, np.nan))[:, None]
        design = replace(groups.sampling, weights=groups.sampling.person_weights(counts) * ranked)
        errors = [weighted_means(values[at], design.take(at), counts[at])[1] for at in map(np.flatnonzero, sides)]
        notes, own = too_few(_NAMES, errors, weighted_means(values, design, counts)[1]), errors[0]
        caution = next(map(str, doubts_among(notes)), None)
        self.sample_size = SampleSize(design.description, self.rows.n, own.effective_n, own.clusters, caution)
        self._notes[:0] = [*notes, f"The test allows for {design.description}."]
        units = UnitShuffles.of(values, sides[0].astype(np.float64), design, counts)
        if units is None:
            gap = Gaps.between(values, sides, design, counts)
            if gap.df[0] < 1:
                raise InputError(
                    f"With {design.description}, {listing(_NAMES, last='or')} counts for fewer than two sampled "
                    "units, which show no variation. Sample more."
                )
            self.method = "t-test against the baseline, with the design's covariance (approximate)"
            return np.sqrt(gap.variances[0]) * rng.standard_t(gap.df[0], replicates)
        self.method = (
            f"studentised permutation test against the baseline, shuffling "
            f"{'whole clusters' if design.clusterings else 'people'} ({'approximate' if design.weight else 'exact'})"
        )
        scores = replicate(
            units.dealt(replicates, rng), lambda x: np.divide(*units.studentised(x))[:, 0], replicates, "Shuffling"
        )
        # The studentised sum is the gap between the two means times W₁W₂/(W₁ + W₂), for the weights W of the sides.
        new, old = units.labels @ units.bases[:, 0], (1 - units.labels) @ units.bases[:, 0]
        return scores * units.studentised(units.labels[None])[1][0, 0] * (1 / new + 1 / old)

    def notes(self, is_member: BoolArray, score: Score, rejected_mean: float | None) -> list[str]:
        """Caveats, then how both were read."""
        return self._notes
