"""Opening a model file of either type, and telling in words what it holds."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeGuard

import numpy as np

from lvqflow.classifiers.card import ModelCard
from lvqflow.classifiers.deep.model import DeepModel
from lvqflow.classifiers.files import CLASSIFIER, CLASSIFIER_TYPE
from lvqflow.classifiers.trained import TrainedClassifier
from lvqflow.core.preprocessing import Whites
from lvqflow.lifelong.categoriser import Categoriser, Lesson, object_counts
from lvqflow.lifelong.files import CATEGORISER, CATEGORISER_TYPE
from lvqflow.lifelong.teaching import lacks, open_lessons
from lvqflow.storage import hdf5
from lvqflow.storage.atomic import StrPath
from lvqflow.storage.hdf5 import Format

_FORMATS: dict[str, Format[TrainedClassifier] | Format[Categoriser]] = {
    CLASSIFIER_TYPE: CLASSIFIER,
    CATEGORISER_TYPE: CATEGORISER,
}
_SHOWN_SETTINGS = ("prototypes_per_class", "max_prototypes", "shrinkage", "penalty", "softness", "C", "class_weight")
_MOST_COLUMNS = 200


def load_model(path: StrPath) -> TrainedClassifier | Categoriser:
    with hdf5.opened(path, "model", newest=max(each.version for each in _FORMATS.values())) as file:
        its_format = _FORMATS[file.metadata()["type"]]
    return its_format.read(path)


def reads_tables(model: TrainedClassifier | Categoriser) -> TypeGuard[TrainedClassifier]:
    return isinstance(model, TrainedClassifier) and model.preprocessing is None


def described(model: TrainedClassifier | Categoriser) -> str:
    return "\n".join(_of_classifier(model) if isinstance(model, TrainedClassifier) else _of_categoriser(model))


def lesson_in_words(lesson: Lesson) -> str:
    labels = ", ".join([*lesson.yes, *(f"not {name}" for name in lesson.no)])
    source = f", the first {lesson.first_file!r}" if lesson.first_file else ""
    return f"{labels}; {len(lesson.X)} view(s){source}"


def _of_classifier(model: TrainedClassifier) -> Iterator[str]:
    card, projection = model.card, model.unprojected()[1]
    yield f"Classifier: {model.kind.preset}"
    yield f"Settings: {_listed({name: model.settings.get(name) for name in _SHOWN_SETTINGS})}"
    if card:
        samples = f"{sum(card.class_sizes.values()):,} {'images' if model.preprocessing else 'rows'}"
        subjects = f" of {card.subjects:,} subjects" if card.subjects else ""
        yield f"Data: {card.dataset}{' (synthetic)' * card.synthetic}; {card.classifier} trained on {samples}{subjects}"
    if model.preprocessing:
        settings = _listed(model.preprocessing.extractor_settings)
        yield f"Features: {model.preprocessing.extractor}" + (f" ({settings})" if settings else "")
        yield from _white(model.preprocessing.whites)
    if isinstance(model.model, DeepModel):
        yield from _network(model.model, model.settings)
    if projection:
        yield f"Reduced to: {len(projection.axes)} principal components"
    yield f"Classes: {', '.join(map(str, model.classes))}"
    if threshold := model.threshold:
        value = threshold.as_calibrated(model.calibration, len(model.classes)) if model.calibration else None
        own = f"its score, before any calibration, is above {threshold.value:.6g},"
        positive = model.classes[threshold.positive]
        rule = own if value is None else f"its probability is above {value:.6g},"
        yield f"Threshold: {positive} if {rule} for a specificity of {threshold.specificity:.4g}"
    else:
        weighed = ", once they are weighed as in training" if model.settings.get("class_weight") else ""
        yield f"Threshold: none; the answer is the likeliest class{weighed}"
    yield f"Gives `probability` and `unfamiliar`: {'yes' if model.calibration else 'no'}"
    if not model.preprocessing:
        yield from _columns(model)
    if card:
        yield from _scores(card)


def _network(model: DeepModel, settings: Mapping[str, object]) -> Iterator[str]:
    width, height = model.network.sight.size
    yield f"Network: {settings['model']}, on {width} x {height} pixels, trained on the cost {settings['objective']}"
    accuracy = model.accuracies[model.kept_pass - 1]
    judged = "" if np.isnan(accuracy) else f", with {accuracy:.1%} right on held-out training images"
    yield f"Kept: pass {model.kept_pass} of {len(model.accuracies)}{judged}"
    yield f"Holds training images: {'no' if model.gallery.images is None else 'yes, the nearest to each prototype'}"


def _columns(model: TrainedClassifier) -> Iterator[str]:
    if not model.feature_names:
        yield f"Columns: {model.width:,}, which have no titles"
        return
    schema, rows = model.schema, list[tuple[str, ...]]([("column", "holds", "in training", "familiar")])
    for column, name in enumerate(model.feature_names[:_MOST_COLUMNS]):
        if model.encoding and column in model.encoding.seen:
            seen = [schema.categories[name][number] for number in model.encoding.seen[column]]
            rows.append((name, "categories", ", ".join(seen), ""))
        elif name in schema.yes_no or not model.familiarity:
            rows.append((name, "yes or no" if name in schema.yes_no else "numbers", "", ""))
        else:
            ranges = (each[:, column] for each in (model.familiarity.seen, model.familiarity.fences))
            rows.append(
                (name, "numbers", *(f"{a:.4g} to {b:.4g}" if np.isfinite([a, b]).all() else "" for a, b in ranges))
            )
    yield ""
    yield from _aligned([row if model.familiarity else row[:2] for row in rows])
    if model.width > _MOST_COLUMNS:
        yield f"... and {model.width - _MOST_COLUMNS:,} more. In Python, feature_names_in_ has them all."
    if schema.missing:
        yield f"Also a gap: {', '.join(schema.missing)}"
    if schema.detection_limits:
        yield f"Detection limits: {schema.detection_limits}"


def _scores(card: ModelCard) -> Iterator[str]:
    yield ""
    yield f"Scores, with 95% intervals, over {card.protocol}:"
    rows = [(f"  {name}", _with_interval(values)) for name, values in card.scores.items()]
    yield from _aligned(rows)
    yield ""
    by_class = [
        (label, f"{size:,}", _with_interval([card.recalls[label]] if label in card.recalls else []))
        for label, size in card.class_sizes.items()
    ]
    yield from _aligned([("class", "trained on", "recall"), *by_class])
    yield ""
    yield f"Made with: {_listed(card.versions)}"


def _with_interval(values: Sequence[float]) -> str:
    percents = [f"{100 * value:.1f}" for value in values]
    return f"{percents[0]}%{f' ({percents[1]} to {percents[2]})' if percents[1:] else ''}" if percents else "not tested"


def _of_categoriser(model: Categoriser) -> Iterator[str]:
    lessons = open_lessons(model)
    yield f"Learner: {model.learner.preset} ({_listed(model.learner.settings())})"
    if model.detectors:
        yield f"Features: {model.detectors.extractor.preset} ({_listed(model.detectors.extractor.settings())})"
        yield from _white(model.detectors.whites)
    if model.exclusion.of_all:
        yield "Exclusive: all categories"
    for group in model.exclusion.named_groups:
        yield f"Exclusive: {', '.join(group)}"
    yield f"Objects: {model.state.epoch}, of which {len(lessons)} came in lessons that can be undone"
    yield f"Gives `unfamiliar`: {'yes' if model.knows_its_limits else 'no, since it keeps no views of its data set'}"
    if thumbnails := sum(bool(lesson.thumbnail) for lesson in model.lessons):
        yield f"Pictures: {thumbnails} lesson(s) keep a thumbnail"
    if not model.categories:
        yield "It has no categories with names yet. Teach it an object."
        return

    if not model.knows_its_limits:
        yield "The counts below are of lessons alone. The other objects came from a data set."
    counts = object_counts(model.lessons, model.labels)
    rows = [("category", "about", "taught yes", "taught no", "still lacks")]
    for name, lacking in lacks(model).items():
        rows.append((name, " and ".join(model.about(name)), str(counts[name, 1]), str(counts[name, -1]), lacking))
    yield ""
    yield from _aligned(rows)
    if lessons:
        yield ""
    for number, lesson in lessons.items():
        yield f"Lesson {number}: {lesson_in_words(lesson)}"


def _white(whites: Whites) -> Iterator[str]:
    if len(whites) == 1:
        yield f"White in deep images: {whites[0]}"


def _listed(settings: Mapping[str, object]) -> str:
    return ", ".join(f"{name} {value}" for name, value in settings.items() if value is not None)


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
