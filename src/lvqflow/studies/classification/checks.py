"""The checks of a study's data that the plan and `lvqflow check` share."""

from collections.abc import Iterator, Mapping

from lvqflow.classifiers.built_in import BuiltInClassifier
from lvqflow.classifiers.online import OnlineClassifier
from lvqflow.config.comparison import ComparisonStudy
from lvqflow.core.errors import refuse, suggest
from lvqflow.protocols.base import Protocol
from lvqflow.sources.base import Preview

_MOST_NAMED = 12
_ALWAYS_ALLOWED_PROTOTYPES = 1000


def split_count(name: str, protocol: Protocol, preview: Preview, seed: int) -> int:
    """It refuses a data set that the protocol cannot split."""
    if protocol.follows_given_split:
        refuse(preview.split_problems)
    return protocol.plan(name, preview.rows, seed)


def study_problems(study: ComparisonStudy, previews: Mapping[str, Preview]) -> list[str]:
    """Those that only all its data sets together show."""
    labels = {name: set(preview.rows.label.tolist()) for name, preview in previews.items()}
    problems = list(_weight_problems(study, set().union(*labels.values())))
    for name, dataset in study.datasets.items():
        problems += _prototype_problems(study, name, len(previews[name].rows))
        for other in dataset.test_on:
            if len(labels[name] & labels[other]) < 2:
                problems.append(
                    f"{name} cannot be tested on {other}, since they share fewer than two labels. {name} has "
                    f"{_some(labels[name])}, and {other} has {_some(labels[other])}. Match them with `rename`."
                )
            if unshared := set(previews[name].columns) ^ set(previews[other].columns):
                problems.append(
                    f"{name} cannot be tested on {other}, since only one has the feature(s) {_some(unshared)}. "
                    "Give both the same columns, or list these in `ignore`."
                )
    return problems


def _prototype_problems(study: ComparisonStudy, name: str, rows: int) -> Iterator[str]:
    for classifier in study.classifiers:
        if isinstance(classifier, OnlineClassifier):
            tried = [each.prototypes_per_class for each in classifier.candidates()]
            most = max(tried + study.sweeps_of(classifier).prototypes_per_class)
            if most > max(rows, _ALWAYS_ALLOWED_PROTOTYPES):
                yield (
                    f"{classifier.name}: prototypes_per_class is {most:,}, in its settings or the sweeps, but {name} "
                    f"has only {rows:,} samples. Lower it; a few are usually enough."
                )


def _weight_problems(study: ComparisonStudy, labels: set[str]) -> Iterator[str]:
    """A weighted class may be absent from some data sets, but not from all."""
    for classifier in study.classifiers:
        if isinstance(classifier, BuiltInClassifier):
            for label in sorted(classifier.weighted_labels() - labels):
                advice = suggest(label, sorted(labels))
                yield f"{classifier.name}: class_weight names {label!r}, which no data set has. {advice}"


def _some(names: set[str]) -> str:
    first = ", ".join(map(repr, sorted(names)[:_MOST_NAMED]))
    return first if len(names) <= _MOST_NAMED else f"{first} and {len(names) - _MOST_NAMED} more"
