"""FER2013 from its folder to the report, and the choice of its settings on the training images."""

import shutil
import tarfile

import numpy as np

from benchmarks.common import WORK, fresh, has_real_data, job_usage, show
from lvqflow.config.files import read_config
from tests.support.data import REAL_DATA, ROOT
from tests.support.project import read_tsv

COLUMNS = ("accuracy", "low", "high", "accuracy_without_copies", "balanced_accuracy", "macro_f1", "calibration_error")


def unpacked(name="fer2013"):
    if not (WORK / "images" / name).is_dir():
        with tarfile.open(REAL_DATA / f"{name}.tar.gz") as archive:
            archive.extractall(WORK / "images", filter="data")
    return WORK / "images" / name


def linked(name, splits):
    """A copy of the tree with the given files in each split."""
    root = WORK / name
    shutil.rmtree(root, ignore_errors=True)
    for split, files in splits.items():
        for file in files:
            (root / split / file.parent.name).mkdir(parents=True, exist_ok=True)
            (root / split / file.parent.name / file.name).hardlink_to(file)
    return root


def images(split):
    return sorted((unpacked() / split).glob("*/*.jpg"))


def example_on(folder, **study):
    config = read_config(ROOT / "config/examples/fer2013.yaml")
    config["expression"]["datasets"]["fer2013"]["path"] = str(folder)
    config["expression"] |= study
    return config


def main():
    if not has_real_data():
        return
    tenth = linked("fer-tenth-images", {split: images(split)[::10] for split in ("train", "test")})
    usage = []
    for name, folder in (("tenth", tenth), ("whole", unpacked())):
        project = fresh(f"fer-{name}", example_on(folder))
        usage.append(project.watch("--cores", "2"))
        show(name, f"{usage[-1][0]:.0f} s", f"{usage[-1][1]:.0f} MB")
    show("whole / tenth", *np.divide(usage[1], usage[0]).tolist())
    for job in ("register", "features/best", "folds/best/lmrslvq/0", "folds/best/rslvq/0", "folds/best/logistic/0"):
        show(job, "{:.0f} s, {:.0f} MB".format(*job_usage(project, f"expression/fer2013/{job}")))
    show("", "copies", *COLUMNS)
    for row in read_tsv(project.folder / "results/expression/fer2013/summary.tsv"):
        show(row["classifier"], row["copies"], *(f"{float(row[column]):.3f}" for column in COLUMNS))
    for row in read_tsv(project.folder / "results/expression/fer2013/differences.tsv"):
        show(row["classifier"], row["other"], *(f"{float(row[key]):+.3f}" for key in ("difference", "low", "high")))
    for seed in (1, 2):
        project.config["seed"] = seed
        del project.config["expression"]["classifiers"][1:]
        project.run("results/expression/fer2013/summary.tsv")
        [row] = read_tsv(project.folder / "results/expression/fer2013/summary.tsv")
        show(row["classifier"], f"seed {seed}", f"{float(row['accuracy']):.3f}")


def choices():
    """A seeded fifth of the training images is held out. No test image is read."""
    if not has_real_data():
        return
    files = np.array(images("train"))
    held_out = np.random.default_rng(0).random(len(files)) < 0.2
    folder = linked("fer-validation-images", {"train": files[~held_out], "test": files[held_out]})
    logistic = {"sklearn": "sklearn.linear_model.LogisticRegression", "scale": True, "reduce": 400}
    usual = [{"preset": "lmrslvq", "reduce": 400}]
    others = [
        {"name": "unscaled", "preset": "lmrslvq", "reduce": 400, "scale": False},
        {"name": "rank_32", "preset": "lmrslvq", "reduce": 400, "rank": 32},
        *({"name": f"logistic_{C}", "params": {"C": C, "max_iter": 1000}} | logistic for C in (0.0001, 0.01, 1)),
    ]
    for side, classifiers in ((64, usual), (80, usual + others), (96, usual), (112, usual)):
        project = fresh("fer-choices", example_on(folder, registration={"size": [side, side]}, classifiers=classifiers))
        project.run("results/expression/fer2013/summary.tsv")
        for row in read_tsv(project.folder / "results/expression/fer2013/summary.tsv"):
            show(f"{side}x{side}", row["classifier"], f"{float(row['accuracy']):.3f}")
