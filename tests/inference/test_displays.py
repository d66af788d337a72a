import io
import re
from pathlib import Path

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from PIL import Image
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline

from lvqflow import (
    GMLVQ,
    GRLVQ,
    LMRSLVQ,
    RSLVQ,
    DiscriminantDisplay,
    PrototypeDisplay,
    RejectionDisplay,
    RelevanceDisplay,
    TrainingCurveDisplay,
)
from tests.support.data import ROOT, code_blocks

X, y = load_iris(return_X_y=True, as_frame=True)
X.columns, y = ["$\\oops$", "_b", "c", "d"], np.array(["$\\no$", "_hidden", "plain"])[y]


@pytest.fixture
def ax():
    return Figure().subplots()


def texts(artists):
    return [artist.get_text() for artist in artists]


@pytest.mark.parametrize("kind", [GRLVQ, GMLVQ, LMRSLVQ])
def test_plane_shows_the_projection_and_the_labels_as_typed(kind, ax):
    model = kind().fit(X, y)
    display = DiscriminantDisplay.from_estimator(model, X, y, ax=ax)
    np.testing.assert_allclose(ax.collections[0].get_offsets(), model.project(X, 2)[:50])
    assert texts(ax.get_legend().get_texts()) == ["$\\no$", "_hidden", "plain", "prototype"]
    display.figure_.savefig(io.BytesIO())


def test_plane_without_a_metric_keeps_the_distances_between_three_prototypes(ax):
    model = RSLVQ(random_state=0).fit(X, y)
    shown = DiscriminantDisplay.from_estimator(model, X, ax=ax).prototypes
    ratios = [np.linalg.norm(W[0] - W[1]) / np.linalg.norm(W[1] - W[2]) for W in (shown, model.prototypes_)]
    assert ratios[0] == pytest.approx(ratios[1])


@pytest.mark.parametrize(("model", "columns"), [(GMLVQ(rank=1), ["c", "d"]), (RSLVQ(), ["c"])])
def test_plane_of_one_dimension_with_missing_values(model, columns, ax):
    data = X[columns].copy()
    data.iloc[0, 1:] = np.nan
    points = DiscriminantDisplay.from_estimator(model.fit(data, y), data, y, ax=ax).points
    assert (np.isfinite(points).all(), points[:, 0].any(), points[:, 1].any()) == (True, True, False)


def test_relevances_are_sorted_and_say_what_is_left_out(ax):
    model = GMLVQ().fit(X, y)
    RelevanceDisplay.from_estimator(model, max_features=3, ax=ax)
    order = np.argsort(-model.feature_importances_)[:3]
    assert [bar.get_width() for bar in ax.patches] == model.feature_importances_[order].tolist()
    assert texts(ax.get_yticklabels()) == list(X.columns[order])
    assert re.findall(r"\d+", ax.get_title()) == ["3", "4"]
    matrix = RelevanceDisplay.from_estimator(model, kind="matrix", ax=Figure().subplots())
    np.testing.assert_allclose(matrix.values[:3, :3], model.relevance_matrix_[np.ix_(order, order)])
    matrix.figure_.savefig(io.BytesIO())
    eigenvalues = RelevanceDisplay.from_estimator(model, kind="eigenvalues", ax=Figure().subplots())
    assert [bar.get_height() for bar in eigenvalues.ax_.patches] == model.eigenvalues_.tolist()


def test_profiles_and_curves_show_the_models_numbers():
    model, axes = RSLVQ(random_state=0).fit(X, y), Figure().subplots(3)
    PrototypeDisplay.from_estimator(model, ax=axes[0])
    TrainingCurveDisplay.from_estimator(model, ax=axes[1])
    RejectionDisplay.from_estimator(model, X, y, ax=axes[2]).figure_.savefig(io.BytesIO())
    np.testing.assert_allclose(axes[0].lines[1].get_ydata(), (model.prototypes_[1] - X.mean()) / X.std(ddof=0))
    np.testing.assert_array_equal(axes[1].lines[0].get_ydata(), model.learning_curve_)
    assert axes[2].lines[0].get_xydata()[0].tolist() == [0, model.score(X, y)]


def test_wrong_estimators_are_refused_with_a_remedy():
    with pytest.raises(TypeError, match="not a NearestCentroid, or a Pipeline that ends"):
        PrototypeDisplay.from_estimator(make_pipeline(NearestCentroid()).fit(X, y))
    with pytest.raises(TypeError, match="such as GMLVQ"):
        RelevanceDisplay.from_estimator(RSLVQ().fit(X, y))
    with pytest.raises(NotFittedError):
        TrainingCurveDisplay.from_estimator(RSLVQ())


def test_the_worked_page_prints_and_draws_what_it_shows(capsys):
    with pyplot.style.context("default"):  # the report has a style of its own
        exec("\n".join(code_blocks("docs/tutorials/relevances.md", "python")), {})
    pyplot.close("all")
    assert capsys.readouterr().out == "".join(code_blocks("docs/tutorials/relevances.md", "text"))
    drawn = sorted(Path().glob("*.png"))
    assert [file.name for file in drawn] == sorted(file.name for file in (ROOT / "docs/tutorials/relevances").iterdir())
    for file in drawn:
        new, shown = (
            Image.open(path).convert("L").resize((40, 30)) for path in (file, ROOT / "docs/tutorials/relevances" / file)
        )
        assert np.abs(np.asarray(new, float) - np.asarray(shown, float)).mean() < 3, file
