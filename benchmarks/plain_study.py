"""The expression study as a plain serial script: scikit-image, SVC(kernel="linear") and LVQ in NumPy."""

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter
from scipy.special import softmax
from skimage.feature import local_binary_pattern
from skimage.transform import SimilarityTransform, warp
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.svm import SVC

from lvqflow.classifiers import CLASSIFIERS
from tests.support.project import read_tsv


def crop(file, eyes):
    transform = SimilarityTransform.from_estimate(np.array([[26.0, 49], [81, 49]]), np.reshape(eyes, (2, 2)))
    image = gaussian_filter(np.asarray(Image.open(file).convert("L"), float), max(0, (transform.scale - 1) / 2))
    return warp(image, transform, output_shape=(147, 108), mode="edge").round().astype(np.uint8)


def histograms(image, overlap):
    codes = local_binary_pattern(image, 8, 1, "nri_uniform").astype(np.uint8)
    xs, ys = range(0, 91, 9 if overlap else 18), np.arange(0, 127, 10.5 if overlap else 21).astype(int)
    return np.concatenate([np.bincount(codes[y : y + 21, x : x + 18].ravel(), minlength=59) for y in ys for x in xs])


def lvq(name, X, y):
    settings, classes, rng = CLASSIFIERS.read(name).parameters(), np.arange(y.max() + 1), np.random.default_rng(0)
    W, variance = np.array([X[y == c].mean(axis=0) for c in classes]), X.var(axis=0).sum()
    for epoch in range(settings["epochs"]):
        rate = settings["learning_rate"] * (1 - epoch / settings["epochs"])
        for i in rng.permutation(len(X)):
            differences = X[i] - W
            d = np.einsum("ij,ij->i", differences, differences)
            if name == "rslvq":
                strengths = (classes == y[i]) - softmax(-d / (2 * settings["softness"] * variance))
                W += (rate * strengths).astype(W.dtype)[:, None] * differences
            else:
                right, wrong = y[i], np.where(classes == y[i], np.inf, d).argmin()
                if min(d[right] / d[wrong], d[wrong] / d[right]) ** 0.5 >= (1 - settings["window"]) / (
                    1 + settings["window"]
                ):
                    W[right] += rate * differences[right]
                    W[wrong] -= rate * differences[wrong]
    return lambda Q: ((Q[:, None] - W) ** 2).sum(axis=2).argmin(axis=1)


def svm(name, X, y):
    mean, scale = X.mean(axis=0), np.sqrt(X.var(axis=0).sum())
    fitted = SVC(kernel="linear", C=CLASSIFIERS.read(name).C).fit((X - mean) / scale, y)
    return lambda Q: fitted.predict((Q - mean) / scale)


def study(manifest):
    """Mean accuracies. Like the workflow it also fits final models, but it writes no files and no report."""
    rows = read_tsv(manifest)
    crops = [crop(manifest.parent / row["path"], [float(value) for value in list(row.values())[3:]]) for row in rows]
    y, subjects = np.unique([row["label"] for row in rows], return_inverse=True)[1], [row["subject"] for row in rows]
    folds, accuracies = list(StratifiedGroupKFold(10).split(y, y, subjects)), []
    for overlap in (False, True):
        X = np.array([histograms(image, overlap) for image in crops], np.float32)
        for name, fit in (("rslvq", lvq), ("lvq21", lvq), ("svm", svm)):
            accuracies.append(np.mean([np.mean(fit(name, X[a], y[a])(X[b]) == y[b]) for a, b in folds]))
            fit(name, X, y)
    return accuracies
