"""The protocols on the london and yale faces: across data sets, leaving one subject out, and robustness."""

import shutil

import numpy as np

from benchmarks.common import fresh, has_real_data, seconds, show
from tests.support.data import REAL_DATA
from tests.support.project import read_tsv

LONDON, YALE = ({"path": str(REAL_DATA / name / "manifest.csv")} for name in ("london", "yale"))


def transfer():
    if not has_real_data():
        return
    datasets = {
        "london": LONDON | {"rename": {"smiling": "happy"}, "test_on": ["yale"]},
        "yale": YALE | {"rename": {"normal": "neutral"}, "test_on": ["london"]},
    }
    study = {"datasets": datasets, "features": ["best"], "classifiers": ["rslvq", "svm"], "sweeps": False}
    project = fresh("transfer", {"expression": study})
    project.run()
    both = [read_tsv(project.folder / f"results/expression/{name}/transfer.tsv") for name in datasets]
    show("", "", "london to yale", "yale to london", "mean")
    for rows in zip(*both, strict=True):
        scores = [float(row["balanced_accuracy"]) for row in rows]
        show(rows[0]["classifier"], rows[0]["adaptation"], *(f"{score:.3f}" for score in (*scores, np.mean(scores))))


def loso():
    if not has_real_data():
        return
    studies = {"the default study": {}, "one classifier": {"features": ["best"], "classifiers": ["rslvq"]}}
    studies["and no sweeps"] = studies["one classifier"] | {"sweeps": False}
    for title, study in studies.items():
        times = {}
        for protocol in ("folds", "loso"):
            project = fresh("loso", {"expression": {"datasets": {"london": LONDON | {"protocol": protocol}}} | study})
            times["clean", protocol] = seconds(project.run)
            shutil.rmtree(project.folder / "results/expression/london/work/folds")
            times["features kept", protocol] = seconds(project.run)
        for start in ("clean", "features kept"):
            folds, each = times[start, "folds"], times[start, "loso"]
            show(title, start, f"ten folds {folds:.1f} s", f"loso {each:.1f} s", f"{each / folds:.2f}x")


def robustness():
    if not has_real_data():
        return
    study = {"features": ["lbp_overlap", "best"], "classifiers": ["rslvq"], "sweeps": False, "robustness": True}
    project = fresh("robustness", {"expression": {"datasets": {"london": LONDON, "yale": YALE}} | study})
    project.run()
    for name in ("london", "yale"):
        rows = read_tsv(project.folder / f"results/expression/{name}/robustness.tsv")
        for features in study["features"]:
            own = [row for row in rows if row["features"] == features]
            show(name, features, *(f"{r['setting']} {r['value']}: {float(r['accuracy_mean']):.3f}" for r in own))
