"""A judge that fails on its first call changes nothing, and one that answers it loses nothing."""

import shlex
import sys

import pytest
from study_support import ITEMS, answer, answers_before_two_at_once, engine_of, no_sync, records  # noqa: F401

from mallows import Study
from mallows.cli.flags.study import MaterialFlags, StudyFlags
from mallows.cli.live.late_opening import LateOpening
from mallows.cli.live.study_request import StudyRequest
from mallows.elicitation.questions import Question


def judge(code):
    return "--retries", 0, "--judge", shlex.join([sys.executable, "-S", "-c", code])


@pytest.fixture
def path(tmp_path):
    (tmp_path / "items.txt").write_text("\n".join([*ITEMS, "new"]))
    return tmp_path / "study.jsonl"


@pytest.mark.parametrize("answers", [None, 2, 3, 1000])
def test_a_failed_first_call_writes_nothing(cli, path, answers):
    if answers:
        Study(path, ITEMS, budget=max(answers, 3))
        answer(Study(path), answers)
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    start = ("elicit", path.with_name("items.txt"), "--journal", path, "--tolerance", 0.1)
    budget = (Study(path).comparisons if answers else 0) + 1
    run = cli(*start, "--budget", budget, "--jobs", 4, *judge("raise SystemExit(1)"))
    assert (run.code, {file: file.read_bytes() for file in path.parent.iterdir()}) == (2, before)
    assert "takes on" not in run.err
    assert ("is as it was" if answers else "No study was started") in " ".join(run.err.split())
    assert cli(*start, "--budget", budget, *judge("print('left')")).code == 0
    assert (Study(path).comparisons, len(records(path, "ask")), "new" in Study(path).items) == (budget, budget, True)


def test_no_call_is_paid_for_if_the_journal_cannot_be_written(cli, path):
    called = path.with_name("called")
    flags = judge(f"open({str(called)!r}, 'w'); print('left')")
    run = cli("elicit", path.with_name("items.txt"), "--journal", path.parent / "no" / "study.jsonl", *flags)
    assert (run.code, called.exists()) == (2, False)


@pytest.mark.parametrize("other", ["nothing", "the same questions", "another question"])
def test_the_first_answers_are_kept_whatever_another_process_has_asked_meanwhile(path, other):
    before = len(answer(Study(path, ITEMS), answers_before_two_at_once(ITEMS)))
    source = LateOpening(StudyRequest(str(path), None, StudyFlags(), MaterialFlags()), "first")
    drafted = list(iter(source.ask, None))
    if other == "the same questions":
        answer(Study(path), len(drafted))
    elif other == "another question":
        engine_of(Study(path)).adopt(Question(before + 1, drafted[0].right, drafted[0].left))
    for question in drafted:
        source.tell(question.number, True)
    study = engine_of(Study(path))
    assert [study.question(given.number)[1:] for given in study.given_by("first")] == [one[1:] for one in drafted]
    assert len(records(path, "spare")) == (len(drafted) if other == "the same questions" else 0)
