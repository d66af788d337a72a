"""deep_lvq on FER2013 beside a softmax head, and its network as the features of two laboratories' faces."""

from itertools import product

import numpy as np
from PIL import Image
from sklearn.metrics import roc_auc_score

from benchmarks import faces, fer
from benchmarks.common import WORK, fresh, has_deep_extra, has_real_data, job_usage, show
from lvqflow.classifiers.files import CLASSIFIER
from lvqflow.config.files import read_config
from lvqflow.storage.feature_table import FEATURE_TABLE, open_features, read_rows
from lvqflow.vision.reading import resized
from tests.support.data import REAL_DATA, ROOT
from tests.support.project import Project, read_tsv

RESULTS = "results/expression/fer2013"
SOFTMAX = {"name": "softmax", "preset": "deep_lvq", "objective": "softmax"}
LONGER = {"name": "longer", "preset": "deep_lvq", "epochs": 27, "augmentation": 1.5}


def example():
    config = read_config(ROOT / "config/examples/fer2013_deep.yaml")
    config["expression"]["datasets"]["fer2013"]["path"] = str(fer.unpacked())
    return config


def main():
    if not (has_real_data() and has_deep_extra()):
        return
    project = fresh("deep-lvq", example())
    show("whole run", "{:.0f} s, {:.0f} MB".format(*project.watch("--cores", "2")))
    for entry in (SOFTMAX, LONGER):  # one at a time, so that each has both cores
        project.config["expression"]["classifiers"].append(entry)
        project.watch("--cores", "2")
    scores(project)
    refusal(project)


def scores(project):
    rows = read_rows(project.folder / RESULTS / "features/pixels.h5")
    is_exact_copy = dict(zip(rows.path, np.isin(rows.digest, rows.digest[rows.split == "train"]), strict=True))
    predictions = read_tsv(project.folder / RESULTS / "predictions.tsv")
    show("", *fer.COLUMNS, "exact copies", "without those", "seconds", "MB")
    for row in read_tsv(project.folder / RESULTS / "summary.tsv"):
        own = [each for each in predictions if each["classifier"] == row["classifier"]]
        hits = [each["predicted"] == each["label"] for each in own if not is_exact_copy[each["path"]]]
        usage = job_usage(project, f"expression/fer2013/folds/pixels/{row['classifier']}/0")
        figures = (f"{float(row[column]):.4f}" for column in fer.COLUMNS)
        show(row["classifier"], *figures, len(own) - len(hits), f"{np.mean(hits):.4f}", *map(round, usage))
    for row in read_tsv(project.folder / RESULTS / "differences.tsv"):
        show(row["classifier"], row["other"], *(f"{float(row[key]):+.4f}" for key in ("difference", "low", "high")))


def non_faces():
    """As FER2013's crops are: grey, and of 48 pixels at most. CIFAR's classes of people are left out."""
    people = {"baby", "boy", "girl", "man", "woman"}
    cifar = [file for file in sorted(fer.unpacked("cifar100").glob("test/*/*")) if file.parent.name not in people]
    for name, files in (("CIFAR-100", cifar[::3]), ("COIL-100", sorted((REAL_DATA / "coil100").rglob("*.png"))[::4])):
        small = (Image.open(file).convert("L").resize((48, 48)) for file in files)
        yield name, np.array([resized(image, (80, 80)).ravel() for image in small])


def refusal(project):
    """By `unfamiliar`, and by the head's own sureness at the limit that refuses as many faces."""
    table = project.folder / RESULTS / "features/pixels.h5"
    tested, others = open_features(table)[np.flatnonzero(read_rows(table).split == "test")], dict(non_faces())
    for name in ("deep_lvq", "softmax"):
        trained = CLASSIFIER.read(project.folder / RESULTS / f"models/pixels/{name}.h5")
        model, limit = trained.model, trained.calibration.novelty_limit
        novelty, doubt = model.novelty(tested), -model.scores(tested).max(axis=1)
        refused = float(np.mean(novelty > limit))
        for kind, X in others.items():
            own_novelty, own_doubt = model.novelty(X), -model.scores(X).max(axis=1)
            is_other = np.arange(len(tested) + len(X)) >= len(tested)
            by_novelty = float(np.mean(own_novelty > limit)), roc_auc_score(is_other, np.r_[novelty, own_novelty])
            by_doubt = (
                float(np.mean(own_doubt > np.quantile(doubt, 1 - refused))),
                roc_auc_score(is_other, np.r_[doubt, own_doubt]),
            )
            show(
                name,
                f"{len(X)} of {kind}",
                "faces refused",
                refused,
                "unfamiliar, AUC",
                *by_novelty,
                "by probability",
                *by_doubt,
            )


def in_laboratories():
    """With the model that `deep-lvq` has left."""
    model = WORK / "deep-lvq" / RESULTS / "models/pixels/deep_lvq.h5"
    if not (has_real_data() and has_deep_extra() and model.exists()):
        print("Skipped: it needs the real data, the extra `deep`, and the model that deep-lvq trains.")
        return
    network = {"preset": "deep_lvq", "model": str(model)}
    features = [
        "best",
        network,
        network | {"name": "embedding", "output": "embedding"},
        {"name": "both", "join": ["best", network]},
    ]
    datasets = {name: {"path": str(REAL_DATA / name / "manifest.csv")} for name in faces.SETS}
    datasets["london"] |= {"test_on": ["yale"], "rename": {"smiling": "happy"}}
    datasets["yale"] |= {"test_on": ["london"], "rename": {"normal": "neutral"}}
    study = {"datasets": datasets, "features": features, "classifiers": ["rslvq", "svm"], "sweeps": False}
    project = Project(WORK / "deep-lvq-labs", {"expression": study})
    project.run(*(f"results/expression/{name}/transfer.tsv" for name in faces.SETS))
    for name, entry in product(faces.SETS, ("best", "deep_lvq", "embedding", "both")):
        table = FEATURE_TABLE.read(project.folder / f"results/expression/{name}/features/{entry}.h5")
        for classifier in ("rslvq", "svm"):
            show(
                name, entry, classifier, float(np.mean([faces.accuracy(table, classifier, seed) for seed in range(3)]))
            )
    for name in faces.SETS:
        for row in read_tsv(project.folder / f"results/expression/{name}/transfer.tsv"):
            show(
                name,
                *(row[key] for key in ("test", "features", "classifier", "adaptation")),
                float(row["balanced_accuracy"]),
            )
