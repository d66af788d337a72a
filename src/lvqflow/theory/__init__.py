"""On-line LVQ on two Gaussian clusters in many dimensions (de Vries & Biehl, section 3)."""

from lvqflow.theory.curves import best_linear_error, learning_curve

__all__ = ["best_linear_error", "learning_curve"]
