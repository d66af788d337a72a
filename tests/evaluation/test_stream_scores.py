"""The scores of life-long learners, on streams whose right values are known."""

import numpy as np
import pytest

from lvqflow.evaluation.metrics import forgetting


def test_forgetting_on_paper():
    """The first category falls by 0.2 and later by 0.1, and the second by 0.3. The third has only just come."""
    accuracies = np.array([[0.9, 0.7, 0.95, 0.8, 0.85], [0.5, 0.9, 0.8, 0.7, 0.6], [0.5, 0.5, 0.5, 0.5, 0.9]]).T
    taught = np.array([[1, 0, 1, 0, 0], [0, 1, 0, 0, 0], [0, 0, 0, 0, 1]], bool).T
    assert forgetting(accuracies, taught) == pytest.approx((0.15 + 0.3) / 2)


def test_noise_is_no_forgetting():
    rng = np.random.default_rng(0)
    assert abs(forgetting(rng.normal(0.5, 0.05, (50, 15)), rng.random((50, 15)) < 0.1)) < 0.02
