import pytest

from lvqflow.classifiers import AnyClassifier
from lvqflow.classifiers.rslvq import RSLVQ
from lvqflow.classifiers.svm import SVM
from lvqflow.workflow.job import checked_call
from lvqflow.workflow.plan import call

JOB = "classification.train:fit_final"


def test_arguments_arrive_as_the_typed_values_that_the_rule_gave():
    received = []

    def job(table: str, classifier: AnyClassifier):
        received.append((table, classifier))

    svm = SVM(name="{mine}", tune={"C": [1, 0.5]})
    checked_call(job, {"table": "a.h5"}, call(JOB, classifier=lambda wildcards: svm)(None).arguments)
    assert received == [("a.h5", svm)]


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ([{"table": "a", "seed": 0, "sed": 1}], "sed"),
        ([{"table": "a"}], "seed"),
        ([{"table": ["a"], "seed": 0}], "table"),
        ([{"table": "a", "seed": 0}, {"table": "b"}], "table twice"),
    ],
)
def test_surplus_missing_and_ill_typed_arguments_stop_the_job(groups, message):
    def job(table: str, seed: int):
        pytest.fail("it ran")

    with pytest.raises((TypeError, ValueError), match=message):
        checked_call(job, *groups)


def test_recipe_follows_settings_libraries_and_the_order_of_a_grid():
    grid = {"softness": [0.1, 1], "epochs": [1, 2]}
    classifiers = [SVM(), SVM(C=1), RSLVQ(tune=grid), RSLVQ(tune=dict(reversed(grid.items())))]
    recipes = [call(JOB, classifier=classifier)(None).recipe for classifier in classifiers]
    assert len({*recipes, call(JOB, libraries="other", classifier=SVM())(None).recipe}) == 5
    assert call(JOB, classifier=SVM())(None).recipe == recipes[0]
