"""Our compiled HOG against scikit-image's."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from skimage.feature import hog

from lvqflow.vision.features.hog import oriented_gradients


@given(
    st.integers(0, 10**6), st.integers(2, 12), st.integers(24, 50), st.integers(24, 50), st.sampled_from([1, 3, 256])
)
def test_it_equals_scikit_images(seed, cell, height, width, levels):
    image = np.random.default_rng(seed).integers(levels, size=(height, width)).astype(np.uint8)
    np.testing.assert_allclose(oriented_gradients(image, cell), hog(image, 9, (cell, cell), (2, 2)), atol=1e-6)
