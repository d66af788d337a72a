import shutil
from pathlib import Path

import pytest

from lvqflow.core.errors import InputError
from tests.support.configs import example
from tests.support.data import ROOT, write_noise, write_text


def found(name, **changes):
    faces = example(name).layout.changed(**changes).read()
    assert faces.problems == []
    return [(Path(s.path).name, s.subject, s.label) for s in faces.entries], faces


def test_ckplus_in_wrapper_folders():
    for seed, (sequence, code) in enumerate({"S005/001": 3, "S005/002": None, "S010/001": 2}.items()):
        frames = [f"{sequence}/{sequence.replace('/', '_')}_{frame:08}" for frame in range(1, 12)]
        write_noise(*(f"data/CK+/extended/cohn-kanade-images/{frame}.png" for frame in frames), seed=seed)
        for frame in frames:
            write_text(
                f"data/CK+/Landmarks/{frame}_landmarks.txt", "".join(f"   {p / 2:e}   {p / 4:e}\n" for p in range(68))
            )
        if code:
            write_text(f"data/CK+/Emotion_labels/Emotion/{frames[-1]}_emotion.txt", f"   {code:.7e}\n")
    write_text("data/CK+/__MACOSX/S005_001_00000012.png", "not an image")
    samples, faces = found("ckplus")
    assert samples == [(f"S005_001_{n:08}.png", "S005", "disgust" if n > 1 else "neutral") for n in (1, 9, 10, 11)]
    assert faces.entries[0].eyes == [38.5 / 2, 38.5 / 4, 44.5 / 2, 44.5 / 4]
    assert ["unlabelled (1)" in faces.notes[0], "contempt" in faces.notes[1]] == [True, True]
    assert len(found("ckplus", contempt=True, last_frames=1)[0]) == 4


def test_jaffe_keeps_subject_na_and_skips_jpeg_copies():
    write_noise(*(f"data/jaffe/{name}" for name in ("KA.AN1.39.jpg", "KA.AN1.39.tiff", "NA.HA2.203.tiff")))
    write_text("data/jaffe/README", "text")
    assert found("jaffe")[0] == [("KA.AN1.39.tiff", "KA", "anger"), ("NA.HA2.203.tiff", "NA", "happy")]


def test_kdef_series_are_one_person_and_only_frontal():
    names = ("AF01AFS", "AF01AFHL", "AF31V", "BF01SAS", "BF01SAFL")
    write_noise(*(f"data/KDEF/{name[:4]}/{name}.JPG" for name in names))
    assert found("kdef")[0] == [("AF01AFS.JPG", "F01", "fear"), ("BF01SAS.JPG", "F01", "sadness")]


def test_class_folders_with_the_tree_twice():
    write_noise("data/CK+48/anger/S010_004_17.png", "data/CK+48/fear/S011_001_02.png")
    write_text("data/CK+48/anger/.DS_Store", "")
    shutil.copytree("data/CK+48", "data/ck/CK+48")
    samples, faces = found("folders", path="data")
    assert samples == [("S010_004_17.png", "S010", "anger"), ("S011_001_02.png", "S011", "fear")]
    assert "exact duplicate" in faces.notes[0]
    write_noise("data/ck/CK+48/fear/S012_001_02.png", seed=1)
    with pytest.raises(InputError, match="Set `path` to one of them"):
        found("folders", path="data")


def test_class_folders_need_subjects_or_the_opt_in():
    write_noise("data/CK+48/anger/one.png")
    assert "finds no subject" in example("folders").layout.read().problems[0]
    with pytest.raises(InputError, match="no_subjects: true"):
        found("folders", subject_pattern=None)
    assert len(found("folders", subject_pattern=None, no_subjects=True)[0]) == 1


def test_official_coil_folder():
    write_noise(*(f"data/coil-100/obj{number}__{angle}.png" for number in range(1, 101) for angle in (100, 5)))
    write_text("data/coil-100/convertGroupppm2png.pl", "")
    dataset = example("coil100")
    objects = dataset.layout.changed(labels=str(ROOT / dataset.layout.labels)).read(0)
    assert objects.problems == []
    assert [view.path for view in objects.views[:3]] == ["obj1__5.png", "obj1__100.png", "obj2__5.png"]
    assert (len(objects.categories), sum(objects.training.values())) == (16, 50)
    assert "model-labelled" in dataset.note
