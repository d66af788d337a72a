"""Small inputs that would take far more memory or time than their size suggests."""

import tracemalloc
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import h5py
import numpy as np
import pytest
from sklearn.svm import SVC

import lvqflow
from lvqflow.classifiers import CLASSIFIERS
from lvqflow.config.files import read_config
from lvqflow.config.resolve import resolve
from lvqflow.core.errors import InputError
from lvqflow.data.layouts.table import NumberTable
from lvqflow.data.leaks.alignment import Aligner


def test_the_svm_answers_many_classes_in_little_memory():
    rng, y = np.random.default_rng(0), np.arange(300) % 100
    X = rng.normal(size=(100, 5))[y] + rng.normal(size=(300, 5)) / 9
    model, queries = CLASSIFIERS.read("svm").fit(X, y, 0), rng.normal(size=(3000, 5))
    tracemalloc.start()
    scores = model.scores(queries)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6  # all duels at once would take 240 MB
    scale = np.sqrt(X.var(axis=0).sum())
    theirs = SVC(kernel="linear", C=10, break_ties=True).fit(X / scale, y).predict(queries[::10] / scale)
    assert np.mean(scores[::10].argmax(axis=1) == theirs) > 0.98


@pytest.mark.slow
def test_aligning_pictures_keeps_nothing_for_each_pair():
    aligner = Aligner(np.random.default_rng(0).integers(256, size=(4000, 16, 16, 1)))
    aligner.nearest(np.arange(2))  # loads its kernels
    tracemalloc.start()
    aligner.nearest(np.arange(400))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 400 * 4000 / 2


@pytest.mark.parametrize("column", range(4))
def test_one_long_cell_is_refused_by_its_row(column):
    rows = [[str(number), str(number // 2), "ab"[number % 2], "north", "1"] for number in range(5000)]
    rows[5][column] = "x" * 20_000
    Path("set.csv").write_text("id,subject,label,site,u\n" + "".join(",".join(row) + "\n" for row in rows))
    with pytest.raises(InputError, match=r"set.csv, row 7: .* 20,000 characters"):
        NumberTable(path="set.csv", breakdown=["site"]).preview()


ALIASES = [f"a{n}: &a{n} [{','.join([f'*a{n - 1}' if n else 'x'] * 10)}]" for n in range(10)]
MERGES = ["a0: &a0 {x: 1}", *(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}, *a{n}, *a{n}]}}" for n in range(20))]


@pytest.mark.parametrize(
    "text", ["\n".join(ALIASES), "\n".join(MERGES), "seed: " + "[" * 2000 + "]" * 2000, "seed: &a [*a]"], ids=len
)
def test_a_config_that_unfolds_without_end_is_refused(text):
    Path("config.yaml").write_text(text)
    with pytest.raises(InputError, match=r"config\.yaml is past the limits"):
        read_config("config.yaml")


def test_modest_aliases_are_read():
    Path("config.yaml").write_text("a: &own {x: [1, 2]}\nb: {<<: *own, y: 3}")
    assert read_config("config.yaml")["b"] == {"x": [1, 2], "y": 3}


def test_a_workbook_that_unpacks_to_far_more_is_refused():
    with ZipFile("set.xlsx", "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(101_000_000))
    with pytest.raises(InputError, match=r"set\.xlsx unpacks to 101 MB"):
        NumberTable(path="set.xlsx").read()


def test_an_array_of_too_many_features_is_refused():
    np.lib.format.open_memmap("X.npy", "w+", np.uint8, (8, 50_000_000))
    Path("set.csv").write_text("label\n" + "a\nb\n" * 4)
    with pytest.raises(InputError, match="limit of 1,000,000 features"):
        NumberTable(path="set.csv", features="X.npy").read()


def test_a_model_file_that_declares_more_than_it_holds_is_refused():
    lvqflow.save(lvqflow.RSLVQ().fit([[0.0], [1.0]], [0, 1]), "model.h5")
    with h5py.File("model.h5", "r+") as file:
        del file["prototypes"]
        file.create_dataset("prototypes", (45_000, 50_000), float, chunks=(10, 10))
    with pytest.raises(InputError, match=r"model\.h5 is damaged .* 18\.0 GB"):
        lvqflow.load("model.h5")


@pytest.mark.parametrize(
    ("config", "setting"),
    [
        ({"expression": {"classifiers": [{"preset": "rslvq", "epochs": 1e12}]}}, "epochs"),
        ({"expression": {"classifiers": [{"preset": "gmlvq", "epochs": 1e12}]}}, "epochs"),
        ({"expression": {"classifiers": [{"preset": "gmlvq", "rank": 1e9}]}}, "rank"),
        (
            {
                "expression": {
                    "classifiers": [{"preset": "lvq1", "tune": {"epochs": [*range(200)], "patience": [*range(1, 99)]}}]
                }
            },
            "tune",
        ),
        ({"theory": {"runs": 1e9}}, "runs"),
        ({"lifelong": {"runs": 1e5}}, "runs"),
    ],
)
def test_a_count_that_would_run_for_ever_is_refused(config, setting):
    with pytest.raises(InputError, match=setting):
        resolve(config)
