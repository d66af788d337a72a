"""A tiny network, trained end to end on synthetic images, and all that is then done with its model."""

import json
import shutil
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
import yaml
from PIL import Image

import lvqflow
from lvqflow import ImageFeatures, ImageModel
from lvqflow.classifiers.deep.classifier import held_out_rows
from lvqflow.classifiers.files import CLASSIFIER
from lvqflow.config.resolve import resolve
from lvqflow.core.errors import InputError
from lvqflow.data.layouts.demo import DemoFaces
from lvqflow.vision.features import EXTRACTORS
from tests.support.commands import call
from tests.support.data import ROOT
from tests.support.files import arrays_of
from tests.support.networks import tiny_network
from tests.support.photographs import group, portrait, write_video
from tests.support.project import Project, read_tsv
from tests.support.scenes import views_of
from tests.support.server import Server

deep = pytest.mark.deep
RESULTS = "results/expression/own"
MODEL = f"{RESULTS}/models/pixels/deep_lvq.h5"
FIXTURE = ROOT / "tests/fixtures/format-3/network"


def tiny(folder, **settings):
    network = str(tiny_network(folder / "net", "resnet to train"))
    return {
        "preset": "deep_lvq",
        "model": network,
        "size": 48,
        "epochs": 8,
        "learning_rate": 0.05,
        "augmentation": 0.3,
    } | settings


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deep")
    project = Project(folder).with_faces(subjects=16, features=["pixels"], classifiers=[tiny(folder, epochs=20)])
    DemoFaces(subjects=6, images=42, size=[160, 120]).render(folder / "others", 1, 1)
    datasets = project.config["expression"]["datasets"]
    datasets["own"]["test_on"], datasets["others"] = ["others"], {"path": "others/manifest.tsv"}
    project.run("--cores", "2")
    return project


def as_features(study, folder, path):
    entry = {"preset": "deep_lvq", "model": str(study.folder / MODEL)}
    settings = {"datasets": {"lab": {"path": str(path)}}, "features": [entry], "classifiers": ["rslvq"]}
    return Project(folder, {"expression": settings | {"folds": 2, "sweeps": False}})


@deep
def test_it_learns_and_the_report_shows_each_prototypes_own_images(study):
    [summary], transfers = (read_tsv(study.folder / RESULTS / name) for name in ("summary.tsv", "transfer.tsv"))
    assert float(summary["accuracy"]) > 0.4  # chance is 1/7
    assert {row["adaptation"]: float(row["accuracy"]) > 0.4 for row in transfers} == {"none": True, "centre": True}

    trained, table = CLASSIFIER.read(study.folder / MODEL), arrays_of(study.folder / RESULTS / "features/pixels.h5")
    gallery, page = trained.model.gallery, study.text("results/report.html")
    c, k = np.unravel_index(gallery.wins.argmax(), gallery.wins.shape)
    distances = trained.model.head.distances(trained.model.embedding(table["X"]))[:, c, k]
    shown = page.partition(f"<b>{trained.classes[c]} #{k + 1}</b>")[2].partition("</div>")[0]
    is_held_out = held_out_rows(table["subject"], np.unique(table["label"], return_inverse=True)[1], 0)
    assert shown.partition('title="')[2].startswith(table["path"][np.where(is_held_out, np.inf, distances).argmin()])
    assert study.run() == set()


@deep
def test_the_model_answers_images_video_and_the_server_without_its_pretrained_folder(study):
    shutil.copy(study.folder / MODEL, "model.h5")
    assert "nearest_images" not in arrays_of("model.h5")
    (study.folder / "net").rename(study.folder / "away")
    try:
        answers = ImageModel.load("model.h5").predict(study.folder / "others/manifest.tsv", explain="why")
    finally:
        (study.folder / "away").rename(study.folder / "net")
    tested = [
        row for row in read_tsv(study.folder / RESULTS / "transfer_predictions.tsv") if row["adaptation"] == "none"
    ]
    assert answers.predicted.tolist() == [row["predicted"] for row in tested]
    assert answers.unfamiliar.mean() < 0.2 and answers.probability.between(0, 1).all()
    assert answers.prototype.str.rpartition(" ")[0].tolist() == answers.predicted.tolist()
    assert all(Image.open(file).width > 300 for file in answers.explanation)

    pixels = arrays_of(study.folder / "results/expression/others/features/pixels.h5")["X"]
    assert lvqflow.load("model.h5").predict(pixels).tolist() == answers.predicted.tolist()
    noise = np.random.default_rng(0).integers(0, 256, (120, 160), np.uint8)
    assert ImageModel.load("model.h5").predict(noise, eyes=[55, 50, 105, 50]).unfamiliar.item()

    scene = group((portrait(0)[0], (20, 20)), (portrait(1, "fear")[0], (420, 100)))
    write_video("clip.mp4", [scene] * 2, rate=2)
    rows = json.loads(call("predict", "model.h5", "clip.mp4", "--all-faces", "--json").stdout)
    assert [(row["frame"], row["face"]) for row in rows] == [(0, 1), (0, 2), (1, 1), (1, 2)]
    with Server("model.h5") as server:
        assert (
            server.answer(scene)["predicted"] == ImageModel.load("model.h5").predict(scene, all_faces=True).predicted[0]
        )
    assert "Holds training images: no" in call("show", "model.h5").stdout
    assert "cannot be exported" in call("export", "model.h5", "model.onnx", code=1).output


@deep
def test_its_network_gives_another_study_features_unless_that_tests_on_its_images(study, monkeypatch):
    lab = as_features(study, "lab", study.folder / "others/manifest.tsv")
    lab.run()
    assert float(read_tsv("lab/results/expression/lab/summary.tsv")[0]["accuracy"]) > 0.4
    model, table = (
        "lab/results/expression/lab/models/deep_lvq/rslvq.h5",
        "lab/results/expression/lab/features/deep_lvq.h5",
    )
    answers = ImageModel.load(model).predict(study.folder / "others/manifest.tsv", features=True)
    np.testing.assert_allclose(np.stack(answers.features), arrays_of(table)["X"], atol=1e-4)
    assert arrays_of(table)["X"].shape[1] == 6 * 7 * 32  # 41 x 56 pixels, halved three times
    assert "Prototypes on Deep LVQ features" in lab.text("results/report.html")
    for output, length in (("map", 6 * 7 * 32), ("regions", 4 * 32), ("embedding", 32)):
        extractor = EXTRACTORS.read(lab.config["expression"]["features"][0] | {"output": output})
        assert len(extractor.extract(np.zeros((147, 108), np.uint8))) == extractor.length([108, 147]) == length
    rows = read_tsv(study.folder / "others/manifest.tsv")
    in_python = ImageFeatures(lab.config["expression"]["features"][0]).transform(
        _with_eyes(study.folder / "others", rows)
    )
    np.testing.assert_allclose(in_python, arrays_of(table)["X"], atol=1e-4)

    same = as_features(study, "same", study.folder / "data/manifest.tsv")
    same.config["expression"]["registration"] = {"size": [90, 90], "left_eye": [30, 30], "right_eye": [60, 30]}
    assert same.fail().count(".jpg,exclude") == 112 and not Path("same/logs").exists()
    assert "112 of the 112" in call("check", "same/config.yaml", code=1).output

    mixed = shutil.copytree(study.folder / "others", "mixed")
    copy = read_tsv(study.folder / "data/manifest.tsv")[5]
    Image.open(study.folder / "data" / copy["path"]).save("mixed/again.jpg", quality=70)
    with Path(mixed, "manifest.tsv").open("a") as manifest:
        print(*(copy | {"path": "again.jpg", "subject": "new"}).values(), sep="\t", file=manifest)
    resaved = as_features(study, "resaved", Path(mixed, "manifest.tsv").absolute())
    lines = [line for line in resaved.fail().splitlines() if line.endswith(",exclude")]
    assert lines == ["path,exclude", "again.jpg,exclude"]
    Path("resaved/out.csv").write_text("\n".join(lines))
    resaved.config["expression"]["datasets"]["lab"]["corrections"] = "out.csv"
    resaved.run("results/expression/lab/summary.tsv")

    moved = (study.folder / MODEL).rename(Path("moved.h5").absolute())
    try:
        shutil.copy(study.folder / "results/expression/others/models/pixels/deep_lvq.h5", study.folder / MODEL)
        with pytest.raises(InputError, match="trained anew"):
            ImageModel.load(model).predict(portrait()[0])
        monkeypatch.setenv("LVQFLOW_WEIGHTS", str(moved))
        again = ImageModel.load(model).predict(study.folder / "others/manifest.tsv")
        assert again.predicted.tolist() == answers.predicted.tolist()
    finally:
        moved.replace(study.folder / MODEL)


def _with_eyes(folder, rows):
    import pandas as pd

    table = pd.DataFrame(rows).drop(columns=["subject", "label"]).set_index("path").astype(float).reset_index()
    return table.assign(path=[str(folder / path) for path in table.path])


@deep
def test_a_killed_holdout_of_colour_pictures_resumes_to_the_same_model(tmp_path):
    for number in range(90):
        folder = Path("things", "test" if number >= 72 else "train", str(number % 3))
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(views_of(number % 3, 1, number / 90)[0]).save(folder / f"{number}.png")
    things = {"layout": "folders", "path": str(tmp_path / "things"), "no_subjects": True, "protocol": "holdout"}
    classifiers = [tiny(tmp_path, epochs=40, keep_images=True, size=32)]
    config = {"classification": {"datasets": {"things": things}, "features": ["pixels"], "classifiers": classifiers}}
    whole, killed, result = Project("whole", config), Project("killed", config), "results/classification/things/"
    whole.run(result + "summary.tsv", "--cores", "2")
    assert float(read_tsv(whole.folder / result / "summary.tsv")[0]["accuracy"]) > 0.9
    assert "minute(s) here" in call("check", "whole/config.yaml").stdout

    process = killed.start(result + "summary.tsv", "--cores", "1")
    while not list(killed.folder.rglob("checkpoints/*.h5")):
        assert process.poll() is None
        time.sleep(0.01)
    process.kill()
    process.communicate()
    killed.run("--unlock")
    killed.run(result + "summary.tsv", result + "models/pixels/deep_lvq.h5", "--cores", "1")
    log = killed.text("logs/classification/things/folds/pixels/deep_lvq/0.log")
    assert "resuming after pass" in log and "pass 1 of 40:" not in log and "pass 40 of 40:" in log
    assert killed.text(result + "predictions.tsv") == whole.text(result + "predictions.tsv")

    gallery = CLASSIFIER.read(killed.folder / result / "models/pixels/deep_lvq.h5").model.gallery
    table, row = arrays_of(killed.folder / result / "features/pixels.h5"), gallery.nearest.max()
    assert set(table["split"][gallery.nearest[gallery.nearest >= 0]]) == {"train"}
    shown = Image.fromarray(table["X"][row].reshape(64, 64, 3)).resize((32, 32), Image.Resampling.BILINEAR)
    np.testing.assert_array_equal(gallery.images[gallery.nearest == row][0], shown)


@deep
def test_the_released_model_answers_as_it_did():
    faces = [portrait(person, label) for person, label in ((40, "joy"), (41, "fear"), (42, "anger"))]
    model, expected = ImageModel.load(FIXTURE / "deep_lvq.h5"), json.loads((FIXTURE / "answers.json").read_text())
    for (image, eyes), row in zip(faces, expected, strict=True):
        found = model.predict(image, eyes=list(eyes)).iloc[0]
        assert (found.predicted, found.unfamiliar) == (row["predicted"], row["unfamiliar"])
        assert found.probability == pytest.approx(row["probability"], abs=0.02)


def test_the_released_model_opens_whole_without_torch():
    assert "Network:" in call("show", FIXTURE / "deep_lvq.h5").stdout
    ImageModel.load(FIXTURE / "deep_lvq.h5").save("again.h5")
    old, new = arrays_of(FIXTURE / "deep_lvq.h5"), arrays_of("again.h5")
    assert all(np.array_equal(new[name], values) for name, values in old.items())
    with h5py.File("again.h5") as file:
        assert {each.dtype.kind for each in file.values()} <= set("fiuS")


def test_without_torch_the_remedy_is_named(monkeypatch):
    monkeypatch.setattr("lvqflow.vision.features.weights.find_spec", lambda name: None)
    monkeypatch.setattr("lvqflow.vision.trained.network.find_spec", lambda name: None)
    Path("config.yaml").write_text("expression: {features: [pixels], classifiers: [deep_lvq]}")
    assert '".[deep]"' in call("check", code=1).output
    portrait()[0].save("face.png")
    assert '".[deep]"' in call("predict", FIXTURE / "deep_lvq.h5", "face.png", code=1).output


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("expression: {classifiers: [deep_lvq]}", "features: [pixels]"),
        ("expression: {features: [pixels, hog], classifiers: [deep_lvq]}", "cannot take hog"),
        ("classification: {datasets: {t: {layout: table, path: t.csv}}, classifiers: [deep_lvq]}", "t is a table"),
        ("expression: {features: [pixels], classifiers: [{preset: deep_lvq, reduce: 9}]}", "reduce"),
        ("expression: {features: [pixels], classifiers: [{preset: deep_lvq, steepness: 9}]}", "no effect"),
    ],
)
def test_what_cannot_work_is_refused_in_the_config(text, words):
    with pytest.raises(InputError) as refusal:
        resolve(yaml.safe_load(text))
    assert words in str(refusal.value)


@deep
@pytest.mark.parametrize(
    ("file", "words"),
    [("none.h5", "no file"), (ROOT / "tests/fixtures/format-3/models/rslvq.h5", "no trained network")],
)
def test_only_a_trained_network_gives_features(file, words):
    with pytest.raises(InputError, match=words):
        EXTRACTORS.read({"preset": "deep_lvq", "model": str(file)}).fingerprint()
