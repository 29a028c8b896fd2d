"""What `rate` promises, on simulated votes. The full error rates are in experiments/ratings.py."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from support import margin

import mallows
from experiments.simulated_votes import log_of, outcomes, random_pairs
from mallows import Comparisons, InputError, Rankings
from mallows.estimation.ratings import errors, likelihoods, newton
from mallows.rankings.design_columns import with_design

TRUTH = np.array([0.2, -1.0, 1.0, -0.5, 0.3])


def simulated(votes=2000, seed=0, truth=TRUTH, lead=0.0, **columns):
    rng = np.random.default_rng(seed)
    left, right = random_pairs(len(truth), votes, rng)
    extra = lead(left, right) if callable(lead) else lead
    return log_of(len(truth), left, right, outcomes(expit(truth[left] - truth[right] + extra), rng, 0.3), **columns)


def scores(*results):
    """From (winner, loser, wins, losses)."""
    pairs = [pair for a, b, *_ in results for pair in ((a, b), (b, a))]
    return Comparisons.from_pairs(pairs, [count for result in results for count in result[2:]])


def kinds(rated):
    return [doubt.kind for doubt in rated.doubts]


def values(mapping):
    return np.array([mapping[item] for item in sorted(mapping)])


def test_equal_items_on_few_prompts_are_seldom_settled_unless_the_prompts_are_ignored():
    runs, prompts, wrong = 80, np.arange(520) % 13, {"auto": 0, None: 0}
    for seed in range(runs):
        own = np.random.default_rng(1000 + seed).normal(size=(13, 4))
        log = simulated(520, seed, np.zeros(4), lambda a, b, own=own: own[prompts, a] - own[prompts, b], prompt=prompts)
        for cluster in wrong:
            wrong[cluster] += bool(mallows.rate(log, cluster=cluster).settled)
    assert wrong["auto"] / runs <= 0.05 + margin(0.05, runs)
    assert wrong[None] / runs > 0.3


def test_intervals_cover_and_the_test_of_fit_keeps_its_level():
    boards = [mallows.rate(simulated(300, seed)) for seed in range(200)]
    covered = np.mean([row.rating_low < TRUTH[row.item] < row.rating_high for rated in boards for row in rated.board])
    assert covered == pytest.approx(0.95, abs=0.025)
    assert np.mean([rated.check.reject or bool(rated.check.draw_prone) for rated in boards]) <= 0.05 + margin(0.05, 200)


def test_ranges_for_each_item_alone_are_narrower():
    log = simulated(3000, truth=np.linspace(-1, 1, 20))
    together, each = (sum(row.high - row.low for row in mallows.rate(log, simultaneous=flag).places) for flag in (1, 0))
    assert each < together


def test_controls_are_recovered_and_taken_out():
    lengths = np.random.default_rng(1).normal(300, 100, (2, 20_000))
    log = simulated(20_000, lead=0.8 + 0.004 * (lengths[0] - lengths[1]), length_a=lengths[0], length_b=lengths[1])
    rated = mallows.rate(log, control="side,length")
    assert [effect.estimate for effect in rated.effects] == pytest.approx([0.8, 0.004], rel=0.06)
    assert values(rated.ratings) == pytest.approx(TRUTH, abs=0.06)
    assert not rated.check.reject
    plain = mallows.rate(log).side
    assert (plain.shown, plain.advantage.shown, plain.low > 0.6) == (True, True, True)


def test_a_lead_that_comes_from_the_side_is_a_doubt():
    rng = np.random.default_rng(0)
    left = (rng.random(2000) < 0.1).astype(int)
    log = log_of(2, left, 1 - left, outcomes(np.full(2000, 0.86), rng))
    assert [(doubt.kind, doubt.unsettles) for doubt in mallows.rate(log).doubts] == [("side", True)]
    assert not mallows.rate(log, control="side").settled


def test_a_covariate_adjusts_for_the_others():
    rng = np.random.default_rng(2)
    age = rng.normal(40, 10, 3000)
    income = age + rng.normal(0, 8, 3000)
    noisy = np.outer(age - 40, [0.03, 0, -0.03]) + rng.gumbel(size=(3000, 3))
    data = replace(Rankings.from_ranks(np.argsort(np.argsort(-noisy))), columns={"age": age, "income": income})
    assert mallows.rate(data, covariates="income").tests[0].reject
    rated = mallows.rate(data, covariates=["age", "income"])
    assert {test.column: test.reject for test in rated.tests} == {"age": True, "income": False, None: True}
    shown = {(effect.term, effect.item): effect.estimate for effect in rated.effects if effect.shown}
    assert shown == pytest.approx({("age", 0): 0.03, ("age", 2): -0.03}, abs=0.006)


@pytest.mark.parametrize("cluster", [None, "prompt"])
def test_boards_by_group_name_the_item_that_differs(cluster):
    topic, prompt = np.array(["x", "y", "z"])[np.arange(6000) % 3], np.arange(6000) // 60

    def lead(a, b):
        return np.where(topic == "y", 1.0 * (a == 3) - (b == 3), 0)

    rated = mallows.rate(simulated(6000, lead=lead, topic=topic, prompt=prompt), by="topic", cluster=cluster)
    largest = max(rated.differences, key=lambda row: row.estimate)
    assert (largest.group, largest.item, largest.shown, rated.tests[0].reject) == ("y", 3, True, True)
    assert largest.estimate == pytest.approx(0.8, abs=3 * largest.se)
    assert list(rated.to_frame()["group"].iloc[5::5]) == ["x", "y", "z"]
    assert not mallows.rate(simulated(6000, topic=topic, prompt=prompt), by="topic", cluster=cluster).tests[0].reject


def test_no_item_of_a_cycle_is_first():
    rated = mallows.rate(scores(("a", "b", 900, 100), ("b", "c", 600, 400), ("c", "a", 600, 400)))
    assert (rated.order[0], rated.places[0].high, kinds(rated), rated.check.reject) == ("a", 2, ["cycle"], True)
    assert {(link.winner, round(link.share, 9)) for link in rated.check.cycles[0]} == {
        ("a", 0.9),
        ("b", 0.6),
        ("c", 0.6),
    }


def test_a_newcomer_that_never_lost_settles_nothing_and_is_asked_for():
    rated = mallows.rate(scores(("a", "b", 700, 300), ("b", "c", 700, 300), ("new", "c", 3, 0)))
    row = rated.board[rated.order.index("new")]
    assert (row.low, row.high, kinds(rated), 0.8 < row.se < 2) == (1, 4, ["rarely_judged"], True)
    assert all("new" in pair for pair in rated.next_pairs)
    assert len(rated.settled) == 3


def test_an_item_that_only_ties_has_an_error():
    assert mallows.rate(Comparisons.from_pairs([{"a", "b"}], [20])).se["a"] > 0.1


def test_an_item_seen_on_one_prompt_settles_nothing_and_spoils_no_other():
    pairs = [("a", "b"), ("b", "a")] * 30 + [("new", "a"), ("a", "new")]
    prompt = np.append(np.arange(60) // 2, [0, 0])
    rated = mallows.rate(replace(Comparisons.from_pairs(pairs, [8, 2] * 30 + [90, 10]), columns={"prompt": prompt}))
    assert (rated.settled, rated.se["new"]) == ((("a", "b"),), pytest.approx(2))


@pytest.mark.parametrize("prior_sd", [2.0, None])
def test_nothing_is_claimed_across_unconnected_groups(prior_sd):
    rated = mallows.rate(scores(("a", "b", 990, 10), ("x", "y", 600, 400), ("y", "z", 600, 400)), prior_sd=prior_sd)
    assert (rated.groups, kinds(rated)) == ((("x", "y", "z"), ("a", "b")), ["unconnected"])
    assert all((better in "ab") == (worse in "ab") for better, worse in rated.settled)
    assert rated.ratings["a"] == pytest.approx(-rated.ratings["b"])
    assert len(set(rated.next_pairs[0]) & {"a", "b"}) == 1


def test_a_fit_that_does_not_converge_says_so_and_claims_nothing(monkeypatch):
    monkeypatch.setattr(newton, "MOST_STEPS", 1)
    rated = mallows.rate(simulated())
    assert (rated.converged, rated.settled, rated.doubts[0].unsettles) == (False, (), True)


def test_elo_and_an_anchor_change_only_the_scale():
    plain, elo = mallows.rate(simulated()), mallows.rate(simulated(), scale="elo", anchor=(3, 1200))
    assert values(elo.ratings) == pytest.approx(1200 + 400 / np.log(10) * (values(plain.ratings) - plain.ratings[3]))
    assert (elo.se[3], elo.places) == (pytest.approx(0, abs=1e-5), plain.places)


def test_scaling_weights_changes_nothing_and_a_weight_of_zero_leaves_a_row_out():
    weights = np.random.default_rng(0).lognormal(size=2000) * (np.arange(2000) > 0)
    one, other = (mallows.rate(with_design(simulated(w=weights * scale), "w")) for scale in (1, 1e6))
    assert (one.ratings, one.se) == (pytest.approx(other.ratings), pytest.approx(other.se))
    assert (one.n, one.effective_n < 1000) == (1999, True)


def test_counting_votes_up_and_the_path_for_many_rows_change_nothing(monkeypatch):
    log = simulated(3000, prompt=np.arange(3000) % 50)
    counted, clustered = mallows.rate(log, cluster=None), mallows.rate(log, control="side")
    assert mallows.rate(with_design(replace(log, columns={"w": np.ones(3000)}), "w")).se == pytest.approx(counted.se)
    monkeypatch.setattr(errors, "_MANY_ROWS", 10)
    quick = mallows.rate(log, control="side")
    assert quick.effective_n == pytest.approx(clustered.effective_n, rel=1e-4)
    assert [row.rating_low for row in quick.board] == pytest.approx([r.rating_low for r in clustered.board], abs=1e-4)


@pytest.mark.parametrize("anchor", [None, 7])
@pytest.mark.parametrize("is_chain", [False, True])
def test_past_a_full_covariance_errors_are_close_and_say_how(monkeypatch, is_chain, anchor):
    rng, truth = np.random.default_rng(0), np.linspace(2, -2, 60)
    left, right = random_pairs(60, 6000, rng)
    right = np.where(left < 57, left + rng.integers(1, 4, 6000), left - 1) if is_chain else right
    log = log_of(60, left, right, outcomes(expit(truth[left] - truth[right]), rng))
    full = mallows.rate(log, anchor=anchor)
    monkeypatch.setattr(likelihoods, "MOST_DENSE", 10)
    probed = mallows.rate(log, anchor=anchor)
    assert probed.ratings == pytest.approx(full.ratings, abs=1e-5)
    assert probed.se == pytest.approx(full.se, rel=0.25 if is_chain else 0.06, abs=1e-6)
    assert "approximated" in probed.method
    assert all(row.low <= row.item + 1 <= row.high for row in probed.places)
    assert is_chain or probed.places[0].high < 40


def test_win_rates_in_rankings_count_every_pair_and_a_tie_as_half():
    rated = mallows.rate(Rankings.from_orders([["a", {"b", "c"}, "d"], ["b"]], counts=[2, 1]))
    assert {row.item: row.win_rate * 9 for row in rated.board} == pytest.approx({"a": 7, "b": 6, "c": 4, "d": 1})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"control": "length"}, "no control 'length'"),
        ({"control": "size"}, "vote 1 has 'big'"),
        ({"covariates": "same"}, "in every row"),
        ({"covariates": "age"}, "no column 'age'"),
        ({"by": "same"}, "has 1 value"),
        ({"anchor": "nobody"}, "is no item"),
        ({"anchor": "1=high"}, "anchor's rating"),
        ({"scale": "stars"}, "Choose 'log-odds' or 'elo'"),
        ({"prior_sd": 0}, "prior_sd is 0"),
        ({"covariates": "one,twin", "prior_sd": None}, "cannot be told apart"),
    ],
)
def test_bad_input(options, message):
    words, one = np.full(200, "big", object), np.arange(200.0)
    with pytest.raises(InputError, match=message):
        mallows.rate(simulated(200, size_a=words, size_b=words, same=words, one=one, twin=2 * one), **options)
