"""What every extractor of an object's views has: a colour histogram, followed by features of its own for shape."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
from pydantic import Field

from lvqflow.core.bounds import Count
from lvqflow.core.component import Component, Cost
from lvqflow.core.objects import COLOUR, GROUPS, SHAPE, ViewRows
from lvqflow.core.preprocessing import ANY_WHITE, Whites
from lvqflow.lvq.scaling import rows_at_unit_length
from lvqflow.vision.features.colour import colour_blur, colour_histogram

if TYPE_CHECKING:
    from lvqflow.vision.objects.views import Picture, View


Size = Annotated[int, Field(ge=16, le=1024, description="views are scaled to fit a square of this side")]
Alike = Annotated[float, Field(gt=0, lt=1, description="a model with a single lesson knows only views this like it")]


class ViewExtractor(Component):
    size: Size
    background: Annotated[int, Field(ge=0, le=254, description="a pixel with no channel above it is background")] = 45
    isolate: Annotated[bool, Field(description="takes the object off a plain ground, and out of a frame")] = True
    colour_bins: Annotated[Count, Field(le=16, description="per channel")] = 6
    alike: Alike = 0.6

    @property
    def colour_count(self) -> int:
        return self.colour_bins**3

    def view(self, picture: "Picture") -> "View":
        from lvqflow.vision.objects.views import whole_view

        if self.isolate:
            return self._isolated_view(picture)
        return whole_view(picture, self.size, self.background)

    def extract(self, views: Sequence["View"], detectors: np.ndarray) -> np.ndarray:
        """A row for each view."""
        colours = [colour_histogram(view.pixels[view.own], self.colour_bins) for view in views]
        return np.hstack([colours, self.shape_features(np.array([view.pixels for view in views]), detectors)])

    @abstractmethod
    def shape_features(self, images: np.ndarray, detectors: np.ndarray) -> np.ndarray:
        """A row for each RGB square."""

    @abstractmethod
    def ready_detectors(self) -> tuple[np.ndarray, np.ndarray]:
        """Detectors that need no training objects, and for each shape feature the value above which it is active."""

    def directions(self, X: np.ndarray) -> dict[str, np.ndarray]:
        """The views in colour and in shape, as rows of length 1."""
        colours, shapes = np.hsplit(np.asarray(X, np.float32), [self.colour_count])
        blurred = np.maximum(colours, 0) @ colour_blur(self.colour_bins)
        return {COLOUR: rows_at_unit_length(np.sqrt(blurred)), SHAPE: self._shape_directions(shapes)}

    def _shape_directions(self, shapes: np.ndarray) -> np.ndarray:
        return rows_at_unit_length(shapes)

    def graded(self, aspect: str, cosines: np.ndarray) -> np.ndarray:
        """Those between directions, on the scale of `alike`."""
        return cosines

    def likeness(self, some: Mapping[str, np.ndarray], others: Mapping[str, np.ndarray]) -> np.ndarray:
        """(aspects, some, others), for directions: 1 for equal views, and below 0 if they are not `alike`."""
        both = np.array([self.graded(aspect, some[aspect] @ others[aspect].T) for aspect in GROUPS])
        return (both - self.alike) / (1 - self.alike)

    @abstractmethod
    def most_shape_features(self, detectors: int) -> int:
        """If so many detectors may be chosen."""

    @abstractmethod
    def cost(self, views: int) -> Cost: ...

    @abstractmethod
    def _isolated_view(self, picture: "Picture") -> "View": ...

    def with_weights_pinned(self) -> Self:
        return self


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

    def features(self, views: Sequence["View"]) -> np.ndarray:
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
    detectors: Detectors | None  # None for a user's own embeddings
    feature_names: list[str] | None = None  # of those
