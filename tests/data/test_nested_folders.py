"""Folders as phones, labelling tools and Kaggle leave them."""

from pathlib import Path

import pytest

from lvqflow.core.errors import InputError
from lvqflow.data.files import MAX_ROWS
from lvqflow.data.layouts.fer2013 import Fer2013
from lvqflow.data.layouts.folders import Folders
from lvqflow.data.layouts.rafdb import RafDb
from lvqflow.evaluation.protocols import Holdout
from tests.support.data import write_noise
from tests.support.patients import settings_in


def write_pictures(*files):
    for file in files:
        Path(file).parent.mkdir(parents=True, exist_ok=True)
    write_noise(*files)


def test_the_videos_of_live_photos_are_left_out():
    write_pictures("set/a/1.png", "set/b/2.png")
    Path("set/a/1.MOV").touch()
    listing = Folders(path="set", no_subjects=True).read()
    assert len(listing.entries) == 2 and "1.MOV" in listing.notes[0]


@pytest.mark.parametrize("form", ["{label}/{subject}", "{subject}/{label}", "all/train/{label}/{subject}"])
@pytest.mark.parametrize("no_subjects", [False, True])
def test_the_message_gives_the_levels_of_subjects_folders(form, no_subjects):
    pairs = [(label, subject) for label in "ab" for subject in ("ann", "bo", "cy")]
    write_pictures(*(f"set/{form.format(label=label, subject=subject)}/1.png" for label, subject in pairs))
    with pytest.raises(InputError) as error:
        Folders(path="set", no_subjects=no_subjects).read()
    layout = Folders(path="set", **settings_in(error.value)[0])
    assert sorted((entry.label, entry.subject) for entry in layout.read().entries) == pairs
    write_pictures("set/a/stray.png")
    with pytest.raises(InputError, match=r"stray\.png lies 1 folder"):
        layout.read()


@pytest.mark.parametrize(("splits", "tested"), [(["train", "valid"], "valid"), (["train", "valid", "test"], "test")])
def test_validation_rows_are_tested_only_where_there_are_no_test_rows(splits, tested):
    write_pictures(*(f"set/{split}/{label}/1.png" for split in splits for label in "ab"))
    rows = Folders(path="set", no_subjects=True).preview().rows
    [split] = Holdout().checked_splits(rows, 0)
    assert Holdout().plan("set", rows, 0) == 1
    assert [rows.path[side].tolist() for side in (split.train, split.test)] == [
        [f"{name}/{label}/1.png" for label in "ab"] for name in ("train", tested)
    ]


def test_raf_db_in_numbered_folders():
    write_pictures("raf/DATASET/train/1/train_00001_aligned.jpg", "raf/DATASET/test/7/test_0001_aligned.jpg")
    entries = RafDb(path="raf").read().entries
    assert [(entry.label, entry.split) for entry in entries] == [("neutral", "test"), ("surprise", "train")]
    write_pictures("raf/DATASET/train/0/train_00002_aligned.jpg")
    with pytest.raises(InputError, match="go from 1 to 7"):
        RafDb(path="raf").read()


def test_raf_dbs_list_has_the_row_limit_of_a_table():
    write_pictures("raf/aligned/train_00001_aligned.jpg")
    Path("raf/list_patition_label.txt").write_text("train_00001.jpg 5\n" * (MAX_ROWS + 1))
    with pytest.raises(InputError, match=f"limit of {MAX_ROWS:,}"):
        RafDb(path="raf").read()


def test_a_folder_with_only_kaggles_table_of_fer2013():
    Path("fer").mkdir()
    rows = [
        f"{label},{usage},{' '.join([str(label)] * 48**2)}" for label, usage in ((3, "Training"), (0, "PublicTest"))
    ]
    Path("fer/icml_face_data.csv").write_text("\n".join(["emotion, Usage, pixels", *rows]))
    listing = Fer2013(path="fer").read()
    assert listing.rows().label.tolist() == ["happy", "angry"] and Fer2013(path="fer").pixels(listing)[0].min() == 3
