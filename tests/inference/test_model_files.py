import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import lvqflow
from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.files import CLASSIFIER
from lvqflow.classifiers.trained import Vectors
from lvqflow.core.errors import InputError
from lvqflow.lifelong import LEARNERS
from lvqflow.lifelong.files import CATEGORISER
from lvqflow.storage.feature_table import FEATURE_TABLE
from lvqflow.vision.objects.files import OBJECT_TABLE
from tests.support.data import ROOT, object_stream
from tests.support.files import assert_kept, metadata_of

X, y = load_iris(return_X_y=True, as_frame=True)
FIXTURES = ROOT / "tests/fixtures"


@pytest.mark.parametrize(
    "name", ["RSLVQ", "LVQ21", "LVQ1", "LFM", "GLVQ", "GRLVQ", "GMLVQ", "LGMLVQ", "MRSLVQ", "LMRSLVQ"]
)
@pytest.mark.parametrize("labels", [y, pd.Series(["é", "=1", "NA"])[y].reset_index(drop=True)])
def test_loaded_classifier_predicts_and_goes_on_as_before(name, labels):
    counts = dict(zip(labels.unique(), (1, 2, 1), strict=True))
    model = getattr(lvqflow, name)(prototypes_per_class=counts, initial_prototypes=X[::40].to_numpy(), random_state=3)
    lvqflow.save(model.fit(X, labels), "model.h5")
    loaded = lvqflow.load("model.h5")
    np.testing.assert_equal(loaded.get_params(), model.get_params())
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X), strict=True)
    for each in (model, loaded):
        each.partial_fit(X, labels)
    np.testing.assert_array_equal(loaded.decision_function(X), model.decision_function(X))


@pytest.mark.parametrize("name", ["RSLVQ", "GLVQ", "LMRSLVQ"])
def test_stream_with_missing_values_and_scales_reloaded_after_each_batch_equals_one_stream(name):
    rng = np.random.default_rng(0)
    data = X.mask(rng.random(X.shape) < 0.1)
    whole, pieces = (getattr(lvqflow, name)(prototypes_per_class=2, scale=True, random_state=0) for _ in range(2))
    for rows in np.split(rng.permutation(150)[:36], 12):
        whole.partial_fit(data.iloc[rows], y[rows])
        lvqflow.save(pieces.partial_fit(data.iloc[rows], y[rows]), "model.h5")
        pieces = lvqflow.load("model.h5")
    np.testing.assert_array_equal(pieces.predict_proba(data), whole.predict_proba(data))


def test_format_1_model_goes_on_unscaled_and_on_line():
    model = lvqflow.load(FIXTURES / "format-1/models/gmlvq.h5")
    assert (model.scale, model.solver, model.epochs) == (
        False,
        "online",
        metadata_of(FIXTURES / "format-1/models/gmlvq.h5")["settings"]["epochs"],
    )
    features = FEATURE_TABLE.read(FIXTURES / "format-1/faces.h5").X
    assert model.classes_[model.predict_proba(features).argmax(axis=1)].tolist() == model.predict(features).tolist()
    assert model.feature_importances_.sum() == pytest.approx(1)


def test_clvq_reloaded_after_each_object_equals_one_stream():
    whole, pieces = lvqflow.CLVQ(random_state=1), lvqflow.CLVQ(random_state=1)
    for views, targets in object_stream(0):
        whole.partial_fit(views, targets)
        lvqflow.save(pieces.partial_fit(views, targets), "model.h5")
        pieces = lvqflow.load("model.h5")
    np.testing.assert_array_equal(pieces.prototypes_, whole.prototypes_)
    np.testing.assert_array_equal(pieces.prototype_labels_, whole.prototype_labels_)


@pytest.mark.parametrize(
    "file", sorted(FIXTURES.glob("**/models/*.h5")), ids=lambda file: f"{file.parts[-3]}-{file.stem}"
)
def test_released_files_open_and_answer_as_they_did(file):
    model, folder = lvqflow.load(file), file.parents[1]
    name, its_format = ("faces", FEATURE_TABLE) if hasattr(model, "classes_") else ("objects", OBJECT_TABLE)
    features = its_format.read(FIXTURES / f"format-1/{name}.h5").X
    expected = pd.read_json(folder / "answers.json", typ="series", dtype=False)[file.stem]
    assert model.predict(features).tolist() == expected
    lvqflow.save(model, "again.h5")
    assert lvqflow.load("again.h5").predict(features).tolist() == expected
    assert_kept(metadata_of(file)["preprocessing"], metadata_of("again.h5")["preprocessing"])


def test_there_is_a_fixture_of_this_format():
    for its_format, registry in (
        (
            CLASSIFIER,
            [kind for kind in CLASSIFIERS if kind.storable and kind.preset != "auto_lvq"],
        ),  # it stores its choice
        (CATEGORISER, LEARNERS),
    ):
        stored = {file.stem for file in FIXTURES.glob(f"format-{its_format.version}/**/models/*.h5")}
        stored |= {file.stem for file in FIXTURES.glob(f"format-{its_format.version}/network/*.h5")}
        assert {component.preset for component in registry} <= stored


def test_newer_and_foreign_files_are_refused_by_name():
    shutil.copy(FIXTURES / "format-1/models/rslvq.h5", "newer.h5")
    with h5py.File("newer.h5", "r+") as file:
        file.attrs["format_version"] = 99
    with pytest.raises(InputError, match=r"newer\.h5 has format version 99"):
        lvqflow.load("newer.h5")
    with pytest.raises(InputError, match=r"faces\.h5 is not an lvqflow model"):
        lvqflow.load(FIXTURES / "format-1/faces.h5")


def test_no_damage_goes_unnoticed():
    model = lvqflow.RSLVQ(random_state=0).fit(X, y)
    lvqflow.save(model, "whole.h5")
    content, refused = Path("whole.h5").read_bytes(), 0
    flipped = [content[:at] + bytes([content[at] ^ 4]) + content[at + 1 :] for at in range(0, len(content), 29)]
    for broken in [b"", content[:-1], *flipped]:
        Path("broken.h5").write_bytes(broken)
        try:
            np.testing.assert_array_equal(lvqflow.load("broken.h5").predict_proba(X), model.predict_proba(X))
        except InputError as error:
            refused += "broken.h5" in str(error)
    assert refused > 50


def test_unfitted_model_is_not_saved():
    with pytest.raises(ValueError, match="not fitted"):
        lvqflow.save(lvqflow.RSLVQ(), "model.h5")


@pytest.mark.parametrize(
    "entry", ["svm", "rslvq", {"preset": "lgmlvq", "prototypes_per_class": 2}, {"preset": "svm", "reduce": 3}]
)
@pytest.mark.parametrize("values", [[2, 10, -1], [1.0, 2.0, 3.0], [True, False, True]])
def test_a_workflows_labels_come_back_as_pandas_reads_them(entry, values):
    labels, holed = np.array(values)[y], X.mask(np.eye(150, 4, dtype=bool)).to_numpy()
    classifier = CLASSIFIERS.read(entry)
    model = Vectors(holed).fit(classifier, labels.astype(str), 0)
    CLASSIFIER.write("model.h5", model)
    loaded = lvqflow.load("model.h5")
    assert loaded.classes_.tolist() == sorted(set(values))
    assert (
        loaded.predict(holed).tolist()
        == labels[[labels.astype(str).tolist().index(c) for c in model.predict(holed)]].tolist()
    )
    columns = [model.classes.tolist().index(str(value)) for value in sorted(set(values))]
    np.testing.assert_allclose(loaded.predict_proba(holed), model.answer(holed).scores[:, columns], atol=1e-5)


def test_digits_that_were_saved_as_text_stay_text():
    lvqflow.save(lvqflow.LVQ1().fit(X, y.astype(str)), "model.h5")
    assert lvqflow.load("model.h5").classes_.tolist() == ["0", "1", "2"]
