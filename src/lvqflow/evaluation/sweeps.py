"""The paper's side studies: RSLVQ's test accuracy as one setting varies."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from lvqflow.models.classifier import Classifier, fit_classifier

Data = tuple[np.ndarray, np.ndarray]  # features and labels


def sweep(
    classifier: Classifier, values: Mapping[str, Sequence[float]], training: Data, test: Data
) -> Iterator[tuple[str, float, float]]:
    """Yield each setting, value and accuracy."""
    if not any(values.values()):
        return
    X, X_test = in_training_span(training[0], test[0])
    for setting in values:
        for value in values[setting]:
            settings = classifier.settings | {setting: value}
            variant = fit_classifier(classifier.method, settings, X, training[1], classifier.seed)
            yield setting, value, float(np.mean(variant.predict(X_test) == test[1]))


def in_training_span(X: np.ndarray, X_test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both in an orthonormal basis of the training samples' span, if that is much smaller than the feature space.

    Prototypes never leave that span, and what lies outside it adds the same to a test sample's distance to each.
    So the answers stay the same, and every fit is several times quicker.
    """
    if 2 * len(X) > X.shape[1]:
        return X, X_test
    mean = X.mean(axis=0, dtype=float)
    centred = X - mean
    variances, axes = np.linalg.eigh(centred @ centred.T)
    if not (used := variances > 1e-12 * variances[-1]).any():
        return X, X_test
    lengths, axes = np.sqrt(variances[used]), axes[:, used]
    coordinates = axes * lengths, (X_test - mean) @ centred.T @ axes / lengths
    return np.ascontiguousarray(coordinates[0], X.dtype), coordinates[1].astype(X.dtype)
