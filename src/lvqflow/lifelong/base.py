"""What every life-long learner has: its settings, and the way in which it sees the stored features."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import Field

from lvqflow.core.bounds import Count, Fraction, NotNegative, Share, one_of
from lvqflow.core.component import Cost, NamedComponent
from lvqflow.core.errors import InputError, Problem
from lvqflow.core.settings import Settings
from lvqflow.lifelong.state import LearnerState, Stream
from lvqflow.lvq.scaling import rows_at_unit_length

_FAINT_COLOUR = 0.01

ScaleBlocks = Annotated[bool, Field(description="gives a view's colours length 1, and its other features too")]
LearningRate = Annotated[Fraction, Field(description="a new node's rate in eq. 2, or the perceptron's step")]
Shrinkage = Annotated[Share, Field(description="how far the covariance is drawn towards independent features")]
Caution = Annotated[NotNegative, Field(description="the positive objects after which it half trusts their mean")]


def sparse(X: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """As `dense`, but all that is weak becomes 0."""
    colours, parts = _halves(X, thresholds)
    return np.hstack([np.sqrt(colours * (colours > _FAINT_COLOUR)), parts * (parts > thresholds)])


def dense(X: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    colours, parts = _halves(X, thresholds)
    return np.hstack([np.sqrt(colours), parts])


def raw(X: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return X


def scaled_alike(X: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """In each view, the colours get length 1, and so does the rest."""
    return np.hstack([rows_at_unit_length(block) for block in _halves(X, thresholds)])


def _halves(X: np.ndarray, thresholds: np.ndarray) -> list[np.ndarray]:
    return np.hsplit(X, [X.shape[1] - len(thresholds)])


TRANSFORMS = {"sparse": sparse, "dense": dense, "raw": raw}


Transform = Annotated[str, one_of(TRANSFORMS), Field(description="how it sees the stored features")]


class Learner(NamedComponent):
    """A method that learns yes-or-no categories from one object after another.

    A subclass names its `preset`, declares its settings as pydantic fields, and defines `begin`.

    Attributes
    ----------
    preset : str
        Its name in a config.
    storable : bool
        False if its state is more than arrays. It is then scored like the others, but has no model file.

    Examples
    --------
    >>> from lvqflow.components import Learner, LearnerState, Stream
    >>> class Idle(Learner):
    ...     preset = "idle"
    ...     def begin(self, stream):
    ...         return LearnerState(stream)
    >>> Idle().begin(Stream(n_features=2, n_categories=1, window=3, seed=0)).epoch
    0
    """

    open_names = NamedComponent.open_names | {"storable"}
    storable: ClassVar[bool] = True
    has_nodes: ClassVar[bool] = False
    selects_features: ClassVar[bool] = False
    weight_means: ClassVar[str] = ""  # what a selected feature's weight is, in the report's words
    incremental: ClassVar[bool] = True  # else it is tested once, after all objects

    transform: Transform = "dense"
    scale_blocks: ScaleBlocks = False

    @abstractmethod
    def begin(self, stream: Stream) -> LearnerState:
        """A state that has seen nothing."""

    def checked_begin(self, stream: Stream) -> LearnerState:
        state = self.begin(stream)
        if not isinstance(state, LearnerState) or not hasattr(state, "introduced"):
            raise InputError(
                f"The `begin` of {self.preset} has to return a LearnerState that calls super().__init__(stream)."
            )
        for name in state.array_names("by_category", "shared"):
            if not isinstance(array := getattr(state, name, None), np.ndarray) or not array.ndim:
                raise InputError(
                    f"{type(state).__name__} lists {name!r}, but its __init__ makes no such NumPy array. "
                    "For a single number, use np.zeros(1)."
                )
        larger = self.begin(stream._replace(n_categories=stream.n_categories + 1))
        for name in state.array_names("by_category", "shared"):
            shape, larger_shape = getattr(state, name).shape, getattr(larger, name).shape
            grown = (stream.n_categories + 1, *shape[1:]) if name in state.array_names("by_category") else shape
            if larger_shape != grown:
                raise InputError(
                    f"{type(state).__name__} lists {name!r} in the wrong place, or its shape is wrong. An array in "
                    "`by_category` needs a row for each category, and one in `shared` must not depend on their number."
                )
        return state

    def problems(self) -> Iterator[Problem]:
        if "window" in type(self).model_fields:  # a model file keeps the stream's among the learner's settings
            yield Problem(f"{self.preset} cannot have a setting 'window'. Rename it, or use `stream.window`.")

    def prepared(self, X: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        """The stored features as it sees them."""
        X = TRANSFORMS[self.transform](X, thresholds)
        return scaled_alike(X, thresholds) if self.scale_blocks else X

    def for_few_objects(self) -> Self:
        """With the defaults that suit a model which starts empty."""
        return self

    def cost(self, views: int, features: int) -> Cost:
        """Of one stream. A learner that keeps a covariance has several copies of it."""
        return Cost(megabytes=(12 * 4 * views + 6 * 8 * features) * features / 1e6, minutes=views / 500)


class PaperLearner(Learner):
    """The three that Kirstein et al. compare see the same features. Unscaled, the parts would drown the colours."""

    transform: Transform = "sparse"
    scale_blocks: ScaleBlocks = True


class StreamSettings(Settings):
    """How the learners meet the training objects."""

    window: Annotated[Count, Field(description="the number of objects that a learner sees at a time")] = 3
    runs: Annotated[Count, Field(le=1000, description="the number of orders of the objects")] = 5
