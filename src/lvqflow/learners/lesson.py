"""One pass of on-line learning, as the compiled loops take it after the prototypes."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from lvqflow.core.compiled import Compiled


class Lesson(NamedTuple):
    prototype_classes: np.ndarray
    rule: "Compiled"  # a function of rules.py
    parameter: float
    X: np.ndarray  # or its Gram matrix
    y: np.ndarray
    order: np.ndarray  # the rows of X, as they are presented
    rates: np.ndarray  # per row of X, the learning rate times its weight
