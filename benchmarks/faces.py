"""Accuracy on the london and yale faces, with the workflow's own features, folds and training."""

import numpy as np

from benchmarks.common import WORK, has_real_data, show
from lvqflow.config.resolve import resolve
from lvqflow.evaluation.folds import subject_folds
from lvqflow.evaluation.tuning import train
from lvqflow.store import hdf5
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


def accuracy(table, classifier, seed, labels=None):
    [entry] = resolve({"expression": {"classifiers": [classifier]}})["expression"]["classifiers"].values()
    X, labels, subjects = table["X"].astype(np.float32), table["label"] if labels is None else labels, table["subject"]
    folds, scores = subject_folds(subjects, labels, 10, seed), []
    for tested in (folds == fold for fold in range(10)):
        model = train(entry, X[~tested], labels[~tested], subjects[~tested], seed)
        scores.append(np.mean(model.predict(X[tested]) == labels[tested]))
    return float(np.mean(scores))


def shuffled(table, seed):
    labels, rng = table["label"].copy(), np.random.default_rng(seed)
    for subject in np.unique(table["subject"]):
        labels[table["subject"] == subject] = rng.permutation(labels[table["subject"] == subject])
    return labels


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
        return [hdf5.read(results / name / f"features/{features}.h5", "features")[0] for name in SETS]

    def row(features, classifier, seeds):
        means = [float(np.mean([accuracy(table, classifier, seed) for seed in seeds])) for table in tables(features)]
        show(features, classifier, f"seeds {seeds}", *(f"{mean:.3f}" for mean in means))

    for name in ("lbp", "lbp_overlap"):
        for classifier in ("rslvq", "lvq21", "svm"):
            row(name, classifier, [0])
    for name in ("lbp_overlap", "hog", *(entry["name"] for entry in ABLATION), "best"):
        row(name, "rslvq", [0, 1, 2])
    for classifier in ("svm", "grlvq", {"preset": "rslvq", "tune": True}, {"preset": "svm", "tune": True}):
        row("best", classifier, [0, 1, 2])
    for name, table in zip(SETS, tables("lbp"), strict=True):
        mean = float(np.mean([accuracy(table, "rslvq", seed, shuffled(table, seed)) for seed in range(20)]))
        show(f"{name}, labels shuffled within subjects", mean, "chance", 1 / len(set(table["label"])))
