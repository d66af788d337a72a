"""One learner on one order of the training objects."""

from dataclasses import replace

import numpy as np

from lvqflow.evaluation.stream import StreamResult, object_order, run_stream, warm_up
from lvqflow.formats.categoriser import CATEGORISER
from lvqflow.formats.object_table import OBJECT_TABLE
from lvqflow.learners.lifelong.base import Stream
from lvqflow.lifelong import AnyLearner
from lvqflow.models.categoriser import Categoriser
from lvqflow.store import work_files


def stream_objects(
    table: str, result: str, method: AnyLearner, window: int, run: int, seed: int, model: str | None = None
) -> None:
    whole = OBJECT_TABLE.read(table)
    rows, n_categories = whole.rows, len(whole.rows.categories)
    learner = method.begin(Stream(whole.X.shape[1], n_categories, window, seed + run))
    categoriser = Categoriser(method, learner, rows.categories, whole.detectors)
    whole = replace(whole, X=categoriser.prepared(whole.X))

    names = rows.objects(training=True)
    order, objects = names[object_order(len(names), seed, run)], []
    for name in order:
        own = rows.object == name
        objects.append((whole.X[own], rows.T[own]))
    X_test, T_test, owners = whole.X[~rows.training], rows.T[~rows.training], rows.object[~rows.training]
    warm_up(method, window)
    curves = run_stream(learner, objects, (X_test, T_test))

    yes, test_objects = learner.scores(X_test) > 0, rows.objects(training=False)
    yes_counts = np.array([yes[owners == name].sum(axis=0) for name in test_objects])
    selecting = range(n_categories if method.selects_features else 0)
    chosen = [learner.features_of(c).tolist() for c in selecting]
    weights = [learner.feature_weights(c).tolist() for c in selecting]
    work_files.write(result, StreamResult(method.name, run, order, curves, test_objects, yes_counts, chosen, weights))
    if model:
        CATEGORISER.write(model, categoriser)
