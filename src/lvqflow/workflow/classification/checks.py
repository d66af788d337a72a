"""What the plan, `lvqflow check` and the report refuse or point out about a study's data."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.built_in import WeighingClassifier
from lvqflow.classifiers.lvq import LVQ
from lvqflow.config.comparison import ComparisonStudy
from lvqflow.core.blocks import by_blocks
from lvqflow.core.errors import listed, refuse, suggest
from lvqflow.core.samples import TRAIN, VALIDATION, FeatureTable, Intake, Rows, tested_side
from lvqflow.data.checks import rare_class_notes
from lvqflow.data.layouts.base import ImageLayout, Preview
from lvqflow.data.titles import Titles
from lvqflow.evaluation.incremental.protocol import Incremental
from lvqflow.evaluation.protocols import Protocol
from lvqflow.lvq.scaling import few_features_dominate, present_moments
from lvqflow.vision.trained.seen import leaks

_MOST_NAMED = 12
_ALWAYS_ALLOWED_PROTOTYPES = 1000
_BEYOND_LIMITS = {
    "half": "half of a lower limit, or as an upper limit itself",
    "limit": "that limit",
    "zero": "0 below a lower limit, or as an upper limit itself",
    "missing": "missing",
}


def split_count(name: str, protocol: Protocol, preview: Preview, seed: int) -> int:
    """It refuses a data set that the protocol cannot split."""
    if protocol.follows_given_split(preview.rows):
        refuse(preview.split_problems)
    return protocol.plan(name, preview.rows, seed)


def first_step_problems(study: ComparisonStudy, name: str, rows: Rows, seed: int) -> Iterator[str]:
    """Under the protocol `incremental`, it is all that tuning has."""
    dataset = study.datasets[name]
    if not isinstance(protocol := dataset.protocol, Incremental):
        return
    tuned = [each for each in study.classifiers_for(dataset) if each.chooses_settings()]
    if not tuned:
        return
    train = protocol.final_rows(rows, seed)
    for number in range(protocol.orders):
        first = rows.take(train[protocol.steps(rows, train, number, seed).of_row[train] == 0])
        if len(set(first.subject)) < 2 or (len(set(first.label)) < 2 and any(each.learns_in_steps() for each in tuned)):
            names = ", ".join(each.name for each in tuned)
            yield f"{name}: the first step has one class or subject only, too few to tune {names}. Raise `first`."
            return


def step_notes(protocol: Protocol, rows: Rows, seed: int) -> list[str]:
    """What the first order brings."""
    if not isinstance(protocol, Incremental):
        return []
    split = next(protocol.checked_splits(rows, seed))
    steps, notes = protocol.steps(rows, split.train, 0, seed), [f"Tested: {len(split.test):,} of {len(rows):,}"]
    for number, brought in enumerate(steps.brought):
        count = np.count_nonzero(steps.of_row[split.train] == number)
        notes.append(f"Step {number + 1}: {count:,} for training, of {_some(set(brought))}")
    return notes


def study_problems(study: ComparisonStudy, previews: Mapping[str, Preview]) -> list[str]:
    """Those that only all its data sets together show."""
    labels = {name: set(preview.rows.label.tolist()) for name, preview in previews.items()}
    problems = list(_weight_problems(study, set().union(*labels.values())))
    for name, dataset in study.datasets.items():
        problems += _prototype_problems(study, name, len(previews[name].rows))
        if dataset.positive is not None and dataset.positive_among(labels[name]) is None:
            problems.append(
                f"{name}: `positive` is {dataset.positive!r}, but its labels are {_some(labels[name])}. Name one."
            )
        for other in dataset.test_on:
            if len(labels[name] & labels[other]) < 2:
                problems.append(
                    f"{name} cannot be tested on {other}, since they share fewer than two labels. {name} has "
                    f"{_some(labels[name])}, and {other} has {_some(labels[other])}. Match them with `rename`."
                )
            unlike = _unlike_features(previews[name], previews[other])
            problems += [f"{name} cannot be tested on {other}, since {cause}" for cause in unlike]
    return problems


def seen_problems(study: ComparisonStudy, name: str, preview: Preview, seed: int) -> Iterator[str]:
    """By the files alone. A job compares the crops, once there are some."""
    if not isinstance(study.datasets[name].layout, ImageLayout):
        return
    networks = {file: seen for each in study.features for file, seen in each.trained_networks().items()}
    if not networks or not preview.digests:
        return
    is_tested = np.full(len(preview.rows), study.is_tested_whole(name))
    for split in study.datasets[name].protocol.checked_splits(preview.rows, seed):
        is_tested[split.test] = True
    yield from leaks(name, networks, preview.rows.path[is_tested], np.array(preview.digests)[is_tested])


def _unlike_features(own: Preview, other: Preview) -> Iterator[str]:
    found = Titles(other.columns).of_features(own.columns)
    theirs = {name: other.columns[each[0]] for name, each in zip(own.columns, found, strict=True) if len(each) == 1}
    if unshared := (set(own.columns) - theirs.keys()) | (set(other.columns) - set(theirs.values())):
        yield (
            f"only one has the feature(s) {_some(unshared)}. "
            "Give both the same columns, or list these in `ignore`. `keep` brings back one that was left out."
        )
    if unlike := {name for name in theirs if (name in own.categories) != (theirs[name] in other.categories)}:
        yield f"only one has categories in {_some(unlike)}. Write them alike, and list them in `categories` for both."


def _prototype_problems(study: ComparisonStudy, name: str, rows: int) -> Iterator[str]:
    for classifier in study.all_classifiers():
        if isinstance(classifier, LVQ):
            tried = [each.prototypes_per_class for each in classifier.candidates()]
            most = max(tried + study.sweeps_of(classifier).prototypes_per_class)
            if most > max(rows, _ALWAYS_ALLOWED_PROTOTYPES):
                yield (
                    f"{classifier.name}: prototypes_per_class is {most:,}, in its settings or the sweeps, but {name} "
                    f"has only {rows:,} samples. Lower it; a few are usually enough."
                )


def _weight_problems(study: ComparisonStudy, labels: set[str]) -> Iterator[str]:
    """A weighted class may be absent from some data sets, but not from all."""
    for classifier in study.all_classifiers():
        if isinstance(classifier, WeighingClassifier):
            for label in sorted(classifier.weighted_labels() - labels):
                advice = suggest(label, sorted(labels))
                yield f"{classifier.name}: class_weight names {label!r}, which no data set has. {advice}"


def _some(names: set[str]) -> str:
    first = ", ".join(map(repr, sorted(names)[:_MOST_NAMED]))
    return first if len(names) <= _MOST_NAMED else f"{first} and {len(names) - _MOST_NAMED} more"


def intake_of_numbers(table: FeatureTable, notes: list[str]) -> Intake:
    X, missing = table.X, by_blocks(lambda block: np.isnan(block).sum(axis=1), table.X)
    treatment = []
    if missing.any():
        treatment.append(
            f"Of the {X.size:,} values, {missing.sum():,} are missing, in {np.count_nonzero(missing):,} row(s). "
            "LVQ left them out of its distances and steps. Before a projection, and for a classifier that takes no "
            "gaps, such as the SVM or SubspaceLVQ, each counted as its column's mean over the training rows"
        )
    notes = notes + [f"{each}." for each in treatment]
    if limits := table.schema.detection_limits:
        treatment.append(f"A value beyond a detection limit counted as {_BEYOND_LIMITS[limits]}")
    if count := len(table.schema.categories):
        treatment.append(
            f"{count} column(s) of categories were one-hot encoded within each split, two categories as one column. "
            "A category that the training rows lacked counted as missing"
        )
    unlike_scales = few_features_dominate(*present_moments(X))
    return Intake(notes, [], unlike_scales, treatment=treatment)


def unseen_notes(names: Sequence[str], counts: np.ndarray, whose: str) -> list[str]:
    """`counts` has, for each feature, how often its category was one that training had not seen."""
    found = [f"{name!r} in {count:,}" for name, count in zip(names, counts.tolist(), strict=True) if count]
    return listed(f"Columns where {whose} have a category that training did not see, which counts as a gap", found)


def scale_notes(intake: Intake, classifiers: Sequence[Classifier]) -> list[str]:
    """Only its user knows what a foreign classifier needs."""
    foreign = [each for each in classifiers if not isinstance(each, WeighingClassifier)]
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
    if not protocol.follows_given_split(rows):
        return ["The data set's own split is not used. `protocol: holdout` follows it.", *rare_class_notes(rows)]
    notes = []
    if tested_side(rows.split) == VALIDATION:
        notes.append("The data set has no test rows, so its validation rows are tested on. Nothing is tuned on them.")
    elif left_out := np.count_nonzero(rows.split == VALIDATION):
        notes.append(f"The {left_out} validation row(s) are neither trained nor tested on.")
    trained = set(rows.label[rows.split == TRAIN].tolist())
    tested = set(rows.label[rows.are_given_for_testing()].tolist())
    notes += listed("Warning: classes that are tested, but have no training rows", sorted(tested - trained))
    return notes + listed("Classes without test rows", sorted(trained - tested))
