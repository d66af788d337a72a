"""onnxruntime is the independent judge of an export."""

import json
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

import lvqflow
from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.files import CLASSIFIER
from lvqflow.classifiers.lvq import LVQ
from lvqflow.classifiers.trained import Vectors
from lvqflow.storage.feature_table import FEATURE_TABLE
from tests.support.commands import call
from tests.support.data import FORMAT_1, code_blocks
from tests.support.numbers import blobs
from tests.support.patients import patients, stored_model

VARIANTS = [each for each in CLASSIFIERS if issubclass(each, LVQ)]
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning", "ignore:X does not have valid")


def exported(file):
    call("export", file, "model.onnx")
    onnx.checker.check_model("model.onnx", full_check=True)
    assert {node.domain for node in onnx.load("model.onnx").graph.node} == {""}
    return onnxruntime.InferenceSession("model.onnx")


def assert_agrees(file, X):
    X, model = X.astype(np.float32), lvqflow.load(file)
    labels, probabilities = exported(file).run(["label", "probabilities"], {"X": X})
    np.testing.assert_allclose(probabilities, model.predict_proba(X.astype(float)), atol=1e-4, rtol=0)
    assert labels.tolist() == model.predict(X).tolist()
    return probabilities


def with_gaps(X):
    return np.where(np.random.default_rng(1).random(X.shape) < 0.2, np.nan, X)


@pytest.mark.parametrize("reduce", [None, 4])
@pytest.mark.parametrize("kind", VARIANTS, ids=lambda kind: kind.preset)
def test_every_variant_agrees_with_and_without_gaps(kind, reduce):
    X, y = blobs(3)
    X = X * 10.0 ** (np.arange(12) % 5 - 2)
    classifier = CLASSIFIERS.read({"preset": kind.preset, "prototypes_per_class": 2, "reduce": reduce, "scale": True})
    CLASSIFIER.write("model.h5", Vectors(with_gaps(X)).fit(classifier, np.array(["10", "2", "33"])[y], 0))
    probabilities = assert_agrees("model.h5", np.vstack([X, with_gaps(X)]))
    assert np.mean((probabilities > 0.01) & (probabilities < 0.99)) > 0.02


@pytest.mark.parametrize(("features", "reduce"), [(3, None), (12, None), (12, 4), (3000, None)])
def test_subspace_lvq_agrees_with_one_prototype_per_class_and_with_several(features, reduce):
    rng, y = np.random.default_rng(0), np.arange(180) % 3
    X = (rng.normal(size=(180, features)) + y[:, None] / features**0.5) * 10.0 ** (np.arange(features) % 5 - 2)
    classifier = CLASSIFIERS.read({"preset": "subspace_lvq", "reduce": reduce, "scale": True, "rank": 8})
    CLASSIFIER.write("model.h5", Vectors(with_gaps(X[:120])).fit(classifier, np.array(["10", "2", "33"])[y[:120]], 0))
    probabilities = assert_agrees("model.h5", np.vstack([X[120:], with_gaps(X[120:])]))
    assert np.mean((probabilities > 0.01) & (probabilities < 0.99)) > 0.02


@pytest.mark.parametrize("labels", [["é", "b", "c"], [1.0, 2.0, 3.0], [False, True, True]])
def test_an_estimator_keeps_its_labels_and_unequal_numbers_of_prototypes(labels):
    X, y = blobs(3)
    counts = [1, 3, 2][: len(set(labels))]
    lvqflow.save(lvqflow.RSLVQ(prototypes_per_class=counts, random_state=0).fit(X, np.array(labels)[y]), "model.h5")
    assert_agrees("model.h5", X)


def test_a_class_that_a_stream_has_yet_to_meet_has_no_chance():
    X, y = blobs(2)
    lvqflow.save(lvqflow.GLVQ(random_state=0).partial_fit(X, 2 * y, classes=[0, 1, 2]), "model.h5")
    assert assert_agrees("model.h5", X)[:, 1].max() == 0


@pytest.mark.parametrize(
    ("entry", "aim"),
    [
        ("auto_lvq", {}),
        ({"preset": "lgmlvq", "reduce": 3}, {}),
        ("rslvq", {"positive": "ill", "specificity": 0.95}),
    ],
    ids=str,
)
def test_categories_calibration_and_threshold_are_inside(entry, aim):
    table, new = patients(), patients(60, seed=1)
    new.loc[:9, "ward"], new.loc[10:19, "sex"] = "south", None
    model = lvqflow.load(stored_model(table, entry, **aim))
    session = exported("model.h5")
    metadata = {key: json.loads(value) for key, value in session.get_modelmeta().custom_metadata_map.items()}
    assert metadata["classes"] == ["ill", "well"] and metadata["categories"]["smoker"] == ["no", "yes"]
    numbers = new[metadata["columns"]].copy()
    for column, categories in metadata["categories"].items():
        numbers[column] = new[column].str.lower().map({name: at for at, name in enumerate([*categories, "south"])})
    labels, probabilities = session.run(None, {"X": numbers.to_numpy(np.float32)})
    with pytest.warns(UserWarning, match="ward = south"):
        np.testing.assert_allclose(probabilities, model.predict_proba(new), atol=1e-4)
        assert labels.tolist() == model.predict(new).tolist()
        own = 1 / (1 + np.exp(-model.decision_function(new)))
    assert np.abs(own - probabilities[:, 1]).max() > 1e-3


@pytest.mark.parametrize("folder", ["format-1", "format-2", "format-3"])
def test_of_an_image_model_the_classifier_is_exported(folder):
    file, X = FORMAT_1.with_name(folder) / "models/lmrslvq.h5", FEATURE_TABLE.read(FORMAT_1 / "faces.h5").X
    file = file if file.exists() else file.with_stem("gmlvq")
    assert_agrees(file, np.vstack([X, (X[1:] + X[:-1] + 1e-3 * X[0]) / 2]))
    assert "only its classifier" in call("export", file, "model.onnx").stdout


@pytest.mark.parametrize(("name", "target"), [("svm", "a.onnx"), ("clvq", "a.onnx"), ("gmlvq", "a.h5")])
def test_what_cannot_be_exported_leaves_no_file(name, target):
    call("export", FORMAT_1 / f"models/{name}.h5", target, code=1)
    assert not Path(target).exists()


def test_the_manuals_examples_agree():
    Path(stored_model(patients(), "gmlvq")).rename("auto_lvq.h5")
    patients(20, seed=1).to_csv("next-week.csv", index=False)
    call("export", "auto_lvq.h5", "clinic.onnx")
    exec("\n".join(code_blocks("docs/how-to/table-models.md", "python")), found := {})
    assert found["label"].tolist() == found["answers"].predicted.tolist()
    np.testing.assert_allclose(found["probabilities"], found["answers"].filter(like="probability_"), atol=1e-4)
