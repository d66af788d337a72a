"""What rejecting the least confident answers gains."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import unique_labels


def accuracy_rejection_curve(
    y_true: ArrayLike, y_pred: ArrayLike, confidence: ArrayLike
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each threshold, the share of answers with a lower confidence, and the accuracy of the others.

    Choose a threshold on other rows than those whose accuracy you report.

    Parameters
    ----------
    y_true : array-like of shape (samples,)
    y_pred : array-like of shape (samples,)
    confidence : array-like of shape (samples,)
        Such as a classifier's `confidence(X)`.

    Returns
    -------
    rejected, accuracy, thresholds : ndarray
        One entry for each distinct confidence, from the lowest, which rejects nothing.

    Examples
    --------
    >>> rejected, accuracy, thresholds = accuracy_rejection_curve([1, 1, 0, 0], [1, 0, 0, 0], [0.9, 0.2, 0.6, 0.6])
    >>> rejected.tolist(), accuracy.tolist(), thresholds.tolist()
    ([0.0, 0.25, 0.75], [0.75, 1.0, 1.0], [0.2, 0.6, 0.9])
    """
    confidences = column_or_1d(check_array(confidence, ensure_2d=False, input_name="confidence"))
    true, predicted = column_or_1d(y_true), column_or_1d(y_pred)
    check_consistent_length(true, predicted, confidences)
    unique_labels(true, predicted)  # refuses text beside numbers, which would all count as wrong
    thresholds, level, answers = np.unique(confidences, return_inverse=True, return_counts=True)
    hits = np.bincount(level, weights=true == predicted)
    kept, kept_hits = np.cumsum(answers[::-1])[::-1], np.cumsum(hits[::-1])[::-1]
    return 1 - kept / len(true), kept_hits / kept, thresholds
