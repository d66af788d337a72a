"""`lvqflow predict` on many photographs: its speed against the first release, its first row and its memory."""

import os
import subprocess
import sys
import time
from itertools import cycle, islice
from typing import NamedTuple

import psutil

from benchmarks.common import compare, fresh, has_real_data, show
from benchmarks.release import both_versions
from tests.support.data import REAL_DATA

MODEL = "results/expression/set/models/lbp_overlap/rslvq.h5"
COMMAND = [sys.executable, "-c", "from lvqflow.cli import main; main()", "predict", MODEL]


class Run(NamedTuple):
    answers: list[str]
    seconds: float
    first_row: float
    megabytes: float


def main():
    if not has_real_data():
        return
    datasets = {"set": {"path": str(REAL_DATA / "london/manifest.csv")}}
    study = {"datasets": datasets, "features": ["lbp_overlap"], "classifiers": ["rslvq"], "sweeps": False}
    theirs, ours = both_versions("predicting", {"expression": study})
    files = _photographs(2000)
    for project in (theirs, ours):
        project.run(MODEL)
        _predict(project, files[:4])
    old, new = _predict(theirs, files), _predict(ours, files)
    compare("2,000 photographs", old.seconds, new.seconds, f"the same answers: {old.answers == new.answers}")
    many = _predict(ours, [_photographs(20000)[0].parent])
    for name, run in (("the release", old), ("ours", new), ("ours", many)):
        show(
            name,
            len(run.answers),
            f"{run.seconds:.0f} s",
            f"first row {run.first_row:.1f} s",
            f"{run.megabytes:.0f} MB",
        )


def _photographs(count):
    """Links to london's, over and over. `predict` keeps nothing between images, so a repeat costs as much."""
    folder, originals = fresh(f"photographs-{count}").folder, sorted((REAL_DATA / "london").rglob("*.jpg"))
    for number, file in enumerate(islice(cycle(originals), count)):
        (folder / f"{number:05}.jpg").symlink_to(file)
    return sorted(folder.iterdir())


def _predict(project, inputs):
    environment = os.environ | {"PYTHONPATH": str(project.root / "src")}
    for limit in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):  # a user sets neither
        del environment[limit]
    started, streams = time.perf_counter(), {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen([*COMMAND, *inputs], cwd=project.folder, env=environment, **streams) as process:
        next(process.stdout)  # the header comes with the first row
        first_row, answers, peak, watched = time.perf_counter() - started, [], 0, psutil.Process(process.pid)
        for line in process.stdout:
            answers.append(line.split("\t")[1])
            peak = max(peak, watched.memory_info().rss)
    assert process.returncode == 0
    return Run(answers, time.perf_counter() - started, first_row, peak / 1e6)
