"""A plugin's classifier that notes what it finds in its process, and then misbehaves as it is told."""

import time

import psutil

_PLUGIN = """
import ctypes, os, signal, sys
import numpy as np
import probe_helper
from lvqflow.components import Classifier, Scorer, register

fits = []

@register
class Probe(Classifier):
    preset = "probe"
    then: str = ""

    def fit(self, X, y, seed):
        fits.append(1), probe_helper.fits.append(1)
        state = len(fits), len(probe_helper.fits), np.random.random(), np.geterr()["divide"], os.getenv("LEFT_BEHIND")
        with open("probed.txt", "a") as file:
            print(os.getpid(), *state, file=file)
        np.seterr(divide="raise")
        os.environ["LEFT_BEHIND"] = "1"
        exec(self.then, globals())
        return Scorer(lambda X: np.ones((len(X), y.max() + 1)))
"""
HANG = "sum(range(10**14))"  # holds the GIL, and handles no signal


def with_probe(project, **actions):
    """One classifier for each named action, which is a line of Python."""
    (project.folder / "probe.py").write_text(_PLUGIN)
    (project.folder / "probe_helper.py").write_text("fits = []\n")
    project.config["plugins"] = ["probe.py"]
    classifiers = [{"preset": "probe", "name": name, "then": then} for name, then in (actions or {"calm": ""}).items()]
    project.config["expression"]["classifiers"] = classifiers
    return project


def probed(project):
    """Per fit, its process's id and the state that it found."""
    file = project.folder / "probed.txt"
    return [line.split() for line in file.read_text().splitlines()] if file.exists() else []


def descendants_once_probed(project, process):
    while not probed(project):
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.05)
    return psutil.Process(process.pid).children(recursive=True)


def survivors(processes, seconds=10):
    """Those that still run after a while. They are killed, so that a failed test leaves none."""
    deadline = time.monotonic() + seconds
    while (living := [each for each in processes if _runs(each)]) and time.monotonic() < deadline:
        time.sleep(0.05)
    for each in living:
        each.kill()
    return living


def _runs(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
