"""The mistakes that the author of a component can make."""

from pathlib import Path

import numpy as np
import pytest
from pydantic import Field

from lvqflow.components import Classifier, Extractor, Protocol, Rows, Scorer, Split, register
from lvqflow.config.resolve import resolve
from lvqflow.core.errors import InputError
from lvqflow.core.feature_table import FeatureTable
from lvqflow.core.preprocessing import Preprocessing, Registration
from lvqflow.formats.feature_table import FEATURE_TABLE
from lvqflow.models.classifier import fit_classifier
from lvqflow.runtime.cache import stack
from lvqflow.studies.expression.split import make_splits

ROWS = Rows(np.array(list("abcd")), np.array(["ann", "ann", "bo", "bo"]), np.array(list("xyxy")))
START = "from lvqflow.components import *\n@register\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("import absent_library", r"mine\.py, line 1 cannot be loaded\. ModuleNotFoundError"),
        ("x = (", r"SyntaxError.*line 1"),
        (START + "class A(Protocol):\n  def splits(self, rows, seed): ...", "A needs a name"),
        (START + "class A(Protocol):\n  preset = 'a'", "A lacks the method splits"),
        (START + "class A(Protocol):\n  preset = 'folds'\n  def splits(self): ...", "'folds' is taken"),
        (START + "class A: ...", "Derive it from"),
        (START + "class A(Extractor):\n  preset = 'a'\n  size = 3", "type annotation"),
    ],
)
def test_broken_plugin_is_named_with_its_cause(text, message):
    Path("mine.py").write_text(text)
    with pytest.raises(InputError, match=message):
        resolve({"plugins": ["mine.py"]})


def test_its_settings_get_the_same_messages():
    @register
    class Mine(Classifier):
        preset = "mine"
        penalty: float = Field(default=1, gt=0, le=5)

        def fit(self, X, y, seed): ...

    def read(**entry):
        return resolve({"expression": {"classifiers": [{"preset": "mine"} | entry]}}).expression.classifiers[0]

    assert read(penalty="1e-3", tune={"penalty": ["1e-2", 2]}).settings() == {
        "tune": {"penalty": [0.01, 2]},
        "inner_folds": 3,
        "penalty": 0.001,
    }
    for entry, message in (
        ({"penalty": 6}, "Write a number above 0, up to 5"),
        ({"tune": {"penalty": [6]}}, "Write a number above 0, up to 5"),
        ({"penlty": 1}, "Did you mean 'penalty'"),
        ({"tune": True}, "no grid of its own"),
    ):
        with pytest.raises(InputError, match=message):
            read(**entry)


@pytest.mark.parametrize(
    ("splits", "message"),
    [
        ([], "gives no split"),
        ([([0, 1], [2, 3])], "is a tuple"),
        ([Split([0, 1], [2]), Split([0, 2], [1])], "Split 1 .* 'ann' on both sides"),
        ([Split([0, 1], [])], "no test rows"),
        ([Split([0, 1], [4])], "numbers from 0 to 3"),
        ([Split([0, 1], [-1])], "numbers from 0 to 3"),
        ([Split(ROWS.subject == "ann", ROWS.subject == "bo")], "use Split.testing"),
        ([Split([0, 1], [2, 2])], "twice"),
    ],
)
def test_bad_splits_are_refused_before_any_job(splits, message):
    class Given(Protocol):
        preset = "given"

        def splits(self, rows, seed):
            return splits

    with pytest.raises(InputError, match=message):
        Given().plan("set", ROWS, 0)


def test_a_split_that_rejected_images_took_away_stops_the_run():
    class EachSubject(Protocol):
        preset = "each"

        def splits(self, rows, seed):
            return [Split.testing(rows.subject == subject) for subject in np.unique(rows.subject)]

    FEATURE_TABLE.write("table.h5", FeatureTable(np.eye(4), ROWS, Preprocessing(Registration(), False, "lbp", {})))
    with pytest.raises(InputError, match=r"has 2 splits .* but 3 were planned"):
        make_splits("table.h5", "splits.h5", EachSubject(), planned=3, seed=0)


@pytest.mark.parametrize(
    ("values", "message"), [(np.ones((2, 2)), "one vector"), (None, "one vector"), ([np.nan], "finite")]
)
def test_bad_features_are_refused(values, message):
    class Given(Extractor):
        preset = "given"

        def extract(self, crop):
            return values

    with pytest.raises(InputError, match=message):
        Given().length([48, 48])


def test_features_of_unequal_length_are_refused():
    with pytest.raises(InputError, match="same length"):
        stack([{"X": np.ones(2)}, {"X": np.ones(3)}])


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (np.sum, "return Scorer"),
        (Scorer(lambda X: X[:, 0]), r"shape \(4,\), not \(4, 2\)"),
        (Scorer(lambda X: X[:, :2] * np.nan), "NaN"),
    ],
)
def test_bad_scores_are_refused(model, message):
    class Given(Classifier):
        preset = "given"

        def fit(self, X, y, seed):
            return model

    with pytest.raises(InputError, match=message):
        fit_classifier(Given(), np.eye(4), ROWS.label, 0).predict(np.eye(4))
