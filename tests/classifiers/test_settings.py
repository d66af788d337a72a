"""A classifier's settings: one that is given takes effect, or is an error."""

import numpy as np
import pytest
from sklearn.datasets import load_wine

import lvqflow
from lvqflow import GLVQ, GMLVQ, RSLVQ
from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.trained import fit_classifier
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


@pytest.mark.slow
def test_learned_metrics_weights_and_scales_in_a_whole_run():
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


@pytest.mark.parametrize("setting", [{"schedule": "constant"}, {"epochs": 3}, {"learning_rate": 0.1}, {"penalty": 50}])
def test_a_setting_of_either_solver_changes_the_model(setting):
    usual, changed = (GMLVQ(random_state=0, **given).fit(X, y) for given in ({}, setting))
    assert not np.allclose(usual.relevance_matrix_, changed.relevance_matrix_)


@pytest.mark.parametrize(
    "model",
    [
        GMLVQ(epochs=30, penalty=5),
        GMLVQ(solver="batch", learning_rate=0.1),
        GLVQ(max_iter=5),
        RSLVQ(solver="batch", epochs=5),
    ],
    ids=repr,
)
def test_a_setting_of_the_other_solver_is_refused(model):
    with pytest.raises(ValueError, match="no effect"):
        model.fit(X, y)


@pytest.mark.parametrize(
    "entry", [{"preset": "gmlvq", "epochs": 5}, {"preset": "lmrslvq", "epochs": 5}, {"preset": "svm"}]
)
def test_tuned_candidates_all_differ(entry):
    candidates = CLASSIFIERS.read(entry | {"tune": True, "scale": True}).candidates()
    scores = {fit_classifier(each, X[::2], y[::2].astype(str), 0).model.scores(X).tobytes() for each in candidates}
    assert len(candidates) > 1 and (len(scores) == len(candidates) or (entry["preset"] == "svm" and len(scores) > 1))
