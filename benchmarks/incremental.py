"""Learning in steps: the example on a subset of CIFAR-100, further sets, and SubspaceLVQ on objects' categories."""

from importlib.util import find_spec

import numpy as np

from benchmarks import fer
from benchmarks.common import WORK, has_deep_extra, has_real_data, show
from benchmarks.objects import TABLES
from lvqflow import SubspaceLVQ
from lvqflow.config.files import read_config
from lvqflow.lifelong import LEARNERS
from lvqflow.lifelong.state import Stream, category_accuracies
from lvqflow.vision.objects.files import OBJECT_TABLE
from tests.support.data import REAL_DATA, ROOT
from tests.support.project import Project, read_tsv

DINOV2 = {"preset": "dinov2", "size": 112}
LEARNERS_IN_STEPS = ["subspace_lvq", "nearest_mean", "streaming_lda", "fecam", "ranpac"]
MEASURES = ("final_accuracy", "average_accuracy", "forgetting")


def show_summary(project, name):
    results = project.folder / "results/classification" / name
    for row in read_tsv(results / "incremental_summary.tsv"):
        scores = (f"{100 * float(row[measure]):.1f}" for measure in MEASURES)
        costs = f"{int(row['state_bytes']) / 1e6:.3g} MB", f"{float(row['seconds_per_step']):.2g} s"
        show(name, row["features"], row["classifier"], *scores, *costs)
    for row in read_tsv(results / "differences.tsv"):
        if (row["classifier"], row["other"]) == ("subspace_lvq", "ranpac"):
            points = (100 * float(row[column]) for column in ("difference", "low", "high"))
            show(name, row["features"], "subspace_lvq less ranpac: {:+.1f} ({:+.1f} to {:+.1f})".format(*points))


def on_cifar():
    if not find_spec("timm"):
        print("Skipped: ./run python -m pip install --requirement requirements-timm.txt")
    elif has_real_data():
        project = Project(WORK / "cifar", read_config(ROOT / "config/examples/cifar100_incremental.yaml"))
        project.config["classification"]["datasets"]["cifar100"]["path"] = str(fer.unpacked("cifar100"))
        project.config["classification"]["features"] += [DINOV2, {"name": "dinov2_224", "preset": "dinov2"}]
        project.run(seconds=4 * 3600)
        show_summary(project, "cifar100")


def on_other_sets():
    if not (has_real_data() and has_deep_extra()):
        return
    steps = {"protocol": "incremental", "no_subjects": True}
    in_three = {"protocol": {"preset": "incremental", "first": 3, "step": 2}}
    datasets = {"fer2013": {"layout": "folders", "path": str(fer.unpacked())} | steps | in_three}
    for name in ("letter", "satimage"):
        datasets[name] = {"layout": "table", "path": str(REAL_DATA / f"tables/{name}.csv")} | steps
    study = {"datasets": datasets, "features": [DINOV2], "classifiers": LEARNERS_IN_STEPS, "importances": False}
    project = Project(WORK / "incremental", {"classification": study | {"metric": "accuracy"}})
    project.run(seconds=3600)
    for name in datasets:
        show_summary(project, name)


def for_teaching():
    """A SubspaceLVQ for each category, of yes against no, beside the learners that teaching has."""
    if not (has_real_data() and has_deep_extra()):
        return
    for features, folder in (("colour_and_parts", "coil"), ("dinov2", "coil-dinov2")):
        project = Project(WORK / folder, {"lifelong": {"datasets": {"coil": TABLES}, "features": features}})
        project.run("lifelong_features")
        table = OBJECT_TABLE.read(project.folder / "results/lifelong/coil/features.h5")
        everything = table.rows.objects(training=True)
        draws = [np.random.default_rng(seed).choice(everything, 15, replace=False) for seed in range(5)]
        for name in ("clvq_plus", "streaming_lda", "subspace_lvq"):
            of_all, of_few = _scores(name, table, everything), np.mean([_scores(name, table, own) for own in draws], 0)
            show(features, name, "50 objects", *of_all, "15 objects", *of_few)


def _scores(name, table, objects):
    """The balanced accuracy on colour and on shape, of the categories that these objects have on both sides."""
    rows, learner = table.rows, LEARNERS.read(name if name in LEARNERS else "streaming_lda")
    learner = learner.for_few_objects() if len(objects) < 50 else learner
    X, taught = learner.prepared(table.X, table.detectors.thresholds), np.isin(rows.object, objects)
    has_both = (rows.T[taught] > 0).any(axis=0) & (rows.T[taught] < 0).any(axis=0)
    if name in LEARNERS:
        state = learner.begin(Stream(X.shape[1], len(rows.categories), window=3, seed=0))
        state.learn_all([(X[rows.object == each], rows.T[rows.object == each]) for each in objects])
        yes = state.scores(X[~rows.training]) > 0
    else:
        yes = np.zeros(rows.T[~rows.training].shape, bool)
        for c in np.flatnonzero(has_both):
            known = taught & (rows.T[:, c] != 0)
            model = SubspaceLVQ(scale=False, class_weight="balanced").fit(X[known], rows.T[known, c])
            yes[:, c] = model.predict(X[~rows.training]) > 0
    scores = category_accuracies(rows.T[~rows.training], yes)
    return [float(np.nanmean(scores[has_both & rows.in_group(group)])) for group in ("colour", "shape")]
