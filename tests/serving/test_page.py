"""The page in Chromium, whose fake camera plays synthetic objects that turn."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from lvqflow.inference.describing import load_model
from lvqflow.storage.atomic import lock_of
from tests.support.browser import needs_chromium
from tests.support.camera import opened_page, play, record, teach, write_film
from tests.support.data import FORMAT_1
from tests.support.photographs import portrait
from tests.support.scenes import desk, filmed, on_desk, views_of
from tests.support.server import WITHOUT_A_NETWORK, Server, encoded

pytestmark = [needs_chromium, pytest.mark.slow]
expect.set_options(timeout=30_000)
DESK = desk((480, 360))
UNKNOWN = "I don't know this"
MARKUP = "<img src=x onerror=alert(1)> & 'ü\""
WITH_A_FILE = """bytes => {
  const dragged = new DataTransfer();
  dragged.items.add(new File([new Uint8Array(bytes)], "view.png"));
  return dragged;
}"""


def turning(number):
    return [filmed(on_desk(view, DESK)[0], seed) for seed, view in enumerate(views_of(number, 12))]


def files_of(number, count):
    views = enumerate(views_of(number, count))
    return [{"name": f"{place}.png", "mimeType": "image/png", "buffer": encoded(view)} for place, view in views]


def expect_answer(page, *names):
    expect(page.locator("#names > *")).to_have_text(list(names))


def test_teach_correct_undo_and_restart():
    write_film([filmed(DESK, 99)] * 2)
    with Server("model.h5", "--exclusive", *WITHOUT_A_NETWORK) as server, opened_page(server.url) as page:
        page.get_by_role("button", name="Capture the empty scene").click()
        expect_answer(page, "No object")
        for number, name in ((6, "cup"), (5, "car")):
            play(page, turning(number))
            expect_answer(page, UNKNOWN)
            expect(page.locator("#outline")).to_have_attribute("d", re.compile("L"))
            record(page, 25)
            teach(page, name)
            expect_answer(page, name)
        expect(page.locator("#notes")).to_contain_text(re.compile(r"Kept \d+ of"))

        play(page, turning(5)[:1] * 2)  # held still
        page.locator("#names").get_by_role("button", name="car").click()
        page.locator("#correction").get_by_role("button", name="cup").click()
        expect_answer(page, "cup")
        expect(page.locator("#notes")).to_contain_text("took this object for 'car'")
        page.get_by_role("button", name="Undo lesson 3").click()
        expect_answer(page, "car")
        page.get_by_role("button", name="Why?").click()
        expect(page.locator("#reasons")).to_contain_text("lesson 2")
        page.keyboard.press("Escape")

        page.locator("#names").get_by_role("button", name="car").click()
        expect(page.locator("#corrected")).to_have_js_property("naturalWidth", 480)
        page.keyboard.type("toy car\n")
        expect_answer(page, "toy car")
        page.get_by_role("button", name="Undo lesson 3").click()

        expect_answer(page, "car")
        record(page, 3)
        server.kill()
        expect(page.get_by_role("alert")).to_be_visible()
        with Server("model.h5", port=server.port):
            expect_answer(page, "car")  # so the page has sent its scene again
            expect(page.get_by_role("alert")).to_be_hidden()
            teach(page, "car")  # and the views that it recorded before
            page.reload()
            expect(page.locator("#lessons li")).to_contain_text(["car", "car", "cup"])
            expect(page.locator("#stored")).to_contain_text("no picture")
    assert [lesson.yes for lesson in load_model("model.h5").lessons] == [["cup"], ["car"], ["car"]]


def test_a_slow_frame_does_not_end_up_in_the_next_lesson():
    write_film(turning(6))
    with Server("model.h5", *WITHOUT_A_NETWORK) as server, opened_page(server.url) as page:
        expect_answer(page, UNKNOWN)
        page.locator("#record").focus()
        page.keyboard.down("Space")
        page.locator("#views li").first.wait_for()
        delayed = []
        page.route("**/api/views*", lambda route: delayed.append(route))
        while not delayed:
            page.wait_for_timeout(50)
        page.keyboard.up("Space")
        teach(page, "cup")
        expect(page.locator("#views li")).to_have_count(0)
        with page.expect_response("**/api/answer*"):
            delayed[0].continue_()
        assert page.locator("#views li").count() == 0


def test_views_wait_for_their_own_name_alone():
    write_film(turning(6))
    with Server("model.h5", *WITHOUT_A_NETWORK) as server, opened_page(server.url) as page:
        expect_answer(page, UNKNOWN)
        page.set_input_files("#files", files_of(5, 3))
        expect(page.locator("#views span")).to_have_text([UNKNOWN] * 3)
        page.click("#teach")  # without a name
        expect(page.locator("#notes")).to_contain_text("at least one category")
        expect(page.locator("#views li")).to_have_count(3)
        with lock_of("model.h5"):  # as `lvqflow teach` holds it
            page.check("#only")
            page.fill("#yes", "car")
            page.keyboard.press("Enter")
            page.set_input_files("#files", files_of(7, 2))
            page.fill("#yes", "duck")
        expect(page.locator("#lessons li")).to_contain_text(["car"])
        expect(page.locator("#views li")).to_have_count(2)
        expect(page.locator("#yes")).to_have_value("duck")
        expect(page.locator("#only")).not_to_be_checked()
        page.get_by_role("button", name="Start the camera").click()
        expect(page.locator("#views li")).to_have_count(0)


def test_files_by_keyboard_at_phone_width_without_permission():
    write_film([DESK])
    phone = {"viewport": {"width": 320, "height": 640}}
    with Server("model.h5", *WITHOUT_A_NETWORK) as server, opened_page(server.url, allowed=False, **phone) as page:
        expect(page.locator("#no-picture")).to_contain_text("Allow it")

        def tab_to(wanted):
            for _ in range(40):
                page.keyboard.press("Tab")
                if page.evaluate("document.activeElement.id") == wanted:
                    return
            raise AssertionError(f"Tab does not reach {wanted}.")

        page.on("filechooser", lambda chooser: None)  # Playwright starts to watch too late for a key
        tab_to("choose")
        with page.expect_file_chooser() as chooser:
            page.keyboard.press("Enter")
        chooser.value.set_files([*files_of(6, 3), {"name": "notes.png", "mimeType": "image/png", "buffer": b"text"}])
        expect(page.locator("#views span")).to_have_text([UNKNOWN] * 3 + ["Unusable"])
        expect(page.locator("#notes")).to_contain_text("notes.png")
        tab_to("yes")
        page.keyboard.type(f"{MARKUP}, {'long' * 25}")
        tab_to("thumbnail")
        page.keyboard.press("Space")
        page.keyboard.press("Enter")
        expect_answer(page, MARKUP, "long" * 25)
        expect(page.locator("#lessons img")).to_have_js_property("naturalWidth", 96)
        expect(page.locator("#stored")).to_contain_text("1 thumbnail")
        page.locator("summary").press("Enter")
        expect(page.locator("#categories")).to_contain_text("2 example")
        assert page.locator("img[src=x]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 320

        tab_to("frame")
        with page.expect_request(re.compile(r"frame=0\.27")):
            page.keyboard.press("Enter")
            page.keyboard.press("ArrowRight")


def test_a_dropped_file_and_a_drawn_frame_without_a_camera():
    with Server("model.h5", *WITHOUT_A_NETWORK) as server, opened_page(server.url, camera=None) as page:
        expect(page.locator("#no-picture")).to_contain_text("No camera")
        server.teach(views_of(5), ["car"])
        expect(page.locator("#lessons li")).to_have_count(1)  # a lesson from elsewhere appears by itself
        picture = DESK.copy()
        picture[36:164, 48:176] = views_of(5)[0]
        page.dispatch_event("body", "drop", {"dataTransfer": page.evaluate_handle(WITH_A_FILE, list(encoded(picture)))})
        expect_answer(page, UNKNOWN)
        box = page.locator("#stage").bounding_box()
        scale = min(box["width"] / 480, box["height"] / 360)
        left, top = box["x"] + (box["width"] - 480 * scale) / 2, box["y"] + (box["height"] - 360 * scale) / 2
        page.mouse.move(left + 50 * scale, top + 38 * scale)
        page.mouse.down()
        page.mouse.move(left + 174 * scale, top + 162 * scale)
        page.mouse.up()
        expect_answer(page, "car")


def test_a_model_of_faces_names_expressions_and_offers_no_teaching():
    write_film([np.asarray(portrait(size=(480, 360))[0].convert("RGB"))] * 2)
    environment = {"LVQFLOW_TOKEN": "a-token-of-our-own"}
    with Server(FORMAT_1 / "models/rslvq.h5", environment=environment) as server, opened_page(server.url) as page:
        classes = re.compile("|".join(load_model(FORMAT_1 / "models/rslvq.h5").classes))
        expect(page.locator("#names")).to_have_text(classes)
        expect(page.locator("#captions text")).to_have_text([classes])
        expect(page.locator("#record")).to_be_hidden()
        assert "token" not in page.url
