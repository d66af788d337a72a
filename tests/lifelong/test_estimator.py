import numpy as np
import pandas as pd
import pytest

from lvqflow import CLVQ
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
