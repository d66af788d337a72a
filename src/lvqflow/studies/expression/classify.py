"""Training a classifier: for one fold with its sweeps, or on all the data."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lvqflow.evaluation.sweeps import sweep
from lvqflow.evaluation.tuning import train
from lvqflow.models.classifier import Classifier
from lvqflow.store import hdf5

log = logging.getLogger(__name__)


def classify_fold(
    features: str,
    folds: str,
    predictions: str,
    entry: Mapping[str, Any],
    sweeps: Mapping[str, Sequence[float]],
    fold: int,
    seed: int,
) -> None:
    X, table, _ = _read(features)
    tested = hdf5.read(folds, "folds")[0]["fold"] == fold
    X, X_test, labels = X[~tested], X[tested], table["label"][~tested]
    classifier = _trained(entry, X, labels, table["subject"][~tested], seed)
    winners = classifier.model.scores(X_test).argmax(axis=1)

    swept = list(sweep(classifier, sweeps, (X, labels), (X_test, table["label"][tested])))
    arrays = {
        "row": np.flatnonzero(tested),
        "predicted": classifier.classes[winners],
        "confidence": classifier.model.confidences(X_test)[np.arange(len(winners)), winners],
    }
    tuned = {key: classifier.settings[key] for key in entry["tune"] or ()}
    hdf5.write(predictions, "fold", arrays, {"diverged": classifier.model.diverged, "tuned": tuned, "sweeps": swept})


def fit_final(features: str, model: str, entry: Mapping[str, Any], seed: int) -> None:
    X, table, preprocessing = _read(features)
    classifier = _trained(entry, X, table["label"], table["subject"], seed)
    classifier.preprocessing = preprocessing
    classifier.save(model)


def _read(features: str) -> tuple[np.ndarray, hdf5.Arrays, dict[str, Any]]:
    table, metadata = hdf5.read(features, "features", ("X", "label", "subject"))
    return table.pop("X").astype(np.float32, copy=False), table, metadata


def _trained(
    entry: Mapping[str, Any], X: np.ndarray, labels: np.ndarray, subjects: np.ndarray, seed: int
) -> Classifier:
    classifier = train(entry, X, labels, subjects, seed)
    if classifier.model.diverged:
        log.warning("%s diverged, and stopped at its last stable epoch.", entry["name"])
    return classifier
