"""The mistakes that the author of a component can make."""

from pathlib import Path
from typing import Literal

import numpy as np
import pytest
from pydantic import Field

from lvqflow import ImageFeatures
from lvqflow.classifiers.trained import fit_classifier
from lvqflow.components import Classifier, Extractor, Protocol, Rows, Scorer, Split, register
from lvqflow.config.resolve import resolve
from lvqflow.core.errors import InputError
from lvqflow.core.preprocessing import Preprocessing, Registration
from lvqflow.core.samples import FeatureTable
from lvqflow.storage.feature_table import FEATURE_TABLE
from lvqflow.workflow.cache import stack
from lvqflow.workflow.classification.split import make_splits

ROWS = Rows(np.array(list("abcd")), np.array(["ann", "ann", "bo", "bo"]), np.array(list("xyxy")))
START = "from pathlib import Path\nfrom pydantic import Field\nfrom lvqflow.components import *\n@register\n"
CLASSIFIER = START + "class A(Classifier):\n  preset: str = 'a'\n  def fit(self, X, y, seed): ...\n  "


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("import absent_library", r"mine\.py, line 1.*ModuleNotFoundError"),
        ("x = (", r"SyntaxError.*line 1"),
        (START + "class A(Protocol):\n  def splits(self, rows, seed): ...", "A needs a name"),
        (START + "class A(Protocol):\n  preset = 'a'", "A lacks the method splits"),
        (START + "class A(Protocol):\n  preset = 'folds'\n  def splits(self): ...", "'folds' is taken"),
        (START + "class A: ...", "Derive it from"),
        (START + "class A(Extractor):\n  preset = 'a'\n  size = 3", "type annotation"),
        (CLASSIFIER + "cost: float = 1", "the name 'cost'"),
        (CLASSIFIER + "confidence: float = 1", "the name 'confidence'"),
        (CLASSIFIER + "tune: int = 1", "the name 'tune'"),
        (CLASSIFIER + "def parameters(self): ...", "the name 'parameters'"),
        (CLASSIFIER + "size: tuple[int, int] = (1, 2)", "'size' of a type"),
        (CLASSIFIER + "file: list[Path]", "'file' of a type"),
        (CLASSIFIER + "k: int = None", "None for 'k'.*whole number"),
        (CLASSIFIER + "k: int = Field(default=0, ge=1)", "the default 0 for 'k'"),
        ("from lvqflow.vision.features.lbp import Lbp\n" + START + "class A(Lbp): preset = 'a'", "which is internal"),
    ],
)
@pytest.mark.filterwarnings("ignore:Field name")
def test_broken_plugin_is_named_with_its_cause(text, message):
    Path("mine.py").write_text(text)
    with pytest.raises(InputError, match=message):
        resolve({"plugins": ["mine.py"]})


@pytest.mark.parametrize("line", ["in_colour = True", "in_colour: ClassVar[bool] = True", "in_colour: bool = True"])
@pytest.mark.filterwarnings("ignore:Field name")
def test_an_extractor_can_ask_for_colour(line):
    body = f"class A(Extractor):\n  preset = 'a'\n  {line}\n  def extract(self, crop): return crop[0, 0]"
    Path("mine.py").write_text("from typing import ClassVar\n" + START + body)
    with pytest.raises(InputError, match="needs colour"):
        resolve({"plugins": ["mine.py"], "expression": {"features": ["a"]}})
    assert ImageFeatures("a").transform([np.full((20, 20, 3), (9, 8, 7), np.uint8)]).tolist() == [[9, 8, 7]]


def test_a_classifier_can_have_its_own_grid():
    body = (
        "class A(Classifier):\n  preset = 'a'\n  tuning_grid = {'k': [1, 3]}\n  k: int = 1\n  def fit(s, X, y, seed): 0"
    )
    Path("mine.py").write_text(START + body)
    config = resolve({"plugins": ["mine.py"], "expression": {"classifiers": [{"preset": "a", "tune": True}]}})
    assert [each.k for each in config.expression.classifiers[0].candidates()] == [1, 3]


def test_its_settings_get_the_same_messages():
    @register
    class Mine(Classifier):
        preset = "mine"
        kernel: Literal["a", "b"] | None = None
        penalty: float = Field(default=1, gt=0, le=5)

        def fit(self, X, y, seed): ...

    def read(**entry):
        return resolve({"expression": {"classifiers": [{"preset": "mine"} | entry]}}).expression.classifiers[0]

    assert read(tune={"penalty": ["1e-2", 2]}).settings() == {
        "tune": {"penalty": [0.01, 2]},
        "inner_folds": 3,
        "reduce": None,
        "kernel": None,
        "penalty": 1,
    }
    assert read(penalty="1e-3").penalty == 0.001
    for entry, message in (
        ({"penalty": 6}, "above 0.*up to 5"),
        ({"tune": {"penalty": [6]}}, "above 0.*up to 5"),
        ({"penalty": 2, "tune": {"penalty": [1, 3]}}, "also in `tune`"),
        ({"penlty": 1}, "Did you mean 'penalty'"),
        ({"tune": True}, "no grid of its own"),
    ):
        with pytest.raises(InputError, match=message):
            read(**entry)


@pytest.mark.parametrize(
    ("splits", "message"),
    [
        ([], "gives no split"),
        (Split([0, 1], [2, 3]), "has to yield"),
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


def test_more_splits_than_were_planned_stop_the_run():
    class EachSubject(Protocol):
        preset = "each"

        def splits(self, rows, seed):
            return [Split.testing(rows.subject == subject) for subject in np.unique(rows.subject)]

    FEATURE_TABLE.write("table.h5", FeatureTable(np.eye(4), ROWS, Preprocessing(Registration(), False, "lbp", {})))
    with pytest.raises(InputError, match=r"has 2 splits .* but 1 were planned"):
        make_splits("table.h5", "splits.h5", EachSubject(), planned=1, seed=0)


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


def test_a_protocol_that_ignores_its_seed_is_refused():
    unseeded = iter(["ann", "bo"])

    class Changing(Protocol):
        preset = "changing"

        def splits(self, rows, seed):
            yield Split.testing(rows.subject == next(unseeded))

    with pytest.raises(InputError, match="other splits each time"):
        Changing().plan("set", ROWS, 0)


def test_row_numbers_are_not_taken_for_a_mask():
    with pytest.raises(InputError, match="For row numbers"):
        Split.testing(np.array([2, 3]))


def test_a_protocols_own_folds_are_not_the_studys():
    @register
    class Mine(Protocol):
        preset = "mine"
        folds: int = 3

        def splits(self, rows, seed): ...

    study = resolve({"expression": {"folds": 6, "datasets": {"a": {"path": "a", "protocol": "mine"}}}}).expression
    assert study.datasets["a"].protocol.folds == 3


def test_a_classifier_may_work_in_place_and_is_asked_once():
    calls = []

    def scores(X):
        calls.append(X)
        X *= 2
        return X[:, :2]

    class InPlace(Classifier):
        preset = "in_place"

        def fit(self, X, y, seed):
            X -= 1
            return Scorer(scores)

    X = np.eye(4)
    predicted, confidence, _ = fit_classifier(InPlace(), X, ROWS.label, 0).answer(X[:2])
    assert (predicted.tolist(), confidence.tolist(), len(calls)) == (["x", "y"], [2, 2], 1)
    np.testing.assert_array_equal(X, np.eye(4))
