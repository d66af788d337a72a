"""What the extraction of views gives."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lvqflow.core.objects import ViewRows
from lvqflow.core.whites import ANY_WHITE, Whites
from lvqflow.extractors.view_base import ViewExtractor
from lvqflow.imaging.views import View


@dataclass(frozen=True)
class Detectors:
    """All that it takes to compute a view's features."""

    extractor: ViewExtractor
    vectors: np.ndarray  # (detectors, 128); none for a network
    thresholds: np.ndarray  # per shape feature, the value above which it is active
    whites: Whites = ANY_WHITE

    @classmethod
    def ready(cls, extractor: ViewExtractor, whites: Whites = ANY_WHITE) -> "Detectors":
        """Without training objects."""
        pinned = extractor.with_weights_pinned()
        return cls(pinned, *pinned.ready_detectors(), whites)

    @property
    def n_features(self) -> int:
        return self.extractor.colour_count + len(self.thresholds)

    def features(self, views: Sequence[View]) -> np.ndarray:
        return self.extractor.extract(views, self.vectors)


@dataclass(frozen=True)
class ChosenParts:
    detectors: Detectors
    patches: np.ndarray  # per detector, the RGB patch that shows it


@dataclass(frozen=True)
class ObjectTable:
    """The life-long study's feature table."""

    X: np.ndarray  # (views, features): the colour bins, then the raw responses or the embedding
    rows: ViewRows
    detectors: Detectors
