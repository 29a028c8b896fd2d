"""Undo takes back the answer that the judge means, and no answer is dropped unseen. In Chromium."""

import pytest
from page_support import ready, serving, winners
from study_support import ITEMS, no_sync, records  # noqa: F401

from mallows import Study

pytest.importorskip("starlette")
pytest.importorskip("uvicorn")
expect = pytest.importorskip("playwright.sync_api").expect

# Presses Undo, and again as soon as it would act, with the same time and place as the halves of a double click have.
DOUBLE_CLICK = """async () => {
    const undo = document.querySelector("#undo"), halves = [new MouseEvent("click"), new MouseEvent("click")];
    undo.dispatchEvent(halves[0]);
    while (undo.ariaDisabled === "true") await new Promise(requestAnimationFrame);
    undo.dispatchEvent(halves[1]);
}"""


def test_a_double_click_undoes_one_list_which_comes_back_as_it_was_saved(visit, path):
    with serving(Study(path, ITEMS, list_size=3)) as server:
        ready(page := visit(server.judge_url), 0)
        page.click("#submit")
        a, b, c = ready(page, 1)
        page.locator(".down").first.click()
        page.click("#submit")
        ready(page, 2)
        page.evaluate(DOUBLE_CLICK)
        assert ready(page, 1) == [b, a, c]
        expect(page.locator("#notice")).to_contain_text("taken back")
        page.click("#submit")
        ready(page, 2)
    assert len(records(path, "undo")) == 1
    assert records(path, "answer")[1]["order"] == records(path, "answer")[2]["order"]


def test_undo_after_a_refused_answer_spares_the_one_before(visit, path):
    with serving(Study(path, ITEMS)) as server:
        ready(page := visit(server.judge_url), 0)
        page.click("#left")
        ready(page, 1)
    page.click("#right")
    path.with_name(f"{path.name}.links").unlink()
    with serving(Study(path), port=server.port):
        expect(page.locator("#notice")).to_contain_text("not saved")
        ready(page, 1)
        page.keyboard.press("u")
        page.click("#tie")
        ready(page, 2)
    assert (winners(path), records(path, "undo")) == (["left", "tie"], [])


def test_an_answer_outlasts_a_tunnels_error_page_and_an_undo_outlasts_a_lost_reply(visit, path):
    with serving(Study(path, ITEMS)) as server:
        ready(page := visit(server.judge_url), 0)
        page.route("**/answer", lambda route: route.fulfill(status=404, content_type="text/html", body="<p>"), times=1)
        page.click("#left")
        ready(page, 1)

        def lose_reply(route):
            route.fetch()
            route.fetch(url=server.judge_url + "leave")  # As after a long time offline.
            route.abort()

        page.route("**/undo", lose_reply, times=1)
        page.keyboard.press("u")
        expect(page.locator("#notice")).to_contain_text("taken back")
    assert (winners(path), len(records(path, "undo"))) == (["left"], 1)
