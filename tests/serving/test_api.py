"""The server's JSON API, called over a real socket. All objects are synthetic."""

import base64
import http.client
import io
import json
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lvqflow import ImageModel
from lvqflow.inference.describing import load_model
from tests.support.commands import LVQFLOW, call
from tests.support.data import FORMAT_1, ROOT, code_blocks
from tests.support.files import arrays_of
from tests.support.photographs import group, portrait
from tests.support.scenes import desk, filmed, on_desk, views_of
from tests.support.server import WITHOUT_A_NETWORK, Server, encoded

CUP, CAR, TOOL = (views_of(number, 6) for number in (6, 5, 9))


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    file = tmp_path_factory.mktemp("served") / "model.h5"
    with Server(file, *WITHOUT_A_NETWORK) as server:
        server.file, server.empty = file, file.read_bytes()
        yield server


@pytest.fixture
def server(running):
    running.file.write_bytes(running.empty)
    return running


def test_it_learns_and_answers_as_the_commands_do(server):
    assert server.answer(CUP[0])["unfamiliar"]
    server.teach(CUP, ["Cup\N{FULLWIDTH COMMA} green"])
    server.teach(CAR, ["car"], ["cup"])
    assert [(each["yes"], each["no"]) for each in server.lessons()] == [(["cup", "green"], []), (["car"], ["cup"])]
    for pixels, categories in ((views_of(5, 1, 0.05)[0], ["car"]), (TOOL[0], [])):
        Image.fromarray(pixels).save("view.png")
        [row], served = json.loads(call("predict", server.file, "view.png", "--json").stdout), server.answer(pixels)
        assert served | {"path": "view.png"} == row | {"outline": served["outline"]}
        assert (served["categories"], served["unfamiliar"]) == (categories, not categories)


def test_a_photograph_is_turned_upright_once(server):
    server.teach(CAR, ["car"])
    turned, tags = Image.fromarray(CAR[0]).rotate(90), Image.Exif()
    tags[0x0112] = 6
    assert server.call("POST", "answer", encoded(turned, exif=tags))["answers"] == [server.answer(CAR[0])]


def test_frames_that_are_nearly_the_same_are_thinned(server):
    still = [filmed(CAR[0], seed, noise=2) for seed in range(10)]
    reply = server.teach([*still, CAR[1], CAR[2], still[0]], ["car"])
    assert reply["lesson"]["views"] == 3
    assert "3 of 13" in reply["notes"][0]


def test_an_object_is_taken_off_a_cluttered_desk(server):
    server.teach(CAR, ["car"])
    ground = desk()
    picture, mask = on_desk(CAR[0], ground)
    scene = server.call("POST", "scenes", encoded(filmed(ground, 0)))["scene"]
    assert not server.answer(picture)["isolated"]
    rows, columns = np.nonzero(mask)
    for where in (f"scene={scene}", f"scene={scene}&frame=0.2,0.1,0.9,1"):
        found = server.answer(filmed(picture, 1, gain=0.9), where)
        points = np.concatenate(found["outline"])
        np.testing.assert_allclose(
            [points.min(0), points.max(0)], [[min(columns), min(rows)], [max(columns), max(rows)]], atol=9
        )
        assert found["isolated"]
    assert server.answer(filmed(ground, 2), f"scene={scene}")["error"].startswith("no object")
    assert server.record([filmed(ground, 2)], f"scene={scene}") == [None]
    assert "scene again" in server.answer(CAR[0], f"scene={scene}")["error"]


def test_a_frame_is_a_crop(server):
    server.teach(CAR, ["car"])
    found, alone = server.answer(np.hstack([TOOL[0], CAR[0]]), "frame=0.5,0,1,1"), server.answer(CAR[0])
    assert found["margins"] == alone["margins"]
    np.testing.assert_allclose(found["outline"][0], np.add(alone["outline"][0], [128, 0]))


def test_no_picture_is_kept_unless_asked_and_undo_removes_it(server):
    server.teach(CUP, ["cup"])
    without = server.file.read_bytes()
    assert b"JFIF" not in without
    lesson = server.teach(CAR, ["car"], thumbnail=True)["lesson"]
    ImageModel.load(server.file).save(server.file)
    red, green, _ = np.asarray(Image.open(io.BytesIO(server.call("GET", f"lessons/{lesson['id']}/thumbnail")))).mean(
        (0, 1)
    )
    assert red > 1.2 * green
    assert [each["thumbnail"] for each in server.lessons()] == [False, True]
    assert "1 lesson(s) keep a thumbnail" in call("show", server.file).stdout
    server.call("DELETE", f"lessons/{lesson['id']}")
    assert server.file.read_bytes() == without


def test_a_list_that_is_out_of_date_undoes_no_other_lesson(server):
    first, second, _ = (server.teach(views, [name])["lesson"] for views, name in ((CUP, "a"), (CAR, "b"), (TOOL, "c")))
    call("undo", server.file, "--lesson", 1)
    for lesson in (first, second):
        server.call("DELETE", f"lessons/{lesson['id']}", status=410)
    assert [lesson["yes"] for lesson in server.lessons()] == [["b"], ["c"]]


def test_it_explains_and_leaves_no_file(server):
    server.teach(CUP, ["cup"])
    before = set(server.file.parent.iterdir())
    [found] = server.call("POST", "explain", encoded(CUP[0]))["answers"]
    assert "lesson 1" in found["because"][0]
    assert Image.open(io.BytesIO(base64.b64decode(found["explanation"].partition(",")[2]))).format == "PNG"
    assert set(server.file.parent.iterdir()) == before


def test_the_command_teaches_at_the_same_time(server):
    Image.fromarray(TOOL[0]).save("tool.png")
    views, names = server.record(CAR[:1]), []
    commands = [subprocess.Popen([*LVQFLOW, "teach", server.file, "tool.png", "--is", name]) for name in ("x", "y")]
    while any(command.poll() is None for command in commands):
        names.append(f"car {len(names) % 5}")
        server.call("POST", "lessons", {"views": views, "yes": names[-1:]})
    assert sorted(lesson["yes"][0] for lesson in server.lessons()) == sorted([*names, "x", "y"])
    assert {"x", "y"} <= set(server.answer(TOOL[0])["categories"])


def test_frames_that_wait_are_dropped_and_the_newest_is_answered(server):
    large, connections = encoded(filmed(desk((2400, 1800)), 0), "JPEG"), []
    for frame in [large, *[encoded(CUP[0])] * 12]:
        connections.append(http.client.HTTPConnection("127.0.0.1", server.port))
        connections[-1].request("POST", "/api/explain" if frame is large else "/api/answer", frame)
        time.sleep(0.05 if frame is large else 0.002)
    statuses = [connection.getresponse().status for connection in connections]
    for connection in connections:
        connection.close()
    assert (statuses[0], statuses[-1], set(statuses)) == (200, 200, {200, 429})
    with ThreadPoolExecutor(6) as pool:  # views for a lesson are never dropped
        assert all(view for [view] in pool.map(server.record, [[view] for view in CUP]))


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("answer", b"", 400, "not a PNG"),
        ("answer", str(ROOT / "docs/report.png").encode(), 400, "not a PNG"),
        ("answer", encoded(CUP[0])[:500], 400, "truncated"),
        ("answer", encoded(Image.new("1", (9000, 9000))), 400, "limit"),
        ("answer?path=model.h5", encoded(CUP[0]), 400, "path"),
        ("answer?frame=0,0,1", encoded(CUP[0]), 400, "frame"),
        ("answer?frame=0,0,nan,1", encoded(CUP[0]), 400, "frame"),
        ("answer?frame=1,1,0,0", encoded(CUP[0]), 400, "frame"),
        ("answer?scene=old", encoded(CUP[0]), 410, "scene again"),
        ("views", encoded(CUP[0][..., 1].astype(np.uint16) * 16), 400, "8 bits"),
        ("lessons", b"{", 400, "JSON"),
        ("lessons", b" " * 100_001, 413, "0.1 MB"),
        ("lessons", {"views": [], "yes": ["a"]}, 400, "views"),
        ("lessons", {"views": [str(ROOT / "docs/report.png")], "yes": ["a"]}, 410, "Record"),
        ("lessons", {"yes": "a"}, 400, "yes"),
        ("lessons", {"yes": [" "]}, 400, "at least one category"),
        ("lessons", {"yes": ["a"], "no": ["A"]}, 400, "both"),
        ("lessons", {"yes": ["a" * 101]}, 400, "100 characters"),
        ("lessons", {"yes": ["a\x1b[2J"]}, 400, "control character"),
    ],
    ids=lambda value: str(value)[:20].encode("ascii", "replace").decode(),
)
def test_a_bad_request_gets_its_cause_and_changes_nothing(server, path, body, status, cause):
    if isinstance(body, dict):
        body = {"views": server.record(CUP[:1])} | body
    assert cause in server.call("POST", path, body, status)["error"]
    assert server.file.read_bytes() == server.empty


def test_an_upload_past_the_limit_is_refused_unread(server):
    assert server.request("POST", "/api/answer", b"", {"Content-Length": "25000001"})[0] == 413
    assert server.request("POST", "/api/lessons", iter([b" " * 60_000] * 2))[0] == 413  # in chunks, of no stated length


def test_views_of_a_model_that_was_replaced_teach_nothing(server):
    views = server.record(CUP)
    ImageModel.new({"preset": "colour_and_parts", "cell": 6}).save(server.file)
    server.call("POST", "lessons", {"views": views, "yes": ["cup"]}, status=410)


def test_a_model_that_is_deleted_is_not_made_anew(server):
    views = server.record(CUP[:1])
    server.file.unlink()
    assert "deleted" in server.call("POST", "lessons", {"views": views, "yes": ["cup"]}, status=400)["error"]
    assert not server.file.exists()


def test_the_manuals_script_runs(server):
    Path("mug").mkdir()
    for number, view in enumerate(CUP):
        Image.fromarray(view).save(f"mug/{number}.png")
    script = "\n".join(code_blocks("docs/reference/server.md", "python")).replace("8765", str(server.port))
    assert "['cup']" in subprocess.check_output([sys.executable, "-c", script], text=True)


def test_a_model_of_faces_answers_each_face_and_takes_no_lesson():
    file, scene = FORMAT_1 / "models/rslvq.h5", group((portrait(0)[0], (20, 40)), (portrait(1)[0], (420, 100)))
    expected = ImageModel.load(file).predict(scene, all_faces=True)
    with Server(file) as server:
        assert server.call("GET", "model")["kind"] == "faces"
        answers = server.call("POST", "answer", encoded(scene))["answers"]
        assert [(each["predicted"], each["left"]) for each in answers] == list(
            zip(expected.predicted, expected.left, strict=True)
        )
        assert len(answers) == 2
        assert server.answer(scene, "frame=0.5,0,1,1")["left"] == pytest.approx(max(expected.left), abs=15)
        assert "no face" in server.answer(CUP[0])["error"]
        server.call("POST", "views", encoded(scene), status=400)


@pytest.mark.parametrize("rounds", [2, pytest.param(15, marks=pytest.mark.slow)])
def test_a_kill_at_any_moment_loses_no_confirmed_lesson(rounds):
    confirmed, rng = [], np.random.default_rng(0)
    for _ in range(rounds):
        with Server("model.h5", *WITHOUT_A_NETWORK) as server:
            views = server.record(CUP[:2])
            kill = threading.Timer(rng.uniform(0, 0.3), server.process.kill)
            with suppress(OSError, http.client.HTTPException):
                for number in range(1000):
                    confirmed.append(
                        server.call("POST", "lessons", {"views": views, "yes": [f"c{number % 3}"]})["lesson"]
                    )
                    if number == 0:
                        kill.start()
        stored = load_model("model.h5").lessons
        assert [stored[lesson["number"] - 1].yes for lesson in confirmed] == [lesson["yes"] for lesson in confirmed]
        assert len({lesson["number"] for lesson in confirmed}) == len(confirmed)
    call("undo", "model.h5")
    assert {file.name for file in Path().iterdir()} == {"model.h5", ".model.h5.lock"}
    assert len(arrays_of("model.h5")["lesson_digests"]) == 2 * (len(stored) - 1)
