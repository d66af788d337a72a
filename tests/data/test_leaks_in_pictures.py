"""Copies of pictures, in the studies of classes and of objects."""

from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageEnhance, ImageOps

from lvqflow.core.fingerprint import bytes_digest
from lvqflow.data.leaks.pictures import picture_families, thumbnail
from lvqflow.vision.objects.files import OBJECT_TABLE
from tests.support.project import Project, read_tsv


def blotches(seed):
    cells = np.random.default_rng(seed).integers(0, 256, (4, 4, 3), np.uint8)
    return Image.fromarray(cells).resize((64, 64), Image.Resampling.BICUBIC)


def as_jpeg(image, quality=60):
    image.save(file := BytesIO(), "JPEG", quality=quality)
    return Image.open(file)


def families(images, paths=None):
    pixels = [np.asarray(image.convert("RGB").resize((64, 64))) for image in images]
    digests, numbers = np.array([bytes_digest(each.tobytes()) for each in pixels]), np.arange(len(images))
    names = np.array(paths) if paths else numbers.astype(str)
    return picture_families(np.array(list(map(thumbnail, pixels))), digests, numbers % 2, names).tolist()


CHANGES = {
    "saved again": as_jpeg,
    "mirrored": ImageOps.mirror,
    "on its side": lambda image: image.rotate(90),
    "smaller": lambda image: image.resize((24, 24)),
    "darker": lambda image: ImageEnhance.Brightness(image).enhance(0.7),
    "grey": lambda image: image.convert("L"),
    "tilted": lambda image: image.rotate(12, Image.Resampling.BILINEAR),
    "cropped": lambda image: image.crop((5, 3, 61, 59)),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_changed_picture_joins_its_original_and_no_other(change):
    originals = [blotches(seed) for seed in range(40)]
    assert families([*originals, *map(change, originals)]) == [*range(40)] * 2


def covered(image, rng):
    image, (left, top) = image.copy(), rng.integers(48, size=2).tolist()
    image.paste("grey", (left, top, left + 16, top + 16))
    return image


AUGMENTATIONS = {
    "turned and shifted": lambda image, rng: image.rotate(rng.uniform(-30, 30), translate=tuple(rng.uniform(-6, 6, 2))),
    "turned anyhow": lambda image, rng: image.rotate(rng.uniform(0, 360)),
    "cropped anywhere": lambda image, rng: ImageOps.crop(
        image, (x := rng.integers(14), y := rng.integers(14), 13 - x, 13 - y)
    ),
    "partly covered": covered,
    "framed": lambda image, rng: ImageOps.expand(image, int(rng.integers(4, 9)), "white"),
}


@pytest.mark.parametrize("augment", AUGMENTATIONS.values(), ids=AUGMENTATIONS)
def test_the_versions_of_an_augmented_set_join_their_originals(augment):
    originals, rng = [blotches(seed) for seed in range(30)], np.random.default_rng(0)
    assert families([*originals, *(augment(image, rng) for image in originals * 2)]) == [*range(30)] * 3


def test_a_few_copies_are_found_among_many_pictures():
    originals = [blotches(seed) for seed in range(2500)]
    assert families([*originals, *map(as_jpeg, originals[:10])]) == [*range(2500), *range(10)]


def test_roboflows_versions_of_a_picture_are_known_by_name():
    paths = [f"p{number % 10}_png.rf.{number:032x}.jpg" for number in range(20)]
    assert families([blotches(seed) for seed in range(20)], paths) == [*range(10)] * 2


@pytest.mark.slow
def test_a_study_keeps_copies_under_different_subjects_on_one_side():
    rows = [(f"{number}.jpg", f"s{number}", "ab"[number % 2]) for number in range(60)]
    for number, (path, *_) in enumerate(rows):
        blotches(number % 20).save(path, quality=95 - number // 2)
    pd.DataFrame(rows, columns=["path", "subject", "label"]).to_csv("set.csv", index=False)
    study = {"datasets": {"set": {"path": "set.csv"}}, "features": ["colour"], "classifiers": ["lvq1"], "folds": 2}
    Project(".", {"classification": study}).run("results/classification/set/summary.tsv")
    answers = read_tsv("results/classification/set/predictions.tsv")
    assert len({(int(Path(row["path"]).stem) % 20, row["fold"]) for row in answers}) == 20


@pytest.mark.slow
def test_objects_with_copied_views_stay_on_one_side_or_are_refused():
    Path("views").mkdir()
    for number in range(24):
        blotches(number % 12).save(f"views/o{number:02}__0.jpg", quality=95 - number // 12)
    labels = pd.DataFrame({"object": [f"o{number:02}" for number in range(24)], "red": [1, -1] * 12})
    labels.to_csv("labels.csv", index=False)
    study = {
        "datasets": {"set": {"views": "views", "labels": "labels.csv"}},
        "parts": {"detectors": 4, "candidates": 20},
    }
    project = Project(".", {"lifelong": study})
    project.run("lifelong_features")
    training = OBJECT_TABLE.read("results/lifelong/set/features.h5").rows.training
    assert training[:12].tolist() == training[12:].tolist()
    labels.assign(split=["train"] * 13 + ["test"] * 11).to_csv("labels.csv", index=False)
    output = project.fail("lifelong_features")
    assert "o01__0.jpg" in output and "o13__0.jpg" in output and "o12__0.jpg" not in output
