"""The `scale` setting, and missing values."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.preprocessing import StandardScaler

from lvqflow import GLVQ, GMLVQ, GRLVQ, LFM, LGMLVQ, LMRSLVQ, LVQ1, LVQ21, MRSLVQ, RSLVQ, lbp_histograms

pytestmark = pytest.mark.filterwarnings("error")
every_kind = pytest.mark.parametrize("kind", [RSLVQ, LVQ21, LVQ1, LFM, GLVQ, GRLVQ, GMLVQ, LGMLVQ, MRSLVQ, LMRSLVQ])
X, y = load_wine(return_X_y=True)
HOLED = np.where(np.random.default_rng(0).random(X.shape) < 0.2, np.nan, X)


@every_kind
def test_scale_equals_a_scaler_that_is_fitted_on_the_training_rows(kind):
    scaler = StandardScaler().fit(X[::2])
    ours = kind(scale=True, prototypes_per_class=2, random_state=0).fit(X[::2], y[::2])
    plain = kind(prototypes_per_class=2, random_state=0).fit(scaler.transform(X[::2]), y[::2])
    np.testing.assert_allclose(scaler.transform(ours.prototypes_), plain.prototypes_, atol=1e-3)
    np.testing.assert_allclose(ours.confidence(X), plain.confidence(scaler.transform(X)), atol=1e-3)
    assert ours.score(X[1::2], y[1::2]) > 0.9


@pytest.mark.parametrize("kind", [RSLVQ, LMRSLVQ])
def test_a_constant_feature_changes_no_answer_even_when_it_varies_later(kind):
    model = kind(scale=True, random_state=0).fit(np.column_stack([X, np.full(len(X), 0.1)]), y)
    expected = kind(scale=True, random_state=0).fit(X, y).predict(X)
    np.testing.assert_array_equal(model.predict(np.column_stack([X, np.arange(len(X))])), expected)


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize("kind", [RSLVQ, LVQ1, GLVQ])
def test_unlike_scales_are_standardised_unless_it_is_told_not_to(kind, method):
    default, scaled, plain = (getattr(kind(scale=each, random_state=0), method)(X, y) for each in (None, True, False))
    np.testing.assert_array_equal(default.prototypes_, scaled.prototypes_)
    assert default.score(X, y) > 0.93 > plain.score(X, y)


def test_features_of_one_unit_stay_as_they_are():
    crops = np.random.default_rng(0).integers(0, 256, (40, 147, 108), np.uint8)
    for data, labels in (load_digits(return_X_y=True), load_iris(return_X_y=True), (lbp_histograms(crops), y[40:80])):
        default, plain = (RSLVQ(epochs=1, scale=each, random_state=0).fit(data, labels) for each in (None, False))
        np.testing.assert_array_equal(default.prototypes_, plain.prototypes_)


@pytest.mark.parametrize("kind", [RSLVQ, GLVQ, LVQ1, GMLVQ])
def test_a_sorted_stream_learns_as_well_row_by_row(kind):
    def accuracy(at_once, seed):
        rows = np.random.default_rng(seed).permutation(len(y))
        train, model = rows[:120][np.argsort(y[rows[:120]], kind="stable")], kind(scale=True, random_state=0)
        for batch in np.split(train, 120 // at_once):
            model.partial_fit(X[batch], y[batch])
        return model.score(X[rows[120:]], y[rows[120:]])

    assert np.mean([accuracy(10, seed) - accuracy(1, seed) for seed in range(5)]) < 0.02


def test_missing_values_on_paper():
    model = LVQ1(initial_prototypes=[[0, 0], [4, 10]], learning_rate=0.5).partial_fit([[1, np.nan]], [0], [0, 1])
    assert model.prototypes_[:, 0].tolist() == [0.5, 4]
    model = LVQ1(initial_prototypes=[[0, 0], [4, 10]], epochs=0).fit([[0, 0], [4, 10]], [0, 1])
    first, second = model.decision_function([[3, np.nan], [np.nan, 0]])
    assert first > 0 and second / first == pytest.approx((0 - 100) / (9 - 1))


@pytest.mark.parametrize("kind", [GMLVQ, LGMLVQ])
def test_a_missing_value_adds_nothing_to_a_learned_distance(kind):
    model = kind(rank=3).fit(HOLED, y)
    maps = np.broadcast_to(model.omega_, (3, 3, 13))
    d = np.array(
        [
            np.sum((np.nan_to_num(HOLED - w) @ own.T) ** 2, axis=1)
            for w, own in zip(model.prototypes_, maps, strict=True)
        ]
    )
    logs = model.decision_function(HOLED).T
    np.testing.assert_allclose((logs[0] - logs[1]) / (logs[0] - logs[2]), (d[0] - d[1]) / (d[0] - d[2]), rtol=1e-5)
    assert model.predict(HOLED).tolist() == d.argmin(axis=0).tolist()


@every_kind
def test_a_fifth_of_the_values_may_be_missing(kind):
    frame = pd.DataFrame(HOLED).astype("Float64")  # with pandas' own NA
    assert kind(scale=True, random_state=0).fit(frame[::2], y[::2]).score(frame[1::2], y[1::2]) > 0.88
    assert frame.isna().to_numpy().sum() == np.isnan(HOLED).sum()


@given(st.integers(0, 10**6), st.integers(1, 40))
def test_a_streams_moments_are_those_of_the_present_values(seed, rows):
    rng, labels = np.random.default_rng(seed), np.arange(40) % 2
    data = rng.normal(5, 2, (40, 3))
    data[:-1][rng.random((39, 3)) < [0, 0.2, 0.8]] = np.nan
    model = GLVQ(scale=True)
    for first in range(0, 40, rows):
        model.partial_fit(data[first : first + rows], labels[first : first + rows])
    np.testing.assert_allclose(model._model.mean, np.nanmean(data, axis=0))
    np.testing.assert_allclose(model._model.variances, np.nanvar(data, axis=0), atol=1e-12)


@pytest.mark.parametrize("kind", [RSLVQ, GMLVQ, LMRSLVQ])
def test_a_feature_may_be_missing_for_a_class_or_for_all(kind):
    data = X.copy()
    data[:, 2], data[y == 0, 3] = np.nan, np.nan
    assert kind(scale=True, random_state=0).fit(data, y).score(X, y) > 0.95


def test_an_empty_row_is_warned_of_and_infinity_is_refused():
    model = LMRSLVQ().fit(X, y)
    with pytest.warns(UserWarning, match=r"first in X\[1\]"):
        assert model.predict_proba([X[0], np.full(13, np.nan)])[1] == pytest.approx([1 / 3] * 3)
    with pytest.raises(ValueError, match="infinity"):
        model.predict([np.full(13, np.inf)])
