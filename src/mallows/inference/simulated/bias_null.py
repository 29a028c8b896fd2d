"""The scores that a group of items would get if its reference held, be that a model or earlier rankings."""

import math
from collections.abc import Iterator

import numpy as np

from mallows.base.types import BoolArray, FloatArray, IntArray
from mallows.estimation.misfit import misfit_notes
from mallows.estimation.spread import estimate_spread
from mallows.inference.reference import Reference
from mallows.inference.simulated.bias_centers import extreme_centers
from mallows.models.exact.stages import Stages
from mallows.models.place_scores import Score, mid_place, row_scores
from mallows.rankings.labels import inverse
from mallows.rankings.rankings import Rankings, rows_around
from mallows.rankings.rows import Rows
from mallows.rankings.tally import Total
from mallows.resampling.engine import BATCH_CELLS, batch_sizes, replicate
from mallows.resampling.shuffles import some_people
from mallows.resampling.template import Template

# Counted in items drawn: what takes a few seconds, and what gives a good variance.
_BUDGET, _POOL_CELLS = 10**8, 4_000_000
# If 999 replicates are over the budget, a normal curve stands in for them, but only for the total of over 300 people.
# Its variance comes from draws for at least 1,000 of them.
_FEWEST_REPLICATES, _NORMAL_PEOPLE, _POOL_PEOPLE = 999, 300, 1000
# Each end of the confidence set for an unsure centre may miss with this share of alpha. That takes 1/(share·alpha)
# simulated fits, of which no more than the most are run.
_MISS_SHARE, _MOST_REFITS = 0.1, 2000


def item_scores(rows: Rows, score: Score, weights: FloatArray | None = None) -> tuple[FloatArray, FloatArray]:
    """Each item's score summed over the people, and how many of them rank it. `weights` stand in for the counts."""
    row, scores, rest = row_scores(rows, score)
    people = rows.counts if weights is None else weights
    totals = np.bincount(rows.entries, (scores - rest[row]) * people[row], rows.size) + rest @ people
    listed = np.bincount(rows.entries, people[row], rows.size).astype(np.float64)
    return totals, np.full(rows.size, float(rows.n)) if rows.rest_last else listed


def group_scores(rows: Rows, is_member: BoolArray, score: Score) -> FloatArray:
    """For each row, the summed score of the group's items, and how many of them it ranks."""
    row, scores, rest = row_scores(rows, score)
    chosen = is_member[rows.entries]
    listed = np.bincount(row[chosen], minlength=len(rows))
    ranked = np.full(len(rows), is_member.sum()) if rows.rest_last else listed
    return np.column_stack((np.bincount(row[chosen], scores[chosen], len(rows)) + (ranked - listed) * rest, ranked))


def _drawn_totals(
    template: Template, phi: float, is_member: BoolArray, score: Score, times: int, rng: np.random.Generator
) -> FloatArray:
    """The group's total score in each of `times` samples."""
    totals = np.zeros(times)
    for block in template.blocks:
        by_place = score(*block.spans)
        by_person = by_place if len(by_place) == 1 else by_place[block.person_kinds]
        totals += np.where(is_member[block.draw(phi, times, rng)], by_person, 0).reshape(times, -1).sum(axis=1)
    return totals


class AgainstModel:
    """A known or fitted model, with the data's own subsets and ties. Items are numbered by their place in its centre.

    Attributes
    ----------
    ranked : array
        How many people rank each item, in what `scores` sums over.
    affordable : float
        How many replicates take a few seconds.
    slack : float
        How far short of the data's total a replicate may fall, and still count as reaching it.
    miss : float
        The chance that the true centre lies beyond those tried, on one side. It is added to that side's p-value.
    weights, sample_size
        What a sampling design would set. A model takes none.
    """

    weights = sample_size = None

    def __init__(self, data: Rankings, reference: Reference, alpha: float, rng: np.random.Generator) -> None:
        self._data, self._reference, self._model = data, reference, reference.model
        rows, place = rows_around(data, self._model.center)
        self.rows, self.labels = rows.renumbered(place, rows.size), self._model.center
        self._template = Template.of(self.rows)
        self.ranked = item_scores(self.rows, np.add)[1]
        self._is_normal = data.n > _NORMAL_PEOPLE and self._template.cells * _FEWEST_REPLICATES > _BUDGET
        self.affordable = np.inf if self._is_normal else _BUDGET / max(self._template.cells, 1)
        self._errors = reference.center_errors(min(math.ceil(1 / (_MISS_SHARE * alpha)), _MOST_REFITS), rng)
        self.miss = 0.0 if self._errors is None else 1 / (1 + len(self._errors))
        # Half a unit is the continuity correction.
        self.slack = 0.5 if self._is_normal else 0.0
        normal = "normal curve around the reference's exact mean (approximate)"
        self.method = normal if self._is_normal else reference.bias_method

    def scores(self, score: Score) -> FloatArray:
        """What the reference expects of `item_scores`."""
        return self._template.scores(self._model.phi, score)

    def totals(self, is_member: BoolArray, score: Score, replicates: int, rng: np.random.Generator) -> FloatArray:
        """The group's total score in each replicate. For an unsure centre, each tail is the longest of any centre."""
        if self._errors is None:
            return self._totals_around(np.arange(self.rows.size), is_member, score, replicates, rng)
        centers = extreme_centers(is_member, self._errors, self._by_place(score))
        both = np.sort([self._totals_around(place, is_member, score, replicates, rng) for place in centers])
        return np.where(np.arange(replicates) < replicates / 2, both.min(axis=0), both.max(axis=0))

    def _by_place(self, score: Score) -> FloatArray:
        """About what an item in each place of the centre scores, with the sign that makes it rise down the order."""
        is_ranked = self.ranked > 0
        means = np.sort(self.scores(score)[is_ranked] / self.ranked[is_ranked] * (1 if score is mid_place else -1))
        return np.interp(np.linspace(0, 1, self.rows.size), np.linspace(0, 1, len(means)), means)

    def _totals_around(
        self, place: IntArray, is_member: BoolArray, score: Score, replicates: int, rng: np.random.Generator
    ) -> FloatArray:
        """`totals`, if the true centre puts item i at ``place[i]``."""
        template, members = self._template.around(place), is_member[inverse(place)]
        deviation = self._deviation(place, members, score, rng) if self._is_normal else 0.0

        def batches() -> Iterator[FloatArray]:
            for phi, times in self._reference.possible_spreads(replicates, rng):
                if self._is_normal:
                    yield rng.normal(float(template.scores(phi, score) @ members), deviation, times)
                else:
                    for size in batch_sizes(times, max(BATCH_CELLS // template.cells, 1)):
                        yield _drawn_totals(template, phi, members, score, size, rng)

        return replicate(batches(), np.asarray, replicates, "Simulating the reference")

    def _deviation(self, place: IntArray, is_member: BoolArray, score: Score, rng: np.random.Generator) -> float:
        """The standard deviation of the total, from draws for some of the people."""
        sample = some_people(self.rows, max(_POOL_CELLS * self.rows.n // self._template.cells, _POOL_PEOPLE), rng)
        phi = self._reference.phi_range[1]
        template = Template.of(sample).around(place)
        rounds = max(_POOL_CELLS // max(template.cells, 1), 2)
        draws = [group_scores(template.draw(phi, rng), is_member, score)[:, 0] for _ in range(rounds)]
        # One more unit stands for an event too rare to have been drawn.
        variance = np.var(draws, axis=0, ddof=1).sum() + (1 / rounds if phi > 0 else 0)
        return float(np.sqrt(variance * self.rows.n / sample.n))

    def notes(self, is_member: BoolArray, score: Score, rejected_mean: float | None) -> list[str]:
        """Caveats, then how the data was read. `rejected_mean` is the group's mean score, if the test rejected it."""
        notes = []
        if rejected_mean is not None:
            total = Total.of(self.rows, np.arange(self.rows.size))
            own = estimate_spread(Stages(total.stages), total.distance)
            gap, left = (
                self._template.scores(phi, score) @ is_member / (self.ranked @ is_member) - rejected_mean
                for phi in (self._model.phi, own)
            )
            if abs(left) < abs(gap) / 2:
                notes.append(
                    f"Most of this may not be about the group. These rankings have phi {own:.3g}, not "
                    f"{self._model.phi:.3g}, and that change of spread alone would move its items much as they moved."
                )
        return [*notes, *self._reference.bias_notes, *misfit_notes(self._data, self._model), *self._data.notes]
