"""Our estimators against sklvq and sklearn-lvq, which need an environment of their own."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import StratifiedShuffleSplit

from benchmarks.common import WORK, compare, has_real_data, rendered_faces, show
from lvqflow.evaluation.protocols import subject_folds
from tests.support.files import arrays_of
from tests.support.project import Project
from tests.support.tables import read_table, splitter

PINS = ["scikit-learn==1.5.2", "numpy==1.23.5", "scipy==1.10.1", "sklvq==0.1.2", "sklearn-lvq==1.1.1"]
PEER_PYTHON = WORK / "peers/bin/python"


def fit(file, module, name, options):
    python, script = sys.executable if module == "lvqflow" else PEER_PYTHON, Path(__file__).with_name("peer_fit.py")
    output = subprocess.check_output([python, "-W", "ignore", script, file, module, name, json.dumps(options)])
    return tuple(map(float, output.split()))


def race(file, name, *peers):
    ours, accuracy = fit(file, "lvqflow", name, {})
    for module, peer_name, options in peers:
        theirs, their_accuracy = fit(file, module, peer_name, options)
        compare(
            f"{name} against {module} {options}", theirs, ours, f"accuracy {their_accuracy:.3f}, ours {accuracy:.3f}"
        )


def install_peers():
    subprocess.run(["uv", "venv", "--quiet", "--allow-existing", "--python", "3.11", WORK / "peers"], check=True)
    subprocess.run(["uv", "pip", "install", "--quiet", "--python", PEER_PYTHON, *PINS], check=True)


def main():
    install_peers()
    project = Project(
        WORK / "peer-faces", {"expression": {"datasets": {"set": {"path": str(rendered_faces())}}, "features": ["lbp"]}}
    )
    project.run("expression_features")
    faces = arrays_of(project.folder / "results/expression/set/features/lbp.h5")
    folds, y = subject_folds(faces["subject"], faces["label"], 10, 0), np.unique(faces["label"], return_inverse=True)[1]
    np.savez(WORK / "faces.npz", X=faces["X"].astype(np.float32), y=y, tested=[folds == fold for fold in range(10)])
    # With our softness, as a share of the total variance. Left to its 2,500 iterations, the peer takes minutes.
    race(WORK / "faces.npz", "RSLVQ", ("sklearn_lvq", "RslvqModel", {"sigma": 0.05, "max_iter": 10}))


def save_digits():
    X, y = load_digits(return_X_y=True)
    splits = StratifiedShuffleSplit(3, test_size=0.25, random_state=0).split(X, y)
    np.savez(WORK / "digits.npz", X=X, y=y, tested=[np.isin(np.arange(len(y)), test) for _, test in splits])


def tuned():
    """Our defaults were chosen with digits in view, so the peers also get the steepness that suits digits best."""
    install_peers()
    save_digits()
    for name, peer_name in (("GLVQ", "GlvqModel"), ("GMLVQ", "GmlvqModel")):
        show(name, "ours", fit(WORK / "digits.npz", "lvqflow", name, {})[1])
        for beta in (5, 15, 40):
            sklvq = {"activation_type": "sigmoid", "activation_params": {"beta": beta}, "solver_type": "lbfgs"}
            sklvq["solver_params"] = {"options": {"maxiter": 100}}
            sklearn_lvq = {"beta": beta, "max_iter": 100}
            show(name, "sklvq", beta, fit(WORK / "digits.npz", "sklvq", name, sklvq)[1])
            show(name, "sklearn-lvq", beta, fit(WORK / "digits.npz", "sklearn_lvq", peer_name, sklearn_lvq)[1])


def on_tables():
    install_peers()
    save_digits()
    race(WORK / "digits.npz", "GLVQ", ("sklvq", "GLVQ", {}), ("sklearn_lvq", "GlvqModel", {}))
    race(WORK / "digits.npz", "GMLVQ", ("sklvq", "GMLVQ", {}), ("sklearn_lvq", "GmlvqModel", {"max_iter": 100}))

    if has_real_data():
        X, y = read_table("segmentation")
        tested = [np.isin(np.arange(len(y)), test) for _, test in splitter(len(y)).split(X, y)]
        np.savez(WORK / "segmentation.npz", X=X, y=y, tested=tested, standardise=True)
        race(WORK / "segmentation.npz", "LGMLVQ", ("sklearn_lvq", "LgmlvqModel", {}))
        race(WORK / "segmentation.npz", "LMRSLVQ", ("sklearn_lvq", "LmrslvqModel", {"max_iter": 30}))
