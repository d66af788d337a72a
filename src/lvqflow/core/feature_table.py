"""What an extractor gives, and all that protocols, classifiers and scores see of a data set."""

from dataclasses import dataclass

import numpy as np

from lvqflow.core.preprocessing import Preprocessing
from lvqflow.core.samples import Rows


@dataclass(frozen=True)
class FeatureTable:
    X: np.ndarray  # (rows, features)
    rows: Rows
    preprocessing: Preprocessing | None  # None for a user's own numbers
    feature_names: list[str] | None = None
