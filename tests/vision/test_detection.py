import numpy as np
import pytest
from PIL import Image
from skimage import data

from lvqflow.core.preprocessing import Registration
from lvqflow.vision.faces import Framing, framed_faces
from lvqflow.vision.reading import UnusableImage
from tests.support.data import REAL_DATA, landmark_file
from tests.support.photographs import group, portrait


def faces_in(image, all_faces=False):
    return framed_faces(image, Framing.of(Registration()), None, str(landmark_file()), all_faces)


def boxed(face, image):
    mask, box = np.zeros(image.size[::-1], bool), face.sighting
    mask[box.top : box.bottom, box.left : box.right] = True
    return mask


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_turned_photograph_gives_the_upright_crop_and_its_own_box(quarters):
    upright = Image.fromarray(data.astronaut()[:300]).convert("L")
    turned = Image.fromarray(np.rot90(upright, quarters))
    [expected], [found] = faces_in(upright), faces_in(turned)
    assert (expected.sighting.turn, found.sighting.turn) == (0, 360 - 90 * quarters)
    np.testing.assert_array_equal(found.crop, expected.crop)
    np.testing.assert_array_equal(boxed(found, turned), np.rot90(boxed(expected, upright), quarters))


def test_faces_come_by_size_with_their_eyes_in_their_boxes():
    (large, large_eyes), (small, small_eyes) = portrait(0), portrait(1, size=(110, 84))
    scene = group((small, (60, 200)), (large, (400, 50)))
    truths = [np.add(np.reshape(large_eyes, (2, 2)), (400, 50)), np.add(np.reshape(small_eyes, (2, 2)), (60, 200))]
    found = faces_in(scene, all_faces=True)
    for face, eyes in zip(found, truths, strict=True):
        assert np.abs(face.eyes - eyes).max() < 0.15 * (eyes[1, 0] - eyes[0, 0])
        assert all(boxed(face, scene)[int(y), int(x)] for x, y in eyes)
    assert [face.faces for face in found] == [2, 2]
    [largest] = faces_in(scene)
    np.testing.assert_array_equal(largest.crop, found[0].crop)


@pytest.mark.parametrize("name", ["chelsea", "coffee", "coins", "gravel", "page"])
def test_cats_and_things_are_no_faces(name):
    with pytest.raises(UnusableImage, match="no face found") as refusal:
        faces_in(Image.fromarray(getattr(data, name)()).convert("L"))
    assert "cropped" not in str(refusal.value)


@pytest.mark.parametrize("size", [(16, 16), (4000, 16), (16, 4000)])
def test_slivers_are_searched_without_a_crash(size):
    with pytest.raises(UnusableImage, match="no face found"):
        faces_in(Image.new("L", size))


@pytest.mark.realdata
def test_small_faces_are_found_and_the_largest_of_several_is_taken():
    large, other = (Image.open(REAL_DATA / f"london/neutral_front/00{n}_03.jpg").convert("L") for n in (1, 2))
    [alone] = faces_in(large)
    pair, small = (
        group((other.reduce(2), (0, 0)), (large, (700, 0)), size=(1400, 675)),
        group((large.reduce(5), (0, 0))),
    )
    for scene, count in ((pair, 2), (small, 1)):
        [face] = faces_in(scene)
        assert face.faces == count
        assert np.corrcoef(face.crop.ravel(), alone.crop.ravel())[0, 1] > 0.9
