"""Opening a model file of either type, and telling in words what it holds."""

from collections.abc import Iterator, Mapping, Sequence

from lvqflow.classifiers.files import CLASSIFIER, CLASSIFIER_TYPE
from lvqflow.classifiers.learned_metric import MatrixLVQ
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
_SHOWN_SETTINGS = ("prototypes_per_class", "penalty")  # those that AutoLVQ chooses


def load_model(path: StrPath) -> TrainedClassifier | Categoriser:
    with hdf5.opened(path, "model", newest=max(each.version for each in _FORMATS.values())) as file:
        its_format = _FORMATS[file.metadata()["type"]]
    return its_format.read(path)


def described(model: TrainedClassifier | Categoriser) -> str:
    return "\n".join(_of_classifier(model) if isinstance(model, TrainedClassifier) else _of_categoriser(model))


def lesson_in_words(lesson: Lesson) -> str:
    labels = ", ".join([*lesson.yes, *(f"not {name}" for name in lesson.no)])
    source = f", the first {lesson.first_file!r}" if lesson.first_file else ""
    return f"{labels}; {len(lesson.X)} view(s){source}"


def _of_classifier(model: TrainedClassifier) -> Iterator[str]:
    yield f"Classifier: {model.kind.preset}"
    if issubclass(model.kind, MatrixLVQ):
        yield f"Settings: {_listed({name: model.settings.get(name) for name in _SHOWN_SETTINGS})}"
    if model.preprocessing:
        yield f"Features: {model.preprocessing.extractor} ({_listed(model.preprocessing.extractor_settings)})"
        yield from _white(model.preprocessing.whites)
    yield f"Classes: {', '.join(map(str, model.classes))}"
    if threshold := model.threshold:
        yield (
            f"Threshold: {model.classes[threshold.positive]} if its score, before any calibration, is above "
            f"{threshold.value:.6g}, for a specificity of {threshold.specificity:.4g}"
        )
    if model.preprocessing:
        yield f"Gives `probability` and `unfamiliar`: {'yes' if model.calibration else 'no'}"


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
    if not model.categories:
        yield "It has no categories with names yet. Teach it an object."
        return

    if model.state.epoch > len(model.lessons):
        yield "The counts below are of lessons alone. The other objects came from a data set."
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


def _white(whites: Whites) -> Iterator[str]:
    if len(whites) == 1:
        yield f"White in deep images: {whites[0]}"


def _listed(settings: Mapping[str, object]) -> str:
    return ", ".join(f"{name} {value}" for name, value in settings.items() if value is not None)


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
