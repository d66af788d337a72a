import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import lvqflow
from lvqflow.cli import main
from lvqflow.cli.check import check_config
from lvqflow.core.errors import InputError
from lvqflow.evaluation.stream import StreamResult
from lvqflow.inference.describing import load_model
from lvqflow.lifelong.state import Stream
from lvqflow.storage import work_files
from tests.support.commands import call
from tests.support.data import write_noise
from tests.support.files import arrays_of
from tests.support.project import Project, read_tsv

COMMAND = str(Path(sys.executable).with_name("lvqflow"))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("study")).with_objects(learners=["clvq", "clvq_plus"])
    project.with_faces(features=["best"], classifiers=["rslvq", "svm"])
    project.run("lifelong", *(f"results/expression/own/models/best/{name}.h5" for name in ("rslvq", "svm")))
    return project.folder


def face(study, number=0):
    row = read_tsv(study / "data/manifest.tsv")[number]
    return study / "data" / row["path"], "--eyes", *list(row.values())[3:]


def views(study, name):
    return sorted((study / "data").glob(f"{name}__*"))


@pytest.mark.parametrize("command", main.commands)
def test_help_has_an_example(command):
    assert f"lvqflow {command} " in call(command, "--help").output.partition("Example")[2]


def test_the_example_table_comes_with_its_data_unless_there_is_a_file(monkeypatch):
    call("init", "clinic", "--example", "table")
    monkeypatch.chdir("clinic")
    assert "malignant: 212 rows" in call("check").output
    Path("config.yaml").unlink()
    Path("tumours.csv").write_text("mine")
    call("init", ".", "--example", "table")
    assert Path("tumours.csv").read_text() == "mine"


def test_init_writes_a_config_that_checks_and_never_overwrites(monkeypatch):
    call("init", "new study", "--example", "coil100")
    assert Path("new study/config/examples/coil100_labels.csv").is_file()
    assert "exists already" in call("init", "new study", code=1).stderr
    call("init", "starter")
    monkeypatch.chdir("starter")
    assert "No problems" in call("check").output
    planned = subprocess.run([COMMAND, "run", "--dry-run", "--quiet", "rules"], capture_output=True, text=True)
    assert planned.returncode == 0
    assert ("classify" in planned.stdout, "scenario" in planned.stdout) == (True, False)


def test_check_summarises_and_lists_all_problems_at_once(study, monkeypatch):
    shutil.copytree(study / "data", "data")
    assert "28 images, 4 subjects, 7 classes" in call("check", study / "config.yaml").output
    Path("data/s001_01_anger.jpg").unlink()
    Path("data/test001__000.png").write_text("broken")
    Project(".").edit("data/manifest.tsv", "\tjoy\t", "\tJoy\t")
    problems = call("check", "--configfile", study / "config.yaml", code=1).stderr
    assert all(
        part in problems for part in ("3 problem", "row 2: there is no file", "only in case", "test001__000.png")
    )


def test_predict_computes_exactly_the_stored_features(study):
    [row] = json.loads(
        call("predict", study / "results/expression/own/models/best/rslvq.h5", *face(study, 5), "--features").stdout
    )
    stored = arrays_of(study / "results/expression/own/features/best.h5")
    np.testing.assert_array_equal(row["features"], stored["X"][5])
    assert row["predicted"] == stored["label"][5]
    assert row["uncalibrated_probability"] == max(row["scores"].values())

    model = study / "results/lifelong/own/models/clvq.h5"
    rows = json.loads(call("predict", model, *views(study, "train001"), "--features").stdout)
    X = arrays_of(study / "results/lifelong/own/features.h5")["X"][:3]
    np.testing.assert_array_equal([row["features"] for row in rows], X)
    assert [list(row["scores"].values()) for row in rows] == lvqflow.load(model).predict(X).tolist()


@pytest.mark.parametrize(("name", "score"), [("rslvq", "uncalibrated_probability"), ("svm", "margin")])
def test_predict_abstains_and_explains(study, name, score):
    model = study / f"results/expression/own/models/best/{name}.h5"
    Path("table").write_text(call("predict", model, *face(study), "--abstain-below", 1, "--explain", "why").stdout)
    [row] = read_tsv("table")
    assert (row["predicted"], row["abstained"], float(row[score]) > 0) == ("", "True", True)
    assert np.ptp(np.asarray(Image.open(row["explanation"]), int), axis=2).max() > 50


@pytest.mark.parametrize("name", ["rslvq", "svm"])
def test_abstention_goes_by_the_calibrated_probability(study, name):
    asked = "predict", study / f"results/expression/own/models/best/{name}.h5", *face(study), "--json"
    [row] = json.loads(call(*asked).stdout)
    assert row["probability"] != row["uncalibrated_probability"]
    for change, abstained in ((-1e-9, False), (1e-9, True)):
        [answer] = json.loads(call(*asked, "--abstain-below", row["probability"] + change).stdout)
        assert answer["abstained"] is abstained
    assert "probability" in call(*asked, "--abstain-below", 80, code=1).stderr


def test_unusable_images_and_models_have_their_exit_codes(study):
    model = study / "results/lifelong/own/models/clvq.h5"
    result = call("predict", model, "absent.png", views(study, "test001")[0], code=3)
    assert len(result.stdout.splitlines()) == 3
    assert "absent.png: unreadable" in result.stderr
    write_noise("noise.png")
    assert "no face" in call("predict", study / "results/expression/own/models/best/svm.h5", "noise.png", code=3).stderr
    assert "noise.png is damaged" in call("predict", "noise.png", "noise.png", code=1).stderr
    call("teach", model, "noise.png", code=2)


@pytest.mark.parametrize("name", ["clvq", "clvq_plus"])
def test_teaching_with_reloads_equals_one_stream(study, name):
    shutil.copy(study / f"results/lifelong/own/models/{name}.h5", "model.h5")
    start, table = load_model("model.h5"), arrays_of(study / "results/lifelong/own/features.h5")
    lessons = {"test001": ("zebra,Red", "blue"), "test002": ("apple", "zebra, red"), "test003": ("zebra", "apple")}
    for thing, (yes, no) in lessons.items():
        call("teach", "model.h5", *views(study, thing), "--is", yes, "--is-not", no)

    # One learner that has all categories from the start, and sees the workflow's stream and then the lessons.
    names = sorted([*start.categories, "apple", "zebra"])
    whole = start.learner.begin(Stream(table["X"].shape[1], len(names), start.state.window, 0))
    for thing in work_files.read(study / f"results/lifelong/own/work/streams/{name}/0.h5", StreamResult).order:
        labels = dict(zip(start.categories, table["T"][table["object"] == thing][0], strict=True))
        lessons = lessons | {thing: labels}
    order = [*list(lessons)[3:], *list(lessons)[:3]]
    for thing in order:
        labels = lessons[thing]
        if isinstance(labels, tuple):
            labels = {
                c.strip().lower(): sign for sign, text in zip((1, -1), labels, strict=True) for c in text.split(",")
            }
        whole.learn(
            start.prepared(table["X"][table["object"] == thing]), np.tile([labels.get(c, 0) for c in names], (3, 1))
        )
    taught = load_model("model.h5")
    assert taught.categories == names
    for key, array in vars(whole).items():
        np.testing.assert_allclose(vars(taught.state)[key], array, atol=1e-9, err_msg=key)


@pytest.mark.slow
def test_simultaneous_lessons_are_all_kept_and_a_bad_one_changes_nothing(study):
    shutil.copy(study / "results/lifelong/own/models/clvq.h5", "model.h5")
    lessons = [[COMMAND, "teach", "model.h5", *views(study, f"test00{n}") * 40, "--is", f"new{n}"] for n in (1, 2, 3)]
    assert [process.wait() for process in list(map(subprocess.Popen, lessons))] == [0, 0, 0]
    assert {"new1", "new2", "new3"} <= set(lvqflow.load("model.h5").categories_)
    before = Path("model.h5").read_bytes()
    assert "absent.png" in call("teach", "model.h5", "absent.png", "--is", "red", code=1).stderr
    assert Path("model.h5").read_bytes() == before


def test_check_names_a_mistyped_label(tmp_path):
    (tmp_path / "config.yaml").write_text("expression: {classifiers: [{preset: svm, class_weight: {Fear: 2}}]}")
    with pytest.raises(InputError, match=r"'Fear'.*'fear'"):
        check_config("config.yaml", print)


def test_check_warns_of_an_svm_that_would_take_hours(tmp_path):
    said = []
    for images in (14_000, 14_001):
        (tmp_path / "config.yaml").write_text(f"expression: {{datasets: {{a: {{layout: demo, images: {images}}}}}}}")
        check_config("config.yaml", said.append)
    assert [bool(re.search("svm.*hours", text)) for text in said if "synthetic" in text] == [False, True]
