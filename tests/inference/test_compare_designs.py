"""`two_sample_test` and `bias_test` under a design, along a trend, and with a margin."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import mallows
from experiments.differences import SAMPLES, STUDIES, Sample, is_same, study_alarms
from mallows import InputError, Rankings
from mallows.rankings.design import SamplingDesign
from mallows.rankings.design_columns import with_design
from mallows.rankings.observations import under_design
from mallows.report.words.two_sample import describe_two_sample_test
from mallows.resampling.gaps import Gaps


def survey(liking, counts=None, **columns):
    ranks = (-liking).argsort(axis=1).argsort(axis=1)
    data = Rankings.from_ranks(ranks, list("abcdef")[: ranks.shape[1]], counts=counts)
    return replace(data, columns={name: np.asarray(cells) for name, cells in columns.items()})


def compare(*samples, **options):
    return mallows.two_sample_test(*samples, replicates=199, **options)


@pytest.mark.parametrize("at", [1, 4, 5])
def test_false_alarms_are_rare_and_a_shift_is_found(at):
    rng = np.random.default_rng(at)
    tests = [mallows.two_sample_test(SAMPLES[at].draw(rng), by="group", replicates=39, rng=rng) for _ in range(60)]
    assert sum(test.reject for test in tests) <= stats.binom.ppf(0.995, 60, 0.05)
    shifted = compare(SAMPLES[at].draw(rng, 4.0), by="group")
    assert (shifted.reject, shifted.items[0].item) == (True, 0)
    assert shifted.items[0].places[[group.name for group in shifted.groups].index("1")] < 1.5


@pytest.mark.parametrize(("part", "at"), [("strata", 1), ("strata", 4), ("trends", 2), ("trends", 6)])
def test_strata_crossed_clusters_and_trends_keep_their_level(part, at):
    study, rng = STUDIES[part][at], np.random.default_rng(at)
    assert sum(study_alarms(study, rng)[0] for _ in range(50)) <= stats.binom.ppf(0.995, 50, 0.05)
    assert study_alarms(study, rng, 6.0) == (True, True)


def test_shuffling_clusters_is_exact_over_every_way_to_deal_them():
    rng, cluster = np.random.default_rng(0), np.repeat(np.arange(6), [2, 3, 5, 8, 13, 21])
    liking, pvalues = rng.gumbel(size=(52, 3)) + 3 * rng.normal(size=(6, 3))[cluster], []
    for chosen in combinations(range(6), 2):
        data = with_design(survey(liking, group=np.isin(cluster, chosen), c=cluster), cluster="c")
        test = mallows.two_sample_test(data, by="group", replicates=999)
        pvalues.append(test.pvalue)
    assert "whole clusters (exact)" in test.method
    assert (test.design.clusters, test.doubts[0].kind) == (6, "too_few")
    assert (np.sort(pvalues) >= np.arange(1, 16) / 15 - 0.05).all()


def test_gaps_and_slopes_match_the_textbook():
    rng = np.random.default_rng(0)
    values, is_first, ones = rng.normal(size=(300, 1)), np.arange(300) < 30, np.ones(300, np.int64)
    values[is_first] *= 4
    gap = Gaps.between(values, (is_first, ~is_first), SamplingDesign.simple(300), ones)
    welch = stats.ttest_ind(values[is_first, 0], values[~is_first, 0], equal_var=False)
    assert gap.estimates[0] / np.sqrt(gap.variances[0]) == pytest.approx(welch.statistic, rel=0.03)
    x = rng.normal(size=300)
    slope, line = Gaps.along(values, x, SamplingDesign.simple(300), ones), stats.linregress(x, values[:, 0])
    assert slope.estimates[0] == pytest.approx(line.slope)
    assert np.sqrt(slope.variances[0]) >= 0.99 * line.stderr


def test_weighted_places_do_not_depend_on_the_scale_of_the_weights_or_on_files():
    data = SAMPLES[0].draw(np.random.default_rng(0), 1.0)
    weight, is_new = data.columns["weight"], data.columns["group"] == 1
    large = with_design(replace(data, columns={"weight": 1e6 * weight}), "weight")
    test, bias = compare(large[is_new], data[~is_new]), mallows.bias_test(large[is_new], data[~is_new], [0])
    places = [np.average(data.to_ranks()[rows, 0], weights=weight[rows]) for rows in (is_new, ~is_new)]
    assert next(shift.places for shift in test.items if shift.item == 0) == pytest.approx(places)
    assert (bias.place, bias.expected_place) == pytest.approx(places)
    assert bias.design.effective_n == pytest.approx(weight[is_new].sum() ** 2 / (weight[is_new] ** 2).sum())
    assert test.pvalue == compare(data[is_new], data[~is_new]).pvalue
    with pytest.raises(InputError, match="differ in design"):
        compare(data, under_design(data, None))


def test_an_unused_respondent_is_a_doubt_until_it_is_given():
    rng, person = np.random.default_rng(1), np.repeat(np.arange(40), 12)
    data = survey(rng.gumbel(size=(480, 4)) + 4 * rng.normal(size=(40, 4))[person], respondent=person, g=person % 2)
    naive, honest = compare(data, by="g"), compare(with_design(data, cluster="respondent"), by="g")
    assert (naive.reject, naive.doubts[0].kind, honest.reject, honest.doubts) == (True, "unused_design", False, ())
    assert (honest.design.clusters, honest.design.effective_n < 80) == (40, True)
    item = [naive.items[0].item]
    assert mallows.bias_test(data[person % 2 == 0], data[person % 2 == 1], item).doubts[0].kind == "unused_design"


def test_one_cluster_a_group_shows_nothing():
    village = np.repeat([0, 1], 50)
    liking = np.random.default_rng(0).gumbel(size=(100, 3)) + 5 * np.eye(3)[village]
    test = compare(with_design(survey(liking, village=village), cluster="village"), by="village", margin=0.5)
    assert (test.reject, test.sameness.verdict, test.sameness.least_margin) == (False, "undecided", np.inf)
    assert "single cluster" in test.doubts[0]


def test_pairs_keep_their_power_under_weights():
    rng = np.random.default_rng(0)
    taste, weight = 3 * rng.normal(size=(200, 4)), rng.lognormal(0, 0.5, 200)
    waves = [with_design(survey(taste + rng.normal(size=(200, 4)) + [by, 0, 0, 0], w=weight), "w") for by in (0, 1)]
    test = compare(*waves, paired=True, margin=1)
    assert (test.reject, test.items[0].item, test.sameness.verdict) == (True, "a", "same")


def test_a_number_is_a_trend_and_several_columns_are_crossed():
    rng = np.random.default_rng(0)
    age, sex = rng.integers(18, 80, 400), rng.choice(["F", "M"], 400)
    data = survey(rng.gumbel(size=(400, 4)) + np.outer(age / 40, [0, 0, 1, 0]), age=age, sex=sex, old=age > 50)
    test = compare(data, by="age")
    assert test.trend.slopes[0].slope < 0 or len(test.trend.slopes[0].items) == 2
    slope = next(slope for slope in test.trend.slopes if slope.items == ("c",))
    assert slope.slope == pytest.approx(stats.linregress(age, data.to_ranks()[:, 2]).slope)
    assert describe_two_sample_test(test).findings[1].startswith("'c' is ranked higher as age rises")
    assert len(compare(data, by="age", trend=False).groups) == len(set(age))
    names = {group.name for group in compare(data, by=["old", "sex"]).groups}
    assert names == {"True × F", "True × M", "False × F", "False × M"}
    for options in ({"by": ["age", "sex"]}, {"by": "age", "margin": 1}, {"by": "sex", "trend": True}):
        with pytest.raises(InputError, match="trend"):
            compare(data, **options)


def two_orders(swapped, n):
    return Rankings.from_orders([["a", "b"], ["b", "a"]], [n - swapped, swapped])


def test_the_level_of_a_margin_at_its_edge_where_movers_are_rare():
    from mallows.inference.comparing.groups import form_groups
    from mallows.inference.comparing.sameness import sameness

    for margin in (0.0125, 0.02, 0.04, 0.1):
        sides = ([two_orders(0, 200), two_orders(k, 200)] for k in range(25))
        verdicts = [sameness(form_groups(both, None, False, None, "all"), margin, 0.05).verdict for both in sides]
        assert stats.binom.pmf(np.arange(25), 200, margin) @ (np.array(verdicts) == "same") <= 0.06
    assert verdicts[0] == "same"


def test_the_level_of_a_margin_at_its_edge_with_clusters():
    # The first item's mean place among 6 is 1 + 5·P(a rival beats it), from a logistic and a normal of variance 2.
    normal = np.sqrt(2) * stats.norm.ppf((np.arange(2000) + 0.5) / 2000)
    margin, rng = 5 * (0.5 - stats.logistic.cdf(normal - 1.5).mean()), np.random.default_rng(0)
    claims = np.sum([is_same(Sample("", (5,) * 60).draw(rng, 1.5), margin) for _ in range(150)], axis=0)
    assert claims.max() <= stats.binom.ppf(0.995, 150, 0.05)


def test_a_tiny_change_among_millions_is_real_and_within_the_margin(cli, tmp_path):
    files = []
    for swapped in (400_000, 405_000):
        files.append(tmp_path / f"{swapped}.soc")
        mallows.write(two_orders(swapped, 10**6), files[-1])
    same, moved, open_ = (cli("compare", *files, "--margin", m, "--fail-on-reject") for m in (0.01, 0.001, 0.005))
    assert (same.code, moved.code, open_.code) == (0, 1, 1)
    assert "no item's mean place differs by more than 0.01" in same.out
    assert "the groups rank differently" in same.out
    assert "differs by more than 0.001 places: it is 0.0050" in moved.out
    assert "cannot tell" in open_.out


def test_an_added_item_is_no_bias():
    old = mallows.Mallows(list("abc"), 0.5).sample(100, rng=0)
    new = Rankings.from_orders([["z", *order] for order in old.to_orders()])
    test = mallows.bias_test(new, old, ["b"], replicates=199)
    assert (test.reject, test.effect, test.doubts[0].kind) == (False, 0, "shared_items")


def test_a_margin_is_not_met_in_silence_by_a_side_that_is_mostly_empty(cli, tmp_path):
    full = '["a", "b", "c"]\n["b", "a", "c"]\n' * 100
    (tmp_path / "old.jsonl").write_text(full)
    (tmp_path / "new.jsonl").write_text(full + "[]\n" * 1800)
    run = cli("compare", tmp_path / "old.jsonl", tmp_path / "new.jsonl", "--margin", 0.5, "--replicates", 99)
    assert "1,800 of the 2,000 rows" in run.out.partition("\n")[0]
