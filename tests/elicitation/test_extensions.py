"""Test sets, lists, a head start and amendments. All judges here are simulated."""

import itertools
import json
import random
import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from study_support import ITEMS, SAMPLES, TRUTH, answer, no_sync, records  # noqa: F401
from support import margin

import mallows
from mallows import InputError, Mallows, Study, elicit, simulated_judge
from mallows.elicitation.questions import judge_arguments
from mallows.elicitation.session import Amendment, Session
from mallows.elicitation.strategies.claims import Claim
from mallows.elicitation.strategies.head_start import _lead_scale
from mallows.elicitation.strategies.tally import PairTally


def scored(means, examples, seed, lean=0.3):
    """A judge that never varies, and favours the first side. Items are numbered."""
    scores = np.random.default_rng(seed).normal(np.array(means)[:, None], size=(len(means), examples)).tolist()
    return lambda a, b, example: scores[a][example] + lean > scores[b][example]


def recorded(judge, calls):
    return lambda *arguments: calls.append(arguments) or judge(*arguments)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.jsonl"


@pytest.mark.parametrize("both_orders", [False, True])
@pytest.mark.parametrize(
    ("options", "expected"), [({"goal": "best"}, 2), ({"goal": "top", "k": 2}, {2, 0}), ({}, (2, 0, 3, 1))]
)
def test_a_test_set_repeats_no_call_and_never_returns_to_an_example(options, expected, both_orders):
    calls = []
    judge = recorded(scored([1.4, 0, 2.1, 0.7], 600, seed=1), calls)
    result = elicit(range(4), judge, examples=range(600), both_orders=both_orders, **options)
    assert (result.answer, result.certified, result.comparisons) == (expected, True, len(calls))
    assert len(set(calls)) == len(calls)
    assert set(Counter((frozenset(call[:2]), call[2]) for call in calls).values()) == {2 if both_orders else 1}
    runs = [example for example, _ in itertools.groupby(call[2] for call in calls)]
    assert (len(runs), result.examples_used, result.examples_needed) == (len(set(runs)), len(runs), 0)
    assert runs != sorted(runs)


def test_all_questions_on_an_example_are_fixed_before_any_is_answered():
    session, judge, seen = Session(range(5), examples=range(300)), scored([0, 0.3, 0.6, 0.9, 1.2], 300, 0), set()
    while batch := list(iter(session.ask, None)):
        examples = {question.example for question in batch}
        assert seen.isdisjoint(examples)
        seen |= examples
        for question in reversed(batch):
            session.tell(question.number, judge(*judge_arguments(question)))
    assert len(seen) == session.result().examples_used


def test_examples_that_run_out_leave_standings_and_a_number_to_add(path):
    judge = scored([0.35, 0, -3], 1000, seed=2)
    short = Study(path, range(3), goal="order", examples=range(60)).run(judge)
    assert (short.status, short.certified, short.examples_used) == ("exhausted", False, 60)
    assert short.places[2].item == 2
    assert short.examples_needed > 20
    longer = Study(path, examples=range(1000)).run(judge)
    assert (longer.answer, longer.certified) == ((0, 1, 2), True)
    asked = [(frozenset((line["left"], line["right"])), line["example"]) for line in records(path, "ask")]
    assert len(set(asked)) == len(asked) == longer.comparisons


def test_a_judge_that_only_picks_a_side_ties_in_both_orders():
    result = elicit(["a", "b"], lambda a, b, example: True, examples=range(150), both_orders=True)
    assert (result.certified, result.proven, result.bias.right) == (False, (), 0)


@pytest.mark.parametrize("margin_", [0, 0.1])
def test_a_hurried_or_a_timid_bet_is_fair_for_every_score(margin_):
    """Its factor is linear in the score, and 1 at the null, so no law of scores with that mean can gain."""
    for draws_left, wealth, boldness in itertools.product([0, 5, 400, np.inf], [-9, 0, 2.9], [0.5, 1]):
        factors = []
        for outcome in (-1, -0.5, 0, 0.5, 1):
            claim = Claim((0, 1), margin_, (7, 6, 2), (0.55, 0.01))
            claim.draws_left, claim.wealth, claim.target, claim.boldness = draws_left, wealth, 3, boldness
            claim.settle(outcome)
            factors.append(np.exp(claim.wealth - wealth))
        assert np.diff(factors) == pytest.approx([factors[1] - factors[0]] * 4)
        assert 0 < factors[0] <= factors[-1]
        assert np.interp(0.5 - margin_, np.linspace(0, 1, 5), factors) == pytest.approx(1)


def shuffling(seed):
    rng = random.Random(seed)
    return lambda shown: rng.sample(shown, len(shown))


@pytest.mark.parametrize(
    "run",
    [
        lambda seed: elicit(range(3), scored([0] * 3, 150, seed), "best", 0.3, seed, examples=range(150)),
        lambda seed: elicit(
            range(2), scored([0] * 2, 150, seed), "order", 0.3, seed, examples=range(150), both_orders=True
        ),
        lambda seed: elicit(range(3), shuffling(seed), "order", 0.3, seed, list_size=3, budget=80),
        lambda seed: elicit(
            range(3), simulated_judge(Mallows(range(3), 1), seed), "order", 0.3, seed, start=[0, 1, 2], budget=200
        ),
    ],
    ids=["examples", "both orders", "lists", "start"],
)
def test_among_equal_items_anything_is_proven_at_most_delta_of_the_time(run):
    assert np.mean([bool(run(seed).proven) for seed in range(80)]) <= 0.3 + margin(0.3, 80)


def test_amending_again_and_again_gives_no_fresh_chance_of_error():
    def is_wrong(seed):
        judge, first = simulated_judge(Mallows(range(4), 1), seed), Session(range(2), "best", 0.3).settings
        steps = [
            Amendment(80 * (size - 1), replace(first, size=size, goal="order"), tuple(range(size)), None)
            for size in (2, 3, 4)
        ]
        session = Session(range(2), "best", 0.3, seed, budget=400, amendments=steps)
        while question := session.ask():
            session.tell(question.number, judge(question.left, question.right))
        return bool(session.result().proven)

    assert np.mean([is_wrong(seed) for seed in range(80)]) <= 0.3 + margin(0.3, 80)


def test_lists_take_far_fewer_questions_and_are_shuffled():
    model, calls = Mallows(list("fadbecgh"), 0.4), []
    results = [
        elicit(sorted(model.center), recorded(simulated_judge(model, seed), calls), rng=seed, list_size=4)
        for seed in range(6)
    ]
    pairs = [elicit(sorted(model.center), simulated_judge(model, seed), rng=seed) for seed in range(6)]
    assert {(result.answer, result.certified) for result in results} == {(model.center, True)}
    assert 1.7 * len(calls) < sum(result.comparisons for result in pairs)
    assert {len(set(shown)) for (shown,) in calls} == {4}
    is_better_first = [model.center.index(shown[0]) < model.center.index(shown[-1]) for (shown,) in calls]
    assert abs(np.mean(is_better_first) - 0.5) < margin(0.5, len(calls))


@pytest.mark.parametrize(
    "options", [{}, {"goal": "best"}, {"method": "consistent"}, {"list_size": 9}, {"list_size": 2}]
)
def test_a_perfect_judge_of_lists_gets_the_truth(options):
    assert elicit(ITEMS, sorted, **{"list_size": 3} | options).answer in (TRUTH, TRUTH[0])


@pytest.mark.parametrize("reply", [True, "abc", ["a"], set("abc"), ["a", "b", "b"], {"winner": "left"}, None])
def test_a_list_must_come_back_whole(reply):
    with pytest.raises(InputError, match="The judge answered"):
        elicit(["a", "b", "c"], lambda shown: reply, list_size=3)


def test_a_study_of_lists_resumes_and_exports(path, tmp_path):
    judge = simulated_judge(Mallows(TRUTH, 0.3), 1)
    Study(path, ITEMS, list_size=3, budget=15).run(judge)
    result = Study(path, budget=900).run(judge)
    assert result.order == elicit(ITEMS, simulated_judge(Mallows(TRUTH, 0.3), 1), list_size=3).order == TRUTH
    Study(path).export(tmp_path / "lists.csv")
    orders = [[ITEMS[at] for at in line["order"]] for line in records(path, "answer")]
    assert mallows.read(tmp_path / "lists.csv", unranked="absent").to_orders() == orders


def test_a_right_start_saves_questions_and_a_wrong_one_is_overruled():
    model = Mallows(range(10), 0.5)

    def runs(start):
        results = [elicit(range(10), simulated_judge(model, seed), rng=seed, start=start) for seed in range(20)]
        assert sum(result.answer == model.center for result in results) >= 18
        return np.mean([result.comparisons for result in results])

    assert runs(range(10)) < 0.9 * runs(None)
    runs(range(9, -1, -1))
    runs([0, 1, 2, 4, 3, 5, 6, 7, 9, 8])


@pytest.mark.parametrize(("chance", "scale"), [(0.58, 2.15), (2 / 3, 1), (0.8, 0.5)])
def test_the_trial_of_a_start_goes_by_the_judges_noise_even_with_pairs_the_wrong_way_round(chance, scale):
    """The scale is logit(2/3) / logit(chance)."""
    pairs, tally, wins = list(itertools.pairwise(range(9))), PairTally(9), round(300 * chance)
    for at, pair in enumerate(pairs):
        tally.add([pair[::-1] if at in (2, 5) else pair] * 300, [1] * wins + [-1] * (300 - wins))
    assert _lead_scale(pairs, tally, 0) == pytest.approx(scale, rel=0.03)


def test_a_start_proves_nothing_and_may_come_from_any_earlier_work(path):
    data = Mallows(TRUTH, 0.1).sample(30, rng=0)
    log = mallows.Comparisons.from_pairs(itertools.combinations(TRUTH, 2), [1000] * 10)
    cheap = Study(path, ITEMS, method="consistent")
    cheap.run(lambda a, b: a < b)
    for start in (TRUTH, ["gone", *TRUTH], data, log, cheap, cheap.result(), mallows.fit(data)):
        result = elicit(ITEMS, lambda a, b: a < b, start=start, budget=0)
        assert (result.order, result.proven, result.certified) == (TRUTH, (), False)
    assert elicit(ITEMS, lambda a, b: a < b, start=["d", "a"]).answer == TRUTH


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"examples": "abc"}, "examples is a str"),
        ({"examples": []}, "no examples"),
        ({"examples": [{"q": 1}, {"q": 2}, {"q": 1}]}, "Examples 1 and 3 are the same"),
        ({"both_orders": True}, "Give examples"),
        ({"examples": [1], "list_size": 3}, "judged in pairs"),
        ({"examples": [1], "method": "consistent"}, "does not go with"),
        ({"list_size": 3, "goal": "model", "kl": 1}, "plain pairs"),
        ({"list_size": 1}, "list_size is 1"),
        ({"start": ["x", "y"]}, "Spell them alike"),
        ({"start": "order.txt"}, "start is"),
    ],
)
def test_bad_options_are_explained(options, words):
    with pytest.raises(InputError, match=words):
        elicit(ITEMS, sorted, **options)


def test_a_certified_study_takes_a_new_item_and_keeps_its_proofs(path):
    model = Mallows(range(12), 0.4)
    judge, known = simulated_judge(model, 3), [item for item in model.center if item != 5]
    before = Study(path, known).run(judge)
    study = Study(path, [*known, 5])
    assert (before.certified, study.done, study.result().proven) == (True, False, before.proven)
    after = study.run(judge)
    assert (after.answer, after.certified) == (model.center, True)
    assert after.comparisons - before.comparisons < before.comparisons / 2
    assert Study(path).result().to_dict() == after.to_dict()
    assert any("has taken on the item 5" in note for note in after.notes)


@pytest.mark.parametrize("asking", [{}, {"list_size": 3}, {"examples": range(300)}, {"method": "consistent"}])
@pytest.mark.parametrize("answers", [0, 3, 25, 10**6])
def test_an_amendment_at_any_moment_loses_no_answer(path, asking, answers):
    def judge(*arguments):
        return sorted(arguments[0]) if len(arguments) == 1 else arguments[0] < arguments[1]

    study = Study(path, ITEMS[1:], goal="best", **asking)
    while study.comparisons < answers and (question := study.ask()):
        study.tell(question.number, judge(*judge_arguments(question)))
    study.ask()  # One is left open.
    Study(path, ITEMS, goal="top", k=2)
    result = Study(path, goal="order").run(judge)
    assert (result.answer, result.status) == (TRUTH, "finished")
    assert result.comparisons == len(records(path, "answer")) == len(records(path, "ask"))
    assert not any("has not called for" in note for note in result.notes)
    assert study.result().to_dict() == result.to_dict()


def test_an_amendment_during_an_undo_does_not_reach_back_over_answers_that_were_seen(path):
    judge, study = simulated_judge(Mallows(TRUTH, 0.4), 1), Study(path, ITEMS)
    for at in range(100):
        question = study.ask()
        study.tell(question.number, reply := judge(question.left, question.right), judge=f"desk {at}")
        if at == 20:
            first_reply = reply
    before, question = study.result(), study.undo(judge="desk 20")
    Study(path, tolerance=0.1).tell(question.number, first_reply)
    after = study.result()
    assert (records(path, "amend")[0]["after"], after.tolerance) == (100, 0.1)
    assert set(before.proven) <= set(after.proven)
    assert not any("has not called for" in note for note in after.notes)


def test_an_amendment_that_a_spent_budget_holds_up_says_so(path):
    Study(path, ITEMS[1:], examples=range(50), budget=1).run(lambda a, b, example: a < b)
    assert "once a larger budget lets it go on" in Study(path, ITEMS).result().notes[-1]
    assert Study(path, budget=900).run(lambda a, b, example: a < b).answer == TRUTH


def test_an_item_that_joins_once_the_examples_have_run_out_is_said_to_be_unjudged(path):
    before = Study(path, range(2), examples=range(20)).run(scored([0, 0], 20, seed=1))
    after = Study(path, range(3)).result()
    assert (before.status, after.status) == ("exhausted", "exhausted")
    assert [result.notes[0].startswith("No answer is about 2,") for result in (before, after)] == [False, True]


def test_a_start_on_a_test_set_is_said_to_need_other_examples():
    result = elicit(ITEMS, lambda a, b, example: a < b, examples=range(9), start=TRUTH, budget=0)
    assert any("other examples than these" in note for note in result.notes)


def test_a_tolerance_frees_a_study_that_two_equal_items_hold_up(path):
    coin = random.Random(1)

    def judge(a, b):
        return coin.random() < 0.5 if {a, b} == {"b", "c"} else a < b

    assert Study(path, ITEMS, budget=500).run(judge).status == "budget"
    assert Study(path, tolerance=0.2, budget=2000).run(judge).certified


def test_a_released_journal_takes_an_item(path):
    shutil.copy(SAMPLES / "study-v1-certified.jsonl", path)
    before, items = path.read_bytes(), Study(path).items
    study = Study(path, [*items, "new"])
    assert (study.done, path.read_bytes().startswith(before)) == (False, True)
    assert set(study.run(lambda a, b: str(a) < str(b)).order) == {*items, "new"}


def test_the_journal_and_the_export_keep_the_example_the_reason_and_the_cost(path, tmp_path):
    examples = [{"id": f"q{at}", "input": "?"} for at in range(80)]

    def judge(a, b, example):
        return {"winner": "left" if a < b else "right", "reason": f"=on {example['id']}", "cost": 0.25}

    result = Study(path, ["b", "a"], examples=examples).run(judge)
    assert (result.answer, result.cost) == (("a", "b"), result.comparisons / 4)
    Study(path).export(tmp_path / "out.csv")
    name = examples[records(path, "ask")[0]["example"]]["id"]
    head, first = (tmp_path / "out.csv").read_text().splitlines()[:2]
    assert head == "left,right,winner,question,judge,time,example,reason,cost"
    assert first.endswith(f'"{name}","\'=on {name}",0.25')
    with pytest.raises(InputError, match="number 1 of its 80 is changed"):
        Study(path, examples=examples[::-1])


@pytest.mark.parametrize("name", ["examples", "lists"])
def test_the_samples_of_version_2_open_whole(path, name):
    shutil.copy(SAMPLES / f"study-v2-{name}.jsonl", path)
    result = Study(path).result()
    assert json.loads(path.read_text().partition("\n")[0])["version"] == 2
    assert (result.comparisons, result.cost, len(result.order)) == (len(records(path, "answer")), 6, 4)


def test_a_sort_by_lists_that_contradict_each_other_agrees_with_its_own_standings():
    results = [
        elicit(range(6), simulated_judge(Mallows(range(6), 0.9), seed), goal, method="consistent", list_size=3)
        for goal in ("order", "best")
        for seed in range(150)
    ]
    assert all(row.low <= row.place <= row.high for result in results for row in result.places)
    assert any("one way in some lists" in result.notes[0] for result in results)
    assert not any("at most once" in " ".join([result.method, *result.notes]) for result in results)


@pytest.mark.parametrize("share", [0.25, 0.5, 0.75])
def test_a_sort_by_lists_knows_how_far_it_has_come(share):
    def sort(**budget):
        return elicit(range(60), sorted, method="consistent", list_size=5, **budget)

    whole = sort().comparisons
    assert sort(budget=int(share * whole)).remaining == pytest.approx((1 - share) * whole, rel=0.35)


def test_a_long_list_is_not_taken_to_answer_its_closest_pair_more_than_once():
    ratios = []
    for seed in range(12):
        result = elicit(range(12), simulated_judge(Mallows(range(12), 0.5), seed), "best", rng=seed, list_size=12)
        ratios += [(result.comparisons - step.comparisons) / step.remaining for step in result.trace if step.remaining]
    assert 0.5 < np.median(ratios) < 2


def test_with_a_tolerance_the_assumption_on_lists_is_about_its_share_too():
    notes = [" ".join(elicit(ITEMS, sorted, list_size=3, tolerance=tolerance).notes) for tolerance in (0, 0.1)]
    assert ["put first more than 40% of the time" in note for note in notes] == [False, True]


def test_an_amended_sort_claims_no_error_rate(path):
    Study(path, ITEMS, method="consistent", list_size=3).run(sorted)
    assert Study(path, [*ITEMS, "z"]).run(sorted).notes[-1] == "Since it began, the study has taken on the item 'z'."
