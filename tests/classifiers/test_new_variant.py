"""The variant of docs/architecture.md, added to a copy of the package as that page says."""

import pickle
import shutil
import subprocess
import sys

import pytest
from sklearn.datasets import load_wine

import lvqflow
from lvqflow.classifiers.estimators import lvq_estimator
from lvqflow.classifiers.lvq import CostLVQ
from lvqflow.lvq import rules
from lvqflow.lvq.variant import Rule
from tests.support.data import ROOT, code_blocks
from tests.support.project import Project

USE = """
import numpy as np
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from lvqflow import LFM, MarginLVQ, load, save
from lvqflow.config.resolve import resolve

X, y = load_iris(return_X_y=True)
save(GridSearchCV(MarginLVQ(random_state=0), {"margin": [0, 0.1]}).fit(X, y).best_estimator_, "m.h5")
without_margin, lfm = (model.fit(X, y) for model in (MarginLVQ(margin=0, random_state=0), LFM(random_state=0)))
study = resolve({"expression": {"classifiers": [{"preset": "margin_lvq", "tune": True}]}}).expression
print(type(load("m.h5")) is MarginLVQ, np.array_equal(without_margin.prototypes_, lfm.prototypes_))
print(len(study.classifiers[0].candidates()))
"""


def test_one_class_is_a_preset_an_estimator_and_a_model_file():
    shutil.copytree(ROOT / "src/lvqflow", "edited/lvqflow")
    source = Project("edited/lvqflow")
    (source.folder / "classifiers/margin.py").write_text(*code_blocks("docs/architecture.md", "python"))
    source.edit("classifiers/__init__.py", '"svm"', '"margin", "svm"')
    assert subprocess.check_output([sys.executable, "-c", USE], cwd="edited", text=True).split() == [
        "True",
        "True",
        "3",
    ]


def variant(cost):
    class Own(CostLVQ):
        preset = "own"

        def rule(self):
            return Rule(rules.glvq, 50.0, cost)

    return lvq_estimator(Own)


def test_a_cost_gets_its_own_parameter_alone():
    seen = set()

    def cost(distances, correct, parameter):
        seen.add(parameter)
        return rules.glvq_cost(distances, correct, parameter)

    variant(cost)(solver="batch").fit(*load_wine(return_X_y=True))
    assert seen == {50}


def test_the_batch_solver_is_refused_without_a_cost():
    with pytest.raises(ValueError, match="no cost"):
        variant(None)(solver="batch").fit(*load_wine(return_X_y=True))


def test_a_model_of_a_variant_that_is_absent_is_not_called_damaged():
    lvqflow.save(variant(None)().fit(*load_wine(return_X_y=True)), "model.h5")
    with pytest.raises(ValueError, match="needs the classifier 'own'"):
        lvqflow.load("model.h5")


def test_a_derived_estimator_reaches_another_process():
    """As joblib sends it to the workers of a search."""
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer))"
    sent = pickle.dumps([lvqflow.GMLVQ(rank=2), lvqflow.CLVQ(window=5)])
    assert (
        subprocess.check_output([sys.executable, "-c", code], input=sent).strip() == b"[GMLVQ(rank=2), CLVQ(window=5)]"
    )
