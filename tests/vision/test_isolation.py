"""An object's colours are the same on any plain ground, in any frame, and through a mask."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image, ImageDraw

from lvqflow.vision.objects.views import close_up, read_picture, view_on_black, whole_view
from lvqflow.vision.reading import UnusableImage
from tests.support.data import REAL_DATA
from tests.support.scenes import WHITE, clutter, framed, mask_of, pasted, views_of

RED, BLUE, WHITISH = (views_of(number, 1)[0] for number in (0, 2, 4))
WAYS = pytest.mark.parametrize("way", [view_on_black, close_up])


def jpeg(pixels):
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, "JPEG", quality=85)
    return Image.open(content)


def unevenly_lit(pixels):
    y, x = np.mgrid[-1:1:128j, -1:1:128j]
    ground = (215 + 15 * x - 12 * (x**2 + y**2))[..., None] + np.random.default_rng(0).normal(0, 2, (128, 128, 3))
    return pasted(pixels, ground)


def rounded(pixels):
    image, alpha = Image.fromarray(framed(pasted(pixels))), Image.new("L", (640, 480))
    ImageDraw.Draw(alpha).rounded_rectangle((0, 0, 639, 479), 30, fill=255)
    image.putalpha(alpha)
    return image


SCENES = {
    "white": pasted,
    "green": lambda pixels: pasted(pixels, (40, 200, 90)),
    "jpeg": lambda pixels: jpeg(pasted(pixels)),
    "uneven light": unevenly_lit,
    "wide white ground": lambda pixels: framed(pasted(pixels)),
    "dark picture in a white frame": framed,
    "white picture in a yellow frame": lambda pixels: framed(pasted(pixels), (240, 220, 0)),
    "white picture between black bars": lambda pixels: framed(pasted(pixels), 0, (300, 128), (86, 0)),
    "blue picture in a white frame": lambda pixels: framed(pasted(pixels, (40, 160, 200))),
    "two frames": lambda pixels: framed(framed(pasted(pixels), (0, 150, 0), (200, 200), (30, 30)), 0),
    "noisy grey": lambda pixels: pasted(pixels, np.random.default_rng(0).normal(150, 8, (128, 128, 3))),
    "rounded corners": rounded,
    "small in a large photograph": lambda pixels: framed(pasted(pixels), size=(3000, 2000)),
    "alpha over clutter": lambda pixels: np.dstack([pasted(pixels, clutter()), 255 * mask_of(pixels)]).astype(np.uint8),
    "opaque alpha": lambda pixels: Image.fromarray(pasted(pixels)).convert("RGBA"),
}


MASKS = {
    "true and false": lambda mask: mask,
    "1 and 0": lambda mask: mask.astype(np.uint8),
    "jpeg": lambda mask: jpeg(mask.astype(np.uint8) * 255),
    "labels": lambda mask: (mask * np.where(np.arange(256) % 50, 2, 255)).astype(np.uint8),
    "alpha": lambda mask: (mask[..., None] * [0, 0, 0, 255]).astype(np.uint8),
}


def mean_colour(view):
    return view.pixels[view.own].mean(axis=0)


@WAYS
@pytest.mark.parametrize("scene", SCENES)
@pytest.mark.parametrize("pixels", [RED, BLUE], ids=["red", "blue"])
def test_the_colour_is_the_objects(way, scene, pixels):
    view = way(read_picture(SCENES[scene](pixels)), 128, 45)
    np.testing.assert_allclose(mean_colour(view), pixels[mask_of(pixels)].mean(axis=0), atol=12)


def test_a_close_up_leaves_out_a_ground_that_is_barely_dark():
    view = close_up(read_picture(pasted(RED, np.random.default_rng(0).normal(42, 3, (128, 128, 3)))), 128, 45)
    np.testing.assert_allclose(mean_colour(view), RED[mask_of(RED)].mean(axis=0), atol=12)


def test_without_isolation_the_ground_counts():
    assert mean_colour(whole_view(read_picture(pasted(RED)), 128, 45)).min() > 150


@WAYS
def test_a_whitish_object_stays_on_white(way):
    view = way(read_picture(pasted(WHITISH)), 128, 45)
    assert view.own.sum() > 0.7 * way(read_picture(WHITISH), 128, 45).own.sum()


def test_a_picture_on_a_dark_ground_stays_as_it_is():
    np.testing.assert_array_equal(view_on_black(read_picture(RED), 128, 45).pixels, RED)


@pytest.mark.realdata
@pytest.mark.slow
def test_coil100_stays_as_it_is_for_the_papers_features():
    pictures = {file.name: read_picture(file) for file in (REAL_DATA / "coil100").glob("*.png")}
    assert len(pictures) == 3600
    assert [name for name, each in pictures.items() if (view_on_black(each, 128, 45).pixels != each.image).any()] == []


def test_a_hole_is_ground_and_a_pale_label_is_not():
    pixels = framed(np.full((60, 60, 3), (200, 0, 0), np.uint8), size=(100, 100), place=(20, 20))
    pixels[20:30, 20:30] = pixels[40:50, 30:40] = WHITE
    pixels[40:50, 60:70] = 249
    own = view_on_black(read_picture(pixels), 100, 45).own
    assert (own[45, 35], own[45, 65]) == (False, True)


def test_a_striped_rectangle_is_no_frame():
    pixels = np.full((60, 60, 3), (200, 0, 0), np.uint8)
    pixels[25:35, 10:50] = (0, 0, 200)
    red, _, blue = mean_colour(close_up(read_picture(framed(pixels)), 128, 45))
    assert red > 4 * blue > 0


@WAYS
def test_a_black_object_on_white_stays_visible(way):
    view = way(read_picture(np.where(mask_of(RED), 15, 255)), 128, 45)
    assert view.pixels[view.own].max() < 100
    assert np.abs(mean_colour(view) - view.pixels[0, 0]).min() > 50


@WAYS
def test_clutter_is_flagged(way):
    assert [way(read_picture(pasted(RED, ground)), 128, 45).isolated for ground in (WHITE, clutter())] == [True, False]


@WAYS
@pytest.mark.parametrize("saved", MASKS)
def test_a_mask_of_any_kind_picks_the_object(way, saved):
    both = np.hstack([pasted(RED, clutter()), pasted(BLUE, clutter(1))])
    mask = np.hstack([np.zeros((128, 128), bool), mask_of(BLUE)])
    view = way(read_picture(both, MASKS[saved](mask)), 128, 45)
    np.testing.assert_allclose(mean_colour(view), BLUE[mask_of(BLUE)].mean(axis=0), atol=12)


@pytest.mark.parametrize(
    ("mask", "message"),
    [(np.ones((32, 64), bool), "its mask has 64x32"), (np.zeros((128, 128)), "is empty"), (~mask_of(RED), "inverted")],
)
def test_a_wrong_mask_is_refused(mask, message):
    with pytest.raises(UnusableImage, match=message):
        read_picture(RED, mask)


@WAYS
@pytest.mark.parametrize("colour", [0, 20, 128, 255, (200, 30, 30)])
def test_a_ground_alone_is_blank(way, colour):
    noise = np.random.default_rng(0).normal(0, 2, (90, 120, 3))
    assert way(read_picture(np.clip(np.add(colour, noise), 0, 255).astype(np.uint8)), 64, 45).blank


@WAYS
@given(
    blocks=arrays(np.uint8, st.tuples(st.integers(1, 6), st.integers(1, 6), st.sampled_from([3, 4]))),
    size=st.tuples(st.integers(16, 700), st.integers(16, 700)),
)
def test_any_picture_gives_a_square(way, blocks, size):
    view = way(read_picture(Image.fromarray(blocks).resize(size, Image.Resampling.NEAREST)), 32, 45)
    assert (view.pixels.shape, view.pixels.dtype, view.own.shape) == ((32, 32, 3), np.uint8, (32, 32))
