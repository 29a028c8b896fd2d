import pytest
from study_support import ITEMS, answer, answers_before_two_at_once, engine_of, no_sync, records  # noqa: F401

from mallows import TIE, Study
from mallows.elicitation.engine import StudyEngine
from mallows.elicitation.judges.answers import REPLIES
from mallows.web.dispatcher import (
    ABSENCE_SECONDS,
    LAST_UNDO_SECONDS,
    LONGEST_HOLD_SECONDS,
    PATIENCE_SECONDS,
    RETURN_SECONDS,
    QuestionDispatcher,
)


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path / "study.jsonl", ITEMS)


@pytest.fixture
def dispatcher(study, clock):
    return QuestionDispatcher(engine_of(study), "key", clock=clock)


def vote(dispatcher, judge, turn, reply=True):
    question = dispatcher.asked(judge, *showing(turn))
    return question and dispatcher.answer(judge, question, turn.ticket, reply)


def showing(turn):
    return turn.question.number, turn.ticket


def test_a_judge_who_is_present_keeps_a_question_but_cannot_hold_the_others_up_for_ever(tmp_path, clock):
    dispatcher = QuestionDispatcher(StudyEngine(tmp_path / "one.jsonl", items=ITEMS, budget=1), "key", clock=clock)
    held = dispatcher.turn("ann")
    while clock.now <= LONGEST_HOLD_SECONDS:
        assert dispatcher.turn("bob").question is None
        clock.now += ABSENCE_SECONDS - 1
        assert dispatcher.turn("ann") == held
    assert (dispatcher.turn("bob").question, dispatcher.turn("cy").question) == (held.question, None)
    assert dispatcher.present() == 3
    assert dispatcher.turn("ann", showing(held)) == held
    assert not vote(dispatcher, "ann", held)
    assert len(records(tmp_path / "one.jsonl", "spare")) == 1


@pytest.mark.parametrize("is_ann_first", [False, True])
@pytest.mark.parametrize("replies", [(True, False), (False, True), (TIE, True)])
def test_which_answer_counts_is_settled_before_either_is_given(dispatcher, clock, tmp_path, replies, is_ann_first):
    turns = {"ann": dispatcher.turn("ann")}
    clock.now += ABSENCE_SECONDS + 1
    turns["bob"] = dispatcher.turn("bob")
    assert turns["bob"].question == turns["ann"].question
    said = dict(zip(turns, replies, strict=True))
    for judge in sorted(turns, reverse=not is_ann_first):
        assert vote(dispatcher, judge, turns[judge], said[judge]) == (judge == "bob")
        assert not vote(dispatcher, judge, turns[judge], said[judge])  # Sent again, as after a lost reply.
    for event, judge in (("answer", "bob"), ("spare", "ann")):
        assert [REPLIES[record["winner"]] for record in records(tmp_path / "study.jsonl", event)] == [said[judge]]


def test_a_late_answer_counts_if_nobody_has_taken_its_question(dispatcher, clock):
    turn = dispatcher.turn("ann")
    clock.now += ABSENCE_SECONDS + 1
    assert dispatcher.present() == 0
    assert vote(dispatcher, "ann", turn)


def test_undo_after_a_late_answer_takes_back_that_one_and_no_earlier_one(dispatcher, clock, study, tmp_path):
    vote(dispatcher, "ann", dispatcher.turn("ann"))
    late = dispatcher.turn("ann")
    clock.now += ABSENCE_SECONDS + 1
    vote(dispatcher, "bob", dispatcher.turn("bob"))
    vote(dispatcher, "ann", late)
    turn = dispatcher.turn("ann")
    assert (turn.is_last_spare, turn.undo) == (True, late.question.number)
    assert "1 spare answer" in " ".join(study.result().notes)
    for _ in range(2):
        assert dispatcher.turn("ann", dispatcher.undo("ann", turn.undo)).question == late.question
    reopened = Study(tmp_path / "study.jsonl").result()
    assert (reopened.comparisons, "spare" in " ".join(reopened.notes)) == (2, False)


def test_each_judge_keeps_their_pair_through_a_restart(tmp_path, clock):
    items, path = list("abcdefghijkl"), tmp_path / "twelve.jsonl"
    answer(Study(path, items), answers_before_two_at_once(items))
    before = QuestionDispatcher(StudyEngine(path), "key", clock=clock)
    held = {judge: before.turn(judge) for judge in ("ann", "bob")}
    after = QuestionDispatcher(StudyEngine(path), "key", clock=clock)
    assert after.turn("newcomer").question not in [turn.question for turn in held.values()]
    for judge in ("bob", "ann"):
        assert after.turn(judge, showing(held[judge])) == held[judge]
    assert all(vote(after, judge, turn) for judge, turn in held.items())


def test_a_question_whose_judge_does_not_return_after_a_restart_goes_to_another(dispatcher, tmp_path, clock):
    question = dispatcher.turn("ann").question
    after = QuestionDispatcher(StudyEngine(tmp_path / "study.jsonl"), "key", clock=clock)
    assert after.turn("bob").question is None
    clock.now += RETURN_SECONDS + 1
    assert after.turn("bob").question == question


def test_a_slow_reader_has_time_to_finish_while_the_others_work_ahead(dispatcher, clock, study):
    slow = dispatcher.turn("ann")
    while clock.now < 600:
        clock.now += PATIENCE_SECONDS + 10
        assert dispatcher.turn("ann", showing(slow)).question == slow.question
        if (turn := dispatcher.turn("bob")).question:
            assert turn.question.number != slow.question.number
            assert vote(dispatcher, "bob", turn)
    assert 3 <= study.comparisons <= 7
    assert vote(dispatcher, "ann", slow)


def test_leaving_frees_the_question_at_once(dispatcher):
    question = dispatcher.turn("ann").question
    dispatcher.leave("ann")
    assert dispatcher.turn("bob").question == question


def test_only_the_judge_who_was_asked_can_answer(dispatcher, study):
    turn = dispatcher.turn("ann")
    assert vote(dispatcher, "bob", turn) is None
    assert dispatcher.asked("ann", 99, turn.ticket) is None
    assert study.comparisons == 0


def test_an_answer_counts_after_a_restart(dispatcher, tmp_path):
    turn = dispatcher.turn("ann's secret")
    assert vote(QuestionDispatcher(StudyEngine(tmp_path / "study.jsonl"), "key"), "ann's secret", turn)
    assert "secret" not in records(tmp_path / "study.jsonl", "answer")[0]["judge"]


def test_undo_takes_back_ones_own_last_answer_once(dispatcher, study):
    vote(dispatcher, "ann", dispatcher.turn("ann"))
    vote(dispatcher, "ann", slip := dispatcher.turn("ann"))
    vote(dispatcher, "bob", dispatcher.turn("bob"))
    shown = dispatcher.turn("ann")
    dispatcher.undo("bob", slip.question.number)
    assert (shown.undo, study.comparisons) == (slip.question.number, 3)
    for _ in range(2):
        dispatcher.undo("ann", shown.undo)
    assert study.comparisons == 2
    assert dispatcher.turn("bob").question != slip.question
    assert dispatcher.turn("ann").question == slip.question


@pytest.mark.parametrize(("delay", "is_undone"), [(LAST_UNDO_SECONDS - 1, True), (LAST_UNDO_SECONDS + 1, False)])
def test_a_slip_on_the_last_question_can_be_undone_but_not_once_the_result_may_be_known(
    dispatcher, clock, study, delay, is_undone
):
    while (turn := dispatcher.turn("ann")).question:
        vote(dispatcher, "ann", last := turn, turn.question.left < turn.question.right)
    assert study.result().certified
    clock.now += delay
    turn = dispatcher.turn("ann", dispatcher.undo("ann", last.question.number))
    assert (turn.question == last.question, turn.done) == (is_undone, not is_undone)
    assert study.result().certified != is_undone


def test_another_verdict_from_a_duplicated_tab_is_kept_as_a_spare(dispatcher, tmp_path):
    turn = dispatcher.turn("ann")
    assert [vote(dispatcher, "ann", turn, reply) for reply in (True, False, False, True)] == [True, False, False, False]
    assert [record["winner"] for record in records(tmp_path / "study.jsonl", "spare")] == ["right"]
    assert dispatcher.turn("ann").is_last_spare


def test_a_question_that_comes_back_after_a_spare_takes_the_same_verdict_anew(dispatcher, clock, study):
    late = dispatcher.turn("ann")
    clock.now += ABSENCE_SECONDS + 1
    dispatcher.turn("bob")
    assert not vote(dispatcher, "ann", late)
    dispatcher.leave("bob")
    again = dispatcher.turn("ann")
    assert (again.question, vote(dispatcher, "ann", late)) == (late.question, False)  # The old request, sent again.
    clock.now += ABSENCE_SECONDS + 1
    assert (dispatcher.present(), vote(dispatcher, "ann", again), study.comparisons) == (0, True, 1)
