"""The update of one array of weights: Muon (Jordan et al. 2024) for the stages' kernels, and AdamW for the rest.

Each array is updated by itself, so that threads can share the work. `torch.optim.Muon` takes no convolutions.
"""

import math

import torch
from torch import Tensor

from lvqflow.vision.trained.network import STEM

_MOMENTUM, _SECOND_MOMENTUM = 0.9, 0.999
_ADAMS_SHARE, _WEIGHT_DECAY = 0.2, 0.05  # the first is of Muon's rate
_NEWTON_SCHULZ, _ITERATIONS = (3.4445, -4.775, 2.0315), 3


def moment_count(name: str, values: Tensor) -> int:
    return 1 if values.ndim == 4 and not name.startswith(STEM) else 2


def update(values: Tensor, gradient: Tensor, moments: list[Tensor], rate: float, step: int, kind: torch.dtype) -> None:
    """In place. `step` counts from 0, and `kind` is the type that is quickest for products."""
    with torch.no_grad():
        if len(moments) == 1:
            _muon(values, gradient, moments[0], rate, kind)
        else:
            _adamw(values, gradient, moments[0], moments[1], _ADAMS_SHARE * rate, step + 1)


def _muon(kernel: Tensor, gradient: Tensor, momentum: Tensor, rate: float, kind: torch.dtype) -> None:
    """The rate is a share of the kernel's length, which batch normalisation ignores and which so stays as it is."""
    ahead = gradient.add(momentum.mul_(_MOMENTUM).add_(gradient), alpha=_MOMENTUM).permute(0, 2, 3, 1)
    direction = orthogonalised(ahead.flatten(1).to(kind)).unflatten(1, ahead.shape[1:]).permute(0, 3, 1, 2)
    length = kernel.norm()
    kernel.addcmul_(direction, length, value=-rate / math.sqrt(len(kernel)))
    kernel.mul_(length / kernel.norm().clamp_min(1e-12))


def orthogonalised(matrix: Tensor) -> Tensor:
    """With the same singular vectors, and all but its smallest singular values brought near 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    (linear, cubic, quintic), matrix = _NEWTON_SCHULZ, matrix / (matrix.norm() + 1e-7)
    for _ in range(_ITERATIONS):
        square = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, torch.addmm(square, square, square, beta=cubic, alpha=quintic), matrix, beta=linear
        )
    return matrix


def _adamw(values: Tensor, gradient: Tensor, first: Tensor, second: Tensor, rate: float, steps: int) -> None:
    """Loshchilov & Hutter (2019). Only kernels decay, and neither prototypes nor gains."""
    first.lerp_(gradient, 1 - _MOMENTUM)
    second.lerp_(gradient.square(), 1 - _SECOND_MOMENTUM)
    if values.ndim in (2, 4):
        values.mul_(1 - rate * _WEIGHT_DECAY)
    deviation = (second / (1 - _SECOND_MOMENTUM**steps)).sqrt_().add_(1e-8)
    values.addcdiv_(first, deviation, value=-rate / (1 - _MOMENTUM**steps))
