"""From trained weights to a model: honest probabilities, what a usual image looks like, and each prototype's images."""

from itertools import product

import numpy as np
from PIL import Image

from lvqflow.classifiers.deep.head import Head
from lvqflow.classifiers.deep.model import NO_ROW, DeepModel, Gallery
from lvqflow.classifiers.deep.recipe import Recipe, TrainingImages
from lvqflow.classifiers.deep.training import SavedPass, activations_of, network_of
from lvqflow.lvq.decisions import fitted_inverse_temperature
from lvqflow.lvq.familiarity import Correlations
from lvqflow.vision.reading import resized
from lvqflow.vision.trained.network import Sight

_ROWS_AT_ONCE = 4000
_NEAREST_SHOWN, _LEAST_IN_A_PORTRAIT, _MOST_IN_A_PORTRAIT = 6, 10, 100


def finished(
    trained: SavedPass, recipe: Recipe, images: TrainingImages, subjects: np.ndarray, keep_images: bool
) -> DeepModel:
    network, head = network_of(trained.kept, recipe.sight), Head.of(trained.kept, recipe.objective)
    X, y, weights, is_held_out = images
    embedding, order = np.empty((len(X), recipe.dimensions)), np.random.default_rng(recipe.seed).permutation(len(X))
    for part in np.array_split(order, len(order) // _ROWS_AT_ONCE + 1):
        activations = activations_of(network, X, part)
        embedding[part] = activations.embedding
    textures = activations.textures[~is_held_out[part]].astype(float)  # the last part is a fair sample

    judges = np.flatnonzero(is_held_out) if is_held_out.any() else np.arange(len(X))
    inverse_temperature = fitted_inverse_temperature(
        lambda rows: head.exponents(embedding[judges[rows]]), y[judges], weights[judges]
    )
    usual = Correlations.of(textures, np.arange(textures.shape[1]))
    gallery = _gallery(head, embedding, images, subjects, recipe.sight, keep_images)
    return DeepModel(network, head, inverse_temperature, usual, gallery, trained.accuracies, trained.kept_pass)


def _gallery(
    head: Head, embedding: np.ndarray, training: TrainingImages, subjects: np.ndarray, sight: Sight, keep_images: bool
) -> Gallery:
    X, (classes, count, _) = training.X, head.prototypes.shape
    is_trained_on = ~training.is_held_out
    parts = np.array_split(embedding, len(embedding) // _ROWS_AT_ONCE + 1)
    winners = np.concatenate([head.with_handicaps(part).argmin(axis=1) for part in parts])
    shape = _as_seen(np.zeros(sight.shape), sight).shape
    nearest, portraits = np.full((classes, count, _NEAREST_SHOWN), NO_ROW), np.zeros((classes, count, *shape), np.uint8)
    images = np.zeros((*nearest.shape, *shape), np.uint8) if keep_images else None
    for number, (c, k) in enumerate(product(range(classes), range(count))):
        rows = np.flatnonzero(is_trained_on & (winners == number))
        rows = rows[np.argsort(((embedding[rows] - head.prototypes[c, k]) ** 2).sum(axis=1), kind="stable")]
        rows = rows[np.sort(np.unique(subjects[rows], return_index=True)[1])][:_MOST_IN_A_PORTRAIT]
        shown = rows[:_NEAREST_SHOWN]
        nearest[c, k, : len(shown)] = shown
        if len(rows) >= _LEAST_IN_A_PORTRAIT:
            portraits[c, k] = _as_seen(X[rows].mean(axis=0), sight)
        if images is not None and len(shown):
            images[c, k, : len(shown)] = [_as_seen(pixels, sight) for pixels in X[shown]]
    wins = np.bincount(winners[is_trained_on], minlength=classes * count).reshape(classes, count)
    return Gallery(wins, nearest, portraits, images)


def _as_seen(pixels: np.ndarray, sight: Sight) -> np.ndarray:
    return resized(Image.fromarray(np.rint(pixels).astype(np.uint8).reshape(sight.shape).squeeze()), sight.size)
