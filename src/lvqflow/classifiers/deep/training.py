"""The passes of a network's training: their rates, which one is kept, and resuming after the last that was saved."""

import logging
import math
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Self

import numpy as np

from lvqflow.classifiers.deep.head import Head
from lvqflow.classifiers.deep.recipe import CENTRES, HEAD, OFFSETS, Recipe, TrainingImages
from lvqflow.classifiers.deep.steps import (
    Arrays,
    Stepper,
    keeping_freed_memory,
    side_by_side,
    single_threaded,
    starting_weights,
)
from lvqflow.core.blocks import Blocks
from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import bytes_digest, digest, library_versions, source_digest
from lvqflow.core.progress import progress
from lvqflow.storage import work_files
from lvqflow.vision.features.weights import best_device
from lvqflow.vision.trained.network import Activations, Sight, TrainedNetwork

_WARM_UP = 0.05  # of all steps
_ROWS_AT_ONCE, _MOST_ROWS_CLUSTERED, _MOST_ROWS_MEASURED = 64, 300, 1024
_CLEARLY = 2  # standard errors
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SavedPass:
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


def trained_weights(recipe: Recipe, images: TrainingImages, folder: Path | None) -> SavedPass:
    """Each pass is saved in the folder, under a name that follows from all that it depends on."""
    file = folder and folder / f"{_key(recipe, images)}.h5"
    state = SavedPass.found(file)
    if file and state:
        log.info("resuming after pass %d of %d", len(state.accuracies), recipe.epochs)
        file.touch()  # the cache removes what was used longest ago
    if state and state.has_ended:
        return state
    with single_threaded(), keeping_freed_memory():
        return _Run(recipe, images, state, file).to_its_end()


def network_of(weights: Arrays, sight: Sight) -> TrainedNetwork:
    without_head = {name: values for name, values in weights.items() if name not in HEAD}
    return TrainedNetwork(without_head, sight)


def activations_of(network: TrainedNetwork, X: Blocks, rows: np.ndarray) -> Activations:
    """On the threads of the table's crew."""
    parts = np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1)
    with single_threaded():
        return Activations.joined(side_by_side(lambda part: network.activations(X[part]), parts, X.crew.threads()))


def rate_at(done: float) -> float:
    """As a share of the highest. It rises at first, and then falls in a straight line to 0."""
    return min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))


def is_clearly_worse(hits: np.ndarray, than: np.ndarray) -> bool:
    """By McNemar's test. A few held-out rows must not undo training by chance."""
    lost, gained = np.count_nonzero(than & ~hits), np.count_nonzero(hits & ~than)
    return bool(lost - gained > _CLEARLY * math.sqrt(lost + gained))


class _Run:
    def __init__(self, recipe: Recipe, images: TrainingImages, state: SavedPass | None, file: Path | None) -> None:
        if state is None:
            start = starting_weights(recipe, images.y.max() + 1)
            state = SavedPass(start, 0, np.zeros(np.count_nonzero(images.is_held_out), bool), [], start)
        self._recipe, self._images, self._state, self._file = recipe, images, state, file
        self._stepper = Stepper(recipe, images, state.weights, state.moments, best_device())
        self._rows = np.flatnonzero(~images.is_held_out)
        self._steps = max(1, len(self._rows) // recipe.batch_size)  # of a pass

    def to_its_end(self) -> SavedPass:
        epochs, threads = self._recipe.epochs, self._images.X.crew.threads
        with progress("training", epochs * self._steps, unit="step") as bar:
            bar.update(len(self._state.accuracies) * self._steps)
            while not self._state.has_ended:
                done = len(self._state.accuracies)
                bar.set_description_str(f"training, pass {done + 1} of {epochs}, step", refresh=False)
                if done >= epochs // 3 and self._recipe.prototypes_per_class > 1:
                    self._stepper.set_offsets(self._offsets_of_kinds())
                order = np.random.default_rng([self._recipe.seed, done]).permutation(self._rows)
                for step, rows in enumerate(np.array_split(order, self._steps), done * self._steps):
                    rate = self._recipe.learning_rate * rate_at((step + 0.5) / (epochs * self._steps))
                    self._stepper.step(rows, rate, step, threads())
                    bar.update()
                self._stepper.measure_statistics(order[:_MOST_ROWS_MEASURED], threads())
                self._state = self._after_a_pass()
                if self._file:
                    work_files.write(self._file, self._state)
        return self._state

    def _after_a_pass(self) -> SavedPass:
        recipe, before, weights = self._recipe, self._state, self._stepper.weights()
        if not all(np.isfinite(values).all() for values in weights.values()):
            raise InputError("The network of deep_lvq diverged. Lower its learning_rate.")
        held_out, done = np.flatnonzero(self._images.is_held_out), len(before.accuracies) + 1
        embedding = activations_of(network_of(weights, recipe.sight), self._images.X, held_out).embedding
        hits = Head.of(weights, recipe.objective).exponents(embedding).argmax(axis=1) == self._images.y[held_out]
        accuracies = [*before.accuracies, float(hits.mean()) if len(hits) else math.nan]
        log.info("pass %d of %d: %d of %d held-out images are right", done, recipe.epochs, hits.sum(), len(hits))
        state = SavedPass(weights, done, hits, accuracies, weights, self._stepper.moments())
        # While the rate is high, a pass says little of where training will end.
        if before.kept_pass > recipe.epochs // 2 and is_clearly_worse(hits, before.kept_hits):
            state = replace(state, kept=before.kept, kept_pass=before.kept_pass, kept_hits=before.kept_hits)
        return state.ended() if done in (recipe.epochs, state.kept_pass + (recipe.patience or math.inf)) else state

    def _offsets_of_kinds(self) -> np.ndarray:
        """Those that put each class's prototypes where k-means finds its clusters."""
        from sklearn.cluster import KMeans

        weights, (X, y, *_) = self._stepper.weights(), self._images
        network, offsets = network_of(weights, self._recipe.sight), np.zeros(weights[OFFSETS].shape)
        for c, own in enumerate(offsets):
            rows = np.random.default_rng(self._recipe.seed).permutation(self._rows[y[self._rows] == c])
            embedding = activations_of(network, X, np.sort(rows[:_MOST_ROWS_CLUSTERED])).embedding
            count = min(len(own), len(np.unique(embedding, axis=0)))
            centres = KMeans(count, n_init=3, random_state=0).fit(embedding).cluster_centers_
            own[:] = np.resize(centres, own.shape) - weights[CENTRES][c]
        return offsets


def _key(recipe: Recipe, images: TrainingImages) -> str:
    X, *per_row = images
    content = [bytes_digest(X[rows].tobytes()) for rows in X.slices], [bytes_digest(each.tobytes()) for each in per_row]
    settings = vars(recipe) | {"pretrained": recipe.pretrained.digest, "sight": vars(recipe.sight)}
    return digest(content, settings, source_digest(__file__), version("torch"), library_versions())
