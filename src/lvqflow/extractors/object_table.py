"""What the extraction of views gives."""

from dataclasses import dataclass

import numpy as np

from lvqflow.core.objects import ViewRows
from lvqflow.extractors.colour_parts import ColourAndParts


@dataclass(frozen=True)
class Detectors:
    """All that it takes to compute a view's features."""

    extractor: ColourAndParts
    vectors: np.ndarray  # (detectors, 128)
    thresholds: np.ndarray  # the response above which each fires

    def features(self, pixels: np.ndarray) -> np.ndarray:
        return self.extractor.extract(pixels, self.vectors)


@dataclass(frozen=True)
class ChosenParts:
    detectors: Detectors
    patches: np.ndarray  # per detector, the RGB patch that shows it


@dataclass(frozen=True)
class ObjectTable:
    """The life-long study's feature table."""

    X: np.ndarray  # (views, features): the colour bins, then the raw responses
    rows: ViewRows
    detectors: Detectors
