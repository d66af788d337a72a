import cv2
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from lvqflow.vision.objects.parts import ColourAndParts, choose, cluster_centres, responses
from lvqflow.vision.objects.sift import dense_sift, grid
from lvqflow.vision.objects.views import read_picture


@pytest.mark.parametrize(("shape", "step", "cell"), [((128, 128), 8, 8), ((70, 100), 5, 6)])
def test_dense_sift_agrees_with_opencv(shape, step, cell):
    image = (128 + gaussian_filter(np.random.default_rng(0).normal(0, 250, shape), 2)).clip(0, 255).astype(np.uint8)
    points = [
        cv2.KeyPoint(float(x), float(y), cell / 1.5, 0) for y in grid(shape[0], step) for x in grid(shape[1], step)
    ]
    theirs = cv2.SIFT_create().compute(image, points)[1]
    cosines = (dense_sift(image, step, cell) * theirs).sum(axis=1) / np.linalg.norm(theirs, axis=1)
    assert cosines.min() > 0.995


def test_flat_image_has_no_descriptor_and_no_response():
    descriptors = dense_sift(np.full((32, 32), 90, np.uint8), 8, 4)
    assert not descriptors.any()
    assert responses(descriptors, np.ones((2, 128), np.float32)).tolist() == [0, 0]


def test_response_is_the_largest_dot_product():
    assert responses(np.array([[1, 0], [0.6, 0.8]]), np.array([[0, 1], [1, 0]])).tolist() == [0.8, 1]


def test_colour_histogram_leaves_out_a_dark_background():
    pixels = np.array(
        [[[25, 25, 25], [255, 0, 0], [250, 10, 10], [0, 0, 130], [30, 20, 40], [255, 255, 255]]], np.uint8
    )
    extractor = ColourAndParts(size=96, isolate=False)
    whole, dark = (extractor.view(read_picture(part.repeat(16, 0).repeat(16, 1))) for part in (pixels, pixels[:, :1]))
    histogram, none = extractor.extract([whole, dark], np.empty((0, 128), np.float32))
    assert {int(i): histogram[i] for i in np.flatnonzero(histogram)} == {5 * 36: 0.5, 3: 0.25, 215: 0.25}
    assert not none.any()


def test_clusters_are_found():
    descriptors = np.repeat(np.eye(3, dtype=np.float32), 4, axis=0)
    assert sorted(cluster_centres(descriptors, 12, np.random.default_rng(0)).argmax(axis=1)) == [0, 1, 2]


def test_choice_prefers_new_views_to_a_second_hit():
    # Candidates 0 and 1 fire on the same seven positives, 2 on six others, and 3 on everything.
    fires = np.array([[1, 1, 0, 1]] * 7 + [[0, 0, 1, 1]] * 6 + [[0, 0, 0, 1]] * 5)
    targets = np.array([[1]] * 13 + [[-1]] * 5)
    chosen, thresholds = choose(0.5 + 0.25 * fires, targets, np.ones(fires.shape, bool), 4)
    assert chosen.tolist() == [0, 2, 1, 3]
    assert thresholds.tolist() == [0.5, 0.5, 0.5, 0.75]


def test_no_detectors_can_be_asked_for():
    chosen, thresholds = choose(np.eye(2), np.array([[1], [-1]]), np.ones((2, 2), bool), 0)
    assert (np.eye(2)[chosen].shape, thresholds.shape) == ((0, 2), (0,))
