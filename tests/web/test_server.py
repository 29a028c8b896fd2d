"""The real server, on loopback."""

import json
import os
import random
import shutil
import stat
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from study_support import ITEMS, SAMPLES, answer, engine_of, no_sync, noisy, records  # noqa: F401

from mallows import InputError, Study
from mallows.elicitation.questions import Question
from mallows.elicitation.session import Session

pytest.importorskip("starlette")
pytest.importorskip("uvicorn")
pytest.importorskip("PIL")
from PIL import Image

from mallows.web.server import Address, Server

LOOPBACK = Address(port=0)


def call(server, path, body=None, **headers):
    headers = {"Content-Type": "application/json"} | {name.replace("_", "-"): text for name, text in headers.items()}
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        content = json.dumps(body) if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", path, content, headers)
        response = connection.getresponse()
        response.content = response.read()
        response.text = response.content.decode(errors="replace")
    return response


def post(server, path, **fields):
    response = call(server, path, fields)
    assert response.status == 200, response.text
    return json.loads(response.text)


def test_twenty_simultaneous_clients_finish_one_study_with_each_answer_counted_once(tmp_path, monkeypatch):
    monkeypatch.setattr("mallows.web.dispatcher.PATIENCE_SECONDS", float("inf"))
    items, expected = random.Random(0).sample("abcdefghijklmnopqrstu", 21), []
    session = Session(items, delta=0.3)
    while question := session.ask():
        session.tell(question.number, noisy(question, 0.97))
        expected.append(question)
    study, start = Study(tmp_path / "study.jsonl", items, delta=0.3), threading.Barrier(20)

    def client(at):
        judge, counted = f"judge {at}", []
        start.wait()
        turn = post(server, "/next", judge=judge)
        if at % 4 == 0:
            call(server, "/leave", {"judge": judge})
            turn = post(server, "/next", judge=judge)
        while not turn["done"]:
            if not (shown := turn["question"]):
                time.sleep(0.1)
                turn = post(server, "/next", judge=judge)
                continue
            question = Question(shown["number"], shown["left"]["text"], shown["right"]["text"])
            fields = {"judge": judge, "number": question.number, "ticket": shown["ticket"]}
            # Some answers are sent twice, as after a lost reply.
            for _ in range(1 + (question.number % 3 == 0)):
                turn = post(server, "/answer", **fields, winner="left" if noisy(question, 0.97) else "right")
                counted += [question] * turn["counted"]
        return counted

    with Server(engine_of(study), LOOPBACK) as server, ThreadPoolExecutor(20) as pool:
        counted = list(pool.map(client, range(20)))
    assert sorted(question for own in counted for question in own) == expected
    assert sum(map(bool, counted)) > 1
    assert len(records(tmp_path / "study.jsonl", "answer")) == len(expected)
    assert Study(tmp_path / "study.jsonl").result().to_dict() == session.result().to_dict()
    assert session.result().certified


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(engine_of(Study(tmp_path_factory.mktemp("web") / "study.jsonl", ITEMS)), LOOPBACK) as running:
        yield running


def test_the_default_is_loopback(server):
    assert Address().is_private
    assert server._socket.getsockname()[0] == "127.0.0.1"
    assert "default-src 'none'" in call(server, "/").getheader("Content-Security-Policy")


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:1234", 200),
        ("[::1]:8765", 200),
        ("other.example", 400),
        ("localhost.other.example", 400),
        ("other.example@localhost", 400),
        ("localhost/other.example", 400),
        ("localhost:port", 400),
        ("192.0.2.1", 400),
        ("[", 400),
        ("", 400),
    ],
)
def test_foreign_host_headers_are_refused(server, host, status):
    assert call(server, "/", Host=host).status == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec_Fetch_Site": "same-site"}, 403),
        ({"Content_Type": "text/plain"}, 415),
    ],
)
def test_other_origins_posts_are_refused(server, headers, status):
    turn = post(server, "/next", judge="ann")
    fields = {"judge": "ann", "winner": "left", **turn["question"]}
    assert call(server, "/answer", fields, **headers).status == status
    assert post(server, "/next", judge="ann") == turn


def test_large_requests_are_refused_with_or_without_a_stated_length(server):
    assert call(server, "/next", {"judge": "x" * 5000}).status == 413
    chunks = (b"400\r\n" + b" " * 1024 + b"\r\n") * 4 + b"0\r\n\r\n"
    assert call(server, "/next", chunks, Transfer_Encoding="chunked").status == 413


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"\xff",
        b"[]",
        b"[" * 2000,
        {"judge": 1},
        {"judge": "ann", "number": True, "ticket": "", "winner": "left"},
        {"judge": "ann", "number": 1, "ticket": "", "winner": "both"},
        {"judge": "\ud800", "number": 1, "ticket": "é\ud800", "winner": "left"},
        {"judge": "ann", "number": 10**30, "ticket": "", "winner": "left"},
    ],
)
def test_malformed_answers_are_refused(server, body):
    assert call(server, "/answer", body).status in (400, 409)


def test_judges_cannot_see_the_standings_even_on_loopback(server):
    assert set(post(server, "/next", judge="ann")) == {"prompt", "done", "answers", "undo", "question", "status"}
    home = urlsplit(server.results_url).path
    for page in ("", "standings", "answers.csv"):
        assert call(server, home + page).status == 200
        assert call(server, f"/results/wrong-%C3%A9/{page}").status == 403
    for path in ("/standings", "/results/", "/results//standings", "/answers.csv"):
        assert call(server, path).status in (403, 404)
    assert call(server, home[:-1]).status == 307


def test_serving_wider_needs_the_token_and_links_outlive_a_restart(tmp_path):
    study, address = Study(tmp_path / "study.jsonl", ITEMS), Address(port=0, public_url="https://Study.example:443/")
    with Server(engine_of(study), address) as first:
        links = first.judge_url, first.results_url
    home = urlsplit(links[0]).path
    token = home.split("/")[2]
    with Server(engine_of(study), address) as server:
        assert (server.judge_url, server.results_url) == links
        headers = {"Host": "study.example", "Origin": "https://study.example"}
        assert call(server, home + "next", {"judge": "ann"}, **headers).status == 200
        for path in ("/", "/judge/wrong/", "/judge/wrong/image/0", f"/results/{token}/standings"):
            assert call(server, path).status == 403
        assert [call(server, path, {"judge": "ann"}).status for path in ("/next", "/judge/wrong/next")] == [404, 403]
    assert token not in (tmp_path / "study.jsonl").read_text()
    assert sys.platform == "win32" or stat.S_IMODE((tmp_path / "study.jsonl.links").stat().st_mode) == 0o600


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "box.example"])
def test_any_host_but_loopback_counts_as_wide(host):
    assert not Address(host).is_private


def test_the_frozen_links_file_opens_and_a_damaged_one_is_refused(tmp_path):
    study = Study(tmp_path / "study.jsonl", ITEMS)
    links = shutil.copy(SAMPLES / "study-v1.links", tmp_path / "study.jsonl.links")
    with Server(engine_of(study), LOOPBACK) as server:
        assert server.results_url.endswith("/results/sample-key-for-the-tests/")
    links.write_text(links.read_text().replace("sample-token-for-tests", ""))
    with pytest.raises(InputError, match="Delete that file"):
        Server(engine_of(study), LOOPBACK)


def test_a_port_in_use_is_explained(server, tmp_path):
    with pytest.raises(InputError, match="choose another --port"):
        Server(engine_of(Study(tmp_path / "study.jsonl", ITEMS)), Address(port=server.port))


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "pictures").mkdir()
    for width, path in enumerate((folder / "a.png", folder / "unlisted.png", tmp_path / "out.png"), 1):
        Image.new("RGB", (width, 1)).save(path)
    (folder / "b.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    (folder / "notes.txt").write_text("notes")
    return folder


def test_no_file_outside_the_item_list_is_served(folder, tmp_path):
    study = Study(tmp_path / "study.jsonl", ["a.png", "b.svg"])
    with Server(engine_of(study), LOOPBACK, folder) as server:
        assert "png" not in str(post(server, "/next", judge="ann"))
        assert "sandbox" in call(server, "/image/1").getheader("Content-Security-Policy")
        for path in ("image/2", "image/-1", "image/unlisted.png", "image/../out.png", "image/%2e%2e/study.jsonl"):
            assert call(server, f"/{path}").status == 404
    with Server(engine_of(study), LOOPBACK) as server:
        assert call(server, "/image/0").content == (folder / "a.png").read_bytes()
        if sys.platform != "win32":
            (folder / "a.png").unlink()
            os.symlink(tmp_path / "out.png", folder / "a.png")
            assert call(server, "/image/0").status == 404


@pytest.mark.parametrize("item", ["../out.png", "{tmp}/out.png", "notes.txt", "missing.png", "a\0.png"])
def test_an_item_that_is_no_image_in_the_folder_is_refused(folder, tmp_path, item):
    with pytest.raises(InputError, match="holds no image for"):
        Server(engine_of(Study(tmp_path / "study.jsonl", ["a.png", item.format(tmp=tmp_path)])), LOOPBACK, folder)


def test_no_name_is_sent_with_the_outputs_and_a_question_outlives_an_amendment(tmp_path):
    def study(outputs):
        return Study(tmp_path / "study.jsonl", list(outputs), examples=[{"input": "Hi", "outputs": outputs}])

    outputs = {"model-a": "Hello", "model-b": "Hey"}
    with Server(engine_of(study(outputs)), LOOPBACK) as server:
        shown = post(server, "/next", judge="ann")["question"]
        assert (shown["input"], {shown["left"]["text"], shown["right"]["text"]}) == ("Hi", {"Hello", "Hey"})
        assert "model" not in str(shown)
        study(outputs | {"model-c": "Good day"})
        assert post(server, "/answer", judge="ann", winner="left", **shown)["counted"]


def test_an_order_that_is_not_of_the_list_is_refused(tmp_path):
    with Server(engine_of(Study(tmp_path / "study.jsonl", ITEMS, list_size=3)), LOOPBACK) as server:
        fields = {"judge": "ann", **post(server, "/next", judge="ann")["question"]}
        for order in ([0, 1], [0, 1, 1], [0, 1, -1], [0, True, 2], [0, "1", 2], "012", None):
            assert call(server, "/answer", fields | {"order": order}).status == 400
        assert post(server, "/answer", **fields, order=[2, 0, 1])["counted"]


def test_the_organiser_is_told_of_an_added_item_that_has_no_picture(folder, tmp_path):
    with Server(engine_of(Study(tmp_path / "study.jsonl", ["a.png", "b.svg"])), LOOPBACK, folder) as server:
        Study(tmp_path / "study.jsonl", ["a.png", "b.svg", "unlisted.png", "lost.png"])
        standings = json.loads(call(server, urlsplit(server.results_url).path + "standings").text)
        assert "no image for 'lost.png'" in standings["trouble"]
        assert call(server, "/preview/2").content == (folder / "unlisted.png").read_bytes()
