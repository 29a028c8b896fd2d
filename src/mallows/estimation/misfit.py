"""A cheap look at whether any Mallows model describes the data, for the notes of fits and tests.

It fits its own centre and spread, so it stays silent when the data is Mallows and only the given model is wrong.
Each of its two checks is set to fire on Mallows data about once in a thousand times.
"""

import math
from collections import Counter
from statistics import NormalDist

import numpy as np

from mallows.base.doubt import Advice
from mallows.base.phrases import spell_pair_share, spell_share
from mallows.base.shell import on_same_file
from mallows.base.types import FloatArray, IntArray, Label
from mallows.estimation.ordering import quick_order
from mallows.estimation.spread import estimate_spread
from mallows.estimation.weighting import parts_of, weighted
from mallows.models.exact.stages import Stages
from mallows.models.mallows import Mallows
from mallows.models.row_moments import dispersion
from mallows.rankings.labels import inverse
from mallows.rankings.pair_table import disagreements
from mallows.rankings.rankings import Rankings, rows_around
from mallows.rankings.rows import Rows
from mallows.rankings.summary import FEW_PEOPLE, Data, table_around

# The check must stay cheap beside the analysis that it comments on. Past 20 items, n·m² is limited too.
_MOST_ITEMS, _CHEAP_ITEMS, _MOST_WORK = 100, 20, 2e9
# Some Mallows model fits any rankings of two items, and a handful of people can show nothing.
_FEWEST_ITEMS, _FEWEST_PEOPLE = 3, 5
# For all the pairs together, by Bonferroni's bound.
_FALSE_ALARM = 1e-3
# A misfit must also be large enough to matter: with a million rankings, any real data is provably not Mallows.
# So a share must be 5 points off, or the variance a quarter too high.
_LEAST_GAP, _LEAST_RATIO = 0.05, 1.25
# The normal score of the dispersion that is passed once in 2,000 times, which leaves room for its approximation.
_LEAST_EXCESS = 3.3
# How the note starts, by which a plan finds it among those of a saved fit.
MISFIT = "The Mallows model does not describe these rankings well"


def misfit_notes(data: Data, model: Mallows, effective_n: float | None = None) -> tuple[str, ...]:
    """One note if Mallows models are plainly off for `data`, or else none. Only the items of `model` matter.

    Data with a design needs its `effective_n`. Only its weighted pairs are looked at, as if of so many people.
    """
    size = len(model.center)
    is_costly = size > _MOST_ITEMS or (size > _CHEAP_ITEMS and data.n * size**2 > _MOST_WORK)
    if is_costly or size < _FEWEST_ITEMS or data.n < _FEWEST_PEOPLE:
        return ()
    wins, counts, shapes, few = _evidence(weighted(data), model)
    parts, worth = parts_of(data), 1.0 if effective_n is None else effective_n / data.n
    order, stages = quick_order(wins), Stages(counts)
    phi = estimate_spread(stages, disagreements(wins, order))
    if phi == 0:
        return ()
    signs = [
        _pair_sign(
            wins[np.ix_(order, order)] / parts,
            _shares(phi, shapes, stages),
            [model.center[at] for at in order],
            data.n,
            worth,
        ),
        _dispersion_sign(few, inverse(order), phi) if few is not None and effective_n is None else None,
    ]
    if not any(signs):
        return ()
    opening = f"{MISFIT}: {'; and '.join(filter(None, signs))}."
    if effective_n is not None:
        return (f"{opening} So phi is only a measure of agreement. The places do not rest on the model.",)
    advice = Advice(
        f"{opening} So p-values and intervals for phi may be too sure. The test of change in `mallows compare` assumes "
        "no model. For the detail, give the same file to `mallows check`.",
        check_command(data),
    )
    return (advice,)


def check_command(data: Data) -> str | None:
    """`mallows check` on the file behind `data`, if the command line named one that it can take."""
    has_design = isinstance(data, Rankings) and data.design is not None
    return on_same_file("check", data.reading.source) if data.reading and not has_design else None


def _evidence(data: Data, model: Mallows) -> tuple[IntArray, IntArray, Counter[tuple[int, int]], Rows | None]:
    """The wins, the stage counts, the shapes and the rows of a small sample, with items numbered as in `model`."""
    if isinstance(data, Rankings):
        rows, place = rows_around(data, model.center)
        rows = rows.renumbered(place, rows.size)
        return rows.wins(), rows.stage_counts(), rows.shapes(), rows if data.n <= FEW_PEOPLE else None
    return table_around(data, model.center)


def _shares(phi: float, shapes: Counter[tuple[int, int]], stages: Stages) -> FloatArray:
    """At [i, j] with i < j, the model's share of people who keep that pair, of those who order it; else nan.

    With subsets, or ties above the last place, a summary fixes this for neighbours only.
    """
    from mallows.kernels.expected import expect_wins

    size = len(stages.counts) - 1
    ordered = sum(people * (math.comb(size, 2) - math.comb(size - above, 2)) for (_, above), people in shapes.items())
    if ordered != stages.highest or any(present < size for present, _ in shapes):
        return np.where(np.eye(size, k=1), 1 / (1 + phi), np.nan)
    ends, expected = np.zeros((size - 1, size)), np.zeros((size, size))
    for (_, above), people in shapes.items():
        ends[np.arange(above), np.arange(above)] += people
    expect_wins(phi, ends, expected)
    both = expected + expected.T
    return np.divide(expected, both, out=np.full(both.shape, np.nan), where=np.triu(both, 1) > 0)


def _pair_sign(wins: FloatArray, shares: FloatArray, center: list[Label], n: int, worth: float) -> str | None:
    first, second = np.nonzero(~np.isnan(shares) & (wins + wins.T > 0))
    if not len(first):
        return None
    people = (wins + wins.T)[first, second]
    seen, expected = wins[first, second] / people, np.clip(shares[first, second], 1e-15, 1 - 1e-15)
    divergence = sum(p * np.log(np.maximum(p, 1e-300) / q) for p, q in ((seen, expected), (1 - seen, 1 - expected)))
    deviance = np.where(np.abs(seen - expected) >= _LEAST_GAP, 2 * worth * people * divergence, 0)
    worst = int(deviance.argmax())
    if deviance[worst] < NormalDist().inv_cdf(_FALSE_ALARM / (len(wins) * (len(wins) - 1))) ** 2:
        return None
    share = spell_pair_share(
        spell_share(seen[worst]), round(people[worst]), n, center[first[worst]], center[second[worst]]
    )
    return f"{share}, where the best fit expects {spell_share(expected[worst])}"


def _dispersion_sign(rows: Rows, place: IntArray, phi: float) -> str | None:
    ratio, excess = dispersion(rows, rows.distances(place), phi)
    if ratio < _LEAST_RATIO or excess < _LEAST_EXCESS:
        return None
    return f"distances from the consensus vary {ratio:.1f} times as much between rankings as the model allows"
