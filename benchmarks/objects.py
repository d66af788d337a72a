"""Accuracy on COIL-100, whose categories are model-labelled."""

import csv

import numpy as np

from benchmarks.common import WORK, has_real_data, show
from lvqflow.config.presets import LEARNERS
from lvqflow.evaluation.metrics import category_accuracies
from lvqflow.features.transforms import transformed
from lvqflow.learners.lifelong.plus import CategoryLVQPlus
from lvqflow.store import hdf5
from lvqflow.store.tsv import write_tsv
from tests.support.data import REAL_DATA
from tests.support.project import Project, read_tsv

TABLES = {name: str(REAL_DATA / f"coil100/{name}.csv") for name in ("views", "labels")}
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
        project = Project(WORK / "coil", {"lifelong": {"datasets": {"coil": TABLES}, "learners": list(LEARNERS)}})
        project.run()
        for row in read_tsv(project.folder / "results/lifelong/coil/summary.tsv"):
            show(*list(row.values())[:2], *(float(value or "nan") for value in list(row.values())[2:]))


def ablation():
    """Five-fold cross-validation over the training objects alone, with the detectors chosen anew for each fold."""
    if not has_real_data():
        return
    folds = _fold_features()
    T, groups = np.vstack([table["T"][~table["training"]] for table, _ in folds]), np.array(folds[0][1]["groups"])
    for change in CHANGES:
        settings, answers = LEARNERS["clvq_plus"] | {"window": 3} | change, []
        for table, _ in folds:
            X = transformed(table["X"], table["thresholds"], settings["transform"])
            learner = CategoryLVQPlus(settings, X.shape[1], T.shape[1], 0)
            for name in np.unique(table["object"][table["training"]]):
                learner.learn(X[table["object"] == name], table["T"][table["object"] == name])
            answers.append(learner.scores(X[~table["training"]]) > 0)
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
    return [hdf5.read(project.folder / f"results/lifelong/{fold}/features.h5", "object features") for fold in range(5)]
