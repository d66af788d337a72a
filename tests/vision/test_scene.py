"""Finding a synthetic object by what has changed on a desk. The true mask is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from lvqflow.vision.objects.isolation import by_mask
from lvqflow.vision.objects.scene import changed_mask, outline
from lvqflow.vision.reading import UnusableImage
from tests.support.scenes import desk, filmed, on_desk, views_of

DESK, WHOLE = desk(), (0, 0, 640, 480)
EMPTY = Image.fromarray(filmed(DESK, 0))
gains = st.tuples(st.floats(0.7, 1.25), st.floats(0.95, 1.05)).map(lambda pair: [pair[0] * pair[1], pair[0], pair[0]])


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


@given(number=st.sampled_from([0, 2, 5, 7, 16, 18]), gain=gains, shake=st.integers(-2, 2))
def test_the_object_is_found_despite_exposure_shake_and_noise(number, gain, shake):
    picture, mask = on_desk(views_of(number, 1)[0], DESK)
    assert overlap(changed_mask(Image.fromarray(filmed(picture, 1, gain, shake)), EMPTY, WHOLE), mask) > 0.75
    assert not changed_mask(Image.fromarray(filmed(DESK, 2, gain, shake)), EMPTY, WHOLE).any()


def test_a_shadow_is_ground_and_so_is_the_hole_of_a_ring():
    ring = Image.new("1", (640, 480))
    ImageDraw.Draw(ring).ellipse((220, 200, 420, 400), outline=1, width=50)
    picture = DESK.astype(float)
    picture[380:440, 240:500] *= 0.75
    picture[np.asarray(ring)] = (20, 40, 230)
    assert overlap(changed_mask(Image.fromarray(filmed(picture, 1)), EMPTY, WHOLE), np.asarray(ring)) > 0.93


def test_another_scene_is_refused():
    with pytest.raises(UnusableImage, match="capture the scene again"):
        changed_mask(Image.fromarray(DESK[::-1, :, ::-1].copy()), EMPTY, WHOLE)


def test_the_outline_of_a_rectangle():
    mask = Image.new("L", (640, 480))
    mask.paste(255, (100, 50, 400, 150))
    [line] = outline(by_mask(mask))
    np.testing.assert_allclose([line.min(axis=0), line.max(axis=0)], [[100, 50], [400, 150]], atol=1.5)
