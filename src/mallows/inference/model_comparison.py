"""Which model predicts these rankings best? Each is fitted to most of the people, and scored on the rest."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from mallows.base.checks import check_probability, generator
from mallows.base.errors import InputError
from mallows.base.phrases import counted
from mallows.base.progress import task
from mallows.base.result import TabularResult, result
from mallows.base.types import FloatArray, IntArray, Seed
from mallows.estimation.distance_center import distinct_orders, quick_center
from mallows.estimation.ratings.plain import plackett_luce_log_likelihoods, plackett_luce_ratings
from mallows.models.family import DISTANCES
from mallows.models.family.complete import check_rows, complete_orders, given_rows
from mallows.models.family.distance import Distance
from mallows.rankings.labels import inverse
from mallows.rankings.observations import rows_of
from mallows.rankings.rankings import Rankings
from mallows.rankings.reading import source_of
from mallows.rankings.rows import Rows
from mallows.resampling.shuffles import some_people

FOLDS = 5
_SUBJECT = "The comparison of models"
# With fewer people a standard error means little. With two items all the models are the same, and the searches for
# centres grow with the square of the items.
_FEWEST_PEOPLE, _FEWEST_ITEMS, _MOST_ITEMS = 10, 3, 200
# People are sampled so that (people) × (items)² is about this, which takes a second or two, within these bounds.
_WORK, _SAMPLE_SIZES = 2_000_000, (100, 5000)
# A gap in log-likelihood below this is rounding: two models that both predict uniform rankings differ by about 1e-15.
_ROUNDING = 1e-9
# Models differ in how people stray. If fewer than this do, a gap and its error show only how each keeps φ above 0.
_FEWEST_STRAYING = 10


@dataclass(frozen=True)
class ModelScore:
    """How well one model predicts rankings that it was not fitted to.

    Attributes
    ----------
    name : str
        That of its distance, or "plackett-luce".
    log_likelihood : float
        The mean, over people, of ln of the probability that it gave to their ranking.
    gap, se : float
        How far that lies below the best model's, and the standard error of the difference.
    worse : bool
        Whether the gap is beyond chance.
    slip : str
        The kind of departure from the shared order that it describes.
    """

    name: str
    log_likelihood: float
    gap: float
    se: float
    worse: bool
    slip: str


@result
class ModelComparison(TabularResult):
    """The result of `compare_models`.

    Attributes
    ----------
    models : tuple of ModelScore
        Best first.
    uniform : float
        −ln m!, the log-likelihood of guessing at random.
    beats_uniform : bool
        Whether the best model's lead over that is beyond chance.
    n : int
        The people who were scored.
    alpha : float
        As given.
    """

    models: tuple[ModelScore, ...]
    uniform: float
    beats_uniform: bool
    n: int
    alpha: float

    def _records(self) -> Sequence[ModelScore]:
        return self.models


class _Candidate(NamedTuple):
    """`predict` is given orders to fit and orders to score, and returns the log-probability of each of the second."""

    name: str
    slip: str
    predict: Callable[[IntArray, IntArray], FloatArray]


def compare_models(data: Rankings, *, alpha: float = 0.05, rng: Seed = 0) -> ModelComparison:
    """Rank the Mallows models of six distances, and Plackett–Luce, by how well they predict held-out rankings.

    Parameters
    ----------
    data : Rankings
        At least 10 complete rankings of 3 to 200 items, without ties. Counts are honoured.
    alpha : float
        The accepted chance of calling any gap beyond chance when it is not.
    rng : int or Generator
        For the split. By default the same data always gets the same answer.

    Returns
    -------
    ModelComparison
        The `models`, best first, each with its `gap` to the best and whether that makes it `worse` beyond chance.

    Notes
    -----
    The people are split into five folds, and each is scored by fits to the other four. A gap is the mean of each
    person's difference between two models, and is beyond chance if a one-sided paired t test rejects at alpha over the
    number of ordered pairs of models, which allows for picking the best. The folds share their fits, so that is
    approximate. Large data is sampled, down to between 100 and 5,000 people. The best model need not fit well.

    References
    ----------
    Fligner and Verducci (1986), Distance based ranking models, JRSS B 48.

    Examples
    --------
    >>> import mallows
    >>> data = mallows.DistanceMallows(list("abcdef"), 0.2, "ulam").sample(300, rng=0)
    >>> first, second, *_ = mallows.compare_models(data).models
    >>> first.name, second.worse
    ('ulam', True)
    """
    from scipy.special import stdtrit

    data, alpha, random = given_rows(check_rows(data, _SUBJECT)), check_probability("alpha", alpha), generator(rng)
    orders, size = _sampled_orders(data, random), len(data.items)
    candidates = [_of_distance(distance) for distance in DISTANCES.values() if size <= distance.most_items]
    slip = "each item has a strength, and the list is picked from the top, so its foot is the noisiest"
    candidates.append(_Candidate("plackett-luce", slip, _plackett_luce_predictions))
    scores, n = _held_out(candidates, orders), len(orders)
    ranking, uniform = np.argsort(-scores.mean(axis=1), kind="stable").tolist(), -math.lgamma(size + 1)
    critical = -float(stdtrit(n - 1, alpha / (len(candidates) * (len(candidates) - 1))))
    straying = n - int(distinct_orders(orders, np.ones(n, np.int64))[1].max())
    can_differ = straying >= _FEWEST_STRAYING

    def behind_best(other: FloatArray | float) -> tuple[float, float, bool]:
        differences = scores[ranking[0]] - other
        gap, se = float(differences.mean()), float(differences.std(ddof=1)) / math.sqrt(n)
        return gap, se, gap > max(critical * se, _ROUNDING)

    models = []
    for at in ranking:
        one, (gap, se, is_clear) = candidates[at], behind_best(scores[at])
        models.append(ModelScore(one.name, float(scores[at].mean()), gap, se, is_clear and can_differ, one.slip))
    return ModelComparison(
        models=tuple(models),
        uniform=uniform,
        beats_uniform=behind_best(uniform)[2],
        n=n,
        alpha=alpha,
        method=f"{FOLDS}-fold cross-validation, with paired t tests (approximate)",
        notes=(*_caveats(size, n, data.n, straying), *data.notes),
    )


def _sampled_orders(data: Rankings, rng: np.random.Generator) -> IntArray:
    """One row for each person chosen. People and items are shuffled, so that no order in the file can help a model."""
    size = len(data.items)
    if data.n < _FEWEST_PEOPLE or not _FEWEST_ITEMS <= size <= _MOST_ITEMS:
        raise InputError(
            f"{_SUBJECT} needs at least {_FEWEST_PEOPLE} rankings of {_FEWEST_ITEMS} to {_MOST_ITEMS} items, and "
            f"{source_of(data)} has {counted(data.n, 'ranking')} of {counted(size, 'item')}."
        )
    whole = Rows.from_orders(complete_orders(rows_of(data), data, _SUBJECT), counts=rows_of(data).counts)
    rows = some_people(whole, int(np.clip(_WORK // size**2, *_SAMPLE_SIZES)), rng)
    orders = np.repeat(rows.entries.reshape(-1, size), rows.counts, axis=0)
    return rng.permutation(size)[rng.permutation(orders)]


def _held_out(candidates: Sequence[_Candidate], orders: IntArray) -> FloatArray:
    """At [model, person], the log-probability from the fit that left out the person's fold."""
    scores, folds = np.empty((len(candidates), len(orders))), np.arange(len(orders)) % FOLDS
    with task("Comparing models", len(candidates) * FOLDS) as step:
        for at, candidate in enumerate(candidates):
            for fold in range(FOLDS):
                scores[at, folds == fold] = candidate.predict(orders[folds != fold], orders[folds == fold])
                step()
    return scores


def _of_distance(distance: Distance) -> _Candidate:
    return _Candidate(distance.name, distance.slip, partial(_mallows_predictions, distance))


def _mallows_predictions(distance: Distance, fitted: IntArray, scored: IntArray) -> FloatArray:
    place = inverse(quick_center(distance, fitted, np.ones(len(fitted), np.int64)))
    one = distance.totals(len(place))
    # Unanimous rankings would give φ = 0, and any other ranking no chance. `solve_inside` keeps φ above 0.
    log_phi = min(one.times(len(fitted)).solve_inside(int(distance.measure(place[fitted]).sum())), 0)
    return distance.measure(place[scored]) * log_phi - one.log_norm(log_phi)


def _plackett_luce_predictions(fitted: IntArray, scored: IntArray) -> FloatArray:
    return plackett_luce_log_likelihoods(Rows.from_orders(scored), plackett_luce_ratings(Rows.from_orders(fitted)))


def _caveats(size: int, scored: int, people: int, straying: int) -> list[str]:
    notes = [
        f"{distance.subject} is not among the models compared: its law is worked out for at most "
        f"{distance.most_items} items."
        for distance in DISTANCES.values()
        if size > distance.most_items
    ]
    if straying < _FEWEST_STRAYING:
        notes.append(
            f"Of the {scored:,} rankings compared, {scored - straying:,} are the same. That leaves too few slips to "
            "tell the models apart, so no gap is called beyond chance."
        )
    if scored < people:
        notes.append(f"The models are compared on a random {scored:,} of the {people:,} rankings, to keep it short.")
    return notes
