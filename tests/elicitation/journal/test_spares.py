"""Answers that the strategy did not call for: spare ones, and those to questions asked ahead."""

import csv
import random
from collections import Counter

import pytest
from study_support import ITEMS, answer, engine_of, no_sync, records  # noqa: F401

import mallows
from mallows import InputError, Study
from mallows.elicitation.session import Session


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.jsonl"


@pytest.mark.parametrize("list_size", [None, 3])
def test_a_spare_answer_is_exported_but_counts_nowhere(path, tmp_path, list_size):
    study = Study(path, ITEMS, list_size=list_size)
    for _ in range(8):
        question = study.ask()
        study.tell(question.number, reply := sorted(question.shown) if list_size else question.left < question.right)
    before = study.result().to_dict()
    engine_of(study).keep_spare(question.number, reply, judge="ann")
    after = Study(path).result().to_dict()
    assert after | {"notes": []} == before | {"notes": []}
    assert "1 spare answer" in " ".join(after["notes"])
    study.export(export := tmp_path / "answers.csv")
    *counted, spare = csv.DictReader(export.read_text().splitlines())
    assert [row["spare"] for row in counted] == [""] * 8
    assert (spare["judge"], spare["rank1" if list_size else "winner"], bool(spare["spare"])) == ("ann", "", True)
    assert mallows.read(export).n == 8


def test_a_call_that_another_process_has_answered_too_is_kept_with_its_cost(path):
    with engine_of(Study(path, ITEMS)).question_source() as source:
        number = source.ask().number
        Study(path).tell(number, {"winner": "left", "cost": 1})
        source.tell(number, {"winner": "right", "cost": 2})
    result = Study(path).result()
    assert (result.comparisons, result.cost, records(path, "spare")[0]["winner"]) == (1, 3, "right")


def test_taking_back_a_spare_that_is_not_there_is_damage(path):
    answer(Study(path, ITEMS), 1)
    path.write_text(path.read_text() + '{"event": "undo_spare", "question": 1, "judge": "ann"}\n')
    with pytest.raises(InputError, match=r"Line 4 .* is damaged"):
        Study(path)


@pytest.mark.parametrize("seed", range(3))
def test_asking_ahead_certifies_just_what_the_same_draws_would_have(path, seed):
    """Each pair has a fixed stream of draws. The strategy must read it in order, whenever the answers arrive."""

    def streams():
        dice = {}

        def draw(question):
            die = dice.setdefault(pair := str(sorted(question[1:])), random.Random(f"{seed}{pair}"))
            return (question.left < question.right) == (die.random() < 0.85)

        return draw

    session, draw = Session(ITEMS), streams()
    while question := session.ask():
        session.tell(question.number, draw(question))
    study, draw, out, arrival = engine_of(Study(path, ITEMS)), streams(), [], random.Random(seed)
    ahead = Counter()
    while not study.done:
        while len(out) < 4 and (question := study.ask() or study.ask_ahead()):
            ahead[study.is_awaited(question.number)] += 1
            out.append((question.number, draw(question)))
        study.tell(*out.pop(arrival.randrange(len(out))), judge=None)
    result, expected = Study(path).result(), session.result()
    assert ahead[False] > 3
    assert (result.certified, result.answer, result.proven) == (True, expected.answer, expected.proven)
    assert expected.comparisons <= result.comparisons <= (expected.comparisons + 7) / 0.9


@pytest.mark.parametrize("options", [{"budget": 1}, {"method": "consistent"}, {"list_size": 3}, {"examples": [1, 2]}])
def test_nothing_is_asked_ahead_beyond_the_budget_or_where_it_would_not_be_read(path, options):
    study = engine_of(Study(path, ITEMS, **options))
    assert list(iter(study.ask, None))
    assert study.ask_ahead() is None
