"""What jobs ask a cluster for, against values worked on paper and against what they really use."""

import math
import re
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.costs import TableSize
from lvqflow.classifiers.deep.classifier import DeepLVQ
from lvqflow.classifiers.trained import Vectors
from lvqflow.core.component import Cost
from lvqflow.core.crew import Crew
from lvqflow.core.samples import Rows
from lvqflow.storage.feature_table import open_features, write_in_blocks
from lvqflow.vision.features import EXTRACTORS
from lvqflow.vision.features.colour import Colour
from lvqflow.vision.features.lbp import Lbp
from lvqflow.workflow.resources import Machine
from tests.support.project import Project

BASE = {"mem_mb": 450, "runtime": 10}
ON_LINE = 3 * 67.108864  # blocks of 2^24 values in float32


@pytest.mark.parametrize(
    ("entry", "rows", "megabytes", "to_hold", "minutes"),
    [
        # 10,000 x 5,000 in float32 is 200 MB. A pass over it is allowed 0.01 minutes.
        ("rslvq", 10_000, ON_LINE, 200, 40 * 0.01),
        ("rslvq", 400_000, ON_LINE, 8000, 40 * 0.4),
        ({"preset": "lvq1", "epochs": 10, "prototypes_per_class": 3}, 10_000, ON_LINE, 200, 30 * 0.01),
        # In batch: L-BFGS on 10 prototypes and 160 rows of matrices, and the main axes of 2,000 rows.
        ("lmrslvq", 10_000, ON_LINE + 340 + 128 + 240, 200, 150 * 16 * 0.01),
        ({"preset": "rslvq", "tune": True}, 10_000, ON_LINE, 200, (1 + 6 * 3) * 40 * 0.01),
        ("svm", 10_000, 3 * 200 + 1000, 0, 5),
        ("svm", 20_000, 3 * 400 + 1600 + 1000, 0, 200),  # past the Gram matrix's limit of 14,000 rows
    ],
)
def test_training_on_paper(entry, rows, megabytes, to_hold, minutes):
    cost = CLASSIFIERS.read(entry).cost(TableSize(rows, 5000))
    assert (cost.megabytes, cost.megabytes_to_hold, cost.minutes) == pytest.approx((megabytes, to_hold, minutes))


def peak_megabytes(function):
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


@pytest.mark.parametrize(
    ("kind", "setting"),
    [
        (kind, name)
        for kind in CLASSIFIERS
        for name in ("epochs", "max_iter", "C")
        if name in kind.model_fields and kind is not DeepLVQ
    ],  # it takes images
)
def test_a_fit_stays_within_its_memory(kind, setting):
    rng = np.random.default_rng(0)
    X, y = rng.random((700, 4000), np.float32), np.arange(700) % 3
    classifier = kind(solver="batch", max_iter=2) if setting == "max_iter" else kind(**{setting: 1})
    classifier.fit(X[:600], y[:600], 0)  # loads its libraries
    cost = classifier.cost(TableSize(*X.shape))
    assert (
        X.nbytes / 1e6 + peak_megabytes(lambda: classifier.fit(X, y, 0)) <= cost.megabytes + cost.megabytes_per_thread
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "entry",
    [
        {"preset": "rslvq", "epochs": 2, "scale": True, "prototypes_per_class": 2},
        {"preset": "gmlvq", "epochs": 1, "rank": 2},
        {"preset": "lmrslvq", "max_iter": 1, "rank": 2},
        {"preset": "glvq", "reduce": 20, "epochs": 1},
    ],
    ids=lambda entry: entry["preset"],
)
def test_a_fit_from_a_file_stays_within_its_memory(entry):
    """The table takes 600 MB, and has a gap."""
    rng, names, y = np.random.default_rng(0), np.arange(50_000).astype(str), np.arange(50_000) // 25_000
    block = rng.random((2000, 3000), np.float32)
    block[0, 0] = np.nan
    write_in_blocks("table.h5", [block] * 25, Rows(names, names, y.astype(str)), None)
    classifier, X = CLASSIFIERS.read(entry), open_features("table.h5", Crew(room=0))
    Vectors(block).fit(classifier, np.arange(2000) % 2, 0)
    cost = classifier.cost(TableSize(*X.shape))
    assert peak_megabytes(lambda: Vectors(X).fit(classifier, y, 0)) <= cost.megabytes + cost.megabytes_per_thread < 700


@given(
    st.sampled_from([kind for kind in EXTRACTORS if issubclass(kind, Lbp) or kind is Colour]),
    st.integers(24, 120),
    st.integers(24, 120),
    st.integers(1, 8),
)
def test_planned_length_is_enough(kind, width, height, regions):
    extractor = kind(grid=[regions, 3])
    assert extractor.length([width, height]) >= len(extractor.checked_features(np.zeros((height, width, 3), np.uint8)))


def test_each_retry_gets_as_much_again():
    resources = Machine(math.inf, is_cluster=True).needs(
        lambda wildcards: Cost(megabytes=199.1, minutes=5, megabytes_per_thread=50)
    )
    assert [(resources["mem_mb"](None, n, 2), resources["runtime"](None, n)) for n in (1, 3)] == [
        (1000, 15),
        (3000, 45),
    ]


def test_rules_ask_by_the_size_of_their_input():
    faces = {"datasets": {"a": {"layout": "demo", "images": 30_000}}, "features": ["lbp"], "classifiers": ["rslvq"]}
    objects = {"datasets": {"a": {"layout": "demo", "views_per_object": 500}}, "learners": ["clvq"]}
    project = Project("project", {"expression": faces, "lifelong": objects, "theory": {"dimensions": 1000}})
    project.run("--dry-run", "--cores", "2", "--resources", "mem_mb=16000")
    asked = {}
    for log, resources in re.findall(r"log: logs/(\S+)\.log.*?resources: ([^\n]+)", project.output, re.DOTALL):
        asked[log] = [int(re.search(rf"\b{name}=(\d+)", resources)[1]) - base for name, base in BASE.items()]
    # Both sets have 30,000 images. The faces have 2,478 features, and the objects 716.
    expected = {
        "expression/a/render": [0, 100],
        "expression/a/index": [150, 15],
        "expression/a/register": [300 + 2 * 60, 502],  # a thread has the detector, 512 crops and a picture
        "expression/a/features/lbp": [125 + 2 * 23, 30],
        "expression/a/splits/lbp": [150, 0],
        "expression/a/models/lbp/rslvq": [216 + 101 + 298, 0],  # blocks and labels, one thread, and the table
        "expression/a/folds/lbp/rslvq/0": [216 + 101 + 298, 13],  # 23 fits with the sweeps, of 0.59 minutes each
        "expression/a/aggregate": [72, 0],
        "expression/a/report": [132, 0],
        "lifelong/a/render": [0, 30],
        "lifelong/a/index": [150, 15],
        "lifelong/a/select": [860, 30],
        "lifelong/a/features": [650, 60],
        "lifelong/a/streams/clvq/0": [1056, 60],
        "lifelong/a/streams/clvq/1": [1056, 60],
        "lifelong/a/aggregate": [300, 0],
        "lifelong/a/report": [730, 0],
        "theory/scenarios/A": [5, 25],
        "theory/aggregate": [0, 0],
        "report": [0, 0],
    }
    assert {job: asked[job] for job in expected} == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "pattern", "job"),
    [("with_faces", "*.jpg", "expression/own/register"), ("with_objects", "*.png", "lifelong/own/features")],
)
def test_memory_follows_the_largest_image_and_the_threads(study, pattern, job):
    project = getattr(Project("project"), study)()
    Image.new("L", (8000, 6000)).save(min((project.folder / "data").glob(pattern)))
    project.run("--dry-run", "--cores", "8", "--resources", "mem_mb=16000")
    asked = int(re.search(rf"log: logs/{job}\.log.*?mem_mb=(\d+)", project.output, re.DOTALL)[1])
    assert 8 * 420 + 450 < asked < 8000  # a colour photograph of this size takes 420 MB
