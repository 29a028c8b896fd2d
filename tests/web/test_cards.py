"""Each kind of question as a judge sees it, in Chromium."""

import io

import pytest
from page_support import (
    ARABIC,
    LONG,
    OFFSETS,
    PHONE,
    PIECES,
    fits,
    has_right_directions,
    ready,
    serving,
    winners,
)
from study_support import ITEMS, TRUTH, engine_of, no_sync, perfect, records  # noqa: F401

from mallows import Study

pytest.importorskip("starlette")
pytest.importorskip("uvicorn")
Image = pytest.importorskip("PIL.Image")
expect = pytest.importorskip("playwright.sync_api").expect


def test_an_example_shows_its_input_and_outputs_without_names_and_reading_is_no_vote(visit, path):
    outputs = {"model-one": ARABIC, "model-two": LONG}
    study = Study(path, list(outputs), examples=[{"example": 7, "input": "How do I sort?", "outputs": outputs}])
    with serving(study) as server:
        page = visit(server.judge_url)
        ready(page, 0)
        assert "model-" not in page.content()
        assert page.inner_text(".input .text") == "How do I sort?"
        assert has_right_directions(page.evaluate(OFFSETS, PIECES))
        page.get_by_text("Sure!").dblclick(position={"x": 15, "y": 10})
        page.keyboard.press("Shift+ArrowLeft")
        assert page.evaluate("String(getSelection())")
        page.set_viewport_size(PHONE["viewport"])
        page.keyboard.press("Space")
        expect(page.locator("h1")).not_to_be_in_viewport()
        assert page.evaluate(
            "[...document.querySelectorAll('.item')].every((it) => it.scrollHeight <= it.clientHeight)"
        )
        assert (fits(page), winners(path)) == (True, [])
        page.click("#left")
        expect(page.locator("#message")).to_contain_text("run out of examples")


def test_a_label_can_be_pressed_and_space_does_not_repeat_the_last_vote(visit, path):
    with serving(Study(path, ITEMS)) as server:
        ready(page := visit(server.judge_url), 0)
        page.click("#left")
        ready(page, 1)
        page.keyboard.press("Space")
        page.click(".card.right")
        ready(page, 2)
    assert winners(path) == ["left", "right"]


def test_a_list_is_ordered_by_drag_tap_and_keyboard(visit, path):
    with serving(Study(path, ITEMS, list_size=4)) as server:
        page = visit(server.judge_url, PHONE)
        a, b, c, d = ready(page, 0)
        page.locator(".grip").first.drag_to(page.locator(".grip").last, target_position={"x": 9, "y": 40})
        assert ready(page, 0) == [b, c, d, a]
        page.locator(".up").nth(2).tap()
        assert ready(page, 0) == [b, d, c, a]
        page.locator(".grip").first.focus()
        for _ in range(2):
            page.keyboard.press("ArrowDown")
        assert ready(page, 0) == [d, c, b, a]
        page.keyboard.press("ArrowLeft")
        page.tap("#submit")
        ready(page, 1)
    assert [[ITEMS[at] for at in record["order"]] for record in records(path, "answer")] == [[d, c, b, a]]


def test_pictures_look_alike_in_the_dark_show_that_they_load_and_zoom(visit, path, tmp_path):
    Image.new("RGBA", (40, 40)).save(tmp_path / "clear.png")
    upright = Image.Exif()
    upright[0x0112] = 6  # The camera was held on its side.
    Image.effect_noise((1600, 800), 80).convert("RGB").save(tmp_path / "photo.jpg", quality=100, exif=upright)
    with serving(Study(path, ["clear.png", "photo.jpg"]), tmp_path) as server:
        page, held = visit(server.judge_url + "style.css"), []
        page.route("**/preview/1", lambda route: held.append(route))
        page.goto(server.judge_url)
        expect(page.locator("#loading")).to_be_visible()
        held[0].continue_()
        ready(page, 0)
        looks = set()
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            shot = Image.open(io.BytesIO(page.locator("img[src='preview/0']").screenshot()))
            looks.add(shot.convert("L").getpixel((99, 99)))
        assert len(looks) == 1
        assert 150 < looks.pop() < 210
        photo, size = page.locator("#question img[src='preview/1']"), "(it) => [it.naturalWidth, it.naturalHeight]"
        assert photo.evaluate(size) == [700, 1400]
        photo.click()
        assert page.locator("#zoomed img[src='image/1']").evaluate(size) == [800, 1600]
        page.keyboard.press("ArrowLeft")
        page.get_by_role("button", name="Close").click()
        ready(page, 0)
    assert winners(path) == []


def test_a_heavy_grey_photo_gets_a_lighter_copy_too(tmp_path):
    from mallows.web.images import reduced_copy

    Image.effect_noise((2000, 500), 80).save(photo := tmp_path / "grey.jpg", quality=100)
    assert Image.open(io.BytesIO(reduced_copy(photo))).size == (1400, 350)
