"""cLVQ at the paper's size, on synthetic objects: against the plain transcription, and the time to teach one."""

import shutil
import subprocess

import numpy as np

from benchmarks.common import WORK, compare, seconds, show
from lvqflow.evaluation.stream import object_order, warm_up
from lvqflow.lifelong.base import StreamSettings, sparse
from lvqflow.lifelong.clvq import CLVQ
from lvqflow.lifelong.state import Stream
from tests.support.files import arrays_of, metadata_of
from tests.support.plain_clvq import PlainCLVQ
from tests.support.project import Project

# The test objects play no part here, beyond being taught.
DATASET = {"layout": "demo", "train_objects": 56, "test_objects": 5, "views_per_object": 300}


def main():
    project = Project(WORK / "stream", {"lifelong": {"datasets": {"set": DATASET}, "learners": ["clvq"], "runs": 1}})
    project.run("lifelong")
    results, learner, window = project.folder / "results/lifelong/set", CLVQ(), StreamSettings().window
    table = arrays_of(results / "features.h5")
    X, names = sparse(table["X"], table["thresholds"]), np.unique(table["object"][table["training"]])
    objects = [
        (X[table["object"] == name], table["T"][table["object"] == name]) for name in names[object_order(56, 0, 0)]
    ]

    warm_up(learner, window)
    ours, plain = (
        learner.begin(Stream(716, 15, window, 0)),
        PlainCLVQ(learner.settings() | {"window": window}, 716, 15, 0),
    )
    times = [
        [seconds(lambda state=state, views=views: state.learn(*views)) for state in (plain, ours)] for views in objects
    ]
    compare("cLVQ stream", *np.sum(times, axis=0), f"same nodes: {np.array_equal(ours.node_labels.T, plain.U)}")
    show("learning one object: median and worst seconds", *np.quantile(times, (0.5, 1), axis=0)[:, 1].tolist())

    model, calls = shutil.copy(results / "models/clvq.h5", WORK / "taught.h5"), []
    labels = table["T"][~table["training"]][::300]
    for number, targets in enumerate(labels, 1):
        categories = np.array(metadata_of(model)["categories"])
        command = ["lvqflow", "teach", model, *sorted(results.glob(f"images/test{number:03}__*"))]
        command += ["--is", ",".join(categories[targets > 0]), "--is-not", ",".join(categories[targets < 0])]
        calls.append(seconds(lambda command=command: subprocess.run(command, check=True, capture_output=True)))
    show("lvqflow teach, from files: median and worst seconds", float(np.median(calls)), max(calls))
