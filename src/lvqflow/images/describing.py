"""A model in words, for `show`."""

from collections.abc import Iterator, Mapping, Sequence

from lvqflow.images.advice import lacks
from lvqflow.models.categoriser import Categoriser
from lvqflow.models.classifier import TrainedClassifier
from lvqflow.models.lessons import Lesson, object_counts
from lvqflow.models.teaching import open_lessons


def described(model: TrainedClassifier | Categoriser) -> str:
    return "\n".join(_of_classifier(model) if isinstance(model, TrainedClassifier) else _of_categoriser(model))


def lesson_in_words(lesson: Lesson) -> str:
    labels = ", ".join([*lesson.yes, *(f"not {name}" for name in lesson.no)])
    source = f", the first {lesson.first_file!r}" if lesson.first_file else ""
    return f"{labels}; {len(lesson.X)} view(s){source}"


def _of_classifier(model: TrainedClassifier) -> Iterator[str]:
    yield f"Classifier: {model.method.preset}"
    if model.preprocessing:
        yield f"Features: {model.preprocessing.extractor} ({_listed(model.preprocessing.extractor_settings)})"
    yield f"Classes: {', '.join(map(str, model.classes))}"
    if model.preprocessing:
        yield f"Gives `probability` and `unfamiliar`: {'yes' if model.calibration else 'no'}"


def _of_categoriser(model: Categoriser) -> Iterator[str]:
    lessons = open_lessons(model)
    yield f"Learner: {model.method.preset} ({_listed(model.method.settings())})"
    if model.detectors:
        yield f"Features: {model.detectors.extractor.preset} ({_listed(model.detectors.extractor.settings())})"
    if model.exclusion.of_all:
        yield "Exclusive: all categories"
    for group in model.exclusion.named_groups:
        yield f"Exclusive: {', '.join(group)}"
    yield f"Objects: {model.learner.epoch}, of which {len(lessons)} came in lessons that can be undone"
    if not model.categories:
        yield "It has no categories with names yet. Teach it an object."
        return

    counts = object_counts(model.lessons, model.labels)
    rows = [("category", "taught yes", "taught no", "still lacks")]
    for name, lacking in lacks(model).items():
        rows.append((name, str(counts[name, 1]), str(counts[name, -1]), lacking))
    yield ""
    yield from _aligned(rows)
    if lessons:
        yield ""
    for number, lesson in lessons.items():
        yield f"Lesson {number}: {lesson_in_words(lesson)}"


def _listed(settings: Mapping[str, object]) -> str:
    return ", ".join(f"{name} {value}" for name, value in settings.items() if value is not None)


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
