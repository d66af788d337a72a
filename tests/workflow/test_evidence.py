"""A whole run on a clinical table, with all the evidence that it can give."""

import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import roc_auc_score, roc_curve

import lvqflow
from lvqflow.cli import main
from tests.support.browser import assert_fits_everywhere, needs_chromium
from tests.support.numbers import cohort, features_of
from tests.support.project import Project

TABLE, MARKERS = cohort(3, shift=2, subjects=48, visits=2, columns=5)
TABLE["split"] = np.where(TABLE.index < 64, "train", "test")
CLINIC = {"layout": "table", "path": "data/clinic.csv", "positive": "ILL", "specificity": 0.9}
STUDY = {
    "datasets": {"clinic": CLINIC},
    "classifiers": ["gmlvq", "logistic_regression"],
    "folds": 3,
    "metric": "roc_auc",
    "permutations": 19,
    "learning_curve": True,
}


def project_on(folder, table, study):
    project = Project(folder, {"classification": study})
    (project.folder / "data").mkdir()
    table.to_csv(project.folder / "data/clinic.csv", index=False)
    project.run()
    return project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return project_on(tmp_path_factory.mktemp("evidence"), TABLE.drop(columns="split"), STUDY)


def result(project, name, classifier="gmlvq"):
    table = pd.read_csv(project.folder / f"results/classification/clinic/{name}.tsv", sep="\t")
    return table[table["classifier"] == classifier]


def test_the_markers_lead_by_name(project):
    assert set(result(project, "relevances")["feature"][:2]) == MARKERS
    for classifier in STUDY["classifiers"]:
        assert set(result(project, "importances", classifier)["feature"][:2]) == MARKERS
    prototypes = result(project, "prototypes").pivot(index="label", columns="feature", values="prototype")
    means = TABLE.groupby("label")[prototypes.columns].mean()
    assert ((prototypes - means).abs() < TABLE[prototypes.columns].std()).all(axis=None)


def test_curves_and_rates_follow_from_the_answers_and_these_from_the_thresholds(project):
    answers, choices = result(project, "predictions"), result(project, "choices")
    thresholds = choices.set_index("fold")["value"][answers["fold"]].to_numpy(float)
    is_ill, is_called = answers["label"] == "ill", answers["score_ill"] > thresholds
    assert is_called.equals(answers["predicted"] == "ill") and not is_called.equals(answers["score_ill"] > 0.5)

    found = result(project, "diagnosis").query("label == 'ill'").set_index("measure")["value"]
    assert found["sensitivity"] == pytest.approx(is_called[is_ill].mean())
    assert found["specificity"] == pytest.approx(1 - is_called[~is_ill].mean())
    assert found["ppv"] == pytest.approx(is_ill[is_called].mean())
    assert found["npv"] == pytest.approx(1 - is_ill[~is_called].mean())
    curve, (false, true, _) = result(project, "roc").query("label == 'ill'"), roc_curve(is_ill, answers["score_ill"])
    np.testing.assert_allclose(curve["sensitivity"], np.interp(1 + 1e-9 - curve["specificity"], false, true), atol=1e-6)


def test_the_metric_is_that_of_every_score(project):
    areas = [
        roc_auc_score(own["label"] == "ill", own["score_ill"])
        for own in (result(project, "predictions", name) for name in STUDY["classifiers"])
    ]
    assert result(project, "differences")["difference"].item() == pytest.approx(areas[0] - areas[1])
    for name in ("summary", "permutation", "learning_curve"):
        assert result(project, name)["score"].iloc[-1] == pytest.approx(areas[0])
    assert result(project, "permutation")["p"].item() == 1 / 20
    curve = result(project, "learning_curve")
    assert curve["subjects"].is_monotonic_increasing and curve["subjects"].iloc[-1] == 32
    np.testing.assert_allclose(curve["gain"], areas[0] - curve["score"], atol=1e-8)


def test_the_stored_model_keeps_its_threshold(project):
    file = project.folder / "results/classification/clinic/models/table/gmlvq.h5"
    shown = CliRunner().invoke(main, ["show", str(file)]).output
    threshold = float(re.search(r"above ([\d.e-]+),", shown)[1])
    lvqflow.save(lvqflow.load(file), "again.h5")
    X = TABLE.filter(regex=r"^x\d")
    X = X.mean() + (X - X.mean()) / 4  # near the border
    for model in map(lvqflow.load, (file, "again.h5")):
        assert model.threshold_ == ("ill", pytest.approx(threshold, rel=1e-5))
        probability = model.predict_proba(X)[:, 0]
        assert np.array_equal(model.predict(X) == "ill", probability > threshold)
        assert not np.array_equal(probability > 0.5, probability > threshold)


def test_the_evidence_reaches_figures_tables_and_methods(project):
    written = " ".join(project.files())
    for what in ("relevances", "prototypes", "importances", "permutation", "learning_curve"):
        assert re.search(rf"figures/\S*{what}\S*\.pdf", written) and re.search(rf"tables/\S*{what}\S*\.tex", written)
    assert re.search(r"figures/\S*roc\S*\.svg", written)
    assert all(key in project.text("results/methods.tex") for key in ("ojala2010", "strickert2013", "90\\%"))


@needs_chromium
def test_the_page_fits_with_five_features(project):
    assert_fits_everywhere(project.text("results/report.html"))


@pytest.mark.slow
def test_other_test_rows_change_no_choice_threshold_or_relevance():
    study, is_test = {"datasets": {"clinic": CLINIC | {"protocol": "holdout"}}}, TABLE["split"] == "test"
    other = TABLE.copy()
    other.loc[is_test, other.filter(regex=r"^x\d").columns] = 3 * features_of(TABLE[is_test])[::-1]
    other.loc[is_test, "label"] = np.where(other.index[is_test] % 8 < 2, "well", "ill")
    first, second = project_on("first", TABLE, study), project_on("second", other, study)
    for name in ("choices", "relevances", "relevance_matrix", "eigenvalues", "predictions"):
        a, b = (each.text(f"results/classification/clinic/{name}.tsv") for each in (first, second))
        assert a.count("\n") > 2 and (a == b) == (name != "predictions")


@needs_chromium
@pytest.mark.slow
def test_the_page_stays_small_and_fits_with_20000_features():
    table, markers = cohort(0, shift=6, subjects=40, visits=1, columns=20_000)
    study = {"datasets": {"clinic": CLINIC}, "classifiers": ["mrslvq"], "folds": 2}
    project = project_on("wide", table, study)
    relevances, page = result(project, "relevances", "mrslvq"), project.text("results/report.html")
    assert len(relevances) == 20_000 and set(relevances["feature"][:2]) == markers
    assert len(page) < 700_000 and f"{100 * relevances['relevance'].iloc[0]:.3f}" in page
    assert_fits_everywhere(page)


@pytest.mark.slow
def test_another_cohort_gets_its_sensitivity_and_too_high_a_specificity_is_named():
    datasets = {
        "clinic": CLINIC | {"specificity": 0.99, "test_on": ["b"]},
        "b": {"layout": "table", "path": "../b.csv"},
    }
    TABLE[64:].to_csv("b.csv", index=False)
    project = project_on("project", TABLE[:64], {"datasets": datasets, "classifiers": ["gmlvq"], "folds": 2})
    answers = result(project, "transfer_predictions").query("adaptation == 'none' and label == 'ill'")
    found = result(project, "transfer_diagnosis").query("adaptation == 'none' and measure == 'sensitivity'")
    assert found["value"].item() == pytest.approx((answers["predicted"] == "ill").mean())
    assert "A split had 18" in " ".join(project.output.split()) and "94.7%" in project.text("results/report.html")


def test_a_positive_class_that_the_table_lacks_is_refused(project):
    other = project.copy("other", only_data=True)
    other.config["classification"]["datasets"]["clinic"]["positive"] = "sick"
    assert re.search("'sick'.*ill.*well", other.fail())
