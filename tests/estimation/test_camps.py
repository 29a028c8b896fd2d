"""Camps are claimed only where one smooth population cannot give the data, and their words are counts of members."""

import re

import numpy as np
import pytest
from support import margin, shared

import mallows
from mallows import InputError, Mallows, Rankings, find_camps, fit_mixture
from mallows.estimation.smooth import smooth_pvalue
from mallows.rankings.observations import rows_of
from mallows.report.words.mixture import describe_camps

CAMP = re.compile(
    r"Camp (\d) puts '(\w)' before '(\w)' in (?:over )?(\d+)% of its (\d+) rankings.*?, against "
    r"(?:under |over )?(\d+)% of the (\d+) others that order them\. "
    r"Its most common first choice is '(\w)', in (\d+) of (\d+)\."
)


def drawn(rng, means, noise="normal", depth=None, subset=None):
    """One ranking for each row of `means`."""
    utilities = means + (rng.gumbel if noise == "gumbel" else rng.normal)(size=means.shape)
    if noise == "unequal":
        utilities = means + (utilities - means) * 2 ** rng.uniform(-1, 1, means.shape[1])
    if subset:
        utilities[rng.random(means.shape).argsort(axis=1) >= subset] = np.nan
    data = Rankings.from_ranks(
        -utilities, items=list("abcdefgh")[: means.shape[1]], unranked="absent" if subset else "last"
    )
    return data.top(depth) if depth else data


def opposed(size=6, gap=4):
    return np.repeat([np.linspace(gap, 0, size), np.linspace(0, gap, size)], 100, axis=0)


@pytest.mark.parametrize("noise", ["gumbel", "normal", "unequal"])
def test_one_smooth_population_is_seldom_rejected(noise):
    rng, rejected = np.random.default_rng(0), []
    for n, form in [(40, {}), (600, {}), (600, {"depth": 2}), (300, {"subset": 3})] * 10:
        data = drawn(rng, np.tile(1.5 * rng.normal(size=6), (n, 1)), noise, **form)
        rejected.append(smooth_pvalue(rows_of(data), 0.05, rng) <= 0.05)
    assert np.mean(rejected) <= 0.05 + margin(0.05, len(rejected))


@pytest.mark.parametrize("form", [{}, {"noise": "gumbel"}, {"depth": 3}, {"subset": 4}])
def test_two_opposed_camps_of_100_are_found(form):
    camps = find_camps(drawn(np.random.default_rng(1), opposed(), **form))
    assert {camp.order[0] for camp in camps.camps} == {"a", "f"}
    assert len(camps.camps) == 2
    assert np.mean(camps.assignments[:100] != camps.assignments[100:]) > 0.85


def test_every_number_in_the_words_is_a_count_of_the_members():
    rng, checked = np.random.default_rng(2), 0
    for depth in (None, 3) * 3:
        data = drawn(rng, np.repeat(3 * rng.normal(size=(3, 6)), rng.integers(40, 120, 3), axis=0), depth=depth)
        mixture = fit_mixture(data, restarts=3)
        camps, ranks = find_camps(data, mixture), dict(zip(data.items, data.to_ranks().T, strict=True))
        said = CAMP.findall(" ".join(describe_camps(camps, mixture).findings))
        assert len(said) == len(camps.camps)
        for number, a, b, inside, base, outside, others, favorite, first, n in said:
            own, before, ordered = camps.assignments == int(number), ranks[a] < ranks[b], ranks[a] != ranks[b]
            assert (own.sum(), (own & ordered).sum(), (~own & ordered).sum()) == (int(n), int(base), int(others))
            assert 100 * before[own & ordered].mean() == pytest.approx(int(inside), abs=1)
            assert 100 * before[~own & ordered].mean() == pytest.approx(int(outside), abs=1)
            firsts = {item: (places[own] == 1).sum() for item, places in ranks.items()}
            assert firsts[favorite] == int(first) == max(firsts.values())
            checked += 1
    assert checked >= 12


def test_groups_that_share_an_order_are_no_camps():
    tight, loose = (Mallows(range(8), phi).sample(400, 3).to_orders() for phi in (0.1, 0.9))
    data = Rankings.from_orders(tight + loose)
    camps = find_camps(data, mixture := fit_mixture(data, 2))
    assert (camps.reject, camps.camps) == (True, ())
    assert "do not clearly disagree" in describe_camps(camps, mixture).findings[-1]


def test_the_order_of_the_rows_does_not_matter_and_counts_may_be_huge():
    data = drawn(np.random.default_rng(4), opposed(4))
    assert find_camps(data).camps == find_camps(data[::-1]).camps
    many = Rankings.from_orders(data.to_orders(), [10**10] * 200)
    assert sum(camp.n for camp in find_camps(many, fit_mixture(many, 2)).camps) == 2 * 10**12


def test_the_mixture_must_be_of_the_same_rankings():
    data = drawn(np.random.default_rng(5), opposed(4))
    with pytest.raises(InputError, match="not that of these rankings"):
        find_camps(data[:50], fit_mixture(data, 2))


@pytest.mark.parametrize(("name", "sizes"), [("onegroup", []), ("camps", [100, 100])])
def test_the_cases(name, sizes):
    assert [camp.n for camp in find_camps(mallows.read(shared(f"cases/verdicts/{name}.csv"))).camps] == sizes


def test_camps_are_found_among_short_lists_where_bic_keeps_one_group():
    rng, means = np.random.default_rng(7), -np.log(np.arange(1, 201))
    utilities = np.repeat([means, means[::-1]], 100, axis=0) + rng.gumbel(size=(200, 200))
    data = Rankings.from_orders(np.argsort(-utilities, axis=1), items=range(200)).top(5)
    mixture = fit_mixture(data, max_groups=2, restarts=2)
    assert len(mixture.groups) == 1
    assert {camp.favorite for camp in find_camps(data, mixture).camps} == {0, 199}


def test_short_lists_from_a_large_catalogue_get_their_centres():
    centers = np.arange(500), np.arange(500)[::-1]
    orders = [order[:8] for center in centers for order in Mallows(center, 0.6).sample(100, 6).to_orders()]
    mixture = fit_mixture(Rankings.from_orders(orders, items=range(500)), 2, restarts=3)
    assert {group.center[:3] for group in mixture.groups} == {(0, 1, 2), (499, 498, 497)}
