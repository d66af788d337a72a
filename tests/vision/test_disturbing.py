import numpy as np
import pytest

from lvqflow.vision.faces import jittered
from lvqflow.vision.reading import at_resolution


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
