"""Training rows as `deep_lvq` takes them: as images of subjects, with a place for its checkpoints."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.calibration import calibrated
from lvqflow.classifiers.deep.classifier import DeepLVQ, held_out_rows
from lvqflow.classifiers.deep.recipe import TrainingImages
from lvqflow.classifiers.trained import TrainedClassifier, Vectors
from lvqflow.core.blocks import Blocks, Table
from lvqflow.core.preprocessing import Cropping
from lvqflow.core.samples import Rows
from lvqflow.evaluation.tuning import inner_subjects
from lvqflow.storage.feature_table import read_origin
from lvqflow.workflow.cache import Cache

ENOUGH_TO_CALIBRATE = 100  # held-out images; with fewer, the stored model is calibrated on folds


@dataclass(frozen=True, kw_only=True)
class ImageRows(Vectors):
    rows: Rows
    cropping: Cropping
    cache: Cache | None

    def divided(self, train: np.ndarray, test: np.ndarray) -> tuple[Self, Table]:
        return self.with_rows_left_out(train), Blocks.of(self.X).take(test)

    def with_rows_left_out(self, kept: np.ndarray) -> Self:
        return replace(self, X=Blocks.of(self.X).take(kept), rows=self.rows.take(kept))

    def fit(self, classifier: Classifier, labels: np.ndarray, seed: int) -> TrainedClassifier:
        """The held-out images also calibrate it, so that no second network has to be trained for that."""
        assert isinstance(classifier, DeepLVQ)
        X, y, subjects = Blocks.of(self.X), np.unique(labels, return_inverse=True)[1], inner_subjects(self.rows)
        images = TrainingImages(X, y, classifier.weights(labels), held_out_rows(subjects, y, seed))
        checkpoints = self.cache.checkpoints if self.cache else None
        model = classifier.fit_on_images(images, subjects, self.cropping, seed, checkpoints)
        if self.cache:
            self.cache.trim()
        trained, held_out = TrainedClassifier.of(classifier, labels, model, seed), np.flatnonzero(images.is_held_out)
        if len(held_out) < ENOUGH_TO_CALIBRATE:
            return trained
        answers = trained.held_out(X.take(held_out), labels[held_out])
        return replace(trained, calibration=calibrated([answers], answers.novelty, classifier.weights_by_label(labels)))


def as_taken_by(classifier: Classifier, vectors: Vectors, rows: Rows, table: str, cache: Cache | None) -> Vectors:
    if not isinstance(classifier, DeepLVQ):
        return vectors
    preprocessing, _ = read_origin(table)
    assert preprocessing
    return ImageRows(vectors.X, rows=rows, cropping=preprocessing.cropping, cache=cache)
