"""A whole run on tables and on images that are not faces."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import balanced_accuracy_score, f1_score, roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import lvqflow
from lvqflow.cli import main
from tests.support.files import arrays_of
from tests.support.numbers import features_of, number_frame, write_swatches
from tests.support.project import Project

UNITS, OTHER = number_frame().assign(sex=["f", "<m>"] * 36), number_frame(seed=1)
RBF = make_pipeline(StandardScaler(), SVC(C=10))
STUDY = {
    "datasets": {
        "units": {"layout": "table", "path": "data/units.csv", "repeats": 2, "breakdown": ["sex"], "test_on": ["a b"]},
        "a b": {"layout": "table", "path": "data/other.csv", "protocol": "holdout"},
        "swatches": {"layout": "folders", "path": "data/swatches", "no_subjects": True, "protocol": "holdout"},
    },
    "features": ["hog", {"name": "both", "join": ["colour", "hog"]}],
    "classifiers": [
        {"preset": "rslvq", "reduce": 4},
        {"name": "rbf", "sklearn": "sklearn.svm.SVC", "params": {"C": 10}, "scale": True},
    ],
    "folds": 3,
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("classification"), {"classification": STUDY})
    data = project.folder / "data"
    write_swatches(data / "swatches/train")
    write_swatches(data / "swatches/test", seed=1)
    shutil.copy(data / "swatches/train/red/0.png", data / "swatches/test/red/copy.png")
    UNITS.to_csv(data / "units.csv", index=False)
    OTHER.to_csv(data / "other.csv", index=False)
    project.run()
    return project


def result(project, path, **keys):
    [file] = (project.folder / "results/classification").glob(path)
    table = pd.read_csv(file, sep="\t")
    for column, value in keys.items():
        table = table[table[column] == value]
    return table


@pytest.mark.parametrize("repeat", [0, 1])
def test_predictions_are_exactly_those_of_cross_val_predict(project, repeat):
    answers = result(project, "units/predictions.tsv", features="table", classifier="rbf")
    answers = answers[answers.fold // 3 == repeat].set_index("path").loc[UNITS.id]
    arguments = RBF, features_of(UNITS), UNITS.label
    folds = PredefinedSplit(answers.fold)
    assert answers.predicted.tolist() == cross_val_predict(*arguments, cv=folds).tolist()
    expected = cross_val_predict(*arguments, cv=folds, method="decision_function")
    np.testing.assert_allclose(answers[["score_a", "score_b", "score_c"]], expected, rtol=1e-9)
    assert answers.groupby("subject").fold.nunique().max() == 1


def test_scores_follow_from_the_predictions(project):
    answers = result(project, "units/predictions.tsv", classifier="rslvq").merge(
        UNITS[["id", "sex"]], left_on="path", right_on="id"
    )
    summary = result(project, "units/summary.tsv", classifier="rslvq").iloc[0]
    assert summary.macro_f1 == pytest.approx(f1_score(answers.label, answers.predicted, average="macro"))
    assert summary.roc_auc == pytest.approx(
        roc_auc_score(answers.label, answers.filter(like="score_"), multi_class="ovr")
    )
    by_sex = (answers.label == answers.predicted).groupby(answers.sex).mean().to_dict()
    assert result(project, "units/breakdown.tsv", classifier="rslvq").set_index(
        "value"
    ).accuracy.to_dict() == pytest.approx(by_sex)
    assert result(project, "units/differences.tsv")[["classifier", "other"]].to_numpy().tolist() == [["rslvq", "rbf"]]


def test_transfer_table(project):
    table = result(project, "units/transfer.tsv", classifier="rbf", test="a b")
    assert " ".join(table.columns).startswith("features classifier test adaptation accuracy balanced_accuracy")
    X, new = features_of(UNITS), features_of(OTHER)
    expected = [
        balanced_accuracy_score(OTHER.label, RBF.fit(train, UNITS.label).predict(test))
        for train, test in ((X, new), (X - X.mean(0), new - new.mean(0)))
    ]
    assert (table.adaptation.tolist(), table.balanced_accuracy.tolist()) == (
        ["none", "centre"],
        pytest.approx(expected),
    )


def test_holdout_stores_the_model_that_it_tested_and_no_estimator(project):
    [model] = (project.folder / "results/classification").glob("a-b-*/models/table/*")
    answers, tested = result(project, "a-b-*/predictions.tsv", classifier="rslvq"), OTHER[OTHER.split == "test"]
    assert (model.name, answers.path.tolist()) == ("rslvq.h5", tested.id.tolist())
    before_calibration = np.exp(lvqflow.load(model).decision_function(tested.iloc[:, 4:]))
    np.testing.assert_allclose(before_calibration, answers.filter(like="score_"))


def test_colour_is_kept_and_the_copy_is_counted(project):
    summary = result(project, "swatches/summary.tsv", classifier="rslvq").set_index("features")
    assert summary.accuracy["hog"] < 0.7 < summary.accuracy["both"] == 1
    answers = result(project, "swatches/predictions.tsv", classifier="rslvq", features="hog")
    assert (answers.path[answers["copy"] == 1].tolist(), summary.copies["hog"]) == (["test/red/copy.png"], 1)
    originals = answers[answers["copy"] == 0]
    assert summary.accuracy_without_copies["hog"] == pytest.approx((originals.label == originals.predicted).mean())


def test_predict_repeats_the_studys_features(project):
    folder = project.folder / "results/classification/swatches"
    table = arrays_of(folder / "features/both.h5")
    image = project.folder / "data/swatches" / table["path"][0]
    command = ["predict", str(folder / "models/both/rslvq.h5"), str(image), "--features", "--explain", "why"]
    [row] = json.loads(CliRunner().invoke(main, command, catch_exceptions=False).stdout)
    assert (row["predicted"], row["features"], "faces" in row) == (table["label"][0], table["X"][0].tolist(), False)


def test_report_speaks_of_no_faces_and_says_what_centring_uses(project):
    page = re.sub(r'src="data:[^"]*"', "", project.text("results/report.html"))
    assert re.findall(r"(?i)\bfac(?:e|ial)|expression|cohn|\beye|people|person|the paper|<m>", page) == []
    for text in (
        "unlabelled test images",
        "1 of the tested images are copies",
        "&lt;m&gt;",
    ):
        assert text in page


@pytest.mark.slow
def test_only_what_a_change_affects_is_redone(project, tmp_path):
    project = project.copy(tmp_path / "copy")
    assert project.run() == set()
    study = project.config["classification"]
    (project.folder / "own.py").write_text("from sklearn.svm import SVC\nclass Mine(SVC): ...\n")
    study["classifiers"][1]["sklearn"] = "own.Mine"
    assert not any("rslvq" in job or "features" in job for job in project.run())
    project.edit("own.py", "...", "\n  def predict(self, X): return ['a'] * len(X)")
    assert "classification/units/folds/table/rbf/0" in project.run("results/classification/units/summary.tsv")
    assert result(project, "units/summary.tsv", classifier="rbf").accuracy.item() == pytest.approx(1 / 3)

    study["classifiers"][1]["sklearn"] = "sklearn.svm.SVC"
    project.run()
    number_frame(seed=2).to_csv(project.folder / "data/other.csv", index=False)
    jobs = project.run()
    assert any("units/transfer/" in job for job in jobs)
    assert not any("units/folds/" in job or "swatches" in job for job in jobs)
    project.assert_equals_clean_build()
