import json
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import pytest

import lvqflow
from lvqflow.classifiers.files import CLASSIFIER
from lvqflow.core.errors import InputError
from lvqflow.core.samples import Intake, Rejection, Rows
from lvqflow.lifelong.categoriser import Categoriser
from lvqflow.lifelong.files import CATEGORISER
from lvqflow.lifelong.linear import SLP
from lvqflow.lifelong.state import LearnerState, Stream
from lvqflow.storage import work_files
from lvqflow.storage.feature_table import FEATURE_TABLE
from lvqflow.storage.hdf5 import Content, Format
from lvqflow.vision.features import restored_extractor
from lvqflow.vision.objects.files import OBJECT_TABLE
from tests.support.data import FORMAT_1, ROOT
from tests.support.files import arrays_of, assert_kept, file_content, metadata_of
from tests.support.project import Project

OPEN_AND_SAVE = """
import sys, lvqflow
for name in ("clvq", "gmlvq"):
    model = lvqflow.load(f"{sys.argv[1]}/models/{name}.h5")
    lvqflow.save(model, f"{name}.h5")
    print(getattr(model._model, "state", model._model).added)
"""


def test_format_1_outlives_added_and_renamed_attributes():
    shutil.copytree(ROOT / "src/lvqflow", "edited/lvqflow", ignore=shutil.ignore_patterns("__pycache__"))
    source = Project("edited/lvqflow")
    source.edit(
        "lifelong/clvq.py",
        "        self.nodes = np.empty",
        "        self.added = np.zeros(n_categories).shape\n        self.nodes = np.empty",
    )
    source.edit("lvq/prototypes.py", "    diverged: bool = False\n", "    diverged: bool = False\n    added: int = 7\n")
    for file in source.folder.rglob("*.py"):  # as an editor renames: the attribute, and no text in quotes
        file.write_text(re.sub(r'(?<!")\bweight_seen\b', "total_weight", file.read_text()))
    output = subprocess.check_output([sys.executable, "-c", OPEN_AND_SAVE, FORMAT_1], cwd="edited", text=True)
    assert output.split() == ["(15,)", "7"]
    for name in ("clvq", "gmlvq"):
        before, after = file_content(FORMAT_1 / f"models/{name}.h5", True), file_content(f"edited/{name}.h5", True)
        assert after["arrays"] == before["arrays"]
        assert before["metadata"].get("scalars", {}).items() <= after["metadata"].get("scalars", {}).items()


@pytest.mark.parametrize("name", ["clvq", "clvq_star", "clvq_plus", "slp", "streaming_lda", "offline"])
def test_codec_holds_every_array_that_a_state_has(name):
    state = CATEGORISER.read(FORMAT_1 / f"models/{name}.h5").state
    CATEGORISER.write("again.h5", CATEGORISER.read(FORMAT_1 / f"models/{name}.h5"))
    stored = [array.tobytes() for array in arrays_of("again.h5").values()]
    arrays = {name: value for name, value in vars(state).items() if isinstance(value, np.ndarray)}
    assert len(arrays) == len(stored) - 4  # seed, epoch and the detectors are no arrays of the state
    assert [name for name, array in arrays.items() if array.tobytes() not in stored] == []


@pytest.mark.parametrize("made_in_advance", [True, False])
def test_a_state_with_an_array_that_the_codec_lacks_is_not_saved(made_in_advance, monkeypatch):
    class Remembering(LearnerState):
        def __init__(self, stream):
            super().__init__(stream)
            if made_in_advance:
                self.last = np.zeros((1, stream.n_features))

        def update(self, new_views, new_targets, rng):
            self.last = new_views

    monkeypatch.setattr(SLP, "begin", lambda self, stream: Remembering(stream))
    state = SLP().begin(Stream(2, 1, 3, 0))
    state.learn(np.ones((1, 2)), np.ones((1, 1)))
    with pytest.raises(InputError, match="would lose its last"):
        CATEGORISER.write("model.h5", Categoriser(SLP(), state, []))
    assert not Path("model.h5").exists()


@pytest.mark.parametrize("version", [1, 2])
def test_stored_perceptron_goes_on_from_its_threshold(version):
    """An object of which nothing is known, in a window of its own, teaches nothing."""
    state = CATEGORISER.read(FORMAT_1.with_name(f"format-{version}") / "models/slp.h5").state
    stored, can_deny, state.window = state.thresholds.copy(), state.can_deny(), 1
    state.learn(state.window_views[:1], np.zeros((1, len(stored))))
    np.testing.assert_allclose(state.thresholds, stored, atol=1e-9)
    assert can_deny.all()


@pytest.mark.parametrize(
    ("name", "its_format"),
    [("faces", FEATURE_TABLE), ("objects", OBJECT_TABLE), ("../format-2/taught/objects", OBJECT_TABLE)],
)
def test_released_feature_file_opens_whole(name, its_format):
    its_format.write("again.h5", its_format.read(FORMAT_1 / f"{name}.h5"))
    np.testing.assert_equal(arrays_of("again.h5"), arrays_of(FORMAT_1 / f"{name}.h5"))
    assert_kept(metadata_of(FORMAT_1 / f"{name}.h5"), metadata_of("again.h5"))


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("name", ["units", "swatches"])
def test_format_2_tables_and_reduced_models_open_whole(name):
    folder = FORMAT_1.with_name("format-2") / "classification"
    for file, its_format in ((f"{name}.h5", FEATURE_TABLE), (f"{name}-model.h5", CLASSIFIER)):
        its_format.write("again.h5", its_format.read(folder / file))
        np.testing.assert_equal(arrays_of("again.h5"), arrays_of(folder / file))
        assert_kept(metadata_of(folder / file), metadata_of("again.h5"))
    table, answers = FEATURE_TABLE.read(folder / f"{name}.h5"), json.loads((folder / "answers.json").read_text())
    assert lvqflow.load(folder / f"{name}-model.h5").predict(table.X).tolist() == answers[name]
    if made := table.preprocessing:
        extractor = restored_extractor(made.extractor, made.extractor_settings)
        assert len(extractor.checked_features(np.zeros((*made.cropping.size, 3), np.uint8))) == table.X.shape[1]


def test_format_2_calibrated_model_opens_whole():
    folder = FORMAT_1.with_name("format-2") / "calibrated"
    shutil.copy(folder / "crop.png", ".")
    lvqflow.ImageModel.load(folder / "model.h5").save("again.h5")
    assert "mean_face" in arrays_of("again.h5")
    np.testing.assert_equal(arrays_of("again.h5"), arrays_of(folder / "model.h5"))
    answers = lvqflow.ImageModel.load("again.h5").predict("crop.png").to_dict("records")
    assert_kept(json.loads((folder / "answers.json").read_text()), answers, 1e-4)


def test_each_version_goes_to_its_own_decoder():
    metres = Format("length", lambda m: Content({"m": [m]}, {}), {1: lambda file: file.array("m").item()})
    decoders = {1: lambda file: 100 * file.array("m").item(), 2: lambda file: file.array("cm").item()}
    centimetres = Format("length", lambda cm: Content({"cm": [cm]}, {}), decoders)
    metres.write("old.h5", 2)
    centimetres.write("new.h5", 30)
    assert [centimetres.read("old.h5"), centimetres.read("new.h5")] == [200, 30]
    with pytest.raises(InputError, match=r"new\.h5 has format version 2, which is newer"):
        metres.read("new.h5")


def test_missing_array_is_damage_and_not_a_default():
    for name, array, its_format in (("clvq", "node_wins", CATEGORISER), ("gmlvq", "omega", CLASSIFIER)):
        shutil.copy(FORMAT_1 / f"models/{name}.h5", "model.h5")
        with h5py.File("model.h5", "r+") as file:
            del file[array]
        with pytest.raises(InputError, match=r"model\.h5 is damaged"):
            its_format.read("model.h5")


@pytest.mark.parametrize("name", ["lvq1", "lmrslvq"])
def test_no_array_of_format_2_can_go_missing_unnoticed(name):
    whole = FORMAT_1.with_name("format-2") / f"models/{name}.h5"
    assert "feature_scales" in arrays_of(whole)
    for array in arrays_of(whole):
        shutil.copy(whole, "model.h5")
        with h5py.File("model.h5", "r+") as file:
            del file[array]
        with pytest.raises(InputError, match=r"model\.h5 is damaged"):
            CLASSIFIER.read("model.h5")


@dataclass(frozen=True)
class Nested:
    rows: list[Rows]
    intake: Intake
    score: float


def test_work_file_gives_back_its_value_and_only_under_its_type():
    odd = "caf\udce9 $array"  # a file name that is not UTF-8
    rows = Rows(np.array([odd]), np.array(["é"]), np.array([], str))
    value = Nested([rows], Intake([odd], [Rejection(odd, "", "1", "NA")]), np.nan)
    work_files.write("work.h5", value)
    found = work_files.read("work.h5", Nested)
    np.testing.assert_equal(vars(found.rows[0]), vars(rows))
    assert (found.intake, np.isnan(found.score)) == (value.intake, True)
    with pytest.raises(InputError, match="not an lvqflow work Intake file"):
        work_files.read("work.h5", Intake)


@pytest.mark.parametrize(
    "file",
    [*sorted(FORMAT_1.glob("models/*.h5")), *sorted(FORMAT_1.with_name("release-0.1.0").glob("*.h5"))],
    ids=lambda file: file.stem,
)
def test_format_1_model_opens_whole(file):
    lvqflow.save(lvqflow.load(file), "again.h5")
    stored = file_content(file, True)
    for converted in ("activation_sums", "activation_counts"):  # the perceptron's, which become sums of views
        stored["arrays"].pop(converted, None)
    assert_kept(stored, file_content("again.h5", True))


def test_a_released_table_knows_its_copies():
    assert FEATURE_TABLE.read(FORMAT_1.with_name("format-3") / "copies.h5").rows.family.tolist() == [
        *range(12),
        0,
        1,
        2,
    ]


def test_a_stored_table_of_embeddings_opens_whole():
    table = OBJECT_TABLE.read(FORMAT_1.with_name("format-3") / "steps/embeddings.h5")
    source = OBJECT_TABLE.read(FORMAT_1 / "objects.h5")
    assert (table.detectors, table.feature_names) == (None, ["e0", "e1", "e2"])
    np.testing.assert_equal((table.X, vars(table.rows)), (source.X[:, -3:], vars(source.rows)))
