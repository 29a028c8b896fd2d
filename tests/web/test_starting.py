"""A start that fails names the cause and changes nothing."""

import shlex
import socket

import httpx
import pytest
from study_support import ITEMS, engine_of, no_sync, perfect  # noqa: F401

from mallows import Study

pytest.importorskip("starlette")
pytest.importorskip("uvicorn")
Image = pytest.importorskip("PIL.Image")


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def taken_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


@pytest.mark.parametrize("name", ["study.jsonl", "new.jsonl"])
def test_a_port_in_use_leaves_the_budget_and_makes_no_journal(cli, tmp_path, taken_port, name):
    Study(tmp_path / "study.jsonl", ITEMS, budget=3)
    (tmp_path / "items.txt").write_text("\n".join(ITEMS))
    before = files(tmp_path)
    flags = ("--journal", tmp_path / name, "--serve", "--port", taken_port, "--budget", 50)
    run = cli("elicit", tmp_path / "items.txt", *flags)
    assert (run.code, files(tmp_path)) == (2, before)
    assert "Cannot listen" in run.err


@pytest.mark.parametrize("is_resumed", [False, True])
@pytest.mark.parametrize(("name", "share"), [("x.png", 0), ("x.png", 0.5), ("x.jpg", 0.8), ("x.svg", 0), ("x.svg", 1)])
def test_an_empty_or_broken_picture_is_refused_by_name(cli, tmp_path, taken_port, name, share, is_resumed):
    (folder := tmp_path / "pictures").mkdir()
    Image.effect_noise((99, 99), 50).save(good := folder / name.replace("x", "good").replace("svg", "gif"))
    (folder / name).write_bytes(good.read_bytes()[: int(share * good.stat().st_size)])
    if is_resumed:
        Study(tmp_path / "study.jsonl", [good.name, name], budget=3)
    before = files(tmp_path)
    flags = ("--journal", tmp_path / "study.jsonl", "--serve", "--port", taken_port, "--budget", 50)
    run = cli("elicit", "--images", folder, *flags)
    assert (run.code, files(tmp_path)) == (2, before)
    assert f"could not show '{name}' in" in " ".join(run.err.split())


@pytest.fixture
def serve(cli, monkeypatch):
    """Runs ``elicit --serve``, and stops it as soon as `visit` has seen the server's two links."""

    def run(*arguments, visit=lambda server: None):
        from mallows.web.server import Server

        servers, enter = [], Server.__enter__
        with monkeypatch.context() as patch:
            patch.setattr(Server, "__enter__", lambda server: servers.append(server) or enter(server))
            patch.setattr("mallows.cli.live.serving.wait_while_serving", lambda *_: visit(servers[0]) and False)
            return cli(*arguments)

    return run


def test_the_command_on_the_page_keeps_the_links_of_a_port_that_was_left_open(serve, path):
    Study(path, ITEMS, budget=2).run(perfect)
    (items := path.with_name("items.txt")).write_text("\n".join(ITEMS))
    seen = []

    def read(server):
        if not seen:
            Study(path, [*ITEMS, "new"], tolerance=0.2)  # Another process amends it.
        seen.append((server.results_url, httpx.get(server.results_url + "standings", trust_env=False).json()))

    first = serve("elicit", items, "--journal", path, "--tolerance", 0.1, "--serve", "--port=0", visit=read)
    command = shlex.split(seen[0][1]["steps"][0]["command"])
    assert f"give --port {command[command.index('--port') + 1]}." in " ".join(first.err.split())
    assert serve(*command[1:], visit=read).code == 0
    assert (seen[1][0], seen[1][1]["status"]) == (seen[0][0], "running")
    assert engine_of(Study(path)).header.tolerance == 0.2


def test_a_picture_that_was_put_in_the_folder_later_is_named(serve, path, tmp_path):
    for name in ("a.png", "b.png", "later.png"):
        Image.new("RGB", (9, 9)).save(tmp_path / name)
    Study(path, ["a.png", "b.png"])
    run = serve("elicit", "--journal", path, "--serve", "--port", 0, "--images", tmp_path)
    assert (run.code, "Not in the study: 'later.png'" in run.err) == (0, True)


def test_an_example_that_lacks_an_output_is_refused_at_the_start(serve, path):
    Study(path, ["a", "b"], examples=[{"outputs": {"a": "1", "b": "2"}}, {"outputs": {"a": "3"}}])
    run = serve("elicit", "--journal", path, "--serve", "--port", 0)
    assert (run.code, "no outputs of 'b'" in run.err) == (2, True)
