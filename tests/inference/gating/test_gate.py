from dataclasses import replace

import numpy as np
import pytest
from support import margin

from mallows import InputError, Rankings, gate
from mallows.inference.gating.bounds import BoundedSample
from mallows.inference.gating.checks import check_similarity, limit_like

TEN = list("abcdefghij")
TAIL_REVERSED = list("abcdefgjih")


def run(lists, first=0, **columns):
    ids = np.array([f"q{at}" for at in range(first, first + len(lists))])
    others = {name: np.array(values) for name, values in columns.items()}
    return replace(Rankings.from_orders(lists), columns={**others, "query": ids})


OLD = run([TEN] * 100, market=["large"] * 90 + ["small"] * 10)


@pytest.mark.parametrize(
    ("lists", "similarity", "verdict"),
    [
        ([TEN] * 10, 0.1, "changed"),
        ([TEN] * 10 + [[]] * 90, 0.1, "changed"),
        ([["new", *TEN[:9]]] * 100, 0.73, "changed"),
        ([list("cbadefghij")] * 100, 0.855, "changed"),
        ([TEN[:1]] * 100, 0.27, "changed"),
        ([TAIL_REVERSED] * 100, 0.99, "passed"),
    ],
)
def test_real_breakage_fails_and_a_shuffled_tail_passes(lists, similarity, verdict):
    result = gate(run(lists), OLD, top=10, min_similarity=0.9)
    assert (result.verdict, result.passed) == (verdict, verdict == "passed")
    assert result.interval[0] < result.similarity == pytest.approx(similarity, abs=0.006)
    assert result.missing + result.empty == 100 - sum(map(bool, lists))


def test_too_few_queries_fail_and_say_how_many_would_pass():
    result = gate(run([TEN] * 20), run([TEN] * 20))
    assert (result.passed, result.verdict, result.similarity) == (False, "undecided", 1)
    enough = run([TEN] * result.checks[0].queries_needed)
    assert gate(enough, enough).passed


def test_the_old_lists_say_which_queries_there_are():
    result = gate(run([TEN, [], TEN, TEN], first=1), run([TEN, TEN, [], []]))
    assert result.to_frame()[["query", "similarity", "status"]].values.tolist() == [
        ["q0", 0, "missing"],
        ["q1", 1, "compared"],
        ["q3", 0, "was empty"],
    ]
    assert (result.only_new, [doubt.kind for doubt in result.doubts]) == (1, ["only_new"])


def test_the_queries_and_items_that_changed_most():
    new = run([["x", *TEN[:9]]] * 3 + [list("ebcdafghij")] * 2 + [[]] * 20 + [TEN] * 75)
    result = gate(new, OLD)
    assert [query.status for query in result.worst] == ["empty"] * 5 + ["compared"] * 5
    assert [tuple(vars(item).values()) for item in (*result.entered, *result.left, *result.moved[:2])] == [
        ("x", 3, None, 1),
        ("j", 3, 10, None),
        ("a", 5, 1, pytest.approx(3.2)),
        ("e", 5, 5, 4),
    ]


def test_a_share_bound_and_segments_catch_what_the_mean_hides():
    markets = ["large"] * 960 + ["small"] * 40
    old, new = run([TEN] * 1000, market=markets), run([TEN] * 960 + [list("xyz")] * 40)
    assert gate(new, old).passed
    assert gate(new, old, max_bad_share=0.02).verdict == "changed"
    assert gate(new, old, max_bad_share=0.06).passed
    for by in ("market", {f"q{at}": market for at, market in enumerate(markets)}):
        assert [check.verdict for check in gate(new, old, by=by).checks] == ["passed", "passed", "changed"]
    assert gate(OLD, OLD, by="market").verdict == "undecided"


def test_many_segments_at_their_limit_are_seldom_called_changed():
    rng = np.random.default_rng(0)
    verdicts = [check_similarity(np.repeat([0.0, 1], [k, 30 - k]), "s", 0.7, 0.05, 20).verdict for k in range(31)]
    claims = (np.array(verdicts)[rng.binomial(30, 0.3, (2000, 20))] == "changed").any(axis=1)
    assert "changed" in verdicts
    assert claims.mean() <= 0.05


def test_like_passes_a_release_like_the_harmless_and_fails_a_worse_one():
    harmless = run([list("bacdefghij")] * 100)
    assert not gate(harmless, OLD).passed
    assert gate(harmless[:], OLD, like=harmless).passed
    assert not gate(run([["new", *TEN[:9]]] * 100), OLD, like=[harmless, OLD]).passed
    assert gate(harmless[:], OLD, min_similarity=0.9, like=harmless).min_similarity == 0.9
    assert not gate(run([TEN[::-1]] * 3), OLD[:3], like=harmless[:3]).passed


def test_queries_that_a_harmless_release_lacks_do_not_lower_the_limit():
    result = gate(run([["advert", *TEN[:9]]] * 100), OLD, like=OLD[:80])
    assert (result.passed, [doubt.kind for doubt in result.doubts]) == (False, ["harmless_outage"])


def test_a_tie_for_first_on_both_sides_gets_a_caution():
    tied = run([[set(TEN[:3]), *TEN[3:]]] * 100)
    assert [doubt.kind for doubt in gate(tied, tied).doubts] == ["tied_first"]
    assert not gate(tied, OLD).doubts


def test_lists_that_are_one_tie_cannot_pass_a_gate_on_their_order():
    tied = run([[set(TEN)]] * 100)
    with pytest.raises(InputError, match="even a reversed list would pass"):
        gate(tied, tied)
    assert gate(tied, tied, persistence=1).passed
    assert gate(run([[set("uvwxyz")]] * 100), tied).verdict == "changed"


def test_without_slack_a_harmless_release_fails_at_most_once_in_one_more_than_their_number():
    failures = []
    for *harmless, new in np.random.default_rng(1).beta(9, 1, (120, 4, 60)):
        failures.append(not BoundedSample.of(new).refutes(limit_like(harmless, 0, 0.05), 0.05))
    assert 0.1 < np.mean(failures) <= 0.25 + margin(0.25, 120)


@pytest.mark.parametrize(
    ("new", "options", "message"),
    [
        (run([TEN], first=500), {}, "No query is on both sides"),
        (OLD[[0, 0]], {}, "repeats the 'query' 'q0'"),
        (Rankings.from_orders([TEN]), {}, "no query ids"),
        (OLD, {"by": "region"}, "no column 'region'"),
        (OLD, {"by": {"q0": "a"}}, "no segment"),
        (OLD, {"min_similarity": 90}, "min_similarity is 90"),
        (OLD, {"alpha": 0.95}, "alpha is 0.95"),
        (OLD, {"like": run([["z"]])}, "any release would pass"),
        (OLD, {"like": [OLD]}, "its own limit"),
        (OLD, {"like": "file.run"}, "like is a str"),
    ],
)
def test_bad_input(new, options, message):
    with pytest.raises(InputError, match=message):
        gate(new, OLD, **options)
