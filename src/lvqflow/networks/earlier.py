"""A network as the models of format 2 ran it. They learned from these features, right or wrong, and so need them."""

import math

import numpy as np
from torch import Tensor

from lvqflow.networks.network import Network
from lvqflow.networks.processor import IMAGENET_DEVIATION, IMAGENET_MEAN, Normalising
from lvqflow.networks.weights import Weights

_MOST_EXTRA_TOKENS = 8


class EarlierNetwork(Network):
    def _processor_of(self, weights: Weights) -> Normalising:
        stated, of_timm = weights.processor_settings(), weights.config().get("pretrained_cfg", {})
        if not stated.get("do_normalize", True):
            return Normalising([0.0], [1.0])
        if "image_mean" in stated and "image_std" in stated:
            return Normalising(stated["image_mean"], stated["image_std"])
        return Normalising(of_timm.get("mean", IMAGENET_MEAN), of_timm.get("std", IMAGENET_DEVIATION))

    def _own_output(self, outputs: dict[str, Tensor], whole: bool) -> Tensor:
        return next(iter(outputs.values()))

    def _token_grid(self, tokens: int, height: int, width: int) -> tuple[int, int]:
        for halvings in range(6):
            stride = int(np.max(getattr(self._model.config, "patch_size", 1))) * 2**halvings
            for rounded in (math.floor, math.ceil):
                rows, columns = rounded(height / stride), rounded(width / stride)
                if rows * columns > 0 and 0 <= tokens - rows * columns <= _MOST_EXTRA_TOKENS:
                    return rows, columns
        return super()._token_grid(tokens, height, width)
