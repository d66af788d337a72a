"""When the solvers stop, where they start, and what they do with streams and rare classes."""

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_iris, make_circles
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import balanced_accuracy_score

from lvqflow import GLVQ, GMLVQ, GRLVQ, LGMLVQ, LMRSLVQ, LVQ1, LVQ21, MRSLVQ, RSLVQ

pytestmark = pytest.mark.filterwarnings("error")
X, y = load_iris(return_X_y=True)
WITH_COST = [RSLVQ, GLVQ, GRLVQ, GMLVQ, LGMLVQ, MRSLVQ, LMRSLVQ]


def streamed(model, data, labels, rows):
    for first in range(0, len(data), rows):
        model.partial_fit(data[first : first + rows], labels[first : first + rows])
    return model


@pytest.mark.parametrize("kind", WITH_COST)
def test_batch_converges_or_warns(kind):
    model = kind(solver="batch").fit(X, y)
    assert 3 < model.n_iter_ < 200
    assert model.learning_curve_[-1] == pytest.approx(1 - model.score(X, y), abs=0.011)
    with pytest.warns(ConvergenceWarning, match="Raise max_iter"):
        assert kind(solver="batch", max_iter=3).fit(X, y).n_iter_ == 3


@pytest.mark.parametrize("kind", WITH_COST)
@pytest.mark.parametrize("data", [np.ones((6, 3)), np.tile([[0.0, 1, 1], [0, 1, 1], [2, 1, 0]], (2, 1))])
def test_batch_survives_classes_that_cannot_be_told_apart(kind, data):
    probabilities = kind(solver="batch").fit(data, [0, 0, 0, 1, 1, 1]).predict_proba(data)
    np.testing.assert_allclose(probabilities, 0.5, atol=0.01)


@pytest.mark.parametrize(("local", "shared"), [(LGMLVQ, GMLVQ), (LMRSLVQ, MRSLVQ)])
def test_only_local_matrices_learn_a_curved_border(local, shared):
    data, labels = make_circles(400, noise=0.05, factor=0.3, random_state=0)
    scores = [kind().fit(data[::2], labels[::2]).score(data[1::2], labels[1::2]) for kind in (local, shared)]
    assert scores[0] > 0.95 > 0.75 > scores[1]


def test_weights_that_sum_to_1_do_not_strengthen_the_penalty():
    shares = GMLVQ().fit(X, y, sample_weight=np.full(150, 1 / 150))
    np.testing.assert_allclose(shares.relevance_matrix_, GMLVQ().fit(X, y).relevance_matrix_, atol=1e-3)


def test_a_stream_goes_on_from_a_batch_fit_without_a_jump():
    model = LMRSLVQ().fit(X, y)
    before = model.predict_proba(X)
    model.set_params(learning_rate=1e-9, metric_learning_rate=1e-9).partial_fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X), before, atol=1e-5)


def test_on_line_stops_once_its_curve_is_flat_but_not_for_the_papers_learners():
    assert 40 <= GLVQ(epochs=1000, random_state=0).fit(X, y).n_iter_ < 200
    assert GLVQ(epochs=200, patience=None, random_state=0).fit(X, y).n_iter_ == 200
    assert [kind(epochs=200, random_state=0).fit(X, y).n_iter_ for kind in (RSLVQ, LVQ21)] == [200, 200]


def test_on_line_goes_on_while_it_learns():
    data, labels = load_digits(return_X_y=True)
    assert GLVQ(epochs=60, learning_rate=0.0002, random_state=0).fit(data, labels).n_iter_ == 60


@pytest.mark.parametrize("kind", [RSLVQ, LVQ1, GLVQ, LMRSLVQ])
def test_every_blob_of_a_checkerboard_gets_a_prototype(kind):
    rng = np.random.default_rng(0)
    squares = rng.integers(0, 6, (3600, 2))
    data, labels = squares + 0.05 * rng.normal(size=squares.shape), squares.sum(axis=1) % 2
    model = kind(prototypes_per_class=18, random_state=0).fit(data[::2], labels[::2])
    assert model.score(data[1::2], labels[1::2]) >= 0.98


@pytest.mark.parametrize("kind", [RSLVQ, GLVQ])
def test_one_row_a_call_is_as_good_as_large_batches(kind):
    rng = np.random.default_rng(0)
    blob = rng.integers(0, 10, 1500)
    data, labels = 4 * rng.normal(size=(10, 5))[blob] + rng.normal(size=(1500, 5)), blob % 2
    scores = []
    for rows in (1, 250):
        model = streamed(kind(prototypes_per_class=5, random_state=0), data[:500], labels[:500], rows)
        assert len(np.unique(model.prototypes_, axis=0)) == 10
        scores.append(model.score(data[500:], labels[500:]))
    assert scores[0] > scores[1] - 0.02 > 0.9


@pytest.mark.parametrize("apart", [3, 10])
@pytest.mark.parametrize("kind", [GLVQ, GRLVQ, RSLVQ, LVQ1])
def test_a_constant_rate_follows_labels_that_swap(kind, apart):
    rng = np.random.default_rng(0)
    labels, data = rng.integers(0, 2, 21_000), rng.normal(size=(21_000, 5))
    data[:, 0] += apart * labels
    labels[10_000:] = 1 - labels[10_000:]
    model = streamed(kind(schedule="constant", random_state=0), data[:20_000], labels[:20_000], 500)
    assert model.score(data[20_000:], labels[20_000:]) > 0.88


@pytest.mark.parametrize("matrix_per", ["class", "prototype"])
def test_a_late_class_gets_matrices_of_its_own(matrix_per):
    model = LGMLVQ(prototypes_per_class=2, matrix_per=matrix_per, random_state=0).fit(X[50:], y[50:]).partial_fit(X, y)
    assert model.matrix_labels_.tolist() == ([1, 2, 0] if matrix_per == "class" else [1, 1, 2, 2, 0, 0])
    assert model.score(X, y) > 0.9


@pytest.mark.parametrize("model", [GMLVQ(), GMLVQ(solver="online"), GLVQ(), RSLVQ(), LMRSLVQ()], ids=repr)
def test_a_very_rare_class_does_not_wreck_a_balanced_fit(model):
    rng, labels = np.random.default_rng(0), np.repeat([0, 1, 2], [6000, 600, 6])
    data = rng.normal(size=(2, len(labels), 4)) + 4 * np.eye(4)[labels]
    model.set_params(class_weight="balanced", random_state=0).fit(data[0], labels)
    assert balanced_accuracy_score(labels, model.predict(data[1])) > 0.9
