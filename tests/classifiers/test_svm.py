"""The built-in SVM, against scikit-learn's."""

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from lvqflow.classifiers import CLASSIFIERS, svm
from lvqflow.classifiers.trained import fit_classifier
from tests.support.numbers import blobs


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("gram_limit", [10, 1000])
def test_svm_equals_scikit_learns_linear_kernel(classes, gram_limit, monkeypatch):
    monkeypatch.setattr(svm, "MOST_SAMPLES_FOR_GRAM", gram_limit)
    monkeypatch.setattr(svm, "_BLOCK_ROWS", 32)
    X, y = blobs(classes, 200)
    scaled = (X - X[:90].mean(axis=0)) / np.sqrt(X[:90].var(axis=0).sum())
    theirs = SVC(kernel="linear", C=3, break_ties=True).fit(scaled[:90], y[:90])
    ours = svm.fit_svm(X[:90], y[:90], 3, np.ones(90), False)
    np.testing.assert_array_equal(ours.scores(X).argmax(axis=1), theirs.predict(scaled))
    np.testing.assert_allclose(
        np.abs(ours.weights * np.sqrt(X[:90].var(axis=0).sum())), np.abs(theirs.coef_), atol=0.01
    )


def test_svm_equals_scikit_learns_on_standardised_features():
    X, y = load_wine(return_X_y=True)
    labels = np.array(["7", "b", "a"])[y]
    entry = {"preset": "svm", "scale": True, "class_weight": {"b": 20}, "C": 0.1}
    trained, Z = fit_classifier(CLASSIFIERS.read(entry), X, labels, 0), scale(X) / np.sqrt(13)
    theirs = SVC(kernel="linear", C=0.1, class_weight={"b": 20}).fit(Z, labels)
    duels = theirs.set_params(decision_function_shape="ovo").decision_function(Z)
    np.testing.assert_allclose(X @ trained.model.weights.T + trained.model.intercepts, duels, atol=1e-2)
    assert trained.predict(X).tolist() == theirs.predict(Z).tolist()
