"""Applying a study's models to photographs, by the command, `ImageModel` and `ImageFeatures`."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import lvqflow
from lvqflow import ImageFeatures, ImageModel
from lvqflow.core.preprocessing import Registration
from lvqflow.vision.faces import crop_face
from tests.support.commands import call
from tests.support.data import ROOT, landmark_file, write_noise
from tests.support.files import arrays_of
from tests.support.photographs import group, portrait, write_video
from tests.support.project import Project, read_tsv

COMMAND = str(Path(sys.executable).with_name("lvqflow"))
PEOPLE, LABELS = (0, 1, 3, 4, 5, 6), ("joy", "surprise")
EYES = ["left_eye_x", "left_eye_y", "right_eye_x", "right_eye_y"]
BOX = ["left", "top", "right", "bottom"]
SMALL = (160, 120)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """`found` has a turned face, a faint one, a pair and no face. `crops` is framed unlike the paper's crops."""
    folder, rows = tmp_path_factory.mktemp("photographs"), []
    wide = Registration(size=[120, 120], left_eye=[40, 50], right_eye=[80, 50])
    (folder / "crops").mkdir()
    for person in PEOPLE:
        for label in LABELS:
            (image, eyes), name = portrait(person, label), f"{person}{label}.png"
            Image.fromarray(crop_face(image, wide, eyes).crop).save(folder / "crops" / name)
            image.rotate(90 * (name == "1joy.png"), expand=True).save(folder / name)
            rows.append((name, person, label))
    table = pd.DataFrame(rows, columns=["path", "subject", "label"])
    table.to_csv(folder / "crops/manifest.csv", index=False)
    Image.new("L", SMALL).save(folder / "crops/black.png")
    table.replace("0joy.png", "black.png").to_csv(folder / "crops/with_a_blank.csv", index=False)
    group((portrait(0, "fear")[0], (0, 0)), (portrait(1, size=(240, 184))[0], (400, 100))).save(folder / "pair.png")
    portrait(2, "anger", SMALL)[0].save(folder / "faint.png")
    write_noise(folder / "noise.png")
    others = pd.DataFrame({"path": ["pair.png", "faint.png", "noise.png"], "subject": 0, "label": "joy"})
    pd.concat([table, others]).to_csv(folder / "manifest.csv", index=False)

    datasets = {"found": {"path": "manifest.csv"}, "crops": {"path": "crops/manifest.csv", "cropped": True}}
    datasets["with_a_blank"] = {"path": "crops/with_a_blank.csv", "cropped": True}
    settings = {"features": ["lbp"], "classifiers": ["rslvq"], "folds": 3, "sweeps": False, "max_rejected": 0.1}
    robustness = {"jitter": [0.001], "resolution": []}
    Project(folder, {"expression": settings | {"datasets": datasets, "robustness": robustness}}).run()
    return folder


def model_of(study, dataset="found"):
    return study / f"results/expression/{dataset}/models/lbp/rslvq.h5"


def table_of(result):
    return pd.read_csv(io.StringIO(result.stdout), sep="\t")


def test_the_study_keeps_each_face_and_flags_the_doubtful(study):
    results = study / "results/expression/found"
    faces = {row["path"]: row for row in read_tsv(results / "faces.tsv")}
    assert len(faces) == 14
    assert {path: row["turn"] for path, row in faces.items() if row["turn"] != "0"} == {"1joy.png": "270"}
    assert (faces["pair.png"]["faces"], faces["faint.png"]["doubtful"]) == ("2", "True")
    [rejected] = read_tsv(results / "rejected.tsv")
    assert rejected["path"] == "noise.png" and "no face" in rejected["reason"]
    shown = (study / "results/report.html").read_text().partition("Faces to check</h3>")[2].partition("<h3>")[0]
    assert all(text in shown for text in ("faint.png", "turned by 270", "the largest of 2", "<img"))
    assert "0joy.png" not in shown
    assert "black.png (blank)" in (study / "logs/expression/with_a_blank/register.log").read_text()
    assert not (study / "results/expression/crops/faces.tsv").exists()


def test_jitter_starts_from_the_turned_image(study):
    work = study / "results/expression/found/work"
    [jittered] = work.glob("disturbed/crops/*.h5")
    difference = arrays_of(jittered)["pixels"].astype(int) - arrays_of(work / "crops.h5")["pixels"]
    assert np.abs(difference).mean(axis=(1, 2)).max() < 1


@pytest.mark.filterwarnings("ignore:Images that may show no face")
def test_study_command_and_python_agree(study):
    stored = arrays_of(study / "results/expression/found/features/lbp.h5")
    files = [str(study / path) for path in stored["path"]]
    printed = pd.DataFrame(json.loads(call("predict", model_of(study), *files, "--features").stdout))
    returned = ImageModel.load(model_of(study)).predict(files, features=True, cores=1)
    for features in (
        printed.pop("features").tolist(),
        returned.pop("features").tolist(),
        ImageFeatures().transform(files),
    ):
        np.testing.assert_array_equal(features, stored["X"])
    pd.testing.assert_frame_equal(printed, returned, check_like=True, check_exact=True)
    faces = pd.read_csv(study / "results/expression/found/faces.tsv", sep="\t").drop(columns="path")
    pd.testing.assert_frame_equal(returned[faces.columns], faces)
    pipeline = make_pipeline(ImageFeatures("lbp"), lvqflow.load(model_of(study)))
    assert pipeline.predict(files[:4]).tolist() == returned.predicted[:4].tolist()


def test_a_folder_gives_its_images_in_order_and_a_bad_one_costs_its_row(study):
    Path("new/deeper").mkdir(parents=True)
    for name in ("a.png", "deeper/c.png", "caf\udce9.png"):
        shutil.copy(study / "0joy.png", f"new/{name}")
    for name in ("b.png", "a.png:Zone.Identifier", ".DS_Store", "Thumbs.db"):
        Path("new", name).write_text("no image")
    result = subprocess.run([COMMAND, "predict", model_of(study), "new", "absent"], capture_output=True)
    rows = [line.split("\t") for line in os.fsdecode(result.stdout).splitlines()[1:]]
    assert [row[0] for row in rows] == ["new/a.png", "new/b.png", "new/caf\udce9.png", "new/deeper/c.png", "absent"]
    assert [row[1] for row in rows] == ["joy", "", "joy", "joy", ""]
    assert (result.returncode, result.stderr.count(b"Error: ")) == (3, 2)
    Path("empty").mkdir()
    assert "holds no images" in call("predict", model_of(study), "empty", code=1).stderr


def test_rows_come_before_the_end_and_a_closed_pipe_is_no_error(study):
    command = [COMMAND, "predict", model_of(study), *["0joy.png"] * 20_000]
    with subprocess.Popen(command, cwd=study, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert [next(process.stdout).split("\t")[1] for _ in range(2)] == ["predicted", "joy"]
        process.stdout.close()
        assert "Traceback" not in process.stderr.read()


def test_a_manifest_brings_its_eyes_and_is_scored(study):
    rows = []
    for label in LABELS:
        found = crop_face(portrait(0, label)[0], Registration(), None, str(landmark_file()))
        rows.append((study / f"0{label}.png", label, *np.round(found.eyes.ravel())))
    rows += [(rows[0][0], label, *rows[0][2:]) for label in ("surprise", "bored")] + [("absent.png", *rows[0][1:])]
    table = pd.DataFrame(rows, columns=["path", "label", *EYES]).astype({"path": str})
    table.rename(columns={"path": "File name", "label": "Emotion"}).to_csv("new.csv", sep=";", index=False)
    result = call("predict", model_of(study), "new.csv", "--features", code=3)
    assert re.search(r"0\.667\D+2 of 3\D+balanced\D+0\.750", result.stderr)
    assert re.search(r"1 \D*label\D+1 unusable", result.stderr)
    printed = json.loads(result.stdout)
    assert [row["label"] for row in printed] == table.label.tolist()
    np.testing.assert_array_equal([row["features"] for row in printed[:2]], ImageFeatures().transform(table[:2]))
    assert not np.array_equal(printed[0]["features"], ImageFeatures().transform(table.path[:1])[0])


def test_all_faces_of_a_video(study):
    joy, surprise = (portrait(0, "joy")[0], (0, 0)), (portrait(1, "surprise", (240, 184))[0], (400, 100))
    write_video("clip.mp4", [group(joy)] * 5 + [group(joy, surprise)] * 5 + [group()], rate=10)
    rows = table_of(call("predict", model_of(study), "clip.mp4", "--all-faces", "--every", 0.5, code=3))
    assert (rows.frame.tolist(), rows.time.tolist()) == ([0, 5, 5, 10], [0, 0.5, 0.5, 1])
    assert (rows.face[:3].tolist(), rows.predicted[:3].tolist()) == ([1, 1, 2], ["joy", "joy", "surprise"])
    assert rows.right[1] < 320 < 400 < rows.left[2]
    assert "no face" in rows.error[3]


def test_a_model_of_crops_says_when_it_needs_to_detect_and_then_frames_alike(study, caplog):
    model, names = ImageModel.load(model_of(study, "crops")), ["0joy.png", "0surprise.png", "3joy.png"]
    crops = model.predict([study / "crops" / name for name in names], features=True)
    assert not crops.unfamiliar.any() and not caplog.text
    photographs = [group((Image.open(study / name), (200, 50))) for name in names]
    assert model.predict(photographs).unfamiliar.all()
    assert caplog.text.count("--detect") == 1

    detected = model.predict(photographs, detect=True, features=True)
    assert detected.predicted.tolist() == crops.predicted.tolist() == ["joy", "surprise", "joy"]
    as_the_paper = ImageFeatures().transform(photographs)
    distances = [
        np.linalg.norm(np.stack(crops.features) - X, axis=1) for X in (np.stack(detected.features), as_the_paper)
    ]
    assert (distances[0] < 0.8 * distances[1]).all()
    np.testing.assert_array_equal(
        ImageFeatures(cropped=True).transform([study / "crops" / name for name in names]), np.stack(crops.features)
    )


def test_an_old_model_answers_without_a_probability(study):
    rows = table_of(call("predict", ROOT / "tests/fixtures/format-1/models/rslvq.h5", study / "1joy.png"))
    assert not {"probability", "unfamiliar"} & set(rows)
    assert rows.turn.tolist() == [270] and rows.predicted.notna().all()


def test_an_extractor_that_fails_on_one_image_costs_that_row(study, monkeypatch):
    model = ImageModel.load(model_of(study, "crops"))
    kind = type(model._predictor._classifier._extractor)
    extract = kind.checked_batch

    def fails_on_black(self, crops):
        if not all(crop.any() for crop in crops):
            raise ZeroDivisionError
        return extract(self, crops)

    monkeypatch.setattr(kind, "checked_batch", fails_on_black)
    rows = model.predict([study / "crops/0joy.png", np.zeros((40, 40), np.uint8), study / "crops/0surprise.png"])
    assert rows.predicted.fillna("").tolist() == ["joy", "", "surprise"]
    assert re.search("lbp.*ZeroDivisionError", rows.error[1])
    assert rows[~rows.unfamiliar].faces.tolist() == [1, 1]


def test_mixed_up_arguments_are_named(study):
    assert "model comes first" in call("predict", study / "0joy.png", model_of(study), code=1).stderr
    with pytest.raises(ValueError, match="column of paths"):
        ImageModel.load(model_of(study)).predict(pd.DataFrame({"path": ["a.png"]}))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--every", "-1"], "seconds between frames"),
        (["--cores", "0"], "1 or more"),
        (["--all-faces", "--eyes", "1", "1", "9", "1"], "not for --all-faces"),
    ],
)
def test_options_that_make_no_sense_are_refused(study, options, message):
    assert message in call("predict", model_of(study), study / "0joy.png", *options, code=1).stderr


def test_image_features_in_a_pipeline_and_their_errors(study):
    table = pd.read_csv(study / "crops/manifest.csv")
    files = [study / "crops" / path for path in table.path]
    pipeline = clone(make_pipeline(ImageFeatures("hog", cropped=True, size=(64, 64)), lvqflow.RSLVQ(random_state=0)))
    assert pipeline.fit(files, table.label).score(pd.DataFrame({"file": files}), table.label) == 1
    assert len(pipeline[0].get_feature_names_out()) == pipeline[-1].n_features_in_
    with pytest.raises(ValueError, match=r"noise\.png: no face found"):
        ImageFeatures().transform([study / "0joy.png", study / "noise.png"])
    with pytest.warns(UserWarning, match=r"faint\.png"):
        ImageFeatures().transform([study / "faint.png"])
    with pytest.raises(ValueError, match="lbq"):
        ImageFeatures("lbq").fit(files)
