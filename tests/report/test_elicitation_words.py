import random

from study_support import engine_of

import mallows
from mallows.report.words.elicitation import describe_elicitation


def words(judge, items="abcd", **options):
    return " ".join(describe_elicitation(mallows.elicit(list(items), judge, **options)).findings)


def perfect(a, b):
    return a < b


def test_a_certified_answer_states_its_confidence_and_its_assumption():
    text = words(perfect, delta=0.01)
    assert "a > b > c > d" in text
    assert "certified with 99% confidence" in text
    assert "no cycle" in text
    assert "the top 2 is 'a' and 'b'" in words(perfect, goal="top", k=2)
    assert "more than 45%" in words(perfect, tolerance=0.05)
    assert "divergence of 0.2" in words(perfect, goal="model", kl=0.2)


def test_an_unfinished_answer_is_called_a_guess():
    text = words(perfect, budget=8)
    assert "best guess" in text
    assert "not certified" in text
    assert "more comparisons" in text
    assert "no answers yet" in words(perfect, budget=0)


def test_a_consistent_judge_gets_no_confidence_level():
    text = words(perfect, method="consistent")
    assert "No confidence level" in text
    assert "certified" not in text


def test_what_stands_in_the_way_is_named():
    draw = random.Random(0).random
    close = words(lambda a, b: draw() < 0.5 if {a, b} == {"b", "c"} else a < b, budget=3000)
    assert "Too close to call" in close
    assert "5 are proven" in close
    assert "circle" in words(lambda a, b: a + b in "abca", "abc")
    assert "favours the item shown first" in words(lambda a, b: True, budget=50)


def words_on_lists(path, judge, **options):
    study = mallows.Study(path / "study.jsonl", list("abcdefgh"), list_size=3, **options)
    return " ".join(describe_elicitation(study.run(judge), engine_of(study)).findings)


def test_a_certificate_from_lists_states_their_assumption(tmp_path):
    assert "no cycle and do not depend on the rest of a list" in words_on_lists(tmp_path, sorted)
    assert "list" not in words(perfect)


def test_a_judge_who_returns_the_list_as_shown_is_not_just_given_a_larger_budget(tmp_path):
    assert "no number of answers is enough" in words_on_lists(tmp_path, list, budget=20)


def test_a_sort_whose_lists_form_a_cycle_is_not_called_unfinished():
    def sorts():
        for seed in range(200):
            judge = mallows.simulated_judge(mallows.Mallows(range(12), 1), seed)
            yield mallows.elicit(range(12), judge, method="consistent", list_size=4)

    text = " ".join(describe_elicitation(next(result for result in sorts() if result.cycle)).findings)
    assert "The sort is finished, but some answers contradict others" in text
