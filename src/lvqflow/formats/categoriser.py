"""Model files of life-long learners."""

import numpy as np
from numpy.typing import ArrayLike

from lvqflow.core.errors import InputError
from lvqflow.formats.view_extractor import decode_detectors, encode_detectors
from lvqflow.learners.lifelong.base import Stream, StreamLearner
from lvqflow.learners.lifelong.clvq import CategoryLVQ
from lvqflow.learners.lifelong.linear import Linear, Perceptron, Summing
from lvqflow.learners.lifelong.plus import CategoryLVQPlus
from lvqflow.lifelong import LEARNERS
from lvqflow.lifelong.base import Learner
from lvqflow.models.categoriser import Categoriser, Checkpoint
from lvqflow.models.lessons import Exclusion, Lesson
from lvqflow.store import hdf5
from lvqflow.store.codec import Content, Format

ArrayNames = dict[type[StreamLearner], dict[str, str]]
TYPE = "categoriser"
_NO_DETECTORS = {"detectors": np.empty((0, 128), np.float32), "detector_thresholds": np.empty(0, np.float32)}
# Per class of learner, each array's name in the file and its attribute. A learner has those of its base classes too.
_ARRAYS_1: ArrayNames = {
    StreamLearner: {
        "window_views": "window_views",
        "window_targets": "window_targets",
        "window_epochs": "window_epochs",
        "introduced": "introduced",
    },
    CategoryLVQ: {
        "nodes": "nodes",
        "node_labels": "node_labels",
        "node_wins": "node_wins",
        "positive_counts": "positive_counts",
        "negative_counts": "negative_counts",
        "feature_ranks": "feature_ranks",
    },
    Linear: {"weights": "weights", "thresholds": "thresholds"},
    Perceptron: {"biases": "biases"},
    Summing: {"class_sums": "class_sums", "class_counts": "class_counts", "moments": "moments"},
    CategoryLVQPlus: {
        "positive_objects": "positive_objects",
        "features": "features",
        "nodes": "nodes",
        "omegas": "omegas",
    },
}
_ARRAYS_2 = _ARRAYS_1 | {Summing: _ARRAYS_1[Summing] | {"positive_objects": "positive_objects"}}
_ARRAYS_3 = _ARRAYS_2 | {Perceptron: {"biases": "biases", "class_sums": "class_sums", "class_counts": "class_counts"}}
_BEFORE_LESSONS = "before_lessons_"  # what the names of the checkpoint's arrays begin with
_SETTINGS_IF_ABSENT = {"scale_blocks": False, "caution": 0.0}  # how learners worked before they had these


def _attributes(learner: StreamLearner, table: ArrayNames) -> dict[str, str]:
    attributes = {}
    for kind, own in table.items():
        if isinstance(learner, kind):
            attributes.update(own)
    return attributes


def _learner_arrays(learner: StreamLearner, method: Learner, prefix: str = "") -> dict[str, ArrayLike]:
    attributes = _attributes(learner, _ARRAYS_3)
    _require_all_listed(learner, method, {"epoch", *attributes.values()})
    arrays: dict[str, ArrayLike] = {f"{prefix}epoch": [learner.epoch]}
    for name, attribute in attributes.items():
        arrays[prefix + name] = getattr(learner, attribute)
    return arrays


def _require_all_listed(learner: StreamLearner, method: Learner, listed: set[str]) -> None:
    """What is not stored comes back as a new learner has it, so it must be that."""
    new = vars(method.begin(Stream(learner.n_features, len(learner.introduced), learner.window, learner.seed)))
    unlisted = {name: value for name, value in vars(learner).items() if name not in listed}
    if lost := [name for name, value in unlisted.items() if name not in new or not np.array_equal(value, new[name])]:
        raise InputError(
            f"{type(learner).__name__} cannot be saved, since the file would lose its {', '.join(lost)}. "
            "List all that it learns in formats/categoriser.py."
        )


def _encode(model: Categoriser) -> Content:
    learner = model.learner
    arrays: dict[str, ArrayLike] = {"seed": [learner.seed], **_learner_arrays(learner, model.method), **_NO_DETECTORS}
    preprocessing, checkpoint = {}, None
    if model.detectors:
        arrays |= {"detectors": model.detectors.vectors, "detector_thresholds": model.detectors.thresholds}
        preprocessing = encode_detectors(model.detectors)
    if model.lessons:
        arrays["lesson_views"] = np.vstack([lesson.X for lesson in model.lessons])
        arrays["lesson_digests"] = np.concatenate([lesson.digests for lesson in model.lessons])
    if model.checkpoint:
        arrays |= _learner_arrays(model.checkpoint.learner, model.method, _BEFORE_LESSONS)
        checkpoint = {"categories": model.checkpoint.categories, "lessons": model.checkpoint.lessons}
    metadata: dict[str, object] = {
        "type": TYPE,
        "method": model.method.preset,
        "settings": model.method.settings() | {"window": learner.window},
        "categories": model.categories,
        "preprocessing": preprocessing,
        "feature_names": model.feature_names,
        "exclusive": {"all": model.exclusion.of_all, "groups": model.exclusion.named_groups},
        "lessons": [
            {"views": len(lesson.X), "yes": lesson.yes, "no": lesson.no, "first_file": lesson.first_file}
            for lesson in model.lessons
        ],
        "before_lessons": checkpoint,
    }
    return Content(arrays, metadata)


def _decode_learner(
    file: hdf5.Reader, method: Learner, window: int, table: ArrayNames, prefix: str = ""
) -> StreamLearner:
    """What the table does not name stays as a new learner has it."""
    n_features, n_categories = file.shape("window_views")[1], file.shape(f"{prefix}introduced")[0]
    learner = method.begin(Stream(n_features, n_categories, window, seed=file.array("seed").item()))
    learner.epoch = file.array(f"{prefix}epoch").item()
    for name, attribute in _attributes(learner, table).items():
        setattr(learner, attribute, file.array(prefix + name))
    if isinstance(learner, Perceptron) and file.version < 3:
        _estimate_class_sums(learner, file.array(f"{prefix}activation_sums"), file.array(f"{prefix}activation_counts"))
    return learner


def _estimate_class_sums(learner: Perceptron, output_sums: np.ndarray, counts: np.ndarray) -> None:
    """Versions 1 and 2 summed the perceptron's outputs, and not its views.

    The window's mean view stands in for both means, moved along the weights so that the two are as far apart as those
    outputs say and have the stored threshold midway. So a lesson goes on from that threshold.
    """
    weights, views = learner.weights, learner.window_views
    centre = views.sum(axis=0, dtype=float) / max(len(views), 1)
    activations = np.arctanh((output_sums / np.maximum(counts, 1)).clip(-0.999, 0.999))
    activations += (learner.thresholds - activations.mean(axis=1) - weights @ centre)[:, None]
    direction = weights / np.maximum((weights**2).sum(axis=1, keepdims=True), 1e-300)
    learner.class_counts = np.ceil(counts / learner.window)[..., None]  # a view counted in each epoch of its stay
    learner.class_sums = learner.class_counts * (centre + activations[..., None] * direction[:, None])


def _decode_1(file: hdf5.Reader, table: ArrayNames = _ARRAYS_1) -> Categoriser:
    metadata = file.metadata()
    window = metadata["settings"].pop("window")
    kind = LEARNERS[metadata["method"]]
    earlier = {name: value for name, value in _SETTINGS_IF_ABSENT.items() if name in kind.model_fields}
    method = kind.restored(earlier | metadata["settings"])
    detectors = None
    if metadata["preprocessing"]:
        detectors = decode_detectors(
            metadata["preprocessing"], file.array("detectors"), file.array("detector_thresholds")
        )
    learner = _decode_learner(file, method, window, table)
    return Categoriser(method, learner, metadata["categories"], detectors, metadata["feature_names"])


def _decode_2(file: hdf5.Reader, table: ArrayNames = _ARRAYS_2) -> Categoriser:
    model, metadata = _decode_1(file, table), file.metadata()
    model.exclusion = Exclusion(metadata["exclusive"]["all"], metadata["exclusive"]["groups"])
    if metadata["lessons"]:
        X, digests, start = file.array("lesson_views"), file.array("lesson_digests").tolist(), 0
        for stored in metadata["lessons"]:
            own = slice(start, start + stored["views"])
            model.lessons.append(Lesson(X[own], digests[own], stored["yes"], stored["no"], stored["first_file"]))
            start = own.stop
    if stored := metadata["before_lessons"]:
        learner = _decode_learner(file, model.method, model.learner.window, table, _BEFORE_LESSONS)
        model.checkpoint = Checkpoint(learner, stored["categories"], stored["lessons"])
    return model


def _decode_3(file: hdf5.Reader) -> Categoriser:
    return _decode_2(file, _ARRAYS_3)


CATEGORISER = Format("model", _encode, {1: _decode_1, 2: _decode_2, 3: _decode_3})
