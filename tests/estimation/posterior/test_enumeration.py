"""The draws against sums over every centre and ranking, and against known figures."""

from dataclasses import replace

import numpy as np
import pytest
from family_support import twisted
from posterior_support import exact_posterior, pairs_in
from support import shared

import mallows
from experiments.posterior import SHAPES, calibration
from mallows import Comparisons, Rankings
from mallows.estimation.posterior.target import knots, log_norms_at_knots, sparse_log_norms
from mallows.models.distance_mallows import make_model
from mallows.models.family import DISTANCES

SIZE = 2500
# A chance has a standard error of at most 0.5/√SIZE, and a few thousand of them are compared.
ERRORS = 4.5


def sample(name, size, n):
    phi = {"spearman": 0.85, "footrule": 0.65, "kendall": 0.55}.get(name, 0.3)
    return make_model(twisted(size), phi, name).sample(n, rng=size).to_orders()


def assert_matches(found, exact, who=None):
    assert found.converged
    compared = [(found.place_probabilities, exact.places), (found.precedence, exact.precedence)]
    if who is not None:
        compared.append((found.predict(who).place_probabilities, exact.predicted))
    for drawn, true in compared:
        assert (np.abs(drawn - true) <= ERRORS * np.sqrt((np.abs(true * (1 - true)) + 0.005) / SIZE)).all()
    assert found.phi_mean == pytest.approx(exact.phi_mean, abs=ERRORS * exact.phi_sd / SIZE**0.5)
    assert found.phi.std() == pytest.approx(exact.phi_sd, rel=0.07)


@pytest.mark.parametrize("size", [3, 7])
@pytest.mark.parametrize("name", DISTANCES)
def test_complete_rankings_with_counts(name, size):
    orders = sample(name, size, 5)
    found = mallows.posterior(
        Rankings.from_orders(orders, [2, 1, 1, 1, 1], items=range(size)), name, effective_size=SIZE
    )
    assert_matches(found, exact_posterior(name, size, list(map(pairs_in, orders + orders[:1]))), 0)


@pytest.mark.parametrize("name", DISTANCES)
def test_top_lists_and_ties_beside_complete_rankings(name):
    size = 7
    a, b, c, d, e = sample(name, size, 5)
    lists = [a[: size // 2], [b[0], set(b[1:3]), *b[3:]], c[:-3], d, e]
    data = Rankings.from_orders(lists, [2, 1, 1, 1, 1], items=range(size))
    people = [pairs_in(order) for order in data.to_orders()]
    found = mallows.posterior(data, name, effective_size=SIZE)
    assert_matches(found, exact_posterior(name, size, people + people[:1]), 0)


@pytest.mark.parametrize(("name", "size"), [*((name, 5) for name in DISTANCES), ("kendall", 7)])
def test_subsets_and_each_persons_pairs(name, size):
    """The other distances fill in rankings of 7 items by the same moves in the test above, where Kendall's need not."""
    orders = sample(name, size, 4)
    lists = [[item for item in order if item not in (at, size - 1)] for at, order in enumerate(orders)]
    found = mallows.posterior(
        Rankings.from_orders(lists, items=range(size), unranked="absent"), name, effective_size=SIZE
    )
    assert_matches(found, exact_posterior(name, size, list(map(pairs_in, lists))), 0)

    # Every item is before the one two places down, which is no list.
    people = [[(order[0], order[1]), *zip(order, order[2:], strict=False)] for order in orders]
    log = Comparisons.from_pairs([pair for pairs in people for pair in pairs], items=range(size))
    log = replace(log, columns={"respondent": np.repeat(list("wxyz"), size - 1)})
    assert_matches(mallows.posterior(log, name, effective_size=SIZE), exact_posterior(name, size, people), "w")


@pytest.mark.parametrize("name", DISTANCES)
def test_separate_judgments_and_another_prior(name):
    pairs, center = [(2, 0), (0, 3), (3, 2), (2, 1), (2, 1), (0, 1)], (3, 0, 1, 2)
    prior = {"prior_shape": 3, "prior_rate": 2.5, "prior_center": center, "prior_phi": 0.6}
    found = mallows.posterior(Comparisons.from_pairs(pairs, items=range(4)), name, effective_size=SIZE, **prior)
    assert_matches(found, exact_posterior(name, 4, [[pair] for pair in pairs], 3, 2.5, center, 0.6), 0)
    assert (
        found.prior == "the centre Mallows around 3 > 0 > 1 > 2, with phi 0.6; -ln phi gamma, with shape 3 and rate 2.5"
    )


@pytest.mark.parametrize(
    ("name", "figures"),
    [("kendall", (16.45, 14.2, 18.9)), ("footrule", (10.86, 9.5, 12.3)), ("spearman", (2.37, 1.9, 2.9))],
)
def test_the_potatoes_give_the_figures_of_bayesmallows(name, figures):
    data = mallows.read(shared("data/tables/potato_visual.csv"))
    alpha = mallows.posterior(data, name, prior_rate=0.001 * 20, effective_size=6000).draws()["alpha"]
    assert (alpha.mean(), *np.quantile(alpha, [0.025, 0.975])) == pytest.approx(figures, rel=0.03)


def test_a_few_values_of_spearmans_norm_give_the_rest():
    spearman = DISTANCES["spearman"]
    assert sparse_log_norms(spearman, 12) == pytest.approx(log_norms_at_knots(spearman, 12), abs=5e-6)
    assert knots(12)[1][0] == 0


@pytest.mark.parametrize("name", DISTANCES)
def test_a_billion_people_give_the_interval_of_the_fit(name):
    data = make_model(twisted(5), 0.5, name).sample(300, rng=0)
    data = Rankings.from_orders(data.to_orders(), [10**9 // 300] * 300)
    found, fitted = mallows.posterior(data, name, effective_size=1000), mallows.fit(data, twisted(5), distance=name)
    low, high = fitted.phi_interval
    assert found.order == fitted.model.center
    assert found.phi_interval == pytest.approx((low, high), abs=0.08 * (high - low))


@pytest.mark.parametrize("shape", SHAPES)
def test_simulation_based_calibration(shape):
    """The distances take turns. The experiment has more runs, and more items."""
    found = calibration(list(DISTANCES), shape, runs=36, size=4, n=5)
    assert min(found.spread_pvalue, found.place_pvalue) > 0.002
