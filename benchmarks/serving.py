"""`lvqflow serve` with DINOv2: how quickly it answers and learns, and what a cluttered desk costs."""

import io
import shutil
import time

import numpy as np
from PIL import Image

from benchmarks.common import WORK, has_deep_extra, has_real_data, seconds, show
from benchmarks.teaching import SHAPES, coil_labels, coil_views
from lvqflow import ImageModel
from tests.support.camera import opened_page, record, write_film
from tests.support.scenes import desk, filmed, labels_of, on_desk, views_of
from tests.support.server import Server, encoded

FOLDER = WORK / "serving"
ALL_THREADS = {"OMP_NUM_THREADS": "2"}  # as for a user; the other benchmarks set 1


def pace():
    """Synthetic objects on a captured scene of 640x480. Each of the 200 lessons has 24 views."""
    if not has_deep_extra():
        return
    import torch

    torch.set_num_threads(2)
    _afresh()
    ground, objects = desk(), [views_of(number, 24) for number in range(200)]
    film = [filmed(on_desk(view, ground)[0], seed) for seed, view in enumerate(views_of(206, 24))]
    frames = [encoded(frame, "JPEG", quality=92) for frame in film]
    models = {
        "no lessons": (False, []),
        "200 lessons, 15 categories": (False, [labels_of(number) for number in range(200)]),
        "200 lessons, 195 exclusive categories": (True, [f"thing {number % 195}" for number in range(200)]),
    }
    for title, (exclusive, names) in models.items():
        model, file = ImageModel.new("dinov2", exclusive=exclusive), FOLDER / "model.h5"
        for views, yes in zip(objects, names, strict=False):
            model.teach(views, yes)
        model.save(file)
        with Server(file, environment=ALL_THREADS) as server:
            alone, served = _rates(model, server, frames, filmed(ground, 99))
            rate, wait = _on_the_page(server, [filmed(ground, 99)], film)
        rates = f"predict {alone:.1f}/s", f"API {served:.1f}/s", served / alone, f"page {rate:.1f}/s"
        show(title, *rates, f"lesson to its first answer {wait:.2f} s")


def _rates(model, server, frames, empty):
    """Of `predict` in this process, which needs no scene and gives no outline, and of the server."""
    scene = server.call("POST", "scenes", encoded(empty, "JPEG", quality=92))["scene"]
    alone = seconds(lambda: [model.predict(Image.open(io.BytesIO(frame))) for frame in frames], repeats=2)
    served = seconds(lambda: [server.call("POST", f"answer?scene={scene}", frame) for frame in frames], repeats=2)
    return len(frames) / alone, len(frames) / served


def _on_the_page(server, empty, film):
    """Chromium shares the cores. The wait is the longest of three, from the key to the new name on the page."""
    camera, waits, answers = FOLDER / "camera.y4m", [], []
    write_film(empty + film, camera)
    with opened_page(server.url, camera) as page:
        page.click("#scene")
        page.on("response", lambda response: "/answer" in response.url and response.ok and answers.append(response))
        page.wait_for_timeout(10_000)
        rate = len(answers) / 10
        for name in ("first", "second", "third"):
            record(page, 30)
            page.fill("#yes", name)
            started = time.perf_counter()
            page.keyboard.press("Enter")
            page.wait_for_function(f"() => document.getElementById('names').textContent.includes('{name}')")
            waits.append(time.perf_counter() - started)
    return rate, max(waits)


def on_a_desk():
    """COIL-100's objects, pasted on synthetic desks. Three of each shape are taught on one, and tested on another."""
    if not (has_real_data() and has_deep_extra()):
        return
    _afresh()
    labels = coil_labels()
    objects = {shape: [row for row in labels if row[shape] == "+1"] for shape in SHAPES}
    unknown = [row for row in labels if all(row[shape] == "-1" for shape in SHAPES)]
    for way in ("on their own ground", "nothing", "frame", "scene"):
        with Server(FOLDER / f"{way}.h5", "--exclusive", environment=ALL_THREADS) as server:
            for shape, rows in objects.items():
                for row in rows[:3]:
                    views = [reply["view"] for reply in _shown(server, "views", way, coil_views(row, 0), seed=0)]
                    server.call("POST", "lessons", {"views": [view for view in views if view], "yes": [shape]})

            def share(rows, expected, server=server, way=way):
                files = [file for row in rows for file in coil_views(row, 10)[::3]]
                return [
                    reply["answers"][0]["categories"] == expected for reply in _shown(server, "answer", way, files, 1)
                ]

            right = [each for shape, rows in objects.items() for each in share(rows[3:], [shape])]
            show(way, f"named rightly {np.mean(right):.3f}", f"refused {np.mean(share(unknown, [])):.3f}")


def _shown(server, path, way, files, seed):
    """The exposure and the camera's place differ a little from frame to frame."""
    ground, rng, where = desk(seed=seed), np.random.default_rng(seed), ""
    if way == "scene":
        where = f"scene={server.call('POST', 'scenes', encoded(filmed(ground, 99), 'JPEG', quality=92))['scene']}"
    elif way == "frame":
        where = "frame=0.24,0.16,0.76,0.84"
    for number, file in enumerate(files):
        pixels = np.asarray(Image.open(file).convert("RGB"))
        if way != "on their own ground":
            gain = rng.uniform(0.85, 1.15) * rng.uniform(0.97, 1.03, 3)
            pixels = filmed(on_desk(pixels, ground)[0], number, gain, shake=rng.integers(-2, 3))
        yield server.call("POST", f"{path}?{where}", encoded(pixels, "JPEG", quality=92))


def _afresh():
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
