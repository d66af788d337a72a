from pathlib import Path

import numpy as np
import pytest
import yaml
from sklearn.ensemble import BaggingClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.svm import SVC

from lvqflow import GLVQ
from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.trained import Vectors
from lvqflow.cli.check import check_config
from lvqflow.core.errors import InputError
from lvqflow.core.samples import Rows
from lvqflow.evaluation.protocols import subject_folds
from lvqflow.evaluation.tuning import Aim, tuned
from tests.support.numbers import features_of, number_frame

FRAME = number_frame()
X, LABELS, NEW = features_of(FRAME), FRAME.label.to_numpy(str), features_of(number_frame(300, seed=1))
STEPS = "[[n, {sklearn: sklearn.preprocessing.Normalizer}], [s, {sklearn: sklearn.svm.SVC}]]"


def fitted(entry, X=X, labels=LABELS):
    return Vectors(X).fit(CLASSIFIERS.read(yaml.safe_load(entry)), labels, seed=3)


@pytest.mark.parametrize(
    ("entry", "theirs"),
    [
        ("sklearn: sklearn.ensemble.RandomForestClassifier", RandomForestClassifier(random_state=3)),
        (
            "{sklearn: sklearn.svm.SVC, scale: true, params: {gamma: 5e-1, class_weight: {b: 9}}}",
            make_pipeline(StandardScaler(), SVC(gamma=0.5, class_weight={"b": 9})),
        ),
        ("{sklearn: sklearn.neighbors.KNeighborsClassifier, params: {n_neighbors: 2}}", KNeighborsClassifier(2)),
        ("{sklearn: lvqflow.GLVQ, params: {scale: true, random_state: 1}}", GLVQ(scale=True, random_state=1)),
        (
            "{sklearn: sklearn.ensemble.BaggingClassifier, params: {estimator: {sklearn: sklearn.svm.SVC}}}",
            BaggingClassifier(SVC(), random_state=3),
        ),
        (
            f"{{sklearn: sklearn.pipeline.Pipeline, params: {{steps: {STEPS}, s__C: 50}}}}",
            Pipeline([("n", Normalizer()), ("s", SVC(C=50))]),
        ),
    ],
)
def test_answers_and_scores_are_the_estimators_own(entry, theirs):
    answers, theirs = fitted(entry).answer(NEW), theirs.fit(X, LABELS)
    assert answers.predicted.tolist() == theirs.predict(NEW).tolist()
    scores = theirs.predict_proba if hasattr(theirs, "predict_proba") else theirs.decision_function
    np.testing.assert_array_equal(answers.scores, scores(NEW))


def test_a_lone_decision_value_scores_both_classes():
    two = LABELS != "c"
    answers = fitted("sklearn: sklearn.linear_model.RidgeClassifier", X[two], LABELS[two]).answer(
        NEW, np.unique(LABELS)
    )
    values = RidgeClassifier().fit(X[two], LABELS[two]).decision_function(NEW)
    np.testing.assert_array_equal(answers.scores.T, [-values, values, np.full(len(NEW), np.nan)])


def test_missing_values_are_filled_from_the_training_rows_unless_the_estimator_takes_them():
    train, new = (np.where(np.random.default_rng(0).random(each.shape) < 0.2, np.nan, each) for each in (X, NEW))
    for entry, theirs in (
        ("sklearn: sklearn.linear_model.RidgeClassifier", make_pipeline(SimpleImputer(), RidgeClassifier())),
        ("sklearn: sklearn.ensemble.HistGradientBoostingClassifier", HistGradientBoostingClassifier()),
    ):
        assert fitted(entry, train).predict(new).tolist() == theirs.fit(train, LABELS).predict(new).tolist()
    imputer = SimpleImputer().fit(train)
    complete = fitted("svm", imputer.transform(train)).answer(imputer.transform(new))
    np.testing.assert_allclose(fitted("svm", train).answer(new).scores, complete.scores, atol=1e-6)


def test_a_pipelines_own_imputer_gets_the_missing_values():
    train, new = np.where(X > 20, np.nan, X), np.where(NEW > 20, np.nan, NEW)
    steps = STEPS.replace("preprocessing.Normalizer", "impute.SimpleImputer, params: {strategy: constant}")
    ours = fitted(f"{{sklearn: sklearn.pipeline.Pipeline, params: {{steps: {steps}}}}}", train).answer(new)
    theirs = make_pipeline(SimpleImputer(strategy="constant"), SVC()).fit(train, LABELS)
    np.testing.assert_array_equal(ours.scores, theirs.decision_function(new))


def test_whole_numbers_are_numbers_to_the_estimator_and_scores_keep_their_classes():
    numbers = np.array([2, 10, 1])[np.unique(LABELS, return_inverse=True)[1]]
    params = "{class_weight: {'10': 5}, decision_function_shape: ovo}"
    ours = fitted(f"{{sklearn: sklearn.svm.SVC, params: {params}}}", X, numbers.astype(str)).answer(NEW)
    theirs = SVC(class_weight={10: 5}).fit(X, numbers)
    assert ours.predicted.tolist() == theirs.predict(NEW).astype(str).tolist()
    np.testing.assert_array_equal(ours.scores, theirs.decision_function(NEW)[:, [0, 2, 1]])  # "1", "10", "2"


def test_tuning_picks_what_a_grid_search_picks():
    rows, grid = Rows(LABELS, FRAME.subject.to_numpy(str), LABELS), [1e-7, 1e-5, 1e-3, 1e-1]
    entry = {"sklearn": "sklearn.svm.SVC", "params": {"kernel": "linear"}, "tune": {"C": grid}}
    folds = PredefinedSplit(subject_folds(rows.subject, LABELS, 3, 0))
    search = GridSearchCV(SVC(kernel="linear"), {"C": grid}, cv=folds).fit(X, LABELS)
    assert (
        tuned(CLASSIFIERS.read(entry), Vectors(X), rows, 0, Aim()).params == {"kernel": "linear"} | search.best_params_
    )
    assert search.best_index_ > 0


def checked(entry):
    FRAME.to_csv("t.csv", index=False)
    Path("c.yaml").write_text(
        f"classification: {{datasets: {{t: {{layout: table, path: t.csv, protocol: loso}}}}, classifiers: [{entry}]}}"
    )
    said = []
    check_config("c.yaml", said.append)
    return "\n".join(said)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("sklearn: SVC", r"Did you mean sklearn\.svm\.SVC"),
        ("sklearn: sklearn.svn.SVC", r"cannot be imported .* Did you mean sklearn\.svm\.SVC"),
        ("sklearn: sklearn.ensemble.RandomForest", "Did you mean sklearn.ensemble.RandomForestClassifier"),
        ("sklearn: sklearn.svm.SVR", "is no classifier"),
        ("sklearn: os.mkdir, params: {path: made}", "no class that derives from"),
        ("sklearn: sklearn.svm.SVC, C: 3", r"go into `params: \{C"),
        ("sklearn: sklearn.svm.SVC, params: {kernal: rbf}", "no parameter 'kernal'. Did you mean 'kernel'"),
        ("sklearn: sklearn.svm.SVC, params: {C: -1}", "'C' parameter of SVC must be"),
        ("sklearn: sklearn.svm.SVC, tune: {kernel: [rbf, round]}", "Got 'round'"),
        ("sklearn: sklearn.svm.SVC, tune: {c: [1]}", "Did you mean 'C'"),
        ("sklearn: sklearn.svm.SVC, tune: {reduce: [0]}", "from 1 to"),
        ("sklearn: sklearn.svm.SVC, tune: true", "no grid of its own"),
        ("sklearn: sklearn.svm.SVC, params: {class_weight: {z: 2}}", "SVC failed with ValueError"),
        ("sklearn: sklearn.svm.LinearSVC, params: {penalty: l1, loss: hinge}", "combination"),
        ("sklearn: sklearn.svm.LinearSVC, tune: {penalty: [l2, l1], loss: [squared_hinge, hinge]}", "combination"),
        ("sklearn: sklearn.naive_bayes.MultinomialNB", "Negative values"),
        ("sklearn: sklearn.neighbors.KNeighborsClassifier, params: {n_neighbors: 70}", "n_neighbors <= n_samples"),
        ("sklearn: sklearn.multiclass.OneVsRestClassifier", "'estimator'"),
    ],
)
def test_check_finds_wrong_paths_and_parameters(entry, message):
    with pytest.raises(InputError, match=message):
        checked(f"{{{entry}}}")
    assert not Path("made").exists()


def test_check_does_not_blame_a_parameter_that_needs_more_rows_than_its_first_trial():
    said = checked("{sklearn: sklearn.neighbors.KNeighborsClassifier, params: {n_neighbors: 65}}")
    assert "No problems found" in said
    assert "set `scale: true` for KNeighborsClassifier" in said
