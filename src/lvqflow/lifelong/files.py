"""Model files of life-long learners."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from lvqflow.core.errors import InputError
from lvqflow.lifelong import LEARNERS
from lvqflow.lifelong.base import Learner
from lvqflow.lifelong.categoriser import Categoriser, Checkpoint, Exclusion, Lesson
from lvqflow.lifelong.linear import SLPState, StreamingLDAState
from lvqflow.lifelong.state import LearnerState, Stream
from lvqflow.storage import hdf5
from lvqflow.storage.hdf5 import Content, Format
from lvqflow.vision.objects.files import decode_detectors, encode_detectors

CATEGORISER_TYPE = "categoriser"
_NO_DETECTORS = {"detectors": np.empty((0, 128), np.float32), "detector_thresholds": np.empty(0, np.float32)}
# The arrays that earlier versions did not have, by state, with the first version that has each.
_ADDED: dict[type, dict[str, int]] = {
    StreamingLDAState: {"positive_objects": 2},
    SLPState: {"class_sums": 3, "class_counts": 3},
}
_OF_LESSONS = ("lesson_views", "lesson_digests", "lesson_thumbnails", "lesson_thumbnail_ends")
_OWN_NAMES = {"seed", "epoch", *_OF_LESSONS, *_NO_DETECTORS}
_BEFORE_LESSONS = "before_lessons_"  # what the names of the checkpoint's arrays begin with
_SETTINGS_IF_ABSENT = {"scale_blocks": False, "caution": 0.0}  # how learners worked before they had these


def _state_arrays(state: LearnerState, learner: Learner, prefix: str = "") -> dict[str, ArrayLike]:
    names = state.array_names("by_category", "shared")
    if taken := sorted(_OWN_NAMES.intersection(names)):
        raise InputError(f"A model file needs the name {taken[0]!r} for itself. Rename it in {type(state).__name__}.")
    _require_all_listed(state, learner, names)
    return {f"{prefix}epoch": [state.epoch]} | {prefix + name: getattr(state, name) for name in names}


def _require_all_listed(state: LearnerState, learner: Learner, listed: list[str]) -> None:
    """What is not stored comes back as a new state has it, so it must be that. What is stored must be numbers."""
    new = vars(learner.begin(Stream(state.n_features, len(state.introduced), state.window, state.seed)))
    arrays = {name: np.asarray(getattr(state, name)) for name in listed}
    lost = [name for name, array in arrays.items() if array.dtype.kind not in "biuf" or not array.ndim]
    for name, value in vars(state).items():
        if name not in (*listed, "epoch") and (name not in new or not np.array_equal(value, new[name])):
            lost.append(name)
    if lost:
        raise InputError(
            f"{type(state).__name__} cannot be saved, since the file would lose its {', '.join(lost)}. Keep all that "
            "it learns in arrays of numbers, listed in `by_category` or `shared`, or set `storable = False` on the "
            "learner."
        )


def _encode(model: Categoriser) -> Content:
    state = model.state
    arrays: dict[str, ArrayLike] = {"seed": [state.seed], **_state_arrays(state, model.learner), **_NO_DETECTORS}
    preprocessing, checkpoint = {}, None
    if model.detectors:
        arrays |= {"detectors": model.detectors.vectors, "detector_thresholds": model.detectors.thresholds}
        preprocessing = encode_detectors(model.detectors)
    if model.lessons:
        arrays["lesson_views"] = np.vstack([lesson.X for lesson in model.lessons])
        arrays["lesson_digests"] = np.concatenate([lesson.digests for lesson in model.lessons])
    if thumbnails := b"".join(lesson.thumbnail for lesson in model.lessons):
        arrays["lesson_thumbnails"] = np.frombuffer(thumbnails, np.uint8)
        arrays["lesson_thumbnail_ends"] = np.cumsum([len(lesson.thumbnail) for lesson in model.lessons])
    if model.checkpoint:
        arrays |= _state_arrays(model.checkpoint.state, model.learner, _BEFORE_LESSONS)
        checkpoint = {"categories": model.checkpoint.categories, "lessons": model.checkpoint.lessons}
    metadata: dict[str, object] = {
        "type": CATEGORISER_TYPE,
        "method": model.learner.preset,
        "settings": model.learner.settings() | {"window": state.window},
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


def _decode_state(file: hdf5.Reader, learner: Learner, window: int, prefix: str = "") -> LearnerState:
    """What its version lacks stays as a new state has it."""
    n_features, n_categories = file.shape("window_views")[1], file.shape(f"{prefix}introduced")[0]
    state = learner.begin(Stream(n_features, n_categories, window, seed=file.array("seed").item()))
    state.epoch = file.array(f"{prefix}epoch").item()
    for name in state.array_names("by_category", "shared"):
        if file.version >= _ADDED.get(type(state), {}).get(name, 1):
            setattr(state, name, file.array(prefix + name))
    if isinstance(state, SLPState) and file.version < 3:
        _estimate_class_sums(state, file.array(f"{prefix}activation_sums"), file.array(f"{prefix}activation_counts"))
    return state


def _estimate_class_sums(state: SLPState, output_sums: np.ndarray, counts: np.ndarray) -> None:
    """Versions 1 and 2 summed the perceptron's outputs, and not its views.

    The window's mean view stands in for both means, moved along the weights so that the two are as far apart as those
    outputs say and have the stored threshold midway. So a lesson goes on from that threshold.
    """
    weights, views = state.weights, state.window_views
    centre = views.sum(axis=0, dtype=float) / max(len(views), 1)
    activations = np.arctanh((output_sums / np.maximum(counts, 1)).clip(-0.999, 0.999))
    activations += (state.thresholds - activations.mean(axis=1) - weights @ centre)[:, None]
    direction = weights / np.maximum((weights**2).sum(axis=1, keepdims=True), 1e-300)
    state.class_counts = np.ceil(counts / state.window)[..., None]  # a view counted in each epoch of its stay
    state.class_sums = state.class_counts * (centre + activations[..., None] * direction[:, None])


def _decode_1(file: hdf5.Reader) -> Categoriser:
    metadata = file.metadata()
    window = metadata["settings"].pop("window")
    if metadata["method"] not in LEARNERS:
        raise InputError(
            f"This model needs the learner {metadata['method']!r}, which is not part of lvqflow. "
            "Name the file that registers it with --plugin, or in Python import that file first."
        )
    kind = LEARNERS[metadata["method"]]
    earlier = {name: value for name, value in _SETTINGS_IF_ABSENT.items() if name in kind.model_fields}
    learner = kind.restored(earlier | metadata["settings"])
    detectors = None
    if metadata["preprocessing"]:
        detectors = decode_detectors(
            metadata["preprocessing"], file.array("detectors"), file.array("detector_thresholds")
        )
    state = _decode_state(file, learner, window)
    return Categoriser(learner, state, metadata["categories"], detectors, metadata["feature_names"])


def _decode_2(file: hdf5.Reader) -> Categoriser:
    model, metadata = _decode_1(file), file.metadata()
    model.exclusion = Exclusion(metadata["exclusive"]["all"], metadata["exclusive"]["groups"])
    if metadata["lessons"]:
        X, digests, start = file.array("lesson_views"), file.array("lesson_digests").tolist(), 0
        for stored in metadata["lessons"]:
            own = slice(start, start + stored["views"])
            model.lessons.append(Lesson(X[own], digests[own], stored["yes"], stored["no"], stored["first_file"]))
            start = own.stop
    if stored := metadata["before_lessons"]:
        state = _decode_state(file, model.learner, model.state.window, _BEFORE_LESSONS)
        model.checkpoint = Checkpoint(state, stored["categories"], stored["lessons"])
    return model


def _decode_3(file: hdf5.Reader) -> Categoriser:
    model = _decode_2(file)
    if "lesson_thumbnails" in file.names():
        pictures = np.split(file.array("lesson_thumbnails"), file.array("lesson_thumbnail_ends")[:-1])
        model.lessons = [
            replace(lesson, thumbnail=picture.tobytes())
            for lesson, picture in zip(model.lessons, pictures, strict=True)
        ]
    return model


CATEGORISER = Format("model", _encode, {1: _decode_1, 2: _decode_2, 3: _decode_3})
