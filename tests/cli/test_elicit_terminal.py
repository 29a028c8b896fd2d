"""The command in a process of its own, on a pseudo-terminal."""

import json
import os
import re
import select
import shlex
import signal
import subprocess
import sys
import time
import urllib.parse
import urllib.request

import pytest
from study_support import ITEMS, answer, answers_before_two_at_once, records

from mallows import Study

termios = pytest.importorskip("termios")


class Terminal:
    def __init__(self, folder, *flags):
        self.keyboard, self.device = os.openpty()
        self.shown, self._seen = b"", 0
        self.process = subprocess.Popen(
            [sys.executable, "-m", "mallows", "elicit", "--journal", "study.jsonl", *flags],
            cwd=folder,
            env=os.environ | {"TERM": "xterm", "COLUMNS": "100", "PYTHONUTF8": "1"},
            start_new_session=True,
            # A test run in the background inherits an ignored interrupt.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **dict.fromkeys(("stdin", "stdout", "stderr"), self.device),
        )

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not (found := condition()):
            assert time.monotonic() < deadline, self.shown[-1500:]
            if select.select([self.keyboard], [], [], 0.1)[0]:
                self.shown += os.read(self.keyboard, 65536)
        return found

    def wait_for(self, pattern):
        found = self.wait_until(lambda: re.compile(pattern.encode()).search(self.shown, self._seen))
        self._seen = found.end()
        return found[0].decode()

    def press(self, keys, then):
        os.write(self.keyboard, keys)
        self.wait_for(then)

    def interrupt(self):
        os.killpg(self.process.pid, signal.SIGINT)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()
        os.close(self.keyboard)
        os.close(self.device)


def test_one_key_for_each_choice_and_ctrl_c_loses_nothing(tmp_path):
    Study(tmp_path / "study.jsonl", [f"{item} [bold]\x1b]0;title\a" for item in ITEMS])
    with Terminal(tmp_path) as terminal:
        terminal.wait_for("(?s)Expect about.*independent.*0 answers saved")
        terminal.press(b"\x1b[D", "1 answer saved")
        terminal.press(b"\x1b[15~\x1b[1;2Ax\x1bOC", "2 answers saved")
        terminal.press(b"u", "1 answer saved. The last one was taken back")
        terminal.press(b"t", "2 answers saved")
        terminal.press(b"Rleft over from a paste", "3 answers saved")
        terminal.interrupt()
        terminal.wait_for("Stopped with 3 answers saved")
        assert terminal.process.wait(60) == 0
        assert termios.tcgetattr(terminal.device)[3] & termios.ECHO
    assert rb"[bold]\x1b]0;title\x07" in terminal.shown
    assert b" > " not in terminal.shown
    with Terminal(tmp_path) as terminal:
        terminal.wait_for("(?s)Question 4.*3 answers saved")
        terminal.press(b"1q", "Stopped with 4 answers saved")
    winners = [record["winner"] for record in records(tmp_path / "study.jsonl", "answer")]
    assert winners == ["left", "right", "tie", "right", "left"]


def test_ctrl_c_waits_for_a_commands_paid_answers_and_a_second_one_does_not(tmp_path):
    study = Study(tmp_path / "study.jsonl", ITEMS)
    start = len(answer(study, answers_before_two_at_once(ITEMS)))
    # One call answers once the file `go` exists, and the other hangs.
    wait = "for _ in $(seq 600); do [ -e go ] && break; sleep 0.1; done"
    script = f"echo >> started; mkdir first || exec sleep 60; {wait}; echo left"
    with Terminal(tmp_path, "--judge", shlex.join(["sh", "-c", script]), "--jobs", "2") as terminal:
        terminal.wait_for("(?s)of 10 pairs proven.*So far: . > ")
        terminal.wait_until(lambda: (tmp_path / "started").exists() and (tmp_path / "started").stat().st_size == 2)
        terminal.interrupt()
        terminal.wait_for("2 calls under way")
        (tmp_path / "go").touch()
        terminal.wait_until(lambda: study.comparisons == start + 1)
        terminal.interrupt()
        terminal.wait_for(f"Stopped with {start + 1} answer")
        assert terminal.process.wait(60) == 130


def test_serving_prints_the_links_and_then_the_result(tmp_path):
    pytest.importorskip("uvicorn")
    study = Study(tmp_path / "study.jsonl", ITEMS, budget=1)
    with Terminal(tmp_path, "--serve", "--port", "0") as terminal:
        link = terminal.wait_for(r"http://127\.0\.0\.1:\d+/results/[\w-]+/")
        study.tell(study.ask().number, True)
        terminal.wait_for("stays up")
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(link + "standings") as response:
            standings = json.load(response)
        assert (standings["done"], standings["stop"]["title"]) == (True, "Paused")
        assert f"--serve --port {urllib.parse.urlsplit(link).port} --budget" in standings["steps"][0]["command"]
        study.undo()
        terminal.wait_for("out of date")
        terminal.interrupt()
        assert terminal.process.wait(60) == 0


def test_a_list_is_typed_edited_and_saved_only_when_whole(tmp_path):
    Study(tmp_path / "study.jsonl", ITEMS, list_size=3)
    with Terminal(tmp_path) as terminal:
        terminal.wait_for("0 answers saved")
        terminal.press(b"33\r\x7f12", "Enter saves it")
        terminal.press(b"\r", "1 answer saved")
        terminal.press(b"\x7fq", "Stopped with 1 answer saved")
    shown = records(tmp_path / "study.jsonl", "ask")[0]["shown"]
    assert records(tmp_path / "study.jsonl", "answer")[0]["order"] == [shown[2], shown[0], shown[1]]
