"""What `lvqflow check` and the report both point out about a data set."""

from collections.abc import Sequence

import numpy as np

from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.built_in import BuiltInClassifier
from lvqflow.core.feature_table import FeatureTable
from lvqflow.core.samples import TEST, VALIDATION, Intake, Rows
from lvqflow.learners.gaps import present_moments
from lvqflow.learners.scaling import few_features_dominate
from lvqflow.protocols.base import Protocol
from lvqflow.sources.guards import listed, rare_class_notes

_LEAST_ROWS_TO_TELL = 10


def intake_of_numbers(table: FeatureTable, notes: list[str]) -> Intake:
    X, gaps = table.X, np.isnan(table.X).sum(axis=1)
    counters = [name for name, column in zip(table.feature_names or (), X.T, strict=False) if _numbers_rows(column)]
    notes = notes + listed("Warning: features that only number the rows, and belong in `ignore`", counters)
    if gaps.any():
        notes = [
            *notes,
            f"{gaps.sum()} value(s) are missing, in {np.count_nonzero(gaps)} row(s). LVQ passes over them. "
            "For `reduce`, and for a classifier that cannot, each counts as the mean of the training rows.",
        ]
    return Intake(notes, rejected=[], unlike_scales=few_features_dominate(*present_moments(X)))


def _numbers_rows(column: np.ndarray) -> bool:
    """In a table that was once sorted by label, such a column gives the label away."""
    return len(column) >= _LEAST_ROWS_TO_TELL and bool((np.diff(np.sort(column)) == 1).all())


def scale_notes(intake: Intake, classifiers: Sequence[Classifier]) -> list[str]:
    """Only its user knows what a foreign classifier needs."""
    foreign = [each for each in classifiers if not isinstance(each, BuiltInClassifier)]
    unscaled = [each.name for each in foreign if not each.standardises() and "scale" not in each.grid]
    if not intake.unlike_scales or not unscaled:
        return []
    return [
        "Warning: the columns' scales differ widely, so a few decide every distance. "
        f"Unless that is meant, or the classifier is made of trees, set `scale: true` for {', '.join(unscaled)}."
    ]


def split_notes(protocol: Protocol, rows: Rows) -> list[str]:
    if rows.split is None:
        return rare_class_notes(rows)
    if not protocol.follows_given_split:
        return ["The data set's own split is not used. `protocol: holdout` follows it.", *rare_class_notes(rows)]
    notes = []
    if left_out := np.count_nonzero(rows.split == VALIDATION):
        notes.append(f"The {left_out} validation row(s) are neither trained nor tested on.")
    trained, tested = set(rows.label[protocol.final_rows(rows)].tolist()), set(rows.label[rows.split == TEST].tolist())
    notes += listed("Warning: classes that are tested, but have no training rows", sorted(tested - trained))
    return notes + listed("Classes without test rows", sorted(trained - tested))
