"""`lvqflow predict` on many photographs: its time, its first row and its memory."""

import os
import subprocess
import time
from itertools import cycle, islice
from typing import NamedTuple

import psutil

from benchmarks.common import fresh, has_real_data, show
from tests.support.commands import LVQFLOW
from tests.support.data import REAL_DATA

MODEL = "results/expression/set/models/lbp_overlap/rslvq.h5"
COMMAND = [*LVQFLOW, "predict", MODEL]


class Run(NamedTuple):
    answers: int
    seconds: float
    first_row: float
    megabytes: float


def main():
    if not has_real_data():
        return
    datasets = {"set": {"path": str(REAL_DATA / "london/manifest.csv")}}
    study = {"datasets": datasets, "features": ["lbp_overlap"], "classifiers": ["rslvq"], "sweeps": False}
    project, files = fresh("predicting", {"expression": study}), _photographs(2000)
    project.run(MODEL)
    _predict(project, files[:4])
    for inputs in (files, [_photographs(20000)[0].parent]):
        run = _predict(project, inputs)
        show(run.answers, f"{run.seconds:.0f} s", f"first row {run.first_row:.1f} s", f"{run.megabytes:.0f} MB")


def _photographs(count):
    """Links to london's, over and over. `predict` keeps nothing between images, so a repeat costs as much."""
    folder, originals = fresh(f"photographs-{count}").folder, sorted((REAL_DATA / "london").rglob("*.jpg"))
    for number, file in enumerate(islice(cycle(originals), count)):
        (folder / f"{number:05}.jpg").symlink_to(file)
    return sorted(folder.iterdir())


def _predict(project, inputs):
    environment = dict(os.environ)
    for limit in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):  # a user sets neither
        del environment[limit]
    started, streams = time.perf_counter(), {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen([*COMMAND, *inputs], cwd=project.folder, env=environment, **streams) as process:
        next(process.stdout)  # the header comes with the first row
        first_row, answers, peak, watched = time.perf_counter() - started, 0, 0, psutil.Process(process.pid)
        for _ in process.stdout:
            answers += 1
            peak = max(peak, watched.memory_info().rss)
    assert process.returncode == 0
    return Run(answers, time.perf_counter() - started, first_row, peak / 1e6)
