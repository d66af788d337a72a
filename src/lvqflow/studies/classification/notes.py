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


def intake_of_numbers(table: FeatureTable, notes: list[str]) -> Intake:
    X, gaps = table.X, np.isnan(table.X).sum(axis=1)
    treatment = []
    if gaps.any():
        treatment.append(
            f"Of the {X.size:,} values, {gaps.sum():,} are missing, in {np.count_nonzero(gaps):,} row(s). LVQ left "
            "them out of its distances and steps. Before a projection, and for a classifier that takes no gaps, such "
            "as the SVM, each counted as its column's mean over the training rows"
        )
    unlike_scales = few_features_dominate(*present_moments(X))
    return Intake(notes + [f"{each}." for each in treatment], [], unlike_scales, treatment=treatment)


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
