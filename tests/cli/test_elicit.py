import shlex
import shutil
import sys

import pytest
from study_support import ITEMS, TRUTH, answer, records

from mallows import Study

pytestmark = pytest.mark.usefixtures("_folder")
START = ("elicit", "items.txt", "--journal", "study.jsonl")
RESUME = ("elicit", "--journal", "study.jsonl")
ALPHABETICAL = "import sys; pair = sys.stdin.read().split('\"'); print('left' if pair[3] < pair[7] else 'right')"


@pytest.fixture
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "items.txt").write_text("\n".join(ITEMS))


def python(code):
    return shlex.join([sys.executable, "-S", "-c", code])


def test_a_command_judges_a_study_which_resumes_exports_and_fits(cli):
    judge = ("--judge", python(ALPHABETICAL), "--jobs", 3, "--json")
    first = cli(*START, "--delta", 0.3, "--budget", 5, *judge)
    assert (first.code, first.json["comparisons"], first.json["certified"]) == (0, 5, False)
    assert "Expect about" in first.err
    assert "temperature 0" in first.err
    last = cli(*RESUME, "--budget", 500, *judge).json
    assert (tuple(last["answer"]), last["certified"]) == (TRUTH, True)
    assert cli(*RESUME, "--status", "--json").json == cli(*RESUME, "--json").json == last
    assert "independent answers" in cli(*RESUME, "--status").out
    assert cli(*RESUME, "--export", "answers.csv").code == 0
    assert len(cli(*RESUME, "--export", "-").out.splitlines()) == last["comparisons"] + 1
    assert tuple(cli("fit", "answers.csv", "--json").json["center"]) == TRUTH


def test_the_consistent_method_claims_no_confidence(cli):
    run = cli(*START, "--method", "consistent", "--judge", python(ALPHABETICAL), "--json")
    assert (tuple(run.json["answer"]), run.json["certified"], run.json["delta"]) == (TRUTH, False, None)
    assert run.json["comparisons"] <= 10
    assert "no confidence level" in run.err


@pytest.mark.parametrize(
    ("code", "flags", "words"),
    [
        ("print('\\x1b[2Jthe left one')", ("--retries", 1), "no answer in 2 tries"),
        ("import time; time.sleep(60)", ("--retries", 0, "--timeout", 0.1), "within 0.1 seconds"),
    ],
)
def test_a_failing_command_stops_the_study_and_casts_no_vote(cli, code, flags, words):
    answer(Study("study.jsonl", ITEMS), 2)
    run = cli(*RESUME, "--judge", python(code), *flags)
    assert run.code == 2
    assert words in run.err
    assert "2 answers saved" in run.err
    assert "\x1b" not in run.err
    assert Study("study.jsonl").comparisons == 2


def test_lines_on_a_pipe_judge_and_are_shown_no_standings(cli):
    run = cli(*START, "--prompt", "Which is tastier?", stdin=b"left\nu\nR\r\nt\n")
    assert [record["winner"] for record in records("study.jsonl", "answer")] == ["left", "right", "tie"]
    assert (run.code, run.out.splitlines()[0]) == (0, "Stopped with 2 answers saved. Run it again to go on.")
    assert " > " not in run.out + run.err
    run = cli(*RESUME, stdin=b"1\nmaybe\n2\n")
    assert (run.code, Study("study.jsonl").comparisons) == (2, 3)
    assert "Which is tastier?" in run.err
    assert "'maybe'" in run.err


def test_the_terminal_does_not_undo_another_judges_answer(cli):
    answer(Study("study.jsonl", ITEMS), 2)
    assert "no answer of yours" in cli(*RESUME, stdin=b"u\n").err
    assert Study("study.jsonl").comparisons == 2


def test_a_slip_on_the_very_last_question_can_be_taken_back(cli):
    cli(*START, "--budget", 1, stdin=b"left\n")
    assert cli(*RESUME, "--undo", "--json").json["number"] == 1
    assert "no answer to take back" in cli(*RESUME, "--undo").err
    assert cli(*RESUME, "--json", stdin=b"right\n").json["status"] == "budget"


def test_an_estimate_starts_nothing(cli, tmp_path):
    low, high = cli(*START, "--estimate", "--json").json["expected_questions"]
    assert 4 <= low < high
    assert "the best of 5 items" in cli("elicit", "items.txt", "--estimate", "--goal", "best").out
    assert [path.name for path in tmp_path.iterdir()] == ["items.txt"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("elicit", "items.txt"), "--journal study.jsonl"),
        (RESUME, "There is no study"),
        ((*START, "--status"), "There is no study"),
        (("elicit", "items.txt", "--journal", "items.txt"), "not the journal of a study"),
        ((*START, "--goal", "worst"), "'worst'"),
        ((*START, "--judge", "no-such-judge"), "not a program"),
        ((*START, "--judge", "x", "--serve"), "do not go together"),
        ((*START, "--jobs", 2), "only with --judge"),
        ((*START, "--port", 0), "only with --serve"),
        ((*START, "--serve", "--public-url", "study.example"), "https://"),
        ((*START, "--serve", "--images", "."), "holds no image for"),
        ((*RESUME, "--serve", "--images", "."), "holds no image"),
    ],
)
def test_bad_flags_are_explained_and_leave_no_journal(cli, tmp_path, arguments, words):
    run = cli(*arguments)
    assert (run.code, words in run.err) == (2, True), run.err
    assert [path.name for path in tmp_path.iterdir()] == ["items.txt"]


def test_flags_that_contradict_the_journal_are_refused(cli):
    Study("study.jsonl", ITEMS, goal="order")
    before = shutil.copy("study.jsonl", "before.jsonl")
    assert "began with goal 'order', not goal 'best'" in cli(*START, "--goal", "best").err
    assert "does not change its budget" in cli(*RESUME, "--status", "--budget", 5).err
    with open(before) as old, open("study.jsonl") as new:
        assert old.read() == new.read()


def test_a_long_item_goes_by_a_label_in_words_but_not_in_json(cli):
    long, slogan = "Sure!\n\n" + "Sorting is a common task. " * 90, "A slogan of some length. " * 4
    Study("study.jsonl", [slogan, long]).run(lambda left, right: left == long)
    words = " ".join(cli(*RESUME, "--status").out.split())
    assert f"is #2 Sure! Sorting is a common t… > {slogan.strip()}" in words
    assert "--json has the whole text" in words
    assert cli(*RESUME, "--status", "--json").json["answer"] == [long, slogan]
