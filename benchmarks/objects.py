"""Accuracy on COIL-100, whose categories are model-labelled."""

import csv

import numpy as np

from benchmarks.common import WORK, has_real_data, show
from lvqflow.evaluation.stream import object_order
from lvqflow.lifelong import LEARNERS
from lvqflow.lifelong.base import StreamSettings
from lvqflow.lifelong.clvq import CLVQ
from lvqflow.lifelong.clvq_plus import CLVQPlus
from lvqflow.lifelong.state import Stream, category_accuracies
from lvqflow.storage.tsv import write_tsv
from lvqflow.vision.objects.files import OBJECT_TABLE
from tests.support.data import REAL_DATA
from tests.support.project import Project, read_tsv

TABLES = {name: str(REAL_DATA / f"coil100/{name}.csv") for name in ("views", "labels")}
COMPARED = [
    *(learner.preset for learner in LEARNERS),
    *({"name": f"{name}_unscaled", "preset": name, "scale_blocks": False} for name in ("clvq", "clvq_star", "slp")),
    *({"name": f"{name}_incautious", "preset": name, "caution": 0} for name in ("streaming_lda", "offline")),
]
CHANGES = [
    {},
    {"caution": 0},
    {"caution": 1},
    {"shrinkage": 1},
    {"shrinkage": 0.1},
    {"feature_share": 0.01},
    {"transform": "sparse"},
]


def main():
    if has_real_data():
        project = Project(WORK / "coil", {"lifelong": {"datasets": {"coil": TABLES}, "learners": COMPARED}})
        project.run()
        show_summary(project)
        _with_all_objects_in_the_window(OBJECT_TABLE.read(project.folder / "results/lifelong/coil/features.h5"))


def _with_all_objects_in_the_window(table):
    rows, X = table.rows, CLVQ().prepared(table.X, table.detectors.thresholds)
    names, found = rows.objects(training=True), []
    for run in range(StreamSettings().runs):
        state = CLVQ().begin(Stream(X.shape[1], len(rows.categories), len(names), seed=run))
        for name in names[object_order(len(names), 0, run)]:
            state.learn(X[rows.object == name], rows.T[rows.object == name])
        training, test = (
            category_accuracies(rows.T[side], state.scores(X[side]) > 0) for side in (rows.training, ~rows.training)
        )
        features = np.array([len(state.features_of(c)) for c in range(len(test))])
        found.append([values[rows.in_group("shape")].mean() for values in (training, test, features)])
    show("clvq with all objects in the window, shape: training, test, features", *np.mean(found, axis=0).tolist())


def show_summary(project):
    for row in read_tsv(project.folder / "results/lifelong/coil/summary.tsv"):
        show(*list(row.values())[:2], *(float(value or "nan") for value in list(row.values())[2:]))


def ablation():
    """Five-fold cross-validation over the training objects alone, with the detectors chosen anew for each fold."""
    if not has_real_data():
        return
    folds = _fold_features()
    T, groups = np.vstack([table.rows.T[~table.rows.training] for table in folds]), np.array(folds[0].rows.groups)
    for change in CHANGES:
        learner, answers = CLVQPlus(**change), []
        for table in folds:
            X, rows = learner.prepared(table.X, table.detectors.thresholds), table.rows
            state = learner.begin(Stream(X.shape[1], T.shape[1], StreamSettings().window, seed=0))
            for name in rows.objects(training=True):
                state.learn(X[rows.object == name], rows.T[rows.object == name])
            answers.append(state.scores(X[~rows.training]) > 0)
        scores = category_accuracies(T, np.vstack(answers))
        show(change or "defaults", *(float(scores[groups == group].mean()) for group in ("colour", "shape")))


def _fold_features():
    views, labels = (
        list(csv.DictReader((REAL_DATA / f"coil100/{name}.csv").read_text().splitlines())) for name in TABLES
    )
    # Sorted by shape and dealt out in turn, so that each shape's few objects fall into different folds.
    labels = sorted(
        (row for row in labels if row["split"] == "train"),
        key=lambda row: [value == "+1" for value in row.values()][7:],
    )
    project, names = Project(WORK / "coil-folds"), {row["object"] for row in labels}
    write_tsv(
        project.folder / "views.tsv",
        (row | {"path": REAL_DATA / "coil100" / row["path"]} for row in views if row["object"] in names),
    )
    for fold in range(5):
        rows = (row | {"split": "test" if number % 5 == fold else "train"} for number, row in enumerate(labels))
        write_tsv(project.folder / f"{fold}.tsv", rows)
    project.config = {
        "lifelong": {"datasets": {str(fold): {"views": "views.tsv", "labels": f"{fold}.tsv"} for fold in range(5)}}
    }
    project.run("lifelong_features")
    return [OBJECT_TABLE.read(project.folder / f"results/lifelong/{fold}/features.h5") for fold in range(5)]
