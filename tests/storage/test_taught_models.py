"""Teaching a model at a path that Snakemake may clear at any moment."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import lvqflow
from lvqflow.cli.teach import new_model, teach_object, undo_lesson
from lvqflow.inference.describing import load_model
from lvqflow.workflow.receipts import Receipt

MODEL = Path("results/lifelong/own/models/clvq.h5")


@pytest.fixture(scope="module")
def untaught(tmp_path_factory):
    file = tmp_path_factory.mktemp("untaught") / "model.h5"
    new_model(str(file), "colour_and_parts", "clvq", exclusive=False)
    return file.read_bytes()


@pytest.fixture(autouse=True)
def built(in_empty_folder, untaught):
    MODEL.parent.mkdir(parents=True)
    MODEL.write_bytes(untaught)
    pixels = np.zeros((64, 64, 3), np.uint8)
    pixels[16:48, 16:48] = (200, 30, 30)
    Image.fromarray(pixels).save("view.png")


def teach(name, path=MODEL):
    return teach_object(str(path), ["view.png"], name, "")


def lessons():
    return {file.stem: [each.yes[0] for each in load_model(file).lessons] for file in MODEL.parent.glob("*.h5")}


def test_the_copy_follows_the_model_until_that_is_rebuilt(untaught):
    assert "clvq.taught-1.h5" in teach("a")
    teach("b")
    teach("wrong")
    undo_lesson(str(MODEL), None)
    assert lessons() == {"clvq": ["a", "b"], "clvq.taught-1": ["a", "b"]}
    MODEL.write_bytes(untaught)
    teach("c")
    assert lessons() == {"clvq": ["c"], "clvq.taught-1": ["a", "b"], "clvq.taught-2": ["c"]}


def test_a_copy_with_a_lesson_of_its_own_is_not_written_over():
    teach("a")
    teach("b", MODEL.with_suffix(".taught-1.h5"))
    teach("c")
    assert lessons() == {"clvq": ["a", "c"], "clvq.taught-1": ["a", "b"], "clvq.taught-2": ["a", "c"]}


def test_through_a_link():
    Path("link.h5").symlink_to(MODEL)
    teach("a", "link.h5")
    assert lessons() == {"clvq": ["a"], "clvq.taught-1": ["a"]}


def test_an_estimator_saved_in_its_place_gets_a_copy():
    lvqflow.save(lvqflow.CLVQ().partial_fit([[1.0, 0.0]], [[1]]), MODEL)
    MODEL.unlink()
    assert lvqflow.load(MODEL.with_suffix(".taught-1.h5")).n_features_in_ == 2


def test_a_lesson_just_before_the_receipt_does_not_pass_for_the_jobs_result():
    receipt = Receipt(Path("results/work/receipts"), "recipe", [], [str(MODEL)])
    receipt.finish({}, "job.log")
    assert not receipt.objection()
    teach("a")
    receipt.finish({}, "job.log")
    assert receipt.objection()
