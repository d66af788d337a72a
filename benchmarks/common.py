"""Timing, and the working directories that benchmarks share."""

import shutil
import time

from lvqflow.vision.features.weights import has_libraries
from tests.support.data import REAL_DATA, ROOT
from tests.support.project import Project, read_tsv

WORK = ROOT / "benchmarks/.work"
PAPER_FACES = {"layout": "demo", "subjects": 95, "images": 1214, "size": [640, 490]}


def seconds(function, repeats=1):
    """The least of several timings. With repeats, the first also serves as the warm-up."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        function()
        times.append(time.perf_counter() - started)
    return min(times)


def show(*cells):
    print("|", " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def compare(work, baseline, ours, *more):
    show(work, f"baseline {baseline:.3g} s", f"ours {ours:.3g} s", f"{baseline / ours:.1f}x", *more)


def fresh(name, config=None, **project):
    shutil.rmtree(WORK / name, ignore_errors=True)
    return Project(WORK / name, config, **project)


def rendered_faces(name="paper", **size):
    """The manifest of synthetic faces, by default at the paper's size. They are rendered once."""
    project = Project(WORK / f"faces-{name}", {"expression": {"datasets": {"set": PAPER_FACES | size}}})
    project.run("results/expression/set/images")
    return project.folder / "results/expression/set/images/manifest.tsv"


def job_usage(project, job):
    """Seconds and peak megabytes, as its benchmark file records them."""
    [row] = read_tsv(project.folder / f"logs/{job}.benchmark.tsv")
    return float(row["s"]), float(row["max_rss"])


def has_real_data():
    if not REAL_DATA.is_dir():
        print("Skipped: the real data sets are not beside the checkout.")
    return REAL_DATA.is_dir()


def has_deep_extra():
    if not has_libraries():
        print("Skipped: ./run python -m pip install --requirement requirements-deep.txt")
    return has_libraries()
