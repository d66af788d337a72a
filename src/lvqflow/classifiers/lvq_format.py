"""What a model file holds of an LVQ model: its prototypes, its metric, and all that it needs to go on learning."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from lvqflow.classifiers.built_in import Stored
from lvqflow.lvq.decisions import Mixture
from lvqflow.lvq.metrics import Diagonal, Euclidean, LearnedMetric, LocalMatrices, Matrix, Metric
from lvqflow.lvq.prototypes import PrototypeModel

if TYPE_CHECKING:
    from lvqflow.storage.hdf5 import Metadata, Reader

_METRIC_BY_AXES_1 = {1: Diagonal, 2: Matrix}  # version 1 tells them apart by omega's shape
_METRIC_NAMES = {Euclidean: "euclidean", Diagonal: "diagonal", Matrix: "matrix", LocalMatrices: "local"}


def encode_prototypes(model: PrototypeModel) -> Stored:
    metric = model.metric
    arrays: dict[str, ArrayLike] = {
        "prototypes": model.prototypes,
        "prototype_classes": model.prototype_classes,
        "mean": model.mean,
        "variances": model.variances,
        "learning_curve": model.learning_curve,
    }
    scalars: dict[str, object] = {
        "n_classes": model.n_classes,
        "weight_seen": model.weight_seen,
        "samples_presented": model.samples_presented,
        "diverged": model.diverged,
        "unfinished": not model.converged,
        "sharpness": model.inverse_temperature,
        "metric": _METRIC_NAMES[type(metric)],
    }
    optional = {
        "feature_scales": metric.feature_scales,
        "weight_present": model.weight_present,
        "founders": model.founders,
    }
    arrays |= {name: values for name, values in optional.items() if values is not None}
    scalars["optional_arrays"] = [name for name in optional if name in arrays]  # so that a lost one shows as damage
    if isinstance(metric, LearnedMetric):
        arrays["omega"] = metric.omega
    if isinstance(metric, LocalMatrices):
        arrays["owners"], scalars["matrix_per_class"] = metric.owners, metric.per_class
    if isinstance(model.decision, Mixture):
        scalars["softness"] = model.decision.variance
    return arrays, scalars


def decode_prototypes(file: "Reader", scalars: "Metadata") -> PrototypeModel:
    return _decode_1(file, scalars) if file.version == 1 else _decode_2(file, scalars)


def _decode_1(file: "Reader", scalars: "Metadata") -> PrototypeModel:
    model = _decode_without_metric(file, scalars)
    if {"omega", "feature_scales"} & set(file.names()):
        omega = file.array("omega")
        model.metric = _METRIC_BY_AXES_1[len(omega.shape)](omega, file.array("feature_scales"))
    return model


def _decode_2(file: "Reader", scalars: "Metadata") -> PrototypeModel:
    optional = {name: file.array(name) for name in scalars["optional_arrays"]}
    return replace(
        _decode_without_metric(file, scalars),
        metric=_decode_metric_2(file, scalars, optional),
        weight_present=optional.get("weight_present"),
        founders=optional.get("founders"),
        inverse_temperature=scalars["sharpness"],
        converged=not scalars["unfinished"],
    )


def _decode_metric_2(file: "Reader", scalars: "Metadata", optional: dict[str, np.ndarray]) -> Metric:
    if scalars["metric"] == "euclidean":
        return Euclidean(optional.get("feature_scales"))
    omega, scales = file.array("omega"), optional["feature_scales"]
    if scalars["metric"] == "local":
        return LocalMatrices(omega, scales, file.array("owners"), scalars["matrix_per_class"])
    return {"diagonal": Diagonal, "matrix": Matrix}[scalars["metric"]](omega, scales)


def _decode_without_metric(file: "Reader", scalars: "Metadata") -> PrototypeModel:
    model = PrototypeModel(
        n_classes=scalars["n_classes"],
        prototypes=file.array("prototypes"),
        prototype_classes=file.array("prototype_classes"),
        weight_seen=scalars["weight_seen"],
        mean=file.array("mean"),
        variances=file.array("variances"),
        samples_presented=scalars["samples_presented"],
        learning_curve=file.array("learning_curve").tolist(),
        diverged=scalars["diverged"],
    )
    if "softness" in scalars:
        model.decision = Mixture(scalars["softness"])
    return model
