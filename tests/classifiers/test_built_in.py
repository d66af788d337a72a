"""`scale` and `class_weight` in the config."""

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.preprocessing import scale
from sklearn.svm import SVC

import lvqflow
from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.trained import fit_classifier
from lvqflow.cli.check import check_config
from lvqflow.core.errors import InputError
from tests.support.project import Project, read_tsv

X, y = load_wine(return_X_y=True)
LABELS = np.array(["7", "b", "a"])[y]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("weight", ["balanced", {7: 5, "a": 0.2, "elsewhere": 2}])
@pytest.mark.parametrize("preset", ["rslvq", "lmrslvq"])
def test_weights_equal_the_estimators(preset, weight):
    trained = fit_classifier(CLASSIFIERS.read({"preset": preset, "scale": True, "class_weight": weight}), X, LABELS, 0)
    by_label = weight if weight == "balanced" else {"7": 5, "a": 0.2}
    kind = getattr(lvqflow, preset.upper())
    weighted, plain = (kind(scale=True, class_weight=each, random_state=0).fit(X, LABELS) for each in (by_label, None))
    np.testing.assert_allclose(trained.model.prototypes, weighted.prototypes_, rtol=1e-6)
    assert not np.allclose(trained.model.prototypes, plain.prototypes_, rtol=1e-4)


def test_svm_equals_scikit_learns_on_standardised_features():
    entry = {"preset": "svm", "scale": True, "class_weight": {"b": 20}, "C": 0.1}
    trained, Z = fit_classifier(CLASSIFIERS.read(entry), X, LABELS, 0), scale(X) / np.sqrt(13)
    theirs = SVC(kernel="linear", C=0.1, class_weight={"b": 20}).fit(Z, LABELS)
    duels = theirs.set_params(decision_function_shape="ovo").decision_function(Z)
    np.testing.assert_allclose(X @ trained.model.weights.T + trained.model.intercepts, duels, atol=1e-2)
    assert trained.predict(X).tolist() == theirs.predict(Z).tolist()


@pytest.mark.parametrize(
    "setting", [{"scale": True}, {"class_weight": "balanced"}, {"solver": "batch"}, {"tune": {"scale": [False, True]}}]
)
def test_what_the_shared_gram_matrix_cannot_serve(setting):
    assert CLASSIFIERS.read("rslvq").uses_gram()
    assert not CLASSIFIERS.read({"preset": "rslvq"} | setting).uses_gram()


@pytest.mark.parametrize("weight", ["Balance", {"a": 0}, {"a": "much"}, {True: 2}, [1, 2]])
def test_a_bad_weight_is_told_what_to_write(weight):
    with pytest.raises(ValueError, match="numbers above 0 by label"):
        CLASSIFIERS.read({"preset": "svm", "class_weight": weight})


def test_check_names_a_mistyped_label(tmp_path):
    (tmp_path / "config.yaml").write_text("expression: {classifiers: [{preset: svm, class_weight: {Fear: 2}}]}")
    with pytest.raises(InputError, match=r"names 'Fear', which no data set has\. Did you mean 'fear'"):
        check_config("config.yaml", print)


@pytest.mark.slow
def test_new_presets_and_settings_in_a_whole_run():
    project = Project("project").with_faces()
    weighted = {"preset": "rslvq", "class_weight": {"Fear": 2}, "scale": True}
    tuned = {"preset": "mrslvq", "tune": {"penalty": [1, 10]}, "inner_folds": 2}
    project.config["expression"] |= {"classifiers": [weighted, tuned, {"preset": "lmrslvq", "rank": 8}, "lgmlvq"]}
    assert "Did you mean 'fear'" in project.fail()
    weighted["class_weight"] = {"fear": 2}
    project.run()
    results = project.folder / "results/expression/own"
    summary = {row["classifier"]: float(row["accuracy_mean"]) for row in read_tsv(results / "summary.tsv")}
    assert summary.keys() == {"rslvq", "mrslvq", "lmrslvq", "lgmlvq"}
    assert min(summary.values()) > 1 / 7
    model = lvqflow.load(results / "models/lbp/rslvq.h5")
    assert (model.scale, model.class_weight) == (True, {"fear": 2})
    assert lvqflow.load(results / "models/lbp/lmrslvq.h5").omega_.shape == (7, 8, 2478)


def test_check_warns_of_an_svm_that_would_take_hours(tmp_path):
    said = []
    for images in (14_000, 14_001):
        (tmp_path / "config.yaml").write_text(f"expression: {{datasets: {{a: {{layout: demo, images: {images}}}}}}}")
        check_config("config.yaml", said.append)
    assert ["svm may take hours" in text for text in said if "synthetic" in text] == [False, True]
