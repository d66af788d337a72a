"""Model files of life-long learners."""

import numpy as np
from numpy.typing import ArrayLike

from lvqflow.extractors.colour_parts import ColourAndParts
from lvqflow.extractors.object_table import Detectors
from lvqflow.learners.lifelong.base import Stream, StreamLearner
from lvqflow.learners.lifelong.clvq import CategoryLVQ
from lvqflow.learners.lifelong.linear import Linear, Perceptron, Summing
from lvqflow.learners.lifelong.plus import CategoryLVQPlus
from lvqflow.lifelong import LEARNERS
from lvqflow.models.categoriser import Categoriser
from lvqflow.store import hdf5
from lvqflow.store.codec import Content, Format

TYPE = "categoriser"
_NO_DETECTORS_1 = {"detectors": np.empty((0, 128), np.float32), "detector_thresholds": np.empty(0, np.float32)}
# Per class of learner, each array's name in the file and its attribute. A learner has those of its base classes too.
_ARRAYS_1: dict[type[StreamLearner], dict[str, str]] = {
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
    Perceptron: {"biases": "biases", "activation_sums": "activation_sums", "activation_counts": "activation_counts"},
    Summing: {"class_sums": "class_sums", "class_counts": "class_counts", "moments": "moments"},
    CategoryLVQPlus: {
        "positive_objects": "positive_objects",
        "features": "features",
        "nodes": "nodes",
        "omegas": "omegas",
    },
}
_NEWEST_ARRAYS = _ARRAYS_1  # what is written. Released files lack a further array, so it needs a new version's table.


def _attributes(learner: StreamLearner, table: dict[type[StreamLearner], dict[str, str]]) -> dict[str, str]:
    attributes = {}
    for kind, own in table.items():
        if isinstance(learner, kind):
            attributes.update(own)
    return attributes


def _encode(model: Categoriser) -> Content:
    learner = model.learner
    arrays: dict[str, ArrayLike] = {"seed": [learner.seed], "epoch": [learner.epoch], **_NO_DETECTORS_1}
    for name, attribute in _attributes(learner, _NEWEST_ARRAYS).items():
        arrays[name] = getattr(learner, attribute)
    preprocessing = {}
    if model.detectors:
        arrays |= {"detectors": model.detectors.vectors, "detector_thresholds": model.detectors.thresholds}
        preprocessing["features"] = model.detectors.extractor.settings()
    metadata = {
        "type": TYPE,
        "method": model.method.preset,
        "settings": model.method.settings() | {"window": learner.window},
        "categories": model.categories,
        "preprocessing": preprocessing,
        "feature_names": model.feature_names,
    }
    return Content(arrays, metadata)


def _decode_1(file: hdf5.Reader) -> Categoriser:
    """What version 1 does not hold stays as a new learner has it."""
    metadata = file.metadata()
    window = metadata["settings"].pop("window")
    method = LEARNERS[metadata["method"]].restored(metadata["settings"])
    n_features, n_categories = file.array("window_views").shape[1], len(file.array("introduced"))
    learner = method.begin(Stream(n_features, n_categories, window, seed=file.array("seed").item()))
    learner.epoch = file.array("epoch").item()
    for name, attribute in _attributes(learner, _ARRAYS_1).items():
        setattr(learner, attribute, file.array(name))
    detectors = None
    if metadata["preprocessing"]:
        extractor = ColourAndParts.restored(metadata["preprocessing"]["features"])
        detectors = Detectors(extractor, file.array("detectors"), file.array("detector_thresholds"))
    return Categoriser(method, learner, metadata["categories"], detectors, metadata["feature_names"])


CATEGORISER = Format("model", _encode, {1: _decode_1})
