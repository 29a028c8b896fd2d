"""Under the other distances: intervals and tests around a fitted centre, and the held-out ranking of models."""

from dataclasses import replace

import numpy as np

import mallows
from experiments.harness import arguments, print_table, progress
from mallows.estimation.distance_fit import FITTED_CENTER
from mallows.models.distance_mallows import make_model
from mallows.models.family import DISTANCES

ITEMS, TESTED = 10, 100
# The rankings, and the mean distance as a share of that of random rankings.
FITS = ((200, 0.5), (20, 0.5), (20, 0.9))
COMPARISONS = ((20, 0.5), (200, 0.5), (50, 1.0))


def _model(name: str, share: float, rng: np.random.Generator):
    one = DISTANCES[name].totals(ITEMS)
    return make_model(rng.permutation(ITEMS), min(float(np.exp(one.solve(share * one.mean(0.0)))), 1), name)


def coverage(name: str, n: int, share: float, runs: int) -> list[object]:
    """How often the interval covers, the doubt is raised, and a test against the fit rejects the truth."""
    rng, outcomes = np.random.default_rng([n, len(name)]), []
    for _ in progress(range(runs), f"{name}, {n} rankings"):
        model = _model(name, share, rng)
        fit = mallows.fit(model.sample(n, rng), distance=name, rng=rng)
        covers = fit.phi_interval[0] <= model.phi <= fit.phi_interval[1]
        is_doubted = any(doubt.kind == FITTED_CENTER for doubt in fit.doubts)
        # Without its doubt, which would have the test refused.
        rejects = mallows.spread_test(model.sample(TESTED, rng), replace(fit, notes=())).reject
        outcomes.append((covers, is_doubted, not covers and not is_doubted, rejects, rejects and not is_doubted))
    return [name, n, share, *(f"{rate:.1%}" for rate in np.mean(outcomes, axis=0))]


def ranking(n: int, share: float, runs: int) -> list[object]:
    """Over the six true distances: how often that one is first, and how often it is called worse beyond chance."""
    rng, outcomes = np.random.default_rng(n), []
    for name in progress(list(DISTANCES) * runs, f"{n} rankings"):
        compared = mallows.compare_models(_model(name, share, rng).sample(n, rng), rng=rng)
        own = next(one for one in compared.models if one.name == name)
        is_clear = own is compared.models[0] and all(one.worse for one in compared.models[1:])
        outcomes.append((own is compared.models[0], is_clear, own.worse, compared.beats_uniform))
    return [n, share, *(f"{rate:.1%}" for rate in np.mean(outcomes, axis=0))]


if __name__ == "__main__":
    flags = arguments(__doc__, ("coverage", "ranking"))
    if "coverage" in flags.only:
        runs = 5 if flags.quick else 200
        header = ["Distance", "Rankings", "Noise", "Covers", "Doubt raised", "Misses, with no doubt"]
        rows = (coverage(name, *case, runs) for case in FITS for name in DISTANCES if name != "kendall")
        print_table(f"A fitted centre, {runs} runs", [*header, "False alarms, if never refused", "False alarms"], rows)
    if "ranking" in flags.only:
        runs = 1 if flags.quick else 30
        header = ["Rankings", "Noise", "First", "First, beyond chance", "Called worse", "Best beats a random guess"]
        print_table(f"The true model, {6 * runs} runs", header, (ranking(*case, runs) for case in COMPARISONS))
