"""The first release's routes of the judging page. Later releases hold theirs in their samples."""

import json
import shutil

import pytest
from study_support import ITEMS, SAMPLES, engine_of

from mallows import Study

pytest.importorskip("starlette")
pytest.importorskip("uvicorn")
from release_routes import call, pictures_in

from mallows.web.server import Address, Server

TURN = {"prompt", "done", "answers", "undo", "question"}
STANDINGS = {"prompt", "done", "answers", "remaining", "budget", "judges", "progress", "has_guarantee", "findings"}
STANDINGS |= {"places", "figures", "notes"}


@pytest.mark.parametrize("is_public", [False, True])
def test_the_released_routes_answer_with_their_keys(tmp_path, is_public):
    shutil.copy(SAMPLES / "study-v1.links", tmp_path / "study.jsonl.links")
    links = json.loads((SAMPLES / "study-v1.links").read_text())
    images = pictures_in(tmp_path)
    study = Study(tmp_path / "study.jsonl", [f"{item}.svg" for item in ITEMS])
    home, results = f"/judge/{links['token']}/" if is_public else "/", f"/results/{links['key']}/"
    with Server(
        engine_of(study), Address(port=0, public_url="https://study.example/" if is_public else None), images
    ) as server:
        for path in ("", "judge.js", "style.css", "image/0"):
            assert call(server, home + path)
        for path in ("", "results.js", "style.css", "image/0", "answers.csv"):
            assert call(server, results + path)
        call(server, results.rstrip("/"))
        turn = call(server, home + "next", judge="one")
        shown = turn["question"]
        assert set(turn) >= TURN
        assert set(shown) >= {"number", "ticket", "left", "right"}
        assert "image" in shown["left"]
        turn = call(server, home + "answer", judge="one", number=shown["number"], ticket=shown["ticket"], winner="left")
        assert set(turn) >= TURN | {"counted"}
        assert study.comparisons == 1
        assert set(call(server, home + "undo", judge="one", number=shown["number"])) >= TURN
        assert study.comparisons == 0
        call(server, home + "leave", judge="one")
        standings = call(server, results + "standings")
        assert set(standings) >= STANDINGS
        assert set(standings["places"][0]) >= {"item", "place", "low", "high", "image"}
