"""Judges, undos, absences, restarts and amendments in any mix, for each form of question."""

import random

import pytest
from study_support import ITEMS, no_sync  # noqa: F401

from mallows.elicitation.engine import StudyEngine
from mallows.elicitation.questions import ListQuestion
from mallows.web.dispatcher import ABSENCE_SECONDS, QuestionDispatcher

FORMS = [{}, {"list_size": 3}, {"examples": range(200)}, {"examples": range(200), "both_orders": True}]


@pytest.mark.parametrize(("seed", "form"), list(enumerate(FORMS)))
def test_the_journal_holds_just_the_answers_that_judges_gave_and_did_not_undo(tmp_path, form, seed):
    path, dice, now = tmp_path / "study.jsonl", random.Random(seed), 0.0
    study = StudyEngine(path, items=ITEMS[:4], budget=40, seed=seed, **form)
    page = QuestionDispatcher(study, "key", clock=lambda: now)
    turns, given = dict.fromkeys("xyz"), {judge: [] for judge in "xyz"}
    for step in range(2000):
        judge, mishap, now = dice.choice("xyz"), dice.random(), now + 1
        turn = turns[judge]
        showing = (turn.question.number, turn.ticket) if turn and turn.question else None
        if step == 20:
            StudyEngine(path, items=ITEMS, tolerance=0.1)
        elif mishap < 0.01:
            page = QuestionDispatcher(study := StudyEngine(path), "key", clock=lambda: now)  # noqa: B023
        elif mishap < 0.06:
            now += ABSENCE_SECONDS
        elif mishap < 0.1 and turn and turn.undo:
            showing = page.undo(judge, turn.undo)
            if showing:
                assert given[judge].pop()[0] == turn.undo
        elif mishap < 0.7 and showing:
            question, showing = page.asked(judge, *showing), None
            is_list = isinstance(question, ListQuestion)
            reply = tuple(dice.sample(question.shown, 3)) if is_list else dice.random() < 0.5
            page.answer(judge, question, turn.ticket, reply)
            given[judge].append((question.number, reply))
        turns[judge] = page.turn(judge, showing)
        if study.done:
            break
    reopened = StudyEngine(path)
    rows = reopened.answers_csv().splitlines()[1:]
    assert (reopened.done, reopened.comparisons) == (True, 40)
    assert len(rows) == sum(map(len, given.values()))
    assert reopened.result().to_dict() == study.result().to_dict()
