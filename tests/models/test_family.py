"""The measures, laws and samplers of every distance, against enumeration."""

import math
from itertools import permutations

import mpmath
import numpy as np
import pytest
from family_support import NAMES, all_distances, by_definition, log_total_pmf, total_pmf, twisted
from scipy import stats

from mallows import DistanceMallows, InputError, Rankings, Summary
from mallows.distances.permutations import footrule
from mallows.models.family import DISTANCES
from mallows.models.family.distance import CountedDistance, table_of_places
from mallows.rankings.labels import inverse

every_name = pytest.mark.parametrize("name", NAMES)


@every_name
@pytest.mark.parametrize("size", range(1, 8))
def test_distances_and_probabilities_match_the_definition(name, size):
    center, orders = twisted(size), list(permutations(range(size)))
    assert size < 3 or tuple(inverse(np.array(center))) != center
    model, data = DistanceMallows(center, 0.6, name), Rankings.from_orders(orders)
    expected = np.array([by_definition(name, order, center) for order in orders])
    chances = 0.6**expected / (0.6**expected).sum()
    assert model.distances(data).tolist() == expected.tolist()
    assert np.exp(model.logpmf(data)) == pytest.approx(chances, rel=1e-12)
    assert model.mean() == pytest.approx(chances @ expected, rel=1e-12)
    assert model.var() == pytest.approx(chances @ (expected - model.mean()) ** 2, rel=1e-12)


@every_name
@pytest.mark.parametrize(
    ("size", "n"), [(2, 1), (2, 5), (3, 1), (3, 2), (4, 1), (4, 70), (5, 3), (6, 1), (7, 1), (7, 4)]
)
def test_the_law_of_the_total_has_its_gaps_and_its_far_tails(name, size, n):
    for phi in (1e-6, 0.4, 1):
        law, expected = DistanceMallows(range(size), phi, name).total_distance(n), log_total_pmf(name, size, phi, n)
        totals = np.arange(len(expected))
        assert law.support() == (0, totals[-1])
        assert law.logpmf(totals) == pytest.approx(expected, abs=1e-9)
        assert law.logcdf(totals) == pytest.approx(np.logaddexp.accumulate(expected), abs=1e-9)
        assert law.logsf(totals - 1) == pytest.approx(np.logaddexp.accumulate(expected[::-1])[::-1], abs=1e-9)
        shares = np.array([0.0123, 0.377, 0.8123])
        assert law.ppf(shares).tolist() == np.searchsorted(np.exp(expected).cumsum(), shares).tolist()


@pytest.mark.parametrize("n", [10**3, 10**6, 10**12])
@pytest.mark.parametrize(("name", "step"), [("cayley", 1), ("hamming", 2), ("footrule", 2)])
def test_two_items_give_a_binomial_law_at_any_n(name, step, n):
    rate = 0.5**step / (1 + 0.5**step)
    swaps = np.round(n * rate + np.array([-12, -1, 0, 3, 20]) * math.sqrt(n * rate * (1 - rate))).astype(np.int64)
    law = DistanceMallows(["a", "b"], 0.5, name).total_distance(n)
    # SciPy 1.16's own binomial law is off by 2e-5 at the largest n.
    with mpmath.workdps(40):
        p = mpmath.mpf(rate)
        expected = [float(mpmath.binomial(n, k) * p**k * (1 - p) ** (n - k)) for k in swaps.tolist()]
    assert law.pmf(step * swaps) == pytest.approx(expected, rel=1e-6, abs=0)


def test_a_hamming_total_that_is_nearly_always_even():
    """With three items the total is 2a + 3b for a multinomial (a, b), and at a small φ an odd one needs a rare b."""
    n, phi = 100_000, 0.002
    chances, law = total_pmf("hamming", 3, phi).astype(float), DistanceMallows(range(3), phi, "hamming")
    for t in (0, 2, 3, 4, 5, 9, 20, 21):
        splits = [((t - 3 * b) // 2, b) for b in range(t % 2, t // 3 + 1, 2)]
        expected = sum(stats.multinomial.pmf([n - a - b, a, b], n, chances[[0, 2, 3]]) for a, b in splits)
        assert law.total_distance(n).pmf(t) == pytest.approx(expected, rel=1e-7, abs=0)


@every_name
@pytest.mark.parametrize(("size", "phi"), [(2, 0.5), (3, 1), (4, 0.6), (5, 0.8), (6, 0.7), (7, 0.85)])
def test_the_sampler_gives_each_order_its_chance(name, size, phi):
    n, model = 12 * max(math.factorial(size), 1000), DistanceMallows(twisted(size), phi, name)
    relative = model.sample(n, rng=size).to_ranks().argsort()
    keys = np.array(list(permutations(range(size)))) @ size ** np.arange(size)[::-1]
    assert (np.sort(relative) == np.arange(size)).all()
    seen = np.bincount(np.searchsorted(keys, relative @ size ** np.arange(size)[::-1]), minlength=len(keys))
    expected = phi ** all_distances(name, size)
    expected = n * expected / expected.sum()
    if (is_rare := expected < 5).any():
        seen, expected = (np.append(values[~is_rare], values[is_rare].sum()) for values in (seen, expected))
    assert stats.chisquare(seen, expected).pvalue > 1e-4


@pytest.mark.parametrize(
    ("name", "size", "phi"),
    [
        ("cayley", 1000, 0.002),
        ("hamming", 1000, 0.002),
        ("footrule", 150, 0.9),
        ("ulam", 50, 0.1),
        ("spearman", 14, 0.9),
    ],
)
def test_many_items(name, size, phi):
    model, n = DistanceMallows(range(size), phi, name), 1500
    assert DISTANCES[name].totals(size).log_norm(0.0) == pytest.approx(math.lgamma(size + 1), rel=1e-12)
    data, law = model.sample(n, rng=0), model.total_distance()
    assert (np.sort(data.to_ranks()) == np.arange(1, size + 1)).all()
    cuts = np.unique(law.ppf(np.arange(1, 10) / 10))
    seen = np.bincount(np.searchsorted(cuts, model.distances(data)))
    assert stats.chisquare(seen, n * np.diff(law.cdf(cuts), prepend=0, append=1)).pvalue > 1e-4


def test_normalisers_match_their_closed_forms():
    size, phi = 1000, 0.01
    cayley, hamming = (DISTANCES[name].log_norms(size, np.log([phi]))[0] for name in ("cayley", "hamming"))
    assert cayley == pytest.approx(np.log1p(np.arange(size) * phi).sum(), rel=1e-12)
    series = np.logaddexp.reduce([k * math.log(1 / phi - 1) - math.lgamma(k + 1) for k in range(size + 1)])
    assert hamming == pytest.approx(math.lgamma(size + 1) + size * math.log(phi) + series, rel=1e-12)


def test_spearmans_normaliser_reaches_past_its_law(monkeypatch):
    spearman, log_phis = DISTANCES["spearman"], np.array([-2, -0.1, 0])
    assert spearman.log_norms(20, np.zeros(1)) == pytest.approx([math.lgamma(21)], rel=1e-12)
    counted = spearman.log_norms(10, log_phis)
    monkeypatch.setattr(type(spearman), "most_items", 9)
    assert spearman.log_norms(10, log_phis) == pytest.approx(counted, rel=1e-12)


@pytest.mark.parametrize("name", ["hamming", "footrule", "spearman"])
def test_the_table_of_places_gives_the_cost_of_a_centre(name):
    rng, center = np.random.default_rng(0), twisted(7)
    orders, counts = rng.permuted(np.tile(np.arange(7), (9, 1)), axis=1), rng.integers(1, 5, 9)
    costs = table_of_places(orders, counts) @ DISTANCES[name].place_costs(7)
    expected = counts @ [by_definition(name, order, center) for order in orders.tolist()]
    assert costs[center, np.arange(7)].sum() == expected


def test_another_distance_needs_only_a_measure_counts_and_a_sampler():
    class Another(CountedDistance):
        name = title = unit = slip = "another"
        most_items = 7
        measure, draw = staticmethod(footrule), DISTANCES["footrule"].draw
        log_counts = DISTANCES["footrule"].log_counts

    center = np.array([1, 0, 2, 3])
    assert Another().improved(np.array([[0, 1, 2, 3]]), np.ones(1), center).tolist() == [0, 1, 2, 3]
    assert Another().totals(4).step == 2


@every_name
def test_the_ends_of_the_spread(name):
    model = DistanceMallows(list("cab"), 0, name)
    assert model.sample(3).to_orders() == [list("cab")] * 3
    assert model.logpmf(Rankings.from_orders([list("cab"), list("abc")])).tolist() == [0, -np.inf]
    assert (model.mean(), model.total_distance(5).pmf(0)) == (0, 1)
    assert DistanceMallows(list("cab"), 1e-300, name).sample(3, rng=0).to_orders() == [list("cab")] * 3
    assert DistanceMallows(["a"], 0.5, name).sample(2).to_orders() == [["a"]] * 2


def test_other_packages_scales():
    model = DistanceMallows.from_alpha(range(4), 2, "footrule")
    assert (model.phi, model.theta, model.alpha) == pytest.approx((math.exp(-0.5), 0.5, 2))
    assert DistanceMallows.from_theta(range(4), 0.5, "footrule") == model


def test_what_is_refused():
    model = DistanceMallows(list("abcd"), 0.5, "ulam")
    for data, words in [
        (Rankings.from_orders([list("abcd"), ["a", {"b", "c"}, "d"]]), "Ulam .* ties in 1 row, such as: a > b = c"),
        (Rankings.from_orders([list("abcd"), list("ba")]), "unranked items in 1 row"),
        (Rankings.from_orders([list("abcd"), list("bad")], unranked="absent"), "unranked items in 1 row"),
        (Summary.of(model.sample(3, rng=0)), "which a Summary lacks"),
    ]:
        with pytest.raises(InputError, match=words):
            model.distances(data)
    assert model.distances(Rankings.from_orders([list("abcd"), list("bcd")])).tolist() == [0, 1]
    for size, name, words in [(15, "spearman", "at most 14 items"), (3, "kendall", "Use Mallows"), (3, "x", "Choose")]:
        with pytest.raises(InputError, match=words):
            DistanceMallows(range(size), 0.5, name)
