"""Gathering the folds of one data set into its result tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np

from lvqflow.evaluation.metrics import balanced_accuracy, deviation, interval, resampled_means
from lvqflow.store import hdf5
from lvqflow.store.tsv import write_tsv

Row = dict[str, Any]
_PAIR = ("features", "classifier")


def aggregate_folds(
    crops: str,
    fold_results: Sequence[str],
    summary: str,
    predictions: str,
    differences: str,
    sweeps: str,
    scores: str,
    feature_names: Sequence[str],
    classifier_names: Sequence[str],
    seed: int,
) -> None:
    """`fold_results` runs over feature sets, then classifiers, then folds."""
    table, _ = hdf5.read(crops, "crops", ("path", "subject", "label"))
    pairs = [dict(zip(_PAIR, pair, strict=True)) for pair in product(feature_names, classifier_names)]
    shape, count = (len(pairs), len(table["path"])), len(fold_results) // len(pairs)
    predicted, confidence, fold_of = (np.empty(shape, table["label"].dtype), np.empty(shape), np.empty(shape[1], int))
    summary_rows, sweep_rows = [], list[Row]()
    for number, pair in enumerate(pairs):
        results = [hdf5.read(file, "fold") for file in fold_results[number * count : (number + 1) * count]]
        for fold, (arrays, _) in enumerate(results):
            rows = arrays["row"]
            predicted[number, rows], confidence[number, rows], fold_of[rows] = (
                arrays["predicted"],
                arrays["confidence"],
                fold,
            )
        details = [metadata for _, metadata in results]
        summary_rows.append(pair | _summary(table["label"], predicted[number], fold_of, details))
        sweep_rows += [pair | row for row in _sweeps(details)]
    difference_rows = list(_differences(pairs, predicted == table["label"], table["subject"], seed))

    write_tsv(summary, summary_rows)
    write_tsv(differences, difference_rows, ("features", "classifier", "other", "difference", "low", "high"))
    write_tsv(sweeps, sweep_rows, (*_PAIR, "setting", "value", "accuracy_mean", "accuracy_sd"))
    write_tsv(
        predictions,
        (
            pair | {"fold": fold_of[row]} | {column: table[column][row] for column in table}
            | {"predicted": predicted[number, row], "confidence": confidence[number, row]}
            for number, pair in enumerate(pairs)
            for row in np.argsort(fold_of, kind="stable")
        ),
    )  # fmt: skip
    tables = {"summary": summary_rows, "differences": difference_rows, "sweeps": sweep_rows, "folds": count}
    hdf5.write(scores, "scores", {"predicted": predicted, "confidence": confidence}, tables)


def _summary(labels: np.ndarray, predicted: np.ndarray, fold_of: np.ndarray, details: list[Row]) -> Row:
    accuracies = [float(np.mean((predicted == labels)[fold_of == fold])) for fold in range(len(details))]
    return {
        "accuracy_mean": float(np.mean(accuracies)),
        "accuracy_sd": deviation(accuracies),
        "balanced_accuracy": balanced_accuracy(labels, predicted),
        "diverged_folds": sum(fold["diverged"] for fold in details),
        "tuned": "; ".join(
            f"{key}: " + " ".join(str(fold["tuned"][key]) for fold in details) for key in details[0]["tuned"]
        ),
    }


def _sweeps(details: list[Row]) -> Iterator[Row]:
    accuracies = defaultdict(list)
    for fold in details:
        for setting, value, accuracy in fold["sweeps"]:
            accuracies[setting, value].append(accuracy)
    for (setting, value), values in sorted(accuracies.items()):
        yield {
            "setting": setting,
            "value": value,
            "accuracy_mean": float(np.mean(values)),
            "accuracy_sd": deviation(values),
        }


def _differences(pairs: list[Row], correct: np.ndarray, subjects: np.ndarray, seed: int) -> Iterator[Row]:
    """Paired on the same images. Subjects are resampled, since one person's images are not independent."""
    _, subject_of, sizes = np.unique(subjects, return_inverse=True, return_counts=True)
    for a, b in combinations(range(len(pairs)), 2):
        if pairs[a]["features"] == pairs[b]["features"]:
            leads = np.bincount(subject_of, 1.0 * correct[a] - correct[b])
            low, high = interval(resampled_means(leads, sizes, np.random.default_rng(seed)))
            difference = float(leads.sum() / sizes.sum())
            yield pairs[a] | {"other": pairs[b]["classifier"], "difference": difference, "low": low, "high": high}
