import os
import shutil
from pathlib import Path

import pytest

from lvqflow.core.errors import InputError, refuse
from lvqflow.data import files as text_files
from lvqflow.data.checks import header_problems
from lvqflow.data.layouts.manifest import Manifest
from lvqflow.data.layouts.objects import ObjectTables
from tests.support.data import write_noise
from tests.support.spellings import SPELLINGS

MANIFEST = """path,subject,label,left_eye_x,left_eye_y,right_eye_x,right_eye_y
in/a.png,NA,joy,10.5,20,30.25,20
in/b.png,007,fear,11,21,31,21
"""
VIEWS = "path,object\nin/a.png,NA\nin/b.png,007\n"
LABELS = "object,split,red,toy car\nNA,train,-1,+1\n007,test,,-1\n"


@pytest.fixture(autouse=True)
def images(in_empty_folder):
    write_noise("data/in/a.png", "data/in/b.png")


def faces_of(text, **options):
    Path("data/faces.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    faces = Manifest(path="data/faces.csv", **options).read()
    refuse(faces.problems or header_problems(faces.entries)[0])
    return faces


def objects_of(views=VIEWS, labels=LABELS, seed=0):
    Path("data/views.csv").write_bytes(views.encode())
    Path("data/labels.csv").write_bytes(labels.encode())
    objects = ObjectTables(views="data/views.csv", labels="data/labels.csv").read(seed)
    refuse(objects.problems)
    return objects


@pytest.mark.parametrize("spelling", SPELLINGS.values(), ids=SPELLINGS)
def test_every_spelling_gives_the_clean_result(spelling):
    assert [(s.path, s.subject, s.label, s.eyes) for s in faces_of(spelling(MANIFEST)).entries] == [
        ("in/a.png", "NA", "joy", [10.5, 20, 30.25, 20]),
        ("in/b.png", "007", "fear", [11, 21, 31, 21]),
    ]
    objects = objects_of(spelling(VIEWS), spelling(LABELS))
    assert [(view.path, view.object) for view in objects.views] == [("in/a.png", "NA"), ("in/b.png", "007")]
    assert objects.categories == ["red", "toy car"]
    assert (objects.targets, objects.training) == ({"NA": [-1, 1], "007": [0, -1]}, {"NA": True, "007": False})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("fear", "Joy ", r"'joy' \(.*row 2\) and 'Joy' \(.*row 3\) differ only in case"),
        ("fear", "joy\u200b", "unseen characters"),
        ("007", "na", "subject one way"),
        ("subject", "who", "no header row has the column 'subject'.*no_subjects"),
        ("left_eye_y", "label", "'label' and 'label' could each be the label"),
        ("left_eye_y", "ly", "but not left_eye_y"),
        ("fear", "", "row 3: label is empty"),
        ("b.png", "c.png", "row 3: there is no file 'in/c.png'"),
        ("b.png", "a.png", "two subjects"),
        ("11,21,31", "31,21,11", "row 3: the eyes are swapped"),
        ("31,21", "31,48", "row 3.*outside.*48x48"),
        ("31,21", "31,", "row 3: right_eye_y is ''"),
        ("10.5", "10,5", "row 2: it has more cells"),
        ("30.25", '"1,250"', "ambiguous"),
        ("joy", '"joy', "row 2: .*cannot be read.*quotation"),
    ],
)
def test_bad_manifest_names_row_and_cause(old, new, message):
    with pytest.raises(InputError, match=message):
        faces_of(MANIFEST.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("+1", "maybe", "row 2: toy.car is 'maybe'"),
        ("-1", "0", "has no label -1"),
        ("test", "tset", "Did you mean 'test'"),
        ("test", "train", "both train and test"),
        ("007", "7", "'007' is not in"),
        ("007", "NA", "stands twice"),
        (",,-1", ",-1", "fewer cells"),
    ],
)
def test_bad_labels_name_the_cause(old, new, message):
    with pytest.raises(InputError, match=message):
        objects_of(labels=LABELS.replace(old, new))


def test_table_limits(monkeypatch):
    monkeypatch.setattr("lvqflow.data.table.OF_A_LIST", text_files.OF_A_LIST._replace(rows=10))
    with pytest.raises(InputError, match="limit of 10"):
        faces_of(MANIFEST * 30)
    os.truncate("data/faces.csv", text_files.OF_A_LIST.bytes + 1)
    with pytest.raises(InputError, match="limit of 100 MB"):
        Manifest(path="data/faces.csv").read()


def test_composed_and_decomposed_accents_are_one_label():
    faces = faces_of(MANIFEST.replace("joy", "col\u00e8re").replace("fear", "cole\u0300re"))
    assert {sample.label for sample in faces.entries} == {"col\u00e8re"}


def test_some_eyes_mean_detection_on_all():
    faces = faces_of(MANIFEST.replace("11,21,31,21", ",,,"))
    assert [sample.eyes for sample in faces.entries] == [None, None]
    assert "detected on all" in faces.notes[0]


def test_duplicates_are_reported_and_without_subjects_stay_together():
    shutil.copy("data/in/a.png", "data/in/copy.png")
    faces = faces_of("path,label\nin/a.png,x\nin/b.png,y\nin/copy.png,x\n", no_subjects=True)
    assert [sample.subject for sample in faces.entries] == ["in/a.png", "in/b.png", "in/a.png"]
    assert "no subjects" in faces.notes[0]
    assert "Exact duplicates" in faces.notes[1]


def test_split_without_a_column_is_seeded():
    splits = [objects_of(labels="object,red\nNA,1\n007,-1\n", seed=seed).training for seed in (*range(8), 0)]
    assert all(sum(split.values()) == 1 for split in splits)
    assert splits[0] == splits[-1]
    assert len({split["NA"] for split in splits}) == 2
