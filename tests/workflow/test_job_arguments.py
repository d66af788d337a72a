import pytest

from lvqflow.classifiers import AnyClassifier
from lvqflow.classifiers.svm import Svm
from lvqflow.runtime.job import checked_call
from lvqflow.runtime.plan import call

JOB = "expression.classify:fit_final"


def test_arguments_arrive_as_the_typed_values_that_the_rule_gave():
    received = []

    def job(table: str, classifier: AnyClassifier):
        received.append((table, classifier))

    svm = Svm(name="{mine}", tune={"C": [1, 0.5]})
    checked_call(job, {"table": "a.h5"}, call(JOB, classifier=lambda wildcards: svm)(None)["arguments"])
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


def test_fingerprint_follows_settings_and_content_but_not_the_name():
    def fingerprint(classifier, content=""):
        return call(JOB, content=content, classifier=classifier)(None)["fingerprint"]

    assert fingerprint(Svm()) == fingerprint(Svm(name="other"))
    assert len({fingerprint(Svm()), fingerprint(Svm(C=1)), fingerprint(Svm(), content="other")}) == 3
