"""Made-up results of life-long learners."""

from dataclasses import dataclass

import numpy as np

from lvqflow.core.objects import ViewRows
from lvqflow.evaluation.stream import Curves, StreamResult
from lvqflow.evaluation.stream_scores import GroupAccuracy

GROUPS = ["colour", "colour", "colour", "shape"]


@dataclass(frozen=True)
class Scores:
    colour: float
    shape: float
    features: tuple = (716, 716)  # in a colour, and in the shape
    nodes: int = 200
    seconds: tuple = (3, 3.1, 2.9)  # for each order
    forgetting: float = 0.01


def view_rows(objects):
    names = np.array([f"{number:03}" for number in range(objects)])
    targets = np.tile(np.where(np.arange(objects) % 2, 1, -1)[:, None], 4)
    return ViewRows(names, names, np.zeros(objects, bool), targets, list("abcd"), GROUPS, [])


def streams(scores, rows):
    last = np.array([getattr(scores, group) for group in GROUPS])
    features = np.array([[scores.features[group == "shape"] for group in GROUPS]] * 2)
    accuracy, yes = np.array([last + scores.forgetting, last]), np.where(rows.T > 0, last, 1 - last)
    for run, seconds in enumerate(scores.seconds):
        introduced, nodes = np.ones((2, 4), bool), np.full(2, scores.nodes)
        taught = np.array([[True] * 4, [False] * 4])
        curves = Curves(
            np.array([1, 2]), np.array([0, seconds]), nodes, accuracy, introduced, features, accuracy, taught
        )
        yield StreamResult("", run, rows.object, curves, rows.object, yes, [], [])


def accuracy_of(*orders):
    return GroupAccuracy(np.array(orders), np.zeros(2))
