"""Turned faces, false faces, and how far a model's answers on new photographs can be trusted."""

import h5py
import numpy as np
import pandas as pd
from PIL import Image

from benchmarks import fer
from benchmarks.common import fresh, has_real_data, seconds, show
from lvqflow import ImageModel
from tests.support.data import REAL_DATA

SETS = ("london", "yale")
CLASSIFIERS = ("rslvq", "lvq21", "svm", "gmlvq", "lmrslvq")
BINS = 10


def detection():
    if not has_real_data():
        return
    datasets = {name: {"path": str(REAL_DATA / name / "manifest.csv")} for name in SETS}
    study = {"datasets": datasets, "features": ["lbp_overlap"], "classifiers": ["rslvq"], "sweeps": False}
    project = fresh("detection", {"expression": study})
    project.run("expression")
    for name in SETS:
        files = [REAL_DATA / name / path for path in _manifest(name).path]
        show(name, f"{len(_crops(project, name))} of {len(files)} found")
        model = ImageModel.load(project.folder / f"results/expression/{name}/models/lbp_overlap/rslvq.h5")
        upright = model.predict(files)
        show(name, f"doubtful {upright.doubtful.sum()}", f"turned {(upright.turn != 0).sum()}")
        for turn in (90, 180, 270):
            answers = model.predict([Image.open(file).rotate(turn, expand=True) for file in files]).predicted
            same, rejected = (answers == upright.predicted).sum(), answers.isna().sum()
            show(name, turn, f"same {same}", f"rejected {rejected}", f"other {len(files) - same - rejected}")

    views = model.predict(_coil_views())
    passed = views[views.predicted.notna()]
    show("coil100", f"{len(passed)} of {len(views)} pass", f"without a flag {(~passed.doubtful.astype(bool)).sum()}")
    for size in ((128, 128), (640, 480), (1920, 1080), (4000, 3000)):
        image = Image.open(_coil_views()[0]).resize(size)
        show("no face", size, f"{seconds(lambda image=image: model.predict(image), 3):.2f} s")


def calibration():
    """The test images go through `predict`, as a user's would."""
    if not has_real_data():
        return
    classifiers = [{"preset": "lmrslvq", "reduce": 400}, "rslvq", {"preset": "glvq", "reduce": 400}]
    project = fresh("calibration", fer.example_on(fer.unpacked(), classifiers=classifiers))
    files = fer.images("test")
    for name in ("lmrslvq", "rslvq", "glvq"):
        model = f"results/expression/fer2013/models/best/{name}.h5"
        project.run(model)
        rows = ImageModel.load(project.folder / model).predict(files)
        hits = rows.predicted == [file.parent.name for file in files]
        errors = {
            key: _calibration_error(rows[key], rows.predicted, hits) for key in rows if key.endswith("probability")
        }
        show(name, f"accuracy {hits.mean():.3f}", errors, f"unfamiliar {rows.unfamiliar.mean():.3f}")


def unfamiliar():
    """Each third of london's people is held out once, from a study of the others' crops."""
    if not has_real_data():
        return
    source = fresh(
        "london-crops", {"expression": {"datasets": {"set": {"path": str(REAL_DATA / "london/manifest.csv")}}}}
    )
    source.run("expression_crops")
    table, crops = _manifest("london"), _crops(source, "set")
    photographs = np.array([str(REAL_DATA / "london" / path) for path in table.path])
    table["path"] = [str(source.folder / f"{number}.png") for number in range(len(table))]
    for path, crop in zip(table.path, crops, strict=True):
        Image.fromarray(crop).save(path)

    rows = []
    for third in range(3):
        held_out = pd.factorize(table.subject)[0] % 3 == third
        project = _study_of_crops(table[~held_out])
        inputs = {
            "held-out crops": (table.path[held_out], False),
            "their photographs": (photographs[held_out], False),
            "the same, detected": (photographs[held_out], True),
            "objects": (_coil_views()[third::9], False),
        }
        for file in sorted(project.folder.glob("results/expression/set/models/*/*.h5")):
            model = ImageModel.load(file)
            for name, (images, detect) in inputs.items():
                answers = model.predict(images, detect=detect)
                right = np.nan if name == "objects" else answers.predicted == table.label[held_out].to_numpy()
                rows.append(answers.assign(model=f"{file.parent.name} {file.stem}", input=name, right=right))
    for score in ("unfamiliar", "right"):
        print(score, pd.concat(rows).pivot_table(score, "model", "input").round(3).to_string(), sep="\n")


def _study_of_crops(table):
    study = {"datasets": {"set": {"path": "manifest.csv", "cropped": True}}, "features": ["lbp", "best"]}
    project = fresh("unfamiliar", {"expression": study | {"classifiers": list(CLASSIFIERS), "sweeps": False}})
    table.to_csv(project.folder / "manifest.csv", index=False)
    project.run("expression")
    return project


def _calibration_error(probability, answers, hits):
    counts = answers.value_counts()
    group = answers.where(answers.isin(counts.index[(counts >= 100) | (np.arange(len(counts)) < 2)]), "")
    bins = pd.DataFrame({"gap": probability - hits}).groupby(
        [group, np.minimum(probability * BINS, BINS - 1).astype(int)]
    )
    return round(float(bins.gap.sum().abs().sum() / len(hits)), 3)


def _crops(project, dataset):
    """In the manifest's order."""
    with h5py.File(project.folder / f"results/expression/{dataset}/work/crops.h5") as file:
        return file["pixels"][()]


def _manifest(name):
    return pd.read_csv(REAL_DATA / name / "manifest.csv", dtype=str)


def _coil_views():
    return sorted((REAL_DATA / "coil100").rglob("*.png"))
