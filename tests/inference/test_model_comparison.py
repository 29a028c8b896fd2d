"""The held-out ranking of models."""

import math

import numpy as np
import pytest
from family_support import NAMES, twisted

import mallows
from mallows import InputError, Rankings
from mallows.inference import model_comparison
from mallows.models.distance_mallows import make_model

SPREADS = {"kendall": 0.4, "cayley": 0.15, "hamming": 0.25, "footrule": 0.5, "spearman": 0.8, "ulam": 0.15}


@pytest.mark.parametrize("name", SPREADS)
def test_the_true_distance_wins_with_its_own_likelihood(name):
    model = make_model(twisted(7), SPREADS[name], name)
    data = model.sample(2000, rng=0)
    best, *others = mallows.compare_models(data).models
    assert (best.name, best.gap, best.worse) == (name, 0, False)
    assert len(others) == 6
    assert all(other.worse for other in others)
    assert best.log_likelihood == pytest.approx(model.logpmf(data).mean(), abs=0.005)


def test_plackett_luce_wins_on_its_own_data():
    utilities = np.arange(7) / 2 + np.random.default_rng(0).gumbel(size=(1000, 7))
    best, second, *_ = mallows.compare_models(Rankings.from_orders(np.argsort(-utilities).tolist())).models
    assert best.name == "plackett-luce"
    assert second.worse


def test_nobody_is_scored_by_a_fit_that_saw_them():
    def has_seen(fitted, scored):
        assert len(fitted) == 16
        return np.isin(scored[:, 0], fitted[:, 0]) + 1.0

    candidate = model_comparison._Candidate("", "", has_seen)
    assert (model_comparison._held_out([candidate], np.arange(20)[:, None]) == 1).all()


def test_random_rankings_single_out_no_model():
    results = [mallows.compare_models(mallows.Mallows(range(5), 1).sample(60, rng=seed)) for seed in range(10)]
    assert not any(result.beats_uniform for result in results)
    assert results[0].uniform == pytest.approx(-math.log(120))


@pytest.mark.parametrize("others", [0, 1, 3])
def test_nearly_unanimous_rankings_have_finite_scores_and_tell_no_models_apart(others):
    result = mallows.compare_models(Rankings.from_orders([list("abcd")] * 49 + [list("dcba")] * others))
    assert all(math.isfinite(one.log_likelihood) and not one.worse for one in result.models)
    assert result.beats_uniform
    assert "too few slips" in result.notes[0]


def test_large_data_is_sampled_and_a_distance_past_its_limit_is_named():
    orders = mallows.Mallows(range(20), 0.7).sample(50, rng=0).to_orders()
    result = mallows.compare_models(Rankings.from_orders(orders, [10**9] * 50))
    assert result.n == 5000
    assert {one.name for one in result.models} == {"kendall", "plackett-luce", *NAMES} - {"spearman"}
    assert "Spearman distance is not among" in result.notes[0]
    assert "random 5,000" in result.notes[1]


def test_what_is_refused():
    data = mallows.Mallows(range(5), 0.5).sample(20, rng=0)
    with pytest.raises(InputError, match="complete rankings without ties"):
        mallows.compare_models(data.top(2))
    with pytest.raises(InputError, match="at least 10 rankings"):
        mallows.compare_models(data[:9])
