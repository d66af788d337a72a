import numpy as np
import pandas as pd
import pytest

from lvqflow import CLVQ, CLVQPlus, StreamingLDA, load, save
from tests.support.data import object_stream


def test_fit_by_object_equals_partial_fits():
    objects, stepwise = list(object_stream(0)), CLVQ(random_state=0)
    for X, T in objects:
        stepwise.partial_fit(X, T)
    X, T = (np.vstack(part) for part in zip(*objects, strict=True))
    whole = CLVQ(random_state=0).fit(X, T, objects=np.repeat(list("hgfedcba"), 12))
    np.testing.assert_array_equal(whole.prototypes_, stepwise.prototypes_)
    assert set(whole.predict(X).ravel()) == {-1, 1}
    assert whole.score(X[-36:], T[-36:]) > 0.75


def test_a_category_may_come_late():
    model = CLVQ().partial_fit([[1, 0]], [[1]]).partial_fit([[0, 1]], [[-1, 1]]).partial_fit([[1, 0]], [[0, -1]])
    assert model.predict([[1, 0], [0, 1]]).tolist() == [[1, -1], [-1, 1]]


@pytest.mark.parametrize(
    ("T", "message"),
    [
        ([[2, 1]], "must hold"),
        ([[True, False]], "must hold"),
        ([[1]], "a column for each"),
        (pd.DataFrame({"b": [1], "a": [1]}), "order"),
    ],
)
def test_bad_targets_are_refused(T, message):
    model = CLVQ().partial_fit([[1, 0]], pd.DataFrame({"a": [1], "b": [-1]}))
    with pytest.raises(ValueError, match=message):
        model.partial_fit([[0, 1]], T)


CORNERS = np.repeat(np.eye(3), 2, axis=0)
TARGETS = pd.DataFrame(2 * CORNERS - 1, columns=["red", "cup", "box"])


def test_score_matches_columns_by_name():
    model = CLVQ().fit(CORNERS, TARGETS, objects=[0, 0, 1, 1, 2, 2])
    assert model.score(CORNERS, TARGETS[["box", "red", "cup"]]) == model.score(CORNERS, TARGETS[["cup"]]) == 1
    assert model.score(CORNERS, TARGETS[["box", "red", "cup"]].to_numpy()) == 0.25
    with pytest.raises(ValueError, match="'Cup'"):
        model.score(CORNERS, TARGETS.rename(columns={"cup": "Cup"}))
    with pytest.raises(ValueError, match="each of the 3"):
        model.score(CORNERS, TARGETS[["cup"]].to_numpy())


@pytest.mark.filterwarnings("error")
def test_targets_of_1_and_0_are_refused_or_where_a_no_may_follow_warned_of():
    with pytest.raises(ValueError, match="0 means unknown"):
        CLVQ().fit(CORNERS, CORNERS)
    model = CLVQ().fit(CORNERS, TARGETS)
    with pytest.warns(UserWarning, match="0 means unknown"):
        model.score(CORNERS, CORNERS)
    with pytest.warns(UserWarning, match="0 means unknown"):
        CLVQ().partial_fit(CORNERS[:2], CORNERS[:2])
    with pytest.warns(UserWarning, match=r"columns \['cup'\]"):
        CLVQ().fit(CORNERS, TARGETS.assign(cup=CORNERS[:, 1]))
    CLVQ().partial_fit(CORNERS[:2], TARGETS[:2]).partial_fit(CORNERS[2:4], CORNERS[2:4])  # here 0 is meant


@pytest.mark.parametrize("kind", [CLVQ, CLVQPlus, StreamingLDA])
def test_each_estimator_scores_and_goes_on_after_it_is_loaded(kind):
    *objects, (X, T) = object_stream(0)
    model = kind()
    for own in objects:
        model.partial_fit(*own)
    save(model, "model.h5")
    loaded = load("model.h5")
    assert type(loaded) is kind
    scores = loaded.partial_fit(X, T).decision_function(X)
    np.testing.assert_array_equal(scores, model.partial_fit(X, T).decision_function(X))
    np.testing.assert_array_equal(model.predict(X), np.where(scores > 0, 1, -1))


def test_clvqs_decision_function_is_the_relative_margin_of_its_nodes():
    model = CLVQ(learning_rate=0).partial_fit([[1.0]], [[+1]]).partial_fit([[0.0]], [[-1]])
    assert model.decision_function([[1], [0.75], [0.25]]).ravel() == pytest.approx([1, 0.8, -0.8])


def test_streaming_lda_is_a_discriminant_by_the_total_covariance():
    X = np.random.default_rng(0).normal(size=(60, 4)).astype(np.float32)
    yes = X[:, 0] > X[:, 1]
    model = StreamingLDA(shrinkage=1e-9, caution=0).fit(X, np.where(yes, 1, -1)[:, None], objects=np.arange(60) // 7)
    means = X[~yes].mean(axis=0), X[yes].mean(axis=0)
    expected = (X - sum(means) / 2) @ np.linalg.solve(np.cov(X.T, bias=True), means[1] - means[0])
    np.testing.assert_allclose(model.decision_function(X)[:, 0], expected, atol=1e-5)


def test_parameters_may_change_within_a_stream():
    *objects, last = object_stream(0)
    changed, throughout = CLVQPlus(), CLVQPlus(feature_share=0.4, shrinkage=0.9)
    for own in objects:
        changed.partial_fit(*own)
        throughout.partial_fit(*own)
    changed.set_params(**throughout.get_params())
    np.testing.assert_allclose(*(each.partial_fit(*last).decision_function(last[0]) for each in (changed, throughout)))
