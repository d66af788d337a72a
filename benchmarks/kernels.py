"""The feature kernels against scikit-image and OpenCV, on synthetic images."""

import cv2
import numpy as np

from benchmarks.common import compare, seconds
from benchmarks.plain_study import histograms
from lvqflow import lbp_histograms
from lvqflow.vision.objects.sift import dense_sift, grid
from lvqflow.vision.objects.synthetic import render_view
from lvqflow.vision.synthetic_faces import render_face
from lvqflow.vision.warping import register


def main():
    faces = [render_face(0, subject, 0, "joy", (640, 490)) for subject in range(100)]
    targets = np.array([[26, 49], [81, 49]])
    crops = np.array(
        [register(np.asarray(face), np.reshape(eyes, (2, 2)), targets, (108, 147)) for face, eyes in faces]
    )
    for overlap in (False, True):
        baseline = seconds(lambda overlap=overlap: [histograms(crop, overlap) for crop in crops], 5)
        compare(
            f"LBP of 100 crops, overlap {overlap}",
            baseline,
            seconds(lambda overlap=overlap: lbp_histograms(crops, overlap), 20),
        )

    cv2.setNumThreads(1)
    views, sift = [render_view(0, 0, number, 0).max(axis=2) for number in range(50)], cv2.SIFT_create()
    points = [cv2.KeyPoint(float(x), float(y), 8 / 1.5, 0) for y in grid(128, 8) for x in grid(128, 8)]
    baseline = seconds(lambda: [sift.compute(view, points) for view in views], 5)
    compare("dense SIFT of 50 views", baseline, seconds(lambda: [dense_sift(view, 8, 8) for view in views], 5))
