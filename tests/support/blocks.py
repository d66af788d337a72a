"""Small tables that go the ways of large ones."""

import sys

import numpy as np

import lvqflow.workflow.classification.final_model  # noqa: F401 - with all that has a copy of the limits
from lvqflow.config.dask import Dask
from lvqflow.core import blocks
from lvqflow.lvq import online
from lvqflow.workflow.sharing import Grant
from lvqflow.workflow.workers import Workers


def shrink_blocks(monkeypatch, values):
    """A block has at most so many values, and a table of twice as many is small."""
    limits = {"SMALL_VALUES": 2 * values, "MOST_VALUES": values}
    for name, module in list(sys.modules.items()):
        for limit, value in limits.items():
            if name.startswith("lvqflow.") and limit in vars(module):
                monkeypatch.setattr(module, limit, value)
    monkeypatch.setattr(blocks, "_LEAST_VALUES", values)
    monkeypatch.setattr(online, "_VALUES_IN_A_RUN", values // 256)


def own_threads(threads=1, room=np.inf):
    return Workers(Dask(), Grant(threads, room))


def sorted_classes(rows=1200, features=10, classes=4, gaps=False):
    """Overlapping ones, one after the other, in unlike units."""
    rng, y = np.random.default_rng(0), np.arange(rows) * classes // rows
    X = (rng.normal(size=(rows, features)) + 2 * np.eye(classes, features)[y]) * rng.uniform(1, 2, features) + 3
    if gaps:
        X[rows // 2 :][rng.random((rows - rows // 2, features)) < 0.05] = np.nan
    return X, y
