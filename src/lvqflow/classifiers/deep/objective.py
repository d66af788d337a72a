"""The costs of `lvq/rules.py` in torch, so that their gradients reach the network."""

import torch
from torch import Tensor


def squared_distances(embedding: Tensor, prototypes: Tensor) -> Tensor:
    """Shape (samples, classes, prototypes of a class), from prototypes of shape (classes, of a class, dimensions)."""
    lengths = embedding.square().sum(1)[:, None, None] + prototypes.square().sum(2)
    return (lengths - 2 * torch.einsum("sd,ckd->sck", embedding, prototypes)).clamp_min(0)


def cross_entropy(exponents: Tensor, is_own: Tensor, smoothing: float) -> Tensor:
    """-log P(label | x). `smoothing` is the share of the label that is spread over all classes."""
    targets = (1 - smoothing) * is_own + smoothing / is_own.shape[1]
    return -(targets * exponents.log_softmax(1)).sum(1)


def rslvq_loss(distances: Tensor, is_own: Tensor, variance: float | Tensor, smoothing: float = 0) -> Tensor:
    """Eq. 2 of de Vries & Biehl, for each sample. `is_own` has the shape (samples, classes)."""
    return cross_entropy((distances / (-2 * variance)).logsumexp(2), is_own, smoothing)


def glvq_loss(distances: Tensor, is_own: Tensor, steepness: float) -> Tensor:
    """sigmoid(steepness * mu), where mu = (d+ - d-) / (d+ + d-). It is scaled to a slope of 1 at the border."""
    right, wrong = (distances.amin(2).masked_fill(others, torch.inf).amin(1) for others in (~is_own, is_own))
    return 4 / steepness * torch.sigmoid(steepness * (right - wrong) / (right + wrong).clamp_min(1e-12))
