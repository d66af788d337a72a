"""Work that several jobs need is done once, and a change that training does not depend on trains nothing."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import lvqflow
from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers import trained as training
from lvqflow.classifiers.files import CLASSIFIER
from lvqflow.core.samples import FeatureTable, Rows
from lvqflow.evaluation.predictions import SplitResult, TransferResult
from lvqflow.evaluation.protocols import PROTOCOLS
from lvqflow.evaluation.tuning import Aim, Sweeps
from lvqflow.storage import work_files
from lvqflow.storage.feature_table import FEATURE_TABLE
from lvqflow.workflow.classification.final_model import fit_final
from lvqflow.workflow.classification.project import project
from lvqflow.workflow.classification.split import make_splits, read_split
from lvqflow.workflow.classification.train import classify_split
from lvqflow.workflow.classification.transfer import classify_other
from tests.support.blocks import own_threads, sorted_classes
from tests.support.project import Project, read_tsv

X, Y = sorted_classes(rows=120)
NAMES = np.arange(120).astype(str)
ROWS = Rows(NAMES, NAMES, Y.astype(str), split=np.where(np.arange(120) % 4, "train", "test"), digest=NAMES)
REDUCED = CLASSIFIERS.read({"preset": "rslvq", "reduce": 4, "scale": True})


def prepared(protocol, number):
    FEATURE_TABLE.write("table.h5", FeatureTable(X, ROWS, None))
    make_splits("table.h5", "splits.h5", PROTOCOLS.read(protocol), PROTOCOLS.read(protocol).count(ROWS, 0), 0)
    project("table.h5", "splits.h5", "projection.h5", number, 4, True, 0, own_threads())


def classified(classifier, number, **files):
    arguments = "set", "f", classifier, number, Sweeps.none(), [], 0, False, own_threads()
    classify_split("table.h5", "splits.h5", "result.h5", *arguments, Aim(), **files)
    return work_files.read("result.h5", SplitResult).predictions.scores


def test_a_shared_projection_is_the_one_that_the_job_would_make(monkeypatch):
    prepared("folds", 3)
    own = [classified(REDUCED, number) for number in (3, 4)]
    np.testing.assert_array_equal(classified(REDUCED, 4, projection="projection.h5"), own[1])  # it is of other rows
    monkeypatch.delattr(training, "fit_projection")
    np.testing.assert_array_equal(classified(REDUCED, 3, projection="projection.h5"), own[0])


def test_a_test_on_another_set_shares_the_final_models_projection(monkeypatch):
    def scores(**files):
        classify_other("table.h5", "other.h5", "result.h5", "other", "f", REDUCED, 0, own_threads(), Aim(), **files)
        return [each.scores for each in work_files.read("result.h5", TransferResult).by_adaptation.values()]

    prepared("folds", None)
    FEATURE_TABLE.write("other.h5", FeatureTable(X[::-1] + 1, replace(ROWS, label=ROWS.label[::-1]), None))
    own = scores()
    monkeypatch.delattr(training, "fit_projection")
    np.testing.assert_allclose(scores(projection="projection.h5"), own, atol=1e-9)


@pytest.mark.parametrize("entry", [{"preset": "rslvq", "tune": True}, {"preset": "svm", "reduce": 4}], ids=str)
def test_a_holdouts_model_is_fitted_once(entry, monkeypatch):
    prepared("holdout", 0)
    classifier = CLASSIFIERS.read(entry).for_features(True)
    scores = classified(classifier, 0, keeps_model=True)
    sizes, fit = [], training.Vectors.fit
    monkeypatch.setattr(training.Vectors, "fit", lambda data, *rest: sizes.append(len(data.X)) or fit(data, *rest))
    fit_final("table.h5", "splits.h5", "model.h5", classifier, 0, own_threads(), Aim(), tested="result.h5")
    assert len(sizes) == 5 and sum(sizes) == 4 * (len(X) - len(X[::4]))  # the calibration's folds, and no other fit
    np.testing.assert_array_equal(CLASSIFIER.read("model.h5").answer(X[::4]).scores, scores)


@pytest.mark.slow
def test_a_thousand_splits_take_little_room():
    names = np.arange(20_000)
    rows = Rows(names.astype(str), (names // 20).astype(str), (names % 2).astype(str))
    FEATURE_TABLE.write("table.h5", FeatureTable(np.zeros((len(rows), 1)), rows, None))
    make_splits("table.h5", "splits.h5", PROTOCOLS.read("loso"), 1000, 0)
    assert Path("splits.h5").stat().st_size < 4e6
    split = read_split("splits.h5", 1)
    assert (split.test.tolist(), split.train.tolist()) == (list(range(20, 40)), [*range(20), *range(40, 20_000)])


def with_sites(file):
    header, *lines = file.read_text().splitlines()
    separator = "\t" if "\t" in header else ","
    cells = [f"{line}{separator}{'north' if number % 3 else 'south'}" for number, line in enumerate(lines)]
    file.write_text("\n".join([f"{header}{separator}site", *cells]) + "\n")


@pytest.mark.slow
def test_another_breakdown_or_report_trains_nothing():
    reduced = [{"preset": preset, "reduce": 5, "scale": True} for preset in ("rslvq", "gmlvq")]
    study = Project("project").with_faces(classifiers=reduced)
    lines = [",".join(map(str, [label, *row])) for label, row in zip(Y, X, strict=True)]
    (study.folder / "data/numbers.csv").write_text("\n".join(["label," + ",".join("abcdefghij"), *lines]))
    datasets = study.config["expression"]["datasets"]
    datasets["values"] = {"layout": "table", "path": "data/numbers.csv", "no_subjects": True, "ignore": ["site"]}
    for name in ("manifest.tsv", "numbers.csv"):
        with_sites(study.folder / "data" / name)
    projections = {job for job in study.run() if "own/projections" in job}
    assert projections == {f"expression/own/projections/lbp/5-scaled/{rows}" for rows in (0, 1, "final")}

    study.config["photographs"] = False
    for dataset in datasets.values():
        dataset["breakdown"] = ["site"]
    assert {job.rpartition("/")[2] for job in study.run()} == {
        "breakdown",
        "aggregate",
        "diagnose",
        "learned",
        "report",
    }
    rows = read_tsv(study.folder / "results/expression/own/breakdown.tsv")
    assert [(row["value"], row["rows"]) for row in rows[:2]] == [("north", "18"), ("south", "10")]

    study.edit("data/manifest.tsv", "south", "north")
    assert study.run() == {"report"} | {
        f"expression/own/{job}" for job in ("breakdown", "aggregate", "diagnose", "report")
    }
    assert not study.differences_from_clean_build()
    assert lvqflow.load(study.folder / "results/expression/values/models/table/gmlvq.h5").n_features_in_ == 10
