"""One learner on one order of the training objects, and the result tables of all such streams."""

from dataclasses import replace

import numpy as np

from lvqflow.evaluation.stream import StreamResult, object_order, run_stream, warm_up
from lvqflow.evaluation.stream_scores import (
    CategoryScore,
    CurvePoint,
    GroupSummary,
    StreamScores,
    category_scores,
    curve_points,
    group_summaries,
    runs_by_learner,
)
from lvqflow.lifelong import AnyLearner
from lvqflow.lifelong.categoriser import Categoriser
from lvqflow.lifelong.files import CATEGORISER
from lvqflow.lifelong.state import Stream
from lvqflow.storage import work_files
from lvqflow.storage.tsv import write_records
from lvqflow.vision.objects.files import OBJECT_TABLE, read_view_rows


def stream_objects(
    table: str, result: str, learner: AnyLearner, window: int, run: int, seed: int, model: str | None = None
) -> None:
    whole = OBJECT_TABLE.read(table)
    rows, n_categories = whole.rows, len(whole.rows.categories)
    state = learner.checked_begin(Stream(whole.X.shape[1], n_categories, window, seed + run))
    categoriser = Categoriser(learner, state, rows.categories, whole.detectors, whole.feature_names)
    whole = replace(whole, X=categoriser.prepared(whole.X))

    names = rows.objects(training=True)
    order, objects = names[object_order(len(names), seed, run)], []
    for name in order:
        own = rows.object == name
        objects.append((whole.X[own], rows.T[own]))
    X_test, T_test, owners = whole.X[~rows.training], rows.T[~rows.training], rows.object[~rows.training]
    warm_up(learner, window)
    curves = run_stream(state, objects, (X_test, T_test))

    yes, test_objects = state.scores(X_test) > 0, rows.objects(training=False)
    yes_counts = np.array([yes[owners == name].sum(axis=0) for name in test_objects])
    selecting = range(n_categories if learner.selects_features else 0)
    chosen = [state.features_of(c).tolist() for c in selecting]
    weights = [state.feature_weights(c).tolist() for c in selecting]
    work_files.write(result, StreamResult(learner.name, run, order, curves, test_objects, yes_counts, chosen, weights))
    if model:
        CATEGORISER.write(model, categoriser)


def aggregate_streams(
    table: str,
    results: list[str],
    summary: str,
    curves: str,
    categories: str,
    scores: str,
    learner_names: list[str],
    seed: int,
) -> None:
    rows, found, points = read_view_rows(table), StreamScores([], []), list[CurvePoint]()
    for runs in runs_by_learner((work_files.read(file, StreamResult) for file in results), learner_names).values():
        found.summary.extend(group_summaries(runs, rows))
        found.categories.extend(category_scores(runs, rows, seed))
        for run in runs:
            points.extend(curve_points(run, rows.categories))
    write_records(summary, GroupSummary, found.summary)
    write_records(categories, CategoryScore, found.categories)
    write_records(curves, CurvePoint, points)
    work_files.write(scores, found)
