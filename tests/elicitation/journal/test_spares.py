"""Answers that are kept, but cannot count."""

import csv

import pytest
from study_support import ITEMS, answer, engine_of, no_sync, records  # noqa: F401

import mallows
from mallows import InputError, Study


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
