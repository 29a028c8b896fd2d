"""The routes of the judging page that a release promises, with the keys of their JSON."""

import json
import tempfile
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from study_support import ITEMS, SAMPLES, engine_of

from mallows import Study
from mallows.web.server import Address, Server

_EXAMPLES = [{"input": f"task {at}", "outputs": {item: f"text {at}{item}" for item in ITEMS}} for at in range(9)]
# For each kind of study, its settings and a judge's answer.
SITES = {
    "pictures": ({"items": [f"{item}.svg" for item in ITEMS]}, {"winner": "left"}),
    "test set": ({"items": ITEMS, "examples": _EXAMPLES}, {"winner": "tie"}),
    "lists": ({"items": ITEMS, "list_size": 3}, {"order": [2, 0, 1]}),
}


def call(server, path, **fields):
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        body = json.dumps(fields) if fields else None
        connection.request("POST" if fields else "GET", path, body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        content = response.read()
    assert response.status < 400, (path, content)
    return json.loads(content) if response.getheader("Content-Type") == "application/json" else content


def pictures_in(folder):
    (folder / "images").mkdir()
    for item in ITEMS:
        (folder / "images" / f"{item}.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    return folder / "images"


def keys_of(reply):
    """Without the values. The first row of a table stands for the rest."""
    if isinstance(reply, dict):
        return {key: keys_of(inner) for key, inner in reply.items()}
    return [keys_of(reply[0])] if isinstance(reply, list) and reply and isinstance(reply[0], dict) else "…"


def replies(name):
    """The keys that each route answers with, as one judge goes through a study of this kind."""
    settings, verdict = SITES[name]
    links = (SAMPLES / "study-v1.links").read_text()
    results = f"/results/{json.loads(links)['key']}/"
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "study.jsonl.links").write_text(links)
        images = pictures_in(folder) if name == "pictures" else None
        with Server(engine_of(Study(folder / "study.jsonl", **settings)), Address(port=0), images) as server:
            found = {"next": call(server, "/next", judge="one")}
            asked = {key: found["next"]["question"][key] for key in ("number", "ticket")}
            found["next, showing"] = call(server, "/next", judge="one", **asked)
            found["answer"] = call(server, "/answer", judge="one", **asked, **verdict)
            assert found["answer"]["counted"]
            found["standings"] = call(server, results + "standings")
            found["undo"] = call(server, "/undo", judge="one", number=asked["number"])
            if images:
                found |= {
                    "preview": call(server, "/preview/0"),
                    "results' preview": call(server, results + "preview/0"),
                }
    return keys_of(found)
