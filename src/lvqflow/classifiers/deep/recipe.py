"""All that the training of a network depends on."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lvqflow.core.blocks import Blocks
from lvqflow.vision.features.weights import Weights
from lvqflow.vision.trained.network import Sight

RSLVQ_COST, GLVQ_COST, SOFTMAX_COST = "rslvq", "glvq", "softmax"
# Among the weights. A prototype is its class's centre plus its own offset, and only a softmax head has biases.
HEAD = CENTRES, OFFSETS, LOG_SOFTNESS, BIASES = "centres", "offsets", "log_softness", "biases"
PART_IMAGES = 32  # of a batch; each part is worked out on one thread, so that the cores do not change the result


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
