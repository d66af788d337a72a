import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.feature import local_binary_pattern

from lvqflow import lbp_histograms
from lvqflow.vision.features import EXTRACTORS
from lvqflow.vision.features.lbp import BIN_OF_CODE, lbp_codes

NEIGHBOURS = [(1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1)]
UNIFORM = [code for code in range(256) if sum(code >> n & 1 != code >> (n + 1) % 8 & 1 for n in range(8)) <= 2]


def plain_codes(image, radius):
    height, width = image.shape
    codes = np.zeros(image.shape, int)
    for y, x in np.ndindex(image.shape):
        for n, (dx, dy) in enumerate(NEIGHBOURS):
            neighbour = image[min(max(y + radius * dy, 0), height - 1), min(max(x + radius * dx, 0), width - 1)]
            codes[y, x] += (int(neighbour) - int(image[y, x]) >= 0) * 2**n
    return codes


def noise(shape, levels=256, seed=0):
    return np.random.default_rng(seed).integers(0, levels, shape, np.uint8)


@pytest.mark.parametrize(("overlap", "radius", "length"), [(False, 1, 2478), (True, 1, 8437), (True, 2, 8437)])
def test_counts_equal_a_per_pixel_transcription(overlap, radius, length):
    image = noise((147, 108), levels=6)
    bins = np.vectorize(lambda code: UNIFORM.index(code) if code in UNIFORM else 58)(plain_codes(image, radius))
    xs = [9 * i for i in range(11)] if overlap else range(0, 108, 18)
    ys = [int(10.5 * j) for j in range(13)] if overlap else range(0, 147, 21)
    expected = np.concatenate([np.bincount(bins[y : y + 21, x : x + 18].ravel(), minlength=59) for y in ys for x in xs])
    assert len(expected) == length
    np.testing.assert_array_equal(lbp_histograms(image[None], overlap, radius)[0], expected)


@given(st.integers(7, 20), st.integers(7, 20), st.integers(1, 3), st.integers(0, 99))
def test_codes_at_any_size(height, width, radius, seed):
    image = noise((height, width), 4, seed)
    np.testing.assert_array_equal(lbp_codes(image, radius), plain_codes(image, radius))


def test_axis_bits_equal_scikit_image():
    image = noise((40, 30))
    theirs = local_binary_pattern(image, 8, 1).astype(int)
    np.testing.assert_array_equal((lbp_codes(image, 1) & 0x55)[1:-1, 1:-1], (theirs & 0x55)[1:-1, 1:-1])


def test_256_patterns_fill_59_bins_with_198_in_the_last():
    assert np.bincount(BIN_OF_CODE).tolist() == [1] * 58 + [198]


@pytest.mark.parametrize("level", [0, 1, 77, 255])
def test_flat_image_has_code_255_everywhere(level):
    assert (lbp_codes(np.full((20, 30), level, np.uint8), 1) == 255).all()


def test_transposed_view_works():
    images = noise((2, 108, 147)).transpose(0, 2, 1)
    np.testing.assert_array_equal(lbp_histograms(images), lbp_histograms(images.copy()))


@pytest.mark.parametrize(("images", "message"), [(noise((1, 2, 2)), "too small"), (np.ones((1, 30, 30)), "uint8")])
def test_unusable_arrays_are_refused(images, message):
    with pytest.raises(ValueError, match=message):
        lbp_histograms(images)


@pytest.mark.parametrize("kind", [kind for kind in EXTRACTORS if "radius" in kind.model_fields])
def test_every_feature_has_a_place_on_the_face(kind):
    features = kind().extract(noise((147, 108)))
    assert kind().pixel_map(features, [108, 147]).sum() == pytest.approx(features.sum(), rel=1e-5)


def test_parts_of_best_weigh_the_same():
    features = EXTRACTORS.read("best").extract(noise((147, 108)))
    assert [np.linalg.norm(features[:8437]), np.linalg.norm(features[8437:])] == pytest.approx([1, 1], abs=1e-5)
