"""Images of more than 8 bits: one white level for a data set, which its models keep."""

import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from lvqflow import ImageFeatures, ImageModel
from lvqflow.classifiers.files import CLASSIFIER
from lvqflow.core.preprocessing import EARLIER_WHITES, shared_white
from lvqflow.storage.feature_table import FEATURE_TABLE
from lvqflow.vision.objects.files import OBJECT_TABLE
from lvqflow.vision.reading import UnusableImage, own_white, read_image
from tests.support.data import FORMAT_1
from tests.support.files import arrays_of
from tests.support.project import Project, read_tsv

RAMP = np.tile(np.linspace(0, 1, 32), (32, 1))


def counts(top, shares=RAMP):
    return np.rint(shares * top).astype(np.uint16)


def save_grey_with_alpha(values, file):
    """No library of ours writes such a PNG."""
    rows = np.dstack([values, np.full_like(values, 65535)]).astype(">u2")
    header = struct.pack(">IIBBBBB", *values.shape[::-1], 16, 4, 0, 0, 0)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows)), b"IEND"]
    packed = [struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks]
    Path(file).write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(packed))


def in_every_form(values):
    opaque = np.dstack([values, values, values, np.full_like(values, 65535)])
    Image.fromarray(values).save("grey.png")
    Image.fromarray(values.astype(np.float32)).save("float.tif")
    cv2.imwrite("colour.png", opaque[..., :3])
    cv2.imwrite("alpha.png", opaque)
    cv2.imwrite("alpha.tif", opaque)
    save_grey_with_alpha(values, "grey-alpha.png")
    files = ["grey.png", "float.tif", "colour.png", "alpha.png", "alpha.tif", "grey-alpha.png"]
    return [*files, values, opaque, Image.fromarray(values)]


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
def test_no_depth_is_dark(bits):
    for image in in_every_form(counts(2**bits - 1)):
        assert own_white(image) == 2**bits - 1
        np.testing.assert_allclose(read_image(image, "L"), 255 * RAMP, atol=1)


@pytest.mark.parametrize("tops", [(4090, 4100), (250, 1000), (4000, 64000)])
def test_images_of_a_set_keep_their_proportion(tops):
    whites = shared_white(own_white(counts(top)) for top in tops)
    for top in tops:
        for image in in_every_form(counts(top)):
            np.testing.assert_allclose(read_image(image, "L", whites=whites), 255 * RAMP * top / whites[0], atol=1)


def test_fractions_neither_go_dark_among_counts_nor_for_an_overshoot():
    fractions, overshot = (Image.fromarray((top * RAMP).astype(np.float32)) for top in (1, 1.1))
    assert np.max(read_image(fractions, "L", whites=(4095,))) == 255
    assert np.max(read_image(fractions, "L", whites=shared_white(map(own_white, (fractions, overshot))))) == 128


def test_a_model_clips_a_brighter_image_and_refuses_a_deeper_one():
    np.testing.assert_allclose(
        read_image(counts(5000), "L", whites=(4095,)), (RAMP * 5000 / 4095).clip(0, 1) * 255, atol=1
    )
    with pytest.raises(UnusableImage, match="white was 4095"):
        read_image(counts(65535), "L", whites=(4095,))


def test_a_study_and_its_model_tell_dim_from_bright():
    rng, shares = np.random.default_rng(0), {}
    for label, top in (("dim", 4000), ("bright", 64000)):
        Path("study/pics", label).mkdir(parents=True)
        for number in range(4):
            values = counts(top, rng.uniform(0.2, 1, (32, 32)))
            Image.fromarray(values).save(f"study/pics/{label}/{number}.png")
            shares[f"{label}/{number}.png"] = values / 65535
    pics = {"layout": "folders", "path": "pics", "no_subjects": True}
    study = {"datasets": {"own": pics}, "features": ["colour"], "classifiers": ["lvq1"], "folds": 2}
    Project("study", {"classification": study}).run("classification")
    results = Path("study/results/classification/own")
    table = arrays_of(results / "features/colour.h5")
    in_8_bits = [np.rint(255 * shares[path]).astype(np.uint8) for path in table["path"]]
    np.testing.assert_allclose(table["X"], ImageFeatures("colour").transform(in_8_bits), atol=0.02)
    assert float(read_tsv(results / "summary.tsv")[0]["accuracy"]) == 1
    model = ImageModel.load(results / "models/colour/lvq1.h5")
    assert model.predict("study/pics/dim/0.png").predicted.tolist() == ["dim"]


def test_image_features_keep_the_level_of_their_fit():
    dim, bright = counts(4000), counts(64000)
    expected = ImageFeatures("colour").transform([np.rint(each / 257).astype(np.uint8) for each in (dim, bright)])
    np.testing.assert_array_equal(ImageFeatures("colour").transform([dim, bright]), expected)
    np.testing.assert_array_equal(ImageFeatures("colour").fit_transform(iter([dim, bright])), expected)
    np.testing.assert_array_equal(ImageFeatures("colour").fit([dim, bright]).transform([dim]), expected[:1])


def block(level):
    view = np.zeros((48, 48), np.uint16)
    view[12:36, 8:40] = level
    return view


def test_a_taught_model_keeps_the_level_of_its_first_deep_lesson():
    model = ImageModel.new("colour_and_parts", exclusive=True)
    empty = model.show()
    model.teach(block(16000), yes="white")
    model.teach(block(4000), yes="grey")
    model.save("taught.h5")
    model = ImageModel.load("taught.h5")
    assert model.predict([block(4050), block(15000)]).categories.tolist() == [["grey"], ["white"]]
    model.undo()
    model.undo()
    assert model.show() == empty


@pytest.mark.slow
def test_objects_in_14_bits_give_the_features_of_those_in_8():
    project = Project("study").with_objects()
    for file in project.folder.glob("data/*.png"):
        cv2.imwrite(str(file), cv2.imread(str(file)) // (5 if file.name.startswith("test") else 1))
    project.run("lifelong_features")
    expected = arrays_of("study/results/lifelong/own/features.h5")["X"]
    for file in project.folder.glob("data/*.png"):
        cv2.imwrite(str(file), counts(16383, cv2.imread(str(file)) / 255))
    project.run("lifelong_features")
    table = OBJECT_TABLE.read("study/results/lifelong/own/features.h5")
    np.testing.assert_array_equal(table.X, expected)
    assert table.detectors.whites == (16383,)


def test_a_model_of_format_2_reads_deep_images_as_it_did():
    file = FORMAT_1.with_name("format-2") / "classification/swatches-model.h5"
    ImageModel.load(file).save("again.h5")
    assert CLASSIFIER.read("again.h5").preprocessing.whites == EARLIER_WHITES
    as_then = np.rint(counts(1023) * (255 / 4095)).astype(np.uint8)
    deep, plain = ImageModel.load("again.h5").predict([counts(1023), as_then], features=True).features
    np.testing.assert_array_equal(deep, plain)


def test_format_3_keeps_the_white_level():
    folder = FORMAT_1.with_name("format-3") / "deep-images"
    assert FEATURE_TABLE.read(folder / "features.h5").preprocessing.whites == (65535,)
    assert OBJECT_TABLE.read(folder / "objects.h5").detectors.whites == (16383,)
