"""All that the training of a network depends on, and its state between two passes."""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from lvqflow.core.blocks import Blocks
from lvqflow.core.errors import InputError
from lvqflow.storage import work_files
from lvqflow.vision.features.weights import Weights
from lvqflow.vision.trained.network import Sight

RSLVQ_COST, GLVQ_COST, SOFTMAX_COST = "rslvq", "glvq", "softmax"
# Among the weights. A prototype is its class's centre plus its own offset, and only a softmax head has biases.
HEAD = CENTRES, OFFSETS, LOG_SOFTNESS, BIASES = "centres", "offsets", "log_softness", "biases"
PART_IMAGES = 32  # of a batch; each part is worked out on one thread, so that the cores do not change the result
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recipe:
    pretrained: Weights
    stages: int
    sight: Sight
    dimensions: int
    prototypes_per_class: int
    objective: str
    steepness: float
    smoothing: float
    epochs: int
    patience: int | None
    batch_size: int
    learning_rate: float
    augmentation: float
    seed: int


class TrainingImages(NamedTuple):
    X: Blocks  # rows of pixels
    y: np.ndarray
    weights: np.ndarray
    is_held_out: np.ndarray  # those rows only judge the passes


@dataclass(frozen=True)
class Checkpoint:
    """Once training has ended, it has only the weights that were kept."""

    kept: dict[str, np.ndarray]  # the weights of the best pass so far
    kept_pass: int
    kept_hits: np.ndarray  # its answers on the held-out rows
    accuracies: list[float]  # on those, after each pass
    weights: dict[str, np.ndarray] = field(default_factory=dict)
    moments: dict[str, np.ndarray] = field(default_factory=dict)  # the optimiser's

    @property
    def has_ended(self) -> bool:
        return not self.weights

    def ended(self) -> Self:
        return type(self)(self.kept, self.kept_pass, self.kept_hits, self.accuracies)

    @classmethod
    def found(cls, file: Path | None) -> Self | None:
        if not file or not file.exists():
            return None
        try:
            return work_files.read(file, cls)
        except InputError:
            log.warning("The cache file %s is damaged, so its work is done again.", file)
            return None
