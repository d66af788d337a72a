"""Data sets that bring their own split: folders, manifests, FER2013 and RAF-DB."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lvqflow.core.errors import InputError, refuse
from lvqflow.data.layouts.folders import Folders
from lvqflow.data.layouts.manifest import Manifest
from lvqflow.evaluation.protocols import Folds, Holdout
from lvqflow.workflow.classification.checks import split_count
from tests.support.configs import example
from tests.support.data import write_noise, write_text
from tests.support.numbers import study_of

PIXELS = np.random.default_rng(0).integers(0, 256, (4, 48, 48), np.uint8)
FER_ROWS = [(3, "Training"), (0, "Training"), (6, "PublicTest"), (3, "PrivateTest")]


def labels_and_splits(layout):
    rows = layout.preview().rows
    return sorted(zip(rows.label.tolist(), rows.split.tolist(), strict=True))


@pytest.mark.parametrize("names", [("train", "val", "test"), ("Training", "Validation", "Testing")])
@pytest.mark.parametrize("wrapper", ["", "archive/"])
def test_folders_of_splits(names, wrapper):
    write_noise(*(f"data/{wrapper}{name}/{label}/1.png" for name in names for label in "ab"))
    layout = Folders(path="data", no_subjects=True)
    assert labels_and_splits(layout) == [(label, split) for label in "ab" for split in ("test", "train", "validation")]
    rows = layout.preview().rows
    [split] = Holdout().checked_splits(rows, 0)
    assert (rows.split[split.train].tolist(), rows.split[split.test].tolist()) == (["train"] * 2, ["test"] * 2)


def test_test_images_without_class_folders_are_not_a_class():
    write_noise("data/train/a/1.png", "data/train/b/1.png", "data/test/1.png")
    with pytest.raises(InputError, match="Both data and data/train"):
        Folders(path="data", no_subjects=True).read()


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["ann,train", "bo,train", "ann,test"], r"'ann' is on both sides .*m\.csv, row 2.*m\.csv, row 4"),
        (["ann,train", "bo,train", "cy,tset"], r"m\.csv, row 4: the split is 'tset'\. Did you mean 'test'"),
        (["ann,train", "bo,", "cy,test"], r"row 3: the split is ''"),
        (["ann,train", "bo,train", "cy,train"], "no rows whose split is test"),
        (["ann,train", "bo,train", "ann,val"], r"'ann' is on both sides .* in validation"),
        (["ann,train", "bo,test", "cy,test"], "one class.*training"),
        (["ann,", "bo,", "cy,"], "has no split"),
    ],
)
def test_a_bad_split_stops_holdout_alone(cells, message):
    write_noise("0.png", "1.png", "2.png")
    write_text(
        "m.csv", "path,label,subject,split\n" + "".join(f"{n}.png,{'xyx'[n]},{c}\n" for n, c in enumerate(cells))
    )
    preview = Manifest(path="m.csv").preview()
    assert split_count("set", Folds(folds=2), preview, 0) == 2
    with pytest.raises(InputError, match=message):
        split_count("set", Holdout(), preview, 0)


def test_without_subjects_a_copy_may_cross_the_given_split_but_no_fold():
    write_noise("data/train/a/1.png", "data/train/b/1.png", "data/test/b/1.png")
    shutil.copy("data/train/a/1.png", "data/test/b/2.png")
    rows = Folders(path="data", no_subjects=True).preview().rows
    assert [len(split.test) for split in Holdout().checked_splits(rows, 0)] == [2]
    assert sorted(len(split.test) for split in Folds(folds=3).checked_splits(rows, 0)) == [1, 1, 2]


def write_fer_table(columns=("emotion", "pixels", "Usage"), separator=","):
    lines = [separator.join(columns)]
    for (emotion, usage), image in zip(FER_ROWS, PIXELS, strict=True):
        cells = {"emotion": str(emotion), "pixels": " ".join(map(str, image.ravel())), "usage": usage}
        lines.append(separator.join(cells[column.strip().lower()] for column in columns))
    write_text("data/fer2013/fer2013.csv", "\n".join(lines) + "\n")


@pytest.mark.parametrize("columns", [("emotion", "pixels", "Usage"), ("emotion", " Usage", " pixels")])
def test_both_forms_of_fer2013_are_one_data_set(columns):
    layout = example("fer2013").layout
    expected = [("angry", "train"), ("happy", "test"), ("happy", "train"), ("neutral", "test")]
    write_fer_table(columns)
    for table in (layout, layout.changed(path="data/fer2013/fer2013.csv")):
        assert labels_and_splits(table) == expected
    without_anger = layout.changed(rename={"angry": None})
    np.testing.assert_array_equal(without_anger.pixels(without_anger.read()), PIXELS[[0, 2, 3]])
    assert layout.preview().rows.groups["usage"].tolist() == [usage for _, usage in FER_ROWS]

    names = (
        "train/happy/Training_1",
        "train/angry/Training_2",
        "test/neutral/PublicTest_3",
        "test/happy/PrivateTest_4",
    )
    for name, image in zip(names, PIXELS, strict=True):
        Path(f"data/fer2013/{name}").parent.mkdir(parents=True)
        Image.fromarray(image).save(f"data/fer2013/{name}.jpg")
    assert (labels_and_splits(layout), layout.pixels(layout.read())) == (expected, None)
    assert sorted(layout.preview().rows.groups["usage"]) == sorted(usage for _, usage in FER_ROWS)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\n6,", "\n7,", "row 4: emotion is '7'"),
        ("PublicTest", "Public", "row 4: Usage is 'Public'"),
        (",PublicTest", " 1,PublicTest", "row 4: pixels is not 2304"),
        (",PublicTest", "999,PublicTest", "row 4: pixels is not 2304"),
        (",PublicTest", "x,PublicTest", "row 4: pixels is not 2304"),
    ],
)
def test_bad_fer2013_table(old, new, message):
    write_fer_table()
    file, layout = Path("data/fer2013/fer2013.csv"), example("fer2013").layout
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        listing = layout.read()
        refuse(listing.problems)
        layout.pixels(listing)


def test_rafdb_takes_the_aligned_crops():
    root, layout = "data/RAF-DB/basic", example("rafdb").layout
    names = ("train_00001", "train_00002", "test_0001")
    crops = [f"Image/aligned/{name}_aligned.jpg" for name in names]
    write_noise(*(f"{root}/{file}" for file in [*crops, *(f"Image/original/{name}.jpg" for name in names)]))
    text = "train_00001.jpg 5\r\ntrain_00002.jpg\t1\r\n\r\ntest_0001.jpg 7"
    write_text(f"{root}/EmoLabel/list_patition_label.txt", text)
    rows = layout.preview().rows
    assert (rows.path.tolist(), rows.label.tolist()) == (crops, ["sadness", "surprise", "neutral"])
    assert rows.split.tolist() == ["train", "train", "test"]
    for old, new, message in (
        (" 7", " 8", "row 4.*1 to 7"),
        ("00002", "00001", "row 2: train_00001 stands twice"),
        ("00002", "00003", "row 2: there is no train_00003_aligned"),
    ):
        write_text(f"{root}/EmoLabel/list_patition_label.txt", text.replace(old, new))
        with pytest.raises(InputError, match=message):
            layout.preview()


@pytest.mark.parametrize("layout", ["fer2013", "rafdb"])
@pytest.mark.parametrize(
    ("own", "registration", "size"),
    [({}, {}, [80, 80]), ({}, {"size": [50, 60]}, [50, 60]), ({"crop_size": [48, 48]}, {"size": [50, 60]}, [48, 48])],
)
def test_square_crops_unless_a_size_is_given(layout, own, registration, size):
    study = study_of("expression", datasets={"a": {"layout": layout, "path": "a"} | own}, registration=registration)
    cropping = study.cropping(study.datasets["a"].layout)
    assert (cropping.size, cropping.cropped) == (size, True)
