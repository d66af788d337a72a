"""Fits on tables in many blocks: against the same on one, and from memory maps, Dask arrays and a cluster."""

import os
import signal
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import dask.array as da
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from threadpoolctl import threadpool_limits

from lvqflow import GMLVQ, GRLVQ, LMRSLVQ, RSLVQ, load
from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.estimators import inputs
from lvqflow.classifiers.files import CLASSIFIER
from lvqflow.classifiers.trained import Vectors
from lvqflow.config.dask import Dask
from lvqflow.core.blocks import Blocks
from lvqflow.core.crew import Crew, blas_threads
from lvqflow.lvq.objective import Objective
from lvqflow.workflow.sharing import Grant
from lvqflow.workflow.workers import Workers
from tests.support.blocks import shrink_blocks, sorted_classes

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
BATCH = [LMRSLVQ(max_iter=5, rank=3), GRLVQ(max_iter=5), RSLVQ(solver="batch", max_iter=5)]
ON_LINE = [RSLVQ(epochs=4, scale=True, prototypes_per_class=2), GMLVQ(epochs=3, rank=3)]


def fitted(estimator, X, y, **arguments):
    return clone(estimator).set_params(random_state=0).fit(X, y, **arguments)


def on_disk(X):
    np.save("X.npy", X)
    return np.load("X.npy", mmap_mode="r")


@pytest.fixture
def small_blocks(monkeypatch):
    shrink_blocks(monkeypatch, 3000)
    monkeypatch.setattr(inputs, "_ROOM", 0)


@pytest.mark.parametrize("estimator", BATCH, ids=str)
def test_batch_sums_over_blocks_are_those_over_the_table(estimator, monkeypatch):
    X, y = sorted_classes(gaps=True)
    weights = np.random.default_rng(0).integers(3, size=len(y))
    whole = fitted(estimator, X, y, sample_weight=weights)
    shrink_blocks(monkeypatch, 500)
    np.testing.assert_allclose(
        fitted(estimator, X, y, sample_weight=weights).predict_proba(X), whole.predict_proba(X), atol=1e-7
    )


def test_on_line_learning_does_not_follow_the_order_of_the_classes(monkeypatch):
    X, y = sorted_classes(rows=8000)
    estimator = RSLVQ(epochs=2, schedule="constant", learning_rate=0.01)
    whole = fitted(estimator, X, y).score(X, y)
    shrink_blocks(monkeypatch, 3000)
    assert fitted(estimator, X, y).score(X, y) > whole - 0.015


def test_a_class_too_large_for_memory_starts_at_its_mean(monkeypatch):
    X, y = sorted_classes(gaps=True)
    shrink_blocks(monkeypatch, 500)
    means = [np.nanmean(X[y == c], axis=0) for c in range(4)]
    np.testing.assert_allclose(fitted(RSLVQ(epochs=0), X, y).prototypes_, means)


@pytest.mark.parametrize("estimator", [BATCH[0], *ON_LINE], ids=str)
def test_where_the_table_lies_changes_no_bit(estimator, small_blocks):
    X, y = sorted_classes(gaps=True)
    expected = fitted(estimator, X, y)
    for table, labels in ((on_disk(X), y), (da.from_array(X, (500, 4)), da.from_array(y, 300))):
        found = fitted(estimator, table, labels)
        np.testing.assert_array_equal(found.prototypes_, expected.prototypes_)
        np.testing.assert_allclose(found.predict_proba(table), expected.predict_proba(X), atol=1e-12)


@pytest.mark.parametrize("entry", [{"preset": "lgmlvq", "reduce": 6, "max_iter": 3}, {"preset": "lvq21", "epochs": 2}])
def test_threads_and_room_change_no_bit(entry, small_blocks):
    (X, y), classifier = sorted_classes(), CLASSIFIERS.read(entry).for_features(True)
    crews = Crew(), Crew(lambda: 3, room=0)
    scores = [Vectors(Blocks(X.astype(np.float32), crew)).fit(classifier, y, 0).model.scores(X) for crew in crews]
    np.testing.assert_array_equal(*scores)


@pytest.mark.slow
@pytest.mark.parametrize("estimator", [LMRSLVQ(max_iter=1, rank=2), RSLVQ(epochs=1, scale=True)], ids=str)
def test_a_memory_map_is_never_held_whole(estimator, monkeypatch):
    shrink_blocks(monkeypatch, 100_000)
    monkeypatch.setattr(inputs, "_ROOM", 0)
    X, y = sorted_classes(rows=16_000, features=250)
    X = on_disk(X)
    fitted(estimator, X[::10], y[::10])  # loads its libraries
    tracemalloc.start()
    fitted(estimator, X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2


def test_a_stored_model_with_reduce_answers_in_blocks(small_blocks, monkeypatch):
    (X, y), sizes, transform = sorted_classes(gaps=True), [], SimpleImputer.transform
    trained = Vectors(X).fit(CLASSIFIERS.read({"preset": "rslvq", "reduce": 5, "epochs": 1}), y.astype(str), 0)
    CLASSIFIER.write("model.h5", trained)
    monkeypatch.setattr(SimpleImputer, "transform", lambda step, X: sizes.append(X.size) or transform(step, X))
    np.testing.assert_allclose(load("model.h5").predict_proba(on_disk(X)), trained.answer(X).scores, atol=1e-9)
    assert max(sizes) <= 3000


def test_a_fit_takes_as_many_threads_as_numpy_may(small_blocks, monkeypatch):
    counts, compute = set(), Crew.compute
    monkeypatch.setattr(Crew, "compute", lambda crew, tasks: counts.add(crew.threads()) or compute(crew, tasks))
    with threadpool_limits(3):
        allowed = blas_threads()
        fitted(GRLVQ(max_iter=1), *sorted_classes())
    assert counts == {allowed}


def test_a_large_table_is_checked_like_a_small_one(small_blocks):
    X, y = sorted_classes()
    counts = da.from_array(np.rint(X).astype(np.int16), 400)
    model = fitted(RSLVQ(epochs=1), counts[counts[:, 0] < 1000], y)  # its number of rows is unknown
    assert (model.n_features_in_, model.prototypes_.dtype) == (10, float)
    with pytest.raises(ValueError, match="9 features"):
        model.predict(counts[:, 1:])
    with pytest.raises(ValueError, match="inconsistent numbers"):
        model.fit(counts, y[1:])
    X[1100, 3] = np.inf
    with pytest.raises(ValueError, match="infinity"):
        model.fit(on_disk(X), y)


@pytest.mark.slow
@pytest.mark.parametrize("through", ["estimator", "workflow"])
def test_a_cluster_that_loses_a_worker_gives_the_same_model(through, small_blocks, monkeypatch):
    (X, y), calls, evaluate = sorted_classes(), [], Objective.__call__
    classifier = CLASSIFIERS.read({"preset": "lmrslvq", "max_iter": 8})
    expected = Vectors(X).fit(classifier, y, 0).model.prototypes

    def with_a_killing(self, parameters):
        calls.append(client.has_what())
        if len(calls) == 4:
            os.kill(client.run(os.getpid)[max(calls[-1], key=lambda worker: len(calls[-1][worker]))], signal.SIGKILL)
        return evaluate(self, parameters)

    monkeypatch.setattr(Objective, "__call__", with_a_killing)
    with Workers(Dask(scheduler="local"), Grant(2)) as workers:
        client = workers.client_with_workers()
        if through == "estimator":
            found = fitted(LMRSLVQ(max_iter=8), da.from_array(X, 300), y).prototypes_
        else:
            found = Vectors(Blocks(X, workers.crew_for_sums(X.size))).fit(classifier, y, 0).model.prototypes
    assert any(calls[3].values()) and calls[-1].keys() != calls[3].keys()
    np.testing.assert_array_equal(found, expected)


@pytest.mark.slow
def test_a_users_own_workers_round_as_the_jobs_threads_do(small_blocks):
    def use_two_threads():
        with ThreadPoolExecutor(1) as thread:  # the thread that sets a limit has the say for as long as it lives
            thread.submit(threadpool_limits, 2)
        return blas_threads()

    with Workers(Dask(scheduler="local"), Grant(1)) as workers:
        assert list(workers.client_with_workers().run(use_two_threads).values()) == [2]
        blocks = Blocks(np.ones((1200, 10)), workers.crew_for_sums(12_000))
        assert set(blocks.each(lambda block: blas_threads())) == {1}
