"""Accuracy on the london and yale faces, with the workflow's own features, folds and training."""

from dataclasses import replace
from itertools import product

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from benchmarks.common import WORK, has_real_data, show
from lvqflow import RSLVQ
from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.trained import Vectors, fit_classifier
from lvqflow.evaluation.protocols import Folds
from lvqflow.evaluation.tuning import Aim, tuned
from lvqflow.storage.feature_table import FEATURE_TABLE
from tests.support.data import REAL_DATA
from tests.support.project import Project, read_tsv

SETS = ("london", "yale")
ABLATION = [
    {"name": "root_radius_2", "preset": "best", "hog_cell": None},
    {"name": "root_radii_1_2_3", "preset": "best", "hog_cell": None, "radius": [1, 2, 3]},
    {"name": "hog_8", "preset": "hog", "hog_cell": 8},
    {"name": "best_without_root", "preset": "best", "root": False},
    {"name": "best_with_hog_12", "preset": "best", "hog_cell": 12},
]


def accuracy(table, entry, seed):
    X, rows, scores = table.X.astype(np.float32), table.rows, []
    for split in Folds().splits(rows, seed):
        classifier = tuned(CLASSIFIERS.read(entry), Vectors(X[split.train]), rows.take(split.train), seed, Aim())
        model = fit_classifier(classifier, X[split.train], rows.label[split.train], seed)
        scores.append(np.mean(model.predict(X[split.test]) == rows.label[split.test]))
    return float(np.mean(scores))


def shuffled(table, seed):
    labels, subjects, rng = table.rows.label.copy(), table.rows.subject, np.random.default_rng(seed)
    for subject in np.unique(subjects):
        labels[subjects == subject] = rng.permutation(labels[subjects == subject])
    return replace(table, rows=replace(table.rows, label=labels))


def decisions():
    """RSLVQ's summed probabilities against the paper's nearest prototype, in the same fitted models."""
    if not has_real_data():
        return
    datasets = {name: {"path": str(REAL_DATA / name / "manifest.csv")} for name in SETS} | {"demo": {"layout": "demo"}}
    project = Project(WORK / "decisions", {"expression": {"datasets": datasets, "features": ["lbp"]}})
    project.run("expression_features")
    for name, count in product(datasets, (1, 3, 5)):
        table = FEATURE_TABLE.read(project.folder / f"results/expression/{name}/features/lbp.h5")
        X, y = table.X.astype(np.float32), table.rows.label
        summed, nearest = y.copy(), y.copy()
        for split in Folds().splits(table.rows, 0):
            model = RSLVQ(prototypes_per_class=count, random_state=0).fit(X[split.train], y[split.train])
            summed[split.test] = model.predict(X[split.test])
            nearest[split.test] = model.prototype_labels_[pairwise_distances_argmin(X[split.test], model.prototypes_)]
        show(name, count, "summed", np.mean(summed == y), "nearest", np.mean(nearest == y), np.mean(summed != nearest))


def main():
    if not has_real_data():
        return
    datasets = {name: {"path": str(REAL_DATA / name / "manifest.csv")} for name in SETS}
    features = ["lbp", "lbp_overlap", "hog", "best", *ABLATION]
    project = Project(WORK / "real-faces", {"expression": {"datasets": datasets, "features": features}})
    project.run("expression_features")
    results = project.folder / "results/expression"
    show("rejected", *(len(read_tsv(results / name / "rejected.tsv")) for name in SETS))

    def tables(features):
        return [FEATURE_TABLE.read(results / name / f"features/{features}.h5") for name in SETS]

    def row(features, classifier, seeds):
        means = [float(np.mean([accuracy(table, classifier, seed) for seed in seeds])) for table in tables(features)]
        show(features, classifier, f"seeds {seeds}", *(f"{mean:.3f}" for mean in means))

    for name in ("lbp", "lbp_overlap"):
        for classifier in ("rslvq", "lvq21", "svm"):
            row(name, classifier, [0])
    for name in ("lbp_overlap", "hog", *(entry["name"] for entry in ABLATION), "best"):
        row(name, "rslvq", [0, 1, 2])
    for classifier in (
        "svm",
        "grlvq",
        "gmlvq",
        {"preset": "rslvq", "tune": True},
        {"preset": "svm", "tune": True},
    ):
        row("best", classifier, [0, 1, 2])
    for name, table in zip(SETS, tables("lbp"), strict=True):
        mean = float(np.mean([accuracy(shuffled(table, seed), "rslvq", seed) for seed in range(20)]))
        show(f"{name}, labels shuffled within subjects", mean, "chance", 1 / len(set(table.rows.label)))
