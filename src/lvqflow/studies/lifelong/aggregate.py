"""Gathering the streams of one data set into its result tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from lvqflow.evaluation.metrics import deviation, forgetting, interval, mean_of_scored, resampled_means
from lvqflow.store import hdf5
from lvqflow.store.tsv import write_tsv

Row = dict[str, Any]
GROUPS = ("colour", "shape")


def read_runs(files: Sequence[str], learner_names: Sequence[str]) -> dict[str, hdf5.Arrays]:
    """Per learner, its streams' arrays with the run as the first axis. `files` runs over learners, then runs."""
    count, runs = len(files) // len(learner_names), {}
    for number, learner in enumerate(learner_names):
        streams = [hdf5.read(file, "stream")[0] for file in files[number * count : (number + 1) * count]]
        runs[learner] = {name: np.array([stream[name] for stream in streams]) for name in streams[0]}
    return runs


def aggregate_streams(
    views: str,
    streams: Sequence[str],
    summary: str,
    curves: str,
    categories: str,
    scores: str,
    learner_names: Sequence[str],
    seed: int,
) -> None:
    table, metadata = hdf5.read(views, "views", ("object", "training", "T"))
    runs = read_runs(streams, learner_names)
    summary_rows = [row for learner in runs for row in _summary(learner, runs[learner], np.array(metadata["groups"]))]
    category_rows = [row for learner in runs for row in _categories(learner, runs[learner], table, metadata, seed)]
    write_tsv(summary, summary_rows)
    write_tsv(categories, category_rows)
    write_tsv(curves, (row for learner in runs for row in _curves(learner, runs[learner], metadata["categories"])))
    hdf5.write(scores, "scores", {}, {"summary": summary_rows, "categories": category_rows})


def _summary(learner: str, runs: hdf5.Arrays, groups: np.ndarray) -> Iterator[Row]:
    since_learned = np.where(runs["introduced"], runs["accuracy"], np.nan)
    features = np.where(runs["introduced"], runs["features"], np.nan)[:, -1]
    for group in GROUPS:
        if (members := groups == group).any():
            final = mean_of_scored(runs["accuracy"][:, -1, members])
            yield {
                "learner": learner,
                "group": group,
                "balanced_accuracy_mean": float(final.mean()),
                "balanced_accuracy_sd": deviation(final),
                "nodes": float(runs["nodes"][:, -1].mean()),
                "features_per_category": float(mean_of_scored(features[:, members]).mean()),
                "train_seconds": float(runs["seconds"].sum(axis=1).mean()),
                "forgetting": float(np.mean([forgetting(run[:, members]) for run in since_learned])),
            }


def _categories(
    learner: str, runs: hdf5.Arrays, table: hdf5.Arrays, metadata: Mapping[str, Any], seed: int
) -> Iterator[Row]:
    _, first, sizes = np.unique(table["object"], return_index=True, return_counts=True)
    tested = ~table["training"][first]
    training_targets, targets, sizes = table["T"][first[~tested]], table["T"][first[tested]], sizes[tested]
    yes_counts = runs["yes_counts"].mean(axis=0)
    for c, (category, group) in enumerate(zip(metadata["categories"], metadata["groups"], strict=True)):
        positive, negative, rng = targets[:, c] > 0, targets[:, c] < 0, np.random.default_rng(seed)
        low = high = np.nan
        if positive.any() and negative.any():  # resampled apart, so that every resample has both
            hits, false_alarms = (
                resampled_means(yes_counts[side, c], sizes[side], rng) for side in (positive, negative)
            )
            low, high = interval((hits + 1 - false_alarms) / 2)
        yield {
            "learner": learner,
            "category": category,
            "group": group,
            "positive_train_objects": int((training_targets[:, c] > 0).sum()),
            "positive_test_objects": int(positive.sum()),
            "balanced_accuracy": float(runs["accuracy"][:, -1, c].mean()),
            "low": low,
            "high": high,
        }


def _curves(learner: str, runs: hdf5.Arrays, categories: Sequence[str]) -> Iterator[Row]:
    for run, step, c in np.ndindex(runs["accuracy"].shape):
        yield {
            "learner": learner,
            "run": run,
            "epoch": runs["epoch"][run, step],
            "category": categories[c],
            "balanced_accuracy": runs["accuracy"][run, step, c],
            "nodes": runs["nodes"][run, step],
            "features": runs["features"][run, step, c],
        }
