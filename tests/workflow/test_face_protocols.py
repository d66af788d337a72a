"""Whole runs of robustness and of FER2013's two forms."""

import numpy as np
import pytest
from PIL import Image

from lvqflow.vision.synthetic_faces import render_face
from tests.support.files import arrays_of
from tests.support.project import Project, read_tsv

pytestmark = pytest.mark.slow


def test_robustness_disturbs_the_test_images_alone():
    project = Project("project").with_faces(
        subjects=6, classifiers=["rslvq", {"preset": "rslvq", "name": "direct", "class_weight": {"joy": 1}}]
    )
    project.run()
    before = project.results()
    project.config["expression"]["robustness"] = {"jitter": [1e-9, 0.25], "resolution": [0.02]}
    project.run()
    changed = {name.name for name, content in project.results().items() if content != before.get(name)}
    figures = {f"expression-own-{kind}.{form}" for kind in ("jitter", "resolution") for form in ("pdf", "svg")}
    assert changed == {"robustness.tsv", "methods.tex", *figures}
    results = project.folder / "results/expression/own"
    clean = float(read_tsv(results / "summary.tsv")[0]["accuracy_mean"])
    curves = {"rslvq": {}, "direct": {}}
    for row in read_tsv(results / "robustness.tsv"):
        curves[row["classifier"]][row["setting"], float(row["value"])] = float(row["accuracy_mean"])
    curve = curves["rslvq"]
    assert curve == curves["direct"]  # one on the Gram matrix, and one on the vectors
    assert curve["jitter", 0] == curve["jitter", 1e-9] == curve["resolution", 1] == clean
    assert max(curve["jitter", 0.25], curve["resolution", 0.02]) < clean - 0.1
    assert "<h3>Robustness" in project.text("results/report.html")
    project.assert_equals_clean_build()


def test_fer2013_gives_the_same_from_its_table_and_its_folders():
    project, lines = Project("project"), ["emotion,pixels,Usage"]
    for number in range(24):
        code, label, drawn = [(3, "happy", "joy"), (5, "surprise", "surprise")][number % 2]
        usage, split = ("Training", "train") if number < 16 else ("PublicTest", "test")
        pixels = np.asarray(render_face(0, number, 0, drawn, [48, 48])[0].convert("L"))
        lines.append(f"{code},{' '.join(map(str, pixels.ravel()))},{usage}")
        (project.folder / f"fer/{split}/{label}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(project.folder / f"fer/{split}/{label}/{usage}_{number + 1}.png")
    (project.folder / "fer2013.csv").write_text("\n".join(lines))
    paths = {"table": "fer2013.csv", "folders": "fer"}
    datasets = {name: {"layout": "fer2013", "path": path, "protocol": "holdout"} for name, path in paths.items()}
    datasets["table"]["test_on"] = ["folders"]
    study = {"features": ["hog"], "classifiers": ["svm"], "robustness": {"jitter": [0.1]}}
    project.config["expression"] = {"datasets": datasets} | study
    project.run()
    by_name = []
    for name in paths:
        table = arrays_of(project.folder / f"results/expression/{name}/features/hog.h5")
        names = [path.split("/")[-1].removesuffix(".png") for path in table["path"]]
        by_name.append(
            dict(zip(names, zip(table["label"], table["split"], table["X"].tolist(), strict=True), strict=True))
        )
    assert by_name[0] == by_name[1]
    row = read_tsv(project.folder / "results/expression/table/transfer.tsv")[0]
    assert (row["copies"], row["accuracy_without_copies"]) == ("24", "")
