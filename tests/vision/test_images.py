import shutil
import struct
from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.ndimage import gaussian_filter
from skimage.transform import SimilarityTransform, warp

from lvqflow.core.preprocessing import Registration
from lvqflow.vision import reading
from lvqflow.vision.faces import jittered
from lvqflow.vision.objects.views import read_picture, whole_view
from lvqflow.vision.reading import UnusableImage, at_resolution, read_image, upright_size
from lvqflow.vision.warping import register
from tests.support.data import ROOT, write_noise

PIXELS = np.add.outer(np.arange(40) * 3, np.arange(60) * 2).astype(np.uint8)
SETTINGS = Registration()
TARGETS = np.array([[26, 49], [81, 49]])


def distance(file):
    return np.abs(np.asarray(read_image(file, "L"), int) - PIXELS).max()


@pytest.mark.parametrize(
    ("suffix", "mode"),
    [(suffix, "L") for suffix in ("png", "jpg", "tiff", "pgm", "gif", "bmp", "webp")]
    + [("png", "P"), ("png", "RGBA"), ("png", "LA"), ("jpg", "CMYK"), ("tiff", "CMYK")],
)
def test_formats_and_modes_under_any_name(suffix, mode):
    Image.fromarray(PIXELS).convert(mode).save(f"image.{suffix}")
    assert distance(Path(f"image.{suffix}").rename("a b;c'{x}.happy")) <= (6 if suffix in ("jpg", "webp") else 0)


@pytest.mark.parametrize("suffix", ["png", "tiff", "pgm"])
def test_16_bits_are_scaled_not_clipped(suffix):
    Image.fromarray(PIXELS.astype(np.uint16) * 257).save(f"deep.{suffix}")
    assert distance(f"deep.{suffix}") == 0


@pytest.mark.parametrize("suffix", ["jpg", "tiff", "png", "webp"])
def test_exif_rotation(suffix):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(PIXELS)).save(f"turned.{suffix}", exif=exif)
    assert distance(f"turned.{suffix}") <= 6
    assert upright_size(f"turned.{suffix}") == (60, 40)


def test_transparent_is_black_and_a_view_keeps_its_shape():
    pixels = np.full((20, 40, 4), 255, np.uint8)
    pixels[:, :20, 3] = 0
    Image.fromarray(pixels).save("view.png")
    expected = np.zeros((40, 40, 3))
    expected[10:30, 20:] = 255
    np.testing.assert_array_equal(whole_view(read_picture("view.png"), 40, 45).pixels, expected)


def test_unusable_files_give_their_reason(monkeypatch, tmp_path):
    write_noise("tiny.png", size=(2, 2))
    write_noise("large.png", size=(200, 200))
    write_noise("cut.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "cut.png").read_bytes()[:500])
    (tmp_path / "empty.png").touch()
    monkeypatch.setattr(reading, "MAX_PIXELS", 10_000)
    for name, reason in {
        "tiny": "2x2 is too small",
        "large": "limit",
        "cut": "truncated",
        "empty": "not a PNG",
    }.items():
        with pytest.raises(UnusableImage, match=reason):
            read_image(f"{name}.png", "L")


@pytest.mark.parametrize("eyes", [[[100, 120], [160, 135]], [[60, 200], [330, 130]], [[20, 20], [45, 20]]])
def test_eyes_land_on_their_places(eyes):
    y, x = np.mgrid[:400, :400]
    width = (eyes[1][0] - eyes[0][0]) / 15
    spots = sum(250 * np.exp(-((x - ex) ** 2 + (y - ey) ** 2) / (2 * width**2)) for ex, ey in eyes)
    crop = register(spots.astype(np.uint8), np.array(eyes), TARGETS, [108, 147]).astype(float)
    assert crop.shape == (147, 108)
    y, x = np.mgrid[:147, :108]
    centres = [[np.average(axis, weights=crop * half) for axis in (x, y)] for half in (x < 54, x >= 54)]
    np.testing.assert_allclose(centres, TARGETS, atol=0.1)


@given(st.tuples(*[st.floats(0, 119)] * 2), st.floats(5, 250), st.floats(-3, 3))
def test_crops_are_those_of_scipy_and_scikit_image(left, distance, angle):
    pixels = np.random.default_rng(0).integers(0, 256, (120, 160), np.uint8)
    eyes = np.array([left, np.add(left, [distance * np.cos(angle), distance * np.sin(angle)])])
    to_image = SimilarityTransform.from_estimate(TARGETS, eyes)
    smooth = gaussian_filter(pixels.astype(float), max(0, (to_image.scale - 1) / 2), mode="nearest")
    expected = warp(smooth, to_image, output_shape=(147, 108), order=1, mode="edge")
    assert np.abs(register(pixels, eyes, TARGETS, [108, 147]) - expected).max() < 0.52


@pytest.mark.parametrize(("far", "corner"), [(-5000, 0), (5000, -1)])
def test_crop_far_outside_the_image_repeats_the_nearest_pixel(far, corner):
    assert np.all(register(PIXELS, TARGETS + far, TARGETS, [108, 147]) == PIXELS[corner, corner])


def test_shrinking_does_not_alias():
    stripes = np.tile(np.array([0, 255], np.uint8), (900, 450))
    assert register(stripes, np.array([[300, 300], [575, 300]]), TARGETS, [108, 147]).std() < 2


def save_turned(file):
    """lvqflow's libraries cannot write HEIC. The fixture is this very picture, saved by pillow-heif."""
    if file.endswith(".heic"):
        shutil.copy(ROOT / "tests/fixtures/images/turned.heic", file)
        return
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(PIXELS)).save(file, exif=exif.tobytes(), quality=95)


@pytest.mark.parametrize("suffix", ["heic", "avif"])
def test_phone_formats_are_turned_once(suffix):
    save_turned(f"phone.{suffix}")
    assert distance(f"phone.{suffix}") <= 6
    assert upright_size(f"phone.{suffix}") == (60, 40)


def test_a_tag_of_an_unusual_type_does_not_stop_the_turning():
    orientation, resolution_as_text = struct.pack("<HHIHH", 274, 3, 1, 6, 0), struct.pack("<HHI4s", 282, 2, 3, b"72")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + orientation + resolution_as_text + bytes(4)
    Image.fromarray(np.rot90(PIXELS)).save("turned.jpg", exif=exif)
    assert distance("turned.jpg") <= 6
    Image.fromarray(PIXELS).save("garbled.png", exif=b"Exif\0\0nonsense")
    assert distance("garbled.png") == 0


@pytest.mark.parametrize(("bright", "is_hot"), [(np.s_[5, 5], True), (np.s_[5:7, 5:7], True), (np.s_[:3, :3], False)])
def test_hot_pixels_do_not_darken_a_picture_of_12_bits(bright, is_hot):
    values = np.tile(PIXELS.astype(np.uint16) * 16, (2, 2))
    values[bright] = 65535
    Image.fromarray(values).save("deep.tif")
    picture = np.asarray(read_image("deep.tif", "L"), int)
    assert np.abs(picture[40:, 60:] - PIXELS * (1 if is_hot else 1 / 16)).max() <= 1
    assert picture[bright].min() == 255


@pytest.mark.parametrize("white", [4095, 65535])
def test_deep_colour_keeps_its_shades(white):
    colours = np.dstack([PIXELS, 255 - PIXELS, PIXELS // 2])
    values = np.rint(colours * (white / 255)).astype(np.uint16)
    values[5, 5], colours[5, 5] = 65535, 255
    tifffile.imwrite("plain.tif", values)
    tifffile.imwrite("big-endian.tif", values, byteorder=">", rowsperstrip=8)
    for name in ("deep.png", "lzw.tif"):
        cv2.imwrite(name, values[..., ::-1])
    for name in ("plain.tif", "big-endian.tif", "deep.png", "lzw.tif"):
        np.testing.assert_array_equal(read_image(name, "RGB"), colours, err_msg=name)
    tifffile.imwrite("planes.tif", values.transpose(2, 0, 1), photometric="rgb", planarconfig="separate")
    with pytest.raises(UnusableImage, match="separate planes"):
        read_image("planes.tif", "RGB")


def test_a_deep_tiff_whose_zero_is_white():
    tifffile.imwrite("negative.tif", 65535 - PIXELS.astype(np.uint16) * 257, photometric="miniswhite")
    assert distance("negative.tif") == 0


@pytest.mark.parametrize("suffix", ["png", "jpg", "tiff", "pgm", "gif", "bmp", "webp", "avif", "heic"])
def test_a_damaged_file_is_read_or_rejected_with_a_reason(suffix):
    save_turned(f"whole.{suffix}")
    whole, rng, reasons = np.fromfile(f"whole.{suffix}", np.uint8), np.random.default_rng(0), []
    for trial in range(60):
        damaged = whole[: rng.integers(len(whole))] if trial % 4 == 0 else whole.copy()
        damaged[rng.integers(min(len(damaged), 400), size=3)] = rng.integers(256, size=3)
        damaged.tofile("damaged")
        try:
            read_image("damaged", "RGB")
        except UnusableImage as error:
            reasons.append(str(error))
    assert reasons and not any("\n" in reason for reason in reasons)


def test_jitter_is_a_share_of_the_eye_distance():
    eyes, rng = np.array([[10.0, 10], [40, 50]]), np.random.default_rng(0)
    noise = np.array([jittered(eyes, 0.1, rng) - eyes for _ in range(3000)]).reshape(-1, 4)
    np.testing.assert_allclose(np.cov(noise.T), 5**2 * np.eye(4), atol=2)


@pytest.mark.parametrize("colours", [(), (3,)])
def test_lower_resolution_loses_fine_detail_and_keeps_coarse(colours):
    x = np.arange(64)
    crop = np.where(x < 32, 60, 160) + 40 * (x % 2)
    crop = np.broadcast_to(crop.reshape(1, 64, *(1 for _ in colours)), (32, 64, *colours)).astype(np.uint8)
    lowered = at_resolution(crop, 0.25)
    assert lowered.shape == crop.shape
    assert (np.unique(lowered[:, 8:24]).tolist(), np.unique(lowered[:, 40:56]).tolist()) == ([80], [180])
