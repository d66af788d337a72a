"""A stored network knows its training images again."""

import io

import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageOps

from lvqflow import ImageFeatures
from lvqflow.data.leaks.pictures import thumbnail
from lvqflow.vision.trained.seen import SeenImages
from tests.support.data import REAL_DATA
from tests.support.photographs import portrait


def as_jpeg(image, quality=60):
    content = io.BytesIO()
    image.save(content, "JPEG", quality=quality)
    return Image.open(content)


CHANGES = {
    "saved anew": as_jpeg,
    "smaller": lambda image: image.resize((image.width * 2 // 3, image.height * 2 // 3)),
    "mirrored": ImageOps.mirror,
    "darker": lambda image: ImageEnhance.Brightness(image).enhance(0.7),
}


def marks(images, name):
    return np.array([f"{name}{number}" for number in range(len(images))]), np.array(
        [thumbnail(np.asarray(each)) for each in images]
    )


@pytest.mark.parametrize("change", CHANGES)
def test_copies_are_known_and_other_faces_are_not(change):
    faces = [portrait(person, size=(160, 120))[0] for person in range(12)]
    seen = SeenImages.of(*marks(faces[:6], "file"))
    assert seen.knows(*marks(list(map(CHANGES[change], faces)), "copy")).tolist() == 6 * [True] + 6 * [False]


def test_a_file_is_known_however_it_is_cropped_but_a_blank_one_is_not():
    seen = SeenImages.of(*marks([portrait()[0], Image.new("L", (50, 50))], "file"))
    assert seen.knows(*marks([portrait(1)[0], Image.new("L", (50, 50))], "file")).tolist() == [True, False]


@pytest.mark.realdata
def test_real_photographs_are_known_after_saving_them_anew():
    photographs = [Image.open(file).convert("L") for file in sorted((REAL_DATA / "london").rglob("*.jpg"))[:24]]

    def crops(images):
        return ImageFeatures("pixels", cores=1).transform(images).astype(np.uint8).reshape(-1, 147, 108)

    seen = SeenImages.of(*marks(crops(photographs[:12]), "file"))
    assert seen.knows(*marks(crops(list(map(as_jpeg, photographs))), "copy")).tolist() == 12 * [True] + 12 * [False]
