"""Estimates, against simulated runs. The wider measurement is `experiments/elicitation/estimates.py`."""

import re
from dataclasses import replace

import numpy as np
import pytest

import mallows
from mallows.elicitation.forecast import expected_questions, outlook_for
from mallows.elicitation.questions import judge_arguments
from mallows.elicitation.session import Amendment, Session

MEANS = np.array([0.6, 0.35, 0.3, 0.2, 0.1, 0, -0.2, -0.5])
PLENTY = 20_000


def on_examples(seed):
    score = np.random.default_rng(seed).normal(MEANS, size=(PLENTY, 8)).item
    return lambda a, b, example: score(example, a) + 0.3 > score(example, b)


def on_pairs(size, phi, seed):
    return mallows.simulated_judge(mallows.Mallows(range(size), phi), seed)


def go_on(session, judge, until=None):
    while session.comparisons != until and (question := session.ask()):
        session.tell(question.number, judge(*judge_arguments(question)))
    return session.result()


def growing(seed, examples):
    """The best of 8 on 150 examples, which become `examples` once they have run out."""
    options = {"rng": seed, "examples": range(150)}
    settings = replace(Session(range(8), "best", **options).settings, examples=examples)
    more = Amendment(10**9, settings, tuple(range(8)), range(examples))
    return Session(range(8), "best", amendments=[more], **options)


def test_what_is_said_when_the_examples_run_out_is_what_a_resumed_run_takes():
    questions, examples = [], []
    for seed in range(40):
        short = go_on(Session(range(8), "best", rng=seed, examples=range(150)), on_examples(seed))
        if short.examples_needed:
            whole = go_on(growing(seed, PLENTY), on_examples(seed))
            questions.append((whole.comparisons - short.comparisons) / short.remaining)
            examples.append((whole.examples_used - 150) / short.examples_needed)
    assert 0.7 < np.median(questions) < 1.5
    assert 0.65 < np.median(examples) < 1.5
    assert np.mean(np.array(examples) <= 4) > 0.75


@pytest.mark.parametrize("has_examples", [False, True])
def test_a_learnt_range_holds_about_four_times_in_five(has_examples):
    held = []
    for seed in range(25):
        options = {"goal": "best", "examples": range(PLENTY)} if has_examples else {}
        session, judge = (
            Session(range(8), rng=seed, **options),
            on_examples(seed) if has_examples else on_pairs(8, 0.6, seed),
        )
        outlooks = [outlook_for(session.settings, False, go_on(session, judge, until)) for until in (150, 300, 600)]
        total = go_on(session, judge).comparisons
        assert all(outlook.is_learnt for outlook in outlooks)
        held += [low <= total <= high for low, high in (o.questions for o in outlooks if o.status == "running")]
    assert np.mean(held) > 0.7


def test_each_count_before_any_answer_is_right_for_the_judge_that_it_names(cli, tmp_path):
    (tmp_path / "items.txt").write_text("a\nb\nc\nd\ne\n")
    words = cli("elicit", tmp_path / "items.txt", "--goal", "best", "--estimate").out
    cases = re.findall(r"about ([\d,]+) [^%]*?(\d+)%", words.partition("Expect")[2])
    assert [share for _, share in cases] == ["90", "67", "55"]
    for count, share in cases:
        judge = on_pairs(5, 100 / int(share) - 1, 0)
        mean = np.mean([mallows.elicit(range(5), judge, "best", rng=seed).comparisons for seed in range(12)])
        assert 0.55 < int(count.replace(",", "")) / mean < 1.8


def test_the_estimate_learns_that_a_judge_is_noisier_than_usual():
    session = Session(range(8), budget=1000)
    outlook = outlook_for(session.settings, False, go_on(session, on_pairs(8, 0.85, 0)))
    assert outlook.questions[0] > 3 * expected_questions(session.settings)[1]


def test_a_new_item_is_priced_with_the_proofs_that_are_kept():
    ratios = []
    for seed in range(9):
        judge, early = on_pairs(16, 0.4, seed), [item for item in range(16) if item != seed + 3]
        more = Amendment(10**9, Session(range(16)).settings, (*early, seed + 3), None)
        session = Session(early, rng=seed, amendments=[more])
        while not session.is_current:
            question = session.ask()
            session.tell(question.number, judge(question.left, question.right))
        said = session.result()
        ratios.append((go_on(session, judge).comparisons - said.comparisons) / said.remaining)
    assert 0.5 < np.median(ratios) < 2


def test_an_amendment_that_waits_for_open_questions_does_not_make_the_estimate_forget():
    session = Session(range(8), budget=1000)
    result = go_on(session, on_pairs(8, 0.85, 0))
    before, after = (outlook_for(replace(session.settings, size=size), False, result) for size in (8, 9))
    assert after.is_learnt
    assert after.questions[0] > before.questions[0]


@pytest.mark.parametrize("options", [{"list_size": 5}, {"start": range(12)}], ids=str)
def test_the_forecast_knows_of_lists_and_of_a_start(options):
    judge = on_pairs(12, 1 / 9, 0)
    mean = np.mean([mallows.elicit(range(12), judge, rng=seed, **options).comparisons for seed in range(8)])
    assert 0.7 < expected_questions(Session(range(12), **options).settings, "start" in options)[0] / mean < 1.4


@pytest.mark.parametrize("tied", [0.98, 1])
def test_with_a_tolerance_many_ties_do_not_swell_what_is_said_to_remain(tied):
    rng = np.random.default_rng(1)

    def judge(a, b):
        return mallows.TIE if rng.random() < tied else (a < b) == (rng.random() < 0.6)

    session = Session(range(4), tolerance=0.1)
    said = {at: go_on(session, judge, at).remaining for at in range(200, 2000, 200)}
    whole = go_on(session, judge)
    assert whole.certified
    ratios = [said[at] / (whole.comparisons - at) for at in said if at < whole.comparisons]
    assert 1 / 4 < np.median(ratios) < 4, ratios
