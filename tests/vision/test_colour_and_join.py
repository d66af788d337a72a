import numpy as np
import pytest

from lvqflow.components import Extractor, register
from lvqflow.vision.features import EXTRACTORS, restored_extractor

PICTURE = np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8)


def test_colour_is_the_root_of_numpys_histogram_in_each_region():
    found = EXTRACTORS.read({"preset": "colour", "bins": 4, "grid": [2, 1]}).checked_features(PICTURE)
    halves = [np.histogramdd(half.reshape(-1, 3), 4, [(0, 256)] * 3)[0].ravel() for half in np.hsplit(PICTURE, 2)]
    np.testing.assert_allclose(found**2, np.concatenate(halves) / 600, atol=1e-7)


def test_black_counts_as_a_colour():
    assert EXTRACTORS.read("colour").checked_features(np.zeros((4, 4, 3), np.uint8))[0] == 1


def test_parts_weigh_alike_and_only_those_that_ask_get_colour():
    @register
    class Loud(Extractor):
        preset = "loud"

        def extract(self, crop):
            return 1e6 * np.array([crop.ndim, 1.5])

    join = EXTRACTORS.read({"join": ["loud", {"preset": "colour", "bins": 2}, "lbp"]})
    loud, colour, lbp = np.split(join.checked_features(PICTURE), [2, 10])
    assert loud == pytest.approx([0.8, 0.6])
    assert np.linalg.norm(colour) == pytest.approx(1) == np.linalg.norm(lbp)
    restored = restored_extractor(join.preset, join.settings())
    np.testing.assert_array_equal(restored.checked_features(PICTURE), join.checked_features(PICTURE))
    assert join.pixel_map(np.ones(10 + len(lbp)), [40, 30]).sum() == pytest.approx(len(lbp))
