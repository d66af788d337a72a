"""Model files of classifiers."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from lvqflow.classifiers import CLASSIFIERS
from lvqflow.core.model import Model
from lvqflow.formats.preprocessing import decode_preprocessing, encode_preprocessing
from lvqflow.learners.decisions import Mixture
from lvqflow.learners.metrics import Diagonal, Euclidean, LearnedMetric, LocalMatrices, Matrix, Metric
from lvqflow.learners.projection import Projection
from lvqflow.learners.prototypes import PrototypeModel
from lvqflow.learners.svm import SvmModel
from lvqflow.models.calibration import Calibration
from lvqflow.models.classifier import TrainedClassifier
from lvqflow.models.reduced import ReducedModel
from lvqflow.store import hdf5
from lvqflow.store.codec import Content, Format

TYPE = "classifier"
_ARRAY_SETTING = "setting_"  # begins the name of a setting that is an array
_METRIC_BY_AXES_1 = {1: Diagonal, 2: Matrix}  # version 1 tells them apart by omega's shape
_METRIC_NAMES = {Euclidean: "euclidean", Diagonal: "diagonal", Matrix: "matrix", LocalMatrices: "local"}
_AS_VERSION_1_TRAINED = {"scale": False, "solver": "online", "patience": None}  # it did not have these settings


def _encode(trained: TrainedClassifier) -> Content:
    model, settings = _encode_model(trained.model), dict[str, object]()
    arrays = dict(model.arrays)
    for name, value in trained.settings.items():
        if isinstance(value, np.ndarray):
            arrays[_ARRAY_SETTING + name] = value
        elif isinstance(value, dict):  # by label, and JSON's keys are text only
            settings[name] = {"pairs": list(value.items())}
        else:
            settings[name] = value
    metadata = {
        "type": TYPE,
        "method": trained.method.preset,
        "settings": settings,
        "classes": trained.classes.tolist(),
        "class_type": trained.classes.dtype.str,
        "scalars": dict(sorted(model.metadata.items())),
        "seed": trained.seed,
        "preprocessing": encode_preprocessing(trained.preprocessing),
        "feature_names": trained.feature_names,
    }
    if trained.calibration:
        sharpness, limit = trained.calibration.sharpness, trained.calibration.most_remoteness
        metadata["calibration"] = {"sharpness": sharpness, "most_remoteness": limit}
    if trained.mean_face is not None:
        arrays["mean_face"], metadata["has_mean_face"] = trained.mean_face, True  # so that a lost one shows as damage
    return Content(arrays, metadata)


def _encode_model(model: Model) -> Content:
    if isinstance(model, ReducedModel):
        inner, projection = _encode_model(model.inner), model.projection
        arrays = {
            "input_mean": projection.mean,
            "input_scales": projection.scales,
            "components": projection.axes,
            "component_variances": projection.variances,
        }
        return Content({**inner.arrays, **arrays}, {**inner.metadata, "reduced": True})
    if isinstance(model, PrototypeModel):
        return _encode_prototypes(model)
    if isinstance(model, SvmModel):
        arrays = {"weights": model.weights, "intercepts": model.intercepts, "mean": model.mean}
        return Content(arrays, {"n_classes": model.n_classes, "diverged": model.diverged, "sharpness": model.sharpness})
    raise TypeError(f"There is no codec for a {type(model).__name__}.")


def _encode_prototypes(model: PrototypeModel) -> Content:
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
        "unfinished": model.unfinished,
        "sharpness": model.sharpness,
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
    return Content(arrays, scalars)


def _decode_1(file: hdf5.Reader) -> TrainedClassifier:
    trained = _decode(file, _decode_prototypes_1)
    implied = {name: value for name, value in _AS_VERSION_1_TRAINED.items() if name in trained.method.model_fields}
    return replace(trained, settings=trained.settings | implied)


def _decode_2(file: hdf5.Reader) -> TrainedClassifier:
    """Where the nearest prototype decides, version 2 gave both its sharpnesses for the relative margins."""
    trained = _decode_3(file)
    model = trained.model.inner if isinstance(trained.model, ReducedModel) else trained.model
    if not isinstance(model, PrototypeModel) or not model.decision.needs_sharpness:
        return trained
    model.sharpness = None
    if not trained.calibration:
        return trained
    # Two classes' margins differ by 2 (d- - d+) / (d- + d+), and among image features that sum hardly varies.
    sharpness = 2 * trained.calibration.sharpness / _usual_sum_of_distances(model) / model.sharpness_in_use()
    return replace(trained, calibration=replace(trained.calibration, sharpness=sharpness))


def _usual_sum_of_distances(model: PrototypeModel) -> float:
    """Of a sample to its two nearest prototypes, if the features are uncorrelated."""
    metric = model.metric
    weighted = metric.relevances() * model.variances if isinstance(metric, LearnedMetric) else None
    spread = (metric.scaled_variances(model.variances) if weighted is None else weighted).sum()
    return float(2 * spread + model.separation() / 2)


def _decode_3(file: hdf5.Reader) -> TrainedClassifier:
    trained, metadata = _decode(file, _decode_prototypes_2), file.metadata()
    if stored := metadata.get("calibration"):
        trained = replace(trained, calibration=Calibration(stored["sharpness"], stored["most_remoteness"]))
    if metadata.get("has_mean_face"):
        trained = replace(trained, mean_face=file.array("mean_face"))
    if not metadata["scalars"].get("reduced"):
        return trained
    projection = Projection(
        mean=file.array("input_mean"),
        scales=file.array("input_scales"),
        axes=file.array("components"),
        variances=file.array("component_variances"),
    )
    return replace(trained, model=ReducedModel(projection, trained.model))


def _decode(
    file: hdf5.Reader, decode_prototypes: Callable[[hdf5.Reader, hdf5.Metadata], PrototypeModel]
) -> TrainedClassifier:
    metadata = file.metadata()
    method, settings = CLASSIFIERS[metadata["method"]], {}
    for name, value in metadata["settings"].items():
        settings[name] = dict(value["pairs"]) if isinstance(value, dict) else value
    for name in file.names():
        if name.startswith(_ARRAY_SETTING):
            settings[name.removeprefix(_ARRAY_SETTING)] = file.array(name)
    decode_model = _decode_svm if method.stored_model is SvmModel else decode_prototypes
    return TrainedClassifier(
        method,
        settings,
        classes=np.array(metadata["classes"], metadata["class_type"]),
        model=decode_model(file, metadata["scalars"]),
        seed=metadata["seed"],
        preprocessing=decode_preprocessing(metadata["preprocessing"]),
        feature_names=metadata["feature_names"],
    )


def _decode_svm(file: hdf5.Reader, scalars: hdf5.Metadata) -> SvmModel:
    return SvmModel(
        n_classes=scalars["n_classes"],
        weights=file.array("weights"),
        intercepts=file.array("intercepts"),
        mean=file.array("mean"),
        sharpness=scalars["sharpness"] if file.version > 2 else 1,
    )


def _decode_prototypes_1(file: hdf5.Reader, scalars: hdf5.Metadata) -> PrototypeModel:
    model = _decode_without_metric(file, scalars)
    if {"omega", "feature_scales"} & set(file.names()):
        omega = file.array("omega")
        model.metric = _METRIC_BY_AXES_1[len(omega.shape)](omega, file.array("feature_scales"))
    return model


def _decode_prototypes_2(file: hdf5.Reader, scalars: hdf5.Metadata) -> PrototypeModel:
    optional = {name: file.array(name) for name in scalars["optional_arrays"]}
    return replace(
        _decode_without_metric(file, scalars),
        metric=_decode_metric_2(file, scalars, optional),
        weight_present=optional.get("weight_present"),
        founders=optional.get("founders"),
        sharpness=scalars["sharpness"],
        unfinished=scalars["unfinished"],
    )


def _decode_metric_2(file: hdf5.Reader, scalars: hdf5.Metadata, optional: dict[str, np.ndarray]) -> Metric:
    if scalars["metric"] == "euclidean":
        return Euclidean(optional.get("feature_scales"))
    omega, scales = file.array("omega"), optional["feature_scales"]
    if scalars["metric"] == "local":
        return LocalMatrices(omega, scales, file.array("owners"), scalars["matrix_per_class"])
    return {"diagonal": Diagonal, "matrix": Matrix}[scalars["metric"]](omega, scales)


def _decode_without_metric(file: hdf5.Reader, scalars: hdf5.Metadata) -> PrototypeModel:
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


CLASSIFIER = Format("model", _encode, {1: _decode_1, 2: _decode_2, 3: _decode_3})
