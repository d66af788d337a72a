"""Categories on their way through a study."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import lvqflow
from lvqflow.classifiers.files import CLASSIFIER
from lvqflow.lvq.encoding import Encoding
from tests.support.commands import call
from tests.support.patients import patients, stored_model
from tests.support.project import Project

TABLE, OTHER = patients(), patients(60, seed=1)
TABLE.loc[4, "ward"] = "attic"
OTHER = OTHER.replace({"north": "annex", "east": "EAST"}).iloc[:, ::-1]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 4), min_size=1, max_size=8), st.lists(st.integers(0, 5), min_size=1, max_size=8))
@pytest.mark.filterwarnings("ignore:Found unknown categories")
def test_the_encoding_is_scikit_learns_but_for_gaps(known, new):
    known, new = (np.column_stack([np.arange(len(each)) / 2, each]) for each in (known, new))
    theirs = OneHotEncoder(drop="if_binary", handle_unknown="ignore", sparse_output=False).fit(known[:, 1:])
    expected = np.where(np.isin(new[:, 1:], known[:, 1]), theirs.transform(new[:, 1:]), np.nan)
    np.testing.assert_array_equal(Encoding.of(known, [1]).apply(new), np.column_stack([new[:, 0], expected]))


@pytest.mark.parametrize("entry", ["gmlvq", {"preset": "rslvq", "reduce": 3}], ids=str)
def test_the_test_rows_categories_have_no_part_in_a_model(entry):
    table, found = TABLE.assign(split=np.where(TABLE.index < 100, "train", "test")), []
    for frame in (
        table,
        table.assign(ward=table.ward.where(table.index < 100, "barn"), crp=table.crp.where(table.index < 100, 9)),
    ):
        trained = CLASSIFIER.read(stored_model(frame, entry, protocol="holdout"))
        found.append(
            [trained.model.anchors(), trained.familiarity.fences, lvqflow.load("model.h5").predict_proba(TABLE)]
        )
    np.testing.assert_equal(*found)


@pytest.mark.parametrize("sparse_threshold", [0, 1])
def test_an_estimator_behind_a_column_transformer(sparse_threshold):
    table = TABLE.assign(label=np.where(TABLE.ward == "north", "a", "b"))
    steps = (OneHotEncoder(), ["ward", "sex"]), ("passthrough", ["age"])
    columns = make_column_transformer(*steps, sparse_threshold=sparse_threshold, verbose_feature_names_out=False)
    pipeline = make_pipeline(columns, lvqflow.GMLVQ(random_state=0)).fit(table, table.label)
    assert pipeline.score(table, table.label) == 1
    assert lvqflow.RelevanceDisplay.from_estimator(pipeline).names[0] == "ward_north"
    assert lvqflow.DiscriminantDisplay.from_estimator(pipeline, table).points.shape == (150, 2)
    assert lvqflow.RejectionDisplay.from_estimator(pipeline, table, table.label).accuracy[0] == 1


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    datasets = {
        "clinic": {"layout": "table", "path": "clinic.csv", "test_on": ["other"]},
        "other": {"layout": "table", "path": "other.csv"},
    }
    classifiers = ["gmlvq", {"preset": "lgmlvq", "reduce": 4}, "rslvq", "logistic_regression"]
    study = {"datasets": datasets, "classifiers": classifiers, "folds": 3, "permutations": 2, "learning_curve": True}
    project = Project(tmp_path_factory.mktemp("text"), {"classification": study})
    TABLE.to_csv(project.folder / "clinic.csv", index=False)
    OTHER.to_csv(project.folder / "other.csv", index=False)
    project.run()
    return project


def result(project, name, classifier):
    table = pd.read_csv(project.folder / f"results/classification/clinic/{name}.tsv", sep="\t")
    return table[table.classifier == classifier]


def model(project, classifier):
    return project.folder / f"results/classification/clinic/models/table/{classifier}.h5"


@pytest.mark.slow
@pytest.mark.parametrize("classifier", ["gmlvq", "lgmlvq"])
def test_a_column_has_one_relevance_and_each_category_a_prototype(project, classifier):
    relevances = result(project, "relevances", classifier).set_index("feature").relevance
    assert sorted(relevances.index) == sorted(result(project, "importances", classifier).feature)
    assert sorted(relevances.index) == ["age", "base excess", "crp", "sex", "smoker", "ward"]
    assert relevances.sum() == pytest.approx(1) and relevances["ward"] > 3 * relevances["sex"]
    prototypes = result(project, "prototypes", classifier).set_index(["feature", "label"]).prototype
    assert prototypes["ward = east", "ill"] > prototypes["ward = east", "well"] + 0.2
    assert "&#39;ward&#39; in 1" in project.text("results/report.html")


@pytest.mark.slow
def test_another_sets_categories_are_matched_by_name(project):
    answers = result(project, "transfer_predictions", "gmlvq").query("adaptation == 'none'")
    with pytest.warns(UserWarning, match="annex"):
        log_odds = lvqflow.load(model(project, "gmlvq")).decision_function(OTHER)
    np.testing.assert_allclose(answers.score_well, 1 / (1 + np.exp(-log_odds)), atol=1e-8)


@pytest.mark.slow
def test_the_card_has_the_scores_of_the_summary(project):
    card, [row] = call("show", model(project, "rslvq")).stdout, result(project, "summary", "rslvq").itertuples()
    shown = [float(each) for each in re.search(r"balanced accuracy +(\S+)% \((\S+) to (\S+)\)", card).groups()]
    assert shown == pytest.approx(
        [100 * row.balanced_accuracy, 100 * row.balanced_low, 100 * row.balanced_high], abs=0.05
    )
    for fact in ("clinic", "150 rows", "3 folds", "attic, east, north, west", f"numpy {np.__version__}"):
        assert fact in card
