"""Runs whose features do not fit into the memory that they are given, and fits that a Dask cluster shares."""

import os
import signal
import threading
import warnings
from importlib import import_module
from itertools import cycle

import numpy as np
from PIL import Image, ImageOps
from sklearn.exceptions import ConvergenceWarning

from benchmarks.common import WORK, fresh, has_real_data, seconds, show
from benchmarks.fer import example_on, images, unpacked
from lvqflow import LMRSLVQ
from tests.support.project import read_tsv

REDUCED = {"preset": "lmrslvq", "reduce": 400}
# Right and down in pixels, and whether it is mirrored.
POSES = [(0, 0, False), (2, 0, True), (-2, 1, False), (0, -2, True), (1, 2, False), (-1, -1, True), (3, -3, False)]


def show_run(name, project, *options):
    time, megabytes = project.watch("--cores", "2", *options)
    [summary] = (project.folder / "results").glob("*/*/summary.tsv")
    scores = [f"{row['classifier']} {float(row['accuracy']):.4f}" for row in read_tsv(summary)]
    show(name, f"{time:.0f} s", f"{megabytes:.0f} MB", *scores)
    return time, megabytes


def fer_within_a_limit():
    if not has_real_data():
        return
    config = example_on(unpacked(), classifiers=[REDUCED, {"preset": "lgmlvq", "reduce": 400}, "rslvq"])
    free, limited = fresh("fer-free", config), fresh("fer-limited", config)
    free_time, _ = show_run("no limit", free)
    limited_time, _ = show_run("mem_mb=1500", limited, "--resources", "mem_mb=1500")
    are_equal = free.results() == limited.results()
    show("limited / free", limited_time / free_time, "equal results" if are_equal else "THE RESULTS DIFFER")


def posed_crops(count):
    """An even sample of FER2013's images, each in all poses, under its own split and label."""
    root = WORK / f"crops-{count}"
    if root.is_dir():
        return root
    files = images("train") + images("test")
    originals = [files[int(place)] for place in np.linspace(0, len(files) - 1, -(-count // len(POSES)))]
    for number, (right, down, mirrored) in zip(range(count), cycle(POSES)):
        file = originals[number // len(POSES)]
        pixels = np.pad(np.asarray(Image.open(file).convert("L")), 3, mode="reflect")
        image = Image.fromarray(pixels[3 - down : 51 - down, 3 - right : 51 - right])
        folder = root / file.parent.parent.name / file.parent.name
        folder.mkdir(parents=True, exist_ok=True)
        (ImageOps.mirror(image) if mirrored else image).save(folder / f"{number}.jpg", quality=95)
    return root


def many_crops():
    if not has_real_data():
        return
    times = []
    for count in (20_000, 200_000):
        project = fresh("many-crops", example_on(posed_crops(count), classifiers=[REDUCED, "rslvq"]))
        times.append(show_run(count, project, "--resources", "mem_mb=3000"))
    show("ratios", *np.divide(times[1], times[0]).tolist())


def sorted_classes(file, rows, features):
    """Eight Gaussian classes, one after the other. Their means differ along a few axes of large variance."""
    rng, y = np.random.default_rng(0), np.arange(rows) * 8 // rows
    means, axes = rng.normal(size=(8, 20)) * 0.6, rng.normal(size=(20, features)) / 4
    X = np.lib.format.open_memmap(file, "w+", np.float32, (rows, features))
    for part in np.array_split(np.arange(rows), rows // 2000):
        hidden = means[y[part]] + rng.normal(size=(len(part), 20))
        X[part] = hidden @ axes + rng.standard_normal((len(part), features), np.float32)
    X.flush()
    return y


def large_array():
    folder = WORK / "array"
    folder.mkdir(parents=True, exist_ok=True)
    y = sorted_classes(folder / "X.npy", 240_000, 4000)
    lines = [f"{label},{'train' if row % 6 else 'test'}\n" for row, label in enumerate(y)]
    (folder / "rows.csv").write_text("label,split\n" + "".join(lines))
    dataset = {"layout": "table", "path": str(folder / "rows.csv"), "features": str(folder / "X.npy")}
    study = {
        "datasets": {"set": dataset | {"protocol": "holdout", "no_subjects": True}},
        "classifiers": ["rslvq", {"preset": "lmrslvq", "reduce": 50}],
    }
    project = fresh("large-array", {"classification": study})
    show_run("240,000 x 4,000, synthetic", project, "--resources", "mem_mb=2000")


def workers():
    import dask.array as da
    from distributed import Client, LocalCluster

    WORK.mkdir(exist_ok=True)
    file = WORK / "workers.npy"
    y, models, times = sorted_classes(file, 200_000, 500), [], []
    parts = [da.from_delayed(_rows(file, first), (25_000, 500), np.float32) for first in range(0, len(y), 25_000)]

    def fit():
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            models.append(LMRSLVQ(max_iter=40, random_state=0).fit(da.concatenate(parts), y))

    for count in (1, 2):
        loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": None}
        with LocalCluster(n_workers=count, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
            client.run(_load_libraries)
            times.append(seconds(fit))
            show(f"{count} worker(s)", f"{times[-1]:.1f} s", f"{models[-1].n_iter_} iterations")
            if count == 2:
                victim, *_ = client.run(os.getpid).values()
                threading.Timer(times[-1] / 2, os.kill, (victim, signal.SIGKILL)).start()
                show("one killed halfway", f"{seconds(fit):.1f} s")
    gaps = [float(np.abs(model.omega_ - models[0].omega_).max()) for model in models[1:]]
    show("one / two", times[0] / times[1], "largest differences in omega", *gaps)


def _load_libraries():
    import_module("lvqflow.classifiers.estimators")
    import_module("lvqflow.lvq.batch")


def _rows(file, first):
    from dask import delayed

    return delayed(lambda: np.array(np.load(file, mmap_mode="r")[first : first + 25_000]))()
