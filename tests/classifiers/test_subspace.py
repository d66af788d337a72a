"""SubspaceLVQ against its equations with whole matrices, and as an estimator that is stored, explained and exported."""

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from sklearn.datasets import load_digits, load_wine, make_moons
from sklearn.utils.estimator_checks import parametrize_with_checks

from lvqflow import DiscriminantDisplay, PrototypeDisplay, RejectionDisplay, SubspaceLVQ, TableModel, load, save
from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.trained import Vectors
from tests.support.patients import patients, stored_model

X, y = load_digits(return_X_y=True)
X, QUERIES, y, ANSWERS = X[:1000], X[1000:], y[:1000], y[1000:]


@parametrize_with_checks([SubspaceLVQ()])
@pytest.mark.filterwarnings("ignore:Every value is missing")
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def plain_distances(X, y, queries, rank, shrinkage):
    """As docs/methods/incremental.md has them, for one prototype per class."""
    classes, sizes = np.unique(y, return_counts=True)
    features, priors = X.shape[1], sizes / len(y)
    means = np.array([X[y == c].mean(axis=0) for c in classes])
    covariances = [np.cov(X[y == c].T, bias=True) for c in classes]
    pooled = np.average(covariances, axis=0, weights=sizes)
    shared = (1 - shrinkage) * pooled + shrinkage * pooled.trace() / features * np.eye(features)
    offsets = means - priors @ means
    slopes = priors[:, None] * np.linalg.solve(shared + (priors * offsets.T) @ offsets, offsets.T).T
    contrast = 0.3 * np.linalg.solve(shared, pooled).trace() * slopes.T @ slopes
    distances = []
    for mean, covariance, size in zip(means, covariances, sizes, strict=True):
        values, vectors = np.linalg.eigh(covariance)
        main = (vectors * values * (np.arange(features) >= features - rank)) @ vectors.T
        own = shared + main / np.clip(2 * features / size, 4 * (1 - rank / features), 8)
        gain = np.exp((np.linalg.slogdet(own)[1] - np.linalg.slogdet(shared)[1]) / features)
        gain *= (sizes.max() / size) ** (2 / (features + 2)) * size / (size + 1)
        matrix = gain * np.linalg.inv(own) + contrast
        distances.append(((queries - mean) @ matrix * (queries - mean)).sum(axis=1))
    return np.transpose(distances)


@pytest.mark.parametrize(("rank", "rows"), [(0, 1000), (5, 1000), (5, 200), (64, 1000), (64, 200)])
def test_its_probabilities_follow_the_equations(rank, rows):
    model = SubspaceLVQ(rank=rank, shrinkage=0.2, scale=False).fit(X[:rows], y[:rows])
    expected = (1 + plain_distances(X[:rows], y[:rows], QUERIES, rank, 0.2)) ** -15
    np.testing.assert_allclose(model.predict_proba(QUERIES), expected / expected.sum(axis=1)[:, None], atol=1e-5)


def test_its_prototypes_and_axes_are_the_classes_means_and_principal_components():
    model = SubspaceLVQ(rank=3, scale=False).fit(X, y)
    np.testing.assert_allclose(model.prototypes_[4], X[y == 4].mean(axis=0))
    _, lengths, directions = np.linalg.svd(X[y == 4] - X[y == 4].mean(axis=0))
    expected = lengths[:3, None] * directions[:3] / np.sqrt(np.sum(y == 4))
    np.testing.assert_allclose(np.abs(model.axes_[4]), np.abs(expected), atol=1e-4)
    assert model.prototype_sizes_.tolist() == np.bincount(y).tolist()


@given(st.permutations(range(10)), st.integers(1, 5))
def test_whole_classes_may_come_in_any_order(order, size):
    model = SubspaceLVQ(scale=False)
    for first in range(0, 10, size):
        own = np.isin(y, order[first : first + size])
        model.partial_fit(X[own], y[own])
    expected = SubspaceLVQ(scale=False).fit(X, y).predict_proba(QUERIES[:50])
    np.testing.assert_allclose(model.predict_proba(QUERIES[:50]), expected, atol=1e-9)


def test_row_by_row_it_learns_about_as_well_and_its_state_stops_growing():
    model, sizes = SubspaceLVQ(rank=16), []
    for row in range(len(X)):
        model.partial_fit(X[row : row + 1], y[row : row + 1])
        if row in (499, 999):
            save(model, "model.h5")
            with h5py.File("model.h5") as file:
                sizes.append(sum(file[name].size for name in file))
    assert sizes[0] == sizes[1]
    assert model.score(QUERIES, ANSWERS) > SubspaceLVQ(rank=16).fit(X, y).score(QUERIES, ANSWERS) - 0.01 > 0.94


@pytest.mark.parametrize("batch", [1, 25, 600])
def test_few_features_get_several_prototypes(batch):
    rows, labels = make_moons(1000, noise=0.1, random_state=0)
    model = SubspaceLVQ()
    for first in range(0, 600, batch):
        model.partial_fit(rows[first : first + batch], labels[first : first + batch])
    assert np.bincount(model.prototype_labels_).tolist() == [8, 8]
    assert model.score(rows[600:], labels[600:]) > 0.98
    assert SubspaceLVQ(max_prototypes=1).fit(rows[:600], labels[:600]).score(rows[600:], labels[600:]) < 0.92


def test_a_new_class_of_five_rows_is_found_beside_classes_of_a_hundred():
    recalls = []
    for c in range(10):
        model = SubspaceLVQ().fit(X[y != c], y[y != c]).partial_fit(X[y == c][:5], [c] * 5)
        recalls.append(np.mean(model.predict(QUERIES[c == ANSWERS]) == c))
    assert np.mean(recalls) > 0.6


def test_the_columns_units_do_not_matter():
    wines, labels = load_wine(return_X_y=True)
    other = wines * 10.0 ** (np.arange(13) - 6) + 1000
    expected = SubspaceLVQ(rank=4).fit(wines, labels).predict_proba(wines)
    np.testing.assert_allclose(SubspaceLVQ(rank=4).fit(other, labels).predict_proba(other), expected, atol=1e-4)


def test_a_loaded_model_goes_on_as_the_saved_one_with_classes_in_between():
    gappy = np.where(np.random.default_rng(0).random(X.shape) < 0.05, np.nan, X)
    model = SubspaceLVQ(class_weight="balanced").fit(gappy[y % 2 == 0], y[y % 2 == 0])
    save(model, "model.h5")
    loaded = load("model.h5")
    assert (type(loaded), loaded.get_params()) == (SubspaceLVQ, model.get_params())
    for each in (model, loaded):
        each.partial_fit(gappy[y > 0], y[y > 0])
    np.testing.assert_array_equal(loaded.predict_proba(QUERIES), model.predict_proba(QUERIES))
    assert loaded.score(QUERIES, ANSWERS) > 0.94


def test_labels_keep_their_type_in_a_file():
    save(SubspaceLVQ().fit(X, y.astype(str)), "model.h5")
    assert load("model.h5").classes_.tolist() == list("0123456789")


def test_a_feature_that_comes_late_leaves_no_zeros_behind():
    model = SubspaceLVQ().partial_fit([[0, np.nan]], ["a"]).partial_fit([[1, 100], [5, 104]], ["a", "b"])
    assert model.prototypes_.tolist() == [[0.5, 101], [5, 104]]


@pytest.mark.parametrize("entry", ["subspace_lvq", {"preset": "subspace_lvq", "reduce": 4}, "rslvq"], ids=str)
def test_a_studys_model_with_categories_or_a_projection_goes_on_and_is_saved(entry):
    table, new = patients(), patients(40, seed=1).assign(crp=lambda frame: frame.crp + 500)
    model = load(stored_model(table, entry))
    save(model, "same.h5")
    assert TableModel.load("same.h5").show().endswith(TableModel.load("model.h5").show().partition("Classes")[2])
    save(model.partial_fit(new[:20], ["other"] * 20), "taught.h5")
    np.testing.assert_allclose(load("taught.h5").predict_proba(table), model.predict_proba(table))
    answers = TableModel.load("taught.h5").predict(new[20:])
    assert (answers["predicted"] == "other").mean() > 0.8 and "unfamiliar" not in answers


def test_a_class_that_is_only_announced_has_no_chance():
    model = SubspaceLVQ().partial_fit(X[y != 3], y[y != 3], classes=range(10))
    assert model.predict_proba(QUERIES)[:, 3].max() == 0


@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 9}])
def test_the_estimator_is_the_studys_classifier(class_weight):
    rows = np.flatnonzero((y > 0) | (np.arange(len(y)) < 100))
    classifier = CLASSIFIERS.read({"preset": "subspace_lvq", "class_weight": class_weight})
    expected = Vectors(X[rows]).fit(classifier, y[rows], 0).answer(QUERIES).scores
    model = SubspaceLVQ(class_weight=class_weight, scale=False).fit(X[rows], y[rows])
    np.testing.assert_allclose(model.predict_proba(QUERIES), expected, atol=1e-9)
    plain = SubspaceLVQ(scale=False).fit(X[rows], y[rows]).predict_proba(QUERIES)
    assert (expected[:, 0].sum() > 1.01 * plain[:, 0].sum()) == bool(class_weight)


def test_the_displays_take_it():
    model, axes = SubspaceLVQ().fit(X, y), Figure().subplots(3)
    shown = PrototypeDisplay.from_estimator(model, standardised=False, ax=axes[0])
    np.testing.assert_array_equal(shown.profiles, model.prototypes_)
    assert DiscriminantDisplay.from_estimator(model, X, y, ax=axes[1]).points.shape == (1000, 2)
    assert RejectionDisplay.from_estimator(model, QUERIES, ANSWERS, ax=axes[2]).accuracy[-1] == 1


def test_an_explanations_shares_sum_to_the_lead_of_the_nearest_prototype():
    wines = load_wine(as_frame=True)
    save(SubspaceLVQ(rank=4).fit(wines.data, wines.target), "model.h5")
    asked = wines.data.mask(np.random.default_rng(0).random(wines.data.shape) < 0.1)
    answers = TableModel.load("model.h5").predict(asked, explain=True)
    lead = answers["rival_distance"] - answers["distance"]
    np.testing.assert_allclose(answers.filter(like="share_").sum(axis=1), lead, rtol=1e-6)
    assert lead.min() > 0
    means = wines.data.groupby(wines.target).mean()
    np.testing.assert_allclose(answers["prototype_proline"], means["proline"][answers["predicted"]])
