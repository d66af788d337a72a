"""Model files of classifiers. What the model itself holds is up to its classifier's `encode` and `decode`."""

from dataclasses import asdict, replace

import numpy as np

from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.built_in import BuiltInClassifier, Stored
from lvqflow.classifiers.calibration import Calibration, Threshold
from lvqflow.classifiers.card import ModelCard
from lvqflow.classifiers.trained import ReducedModel, TrainedClassifier
from lvqflow.core.errors import InputError
from lvqflow.core.model import Model
from lvqflow.lvq.encoding import Encoding
from lvqflow.lvq.familiarity import Correlations, Familiarity
from lvqflow.lvq.metrics import LearnedMetric
from lvqflow.lvq.projection import Projection
from lvqflow.lvq.prototypes import PrototypeModel
from lvqflow.storage import hdf5
from lvqflow.storage.feature_table import decode_preprocessing, decode_schema, encode_preprocessing, encode_schema
from lvqflow.storage.hdf5 import Content, Format

CLASSIFIER_TYPE = "classifier"
_ARRAY_SETTING = "setting_"  # begins the name of a setting that is an array
_AS_VERSION_1_TRAINED = {"scale": False, "solver": "online", "patience": None}  # it did not have these settings


def _encode(trained: TrainedClassifier) -> Content:
    (arrays, scalars), settings = _encode_model(trained.kind, trained.model), dict[str, object]()
    for name, value in trained.settings.items():
        if isinstance(value, np.ndarray):
            arrays[_ARRAY_SETTING + name] = value
        elif isinstance(value, dict):  # by label, and JSON's keys are text only
            settings[name] = {"pairs": list(value.items())}
        else:
            settings[name] = value
    metadata = {
        "type": CLASSIFIER_TYPE,
        "method": trained.kind.preset,
        "settings": settings,
        "classes": trained.classes.tolist(),
        "class_type": trained.classes.dtype.str,
        "scalars": dict(sorted(scalars.items())),
        "seed": trained.seed,
        "preprocessing": encode_preprocessing(trained.preprocessing),
        "feature_names": trained.feature_names,
    }
    if trained.calibration:
        inverse_temperature, limit = trained.calibration.inverse_temperature, trained.calibration.novelty_limit
        metadata["calibration"] = {"sharpness": inverse_temperature, "most_remoteness": limit}
        metadata["calibration_offsets"] = trained.calibration.offsets
        metadata["calibrated_in_python"] = trained.calibration.in_python
    if threshold := trained.threshold:
        metadata["threshold"] = {
            "positive": threshold.positive,
            "value": threshold.value,
            "specificity": threshold.specificity,
        }
    if trained.mean_face is not None:
        arrays["mean_face"], metadata["has_mean_face"] = trained.mean_face, True  # so that a lost one shows as damage
    if trained.card:
        metadata["card"] = asdict(trained.card)
    of_a_table = _encode_table_parts(trained)
    return Content(arrays | dict(of_a_table.arrays), metadata | dict(of_a_table.metadata))


def _encode_table_parts(trained: TrainedClassifier) -> Content:
    arrays, metadata = dict[str, np.ndarray](), dict[str, object]()
    if schema := encode_schema(trained.schema):
        metadata["schema"] = schema
    if trained.encoding:
        metadata["seen_categories"] = [[column, seen.tolist()] for column, seen in trained.encoding.seen.items()]
    if familiarity := trained.familiarity:
        arrays |= {"seen_range": familiarity.seen, "fences": familiarity.fences}
        metadata["familiarity"] = {}
        if joint := familiarity.correlations:
            arrays |= {"joint_columns": joint.columns, "joint_mean": joint.mean, "joint_scales": joint.scales}
            arrays["joint_loadings"] = joint.loadings
            metadata["familiarity"] = {"noise": joint.noise, "most_surprise": familiarity.most_surprise}
    return Content(arrays, metadata)


def _with_table_parts(trained: TrainedClassifier, file: hdf5.Reader) -> TrainedClassifier:
    metadata = file.metadata()
    trained = replace(trained, schema=decode_schema(metadata))
    if seen := metadata.get("seen_categories"):
        by_column = {column: np.array(numbers, int) for column, numbers in seen}
        trained = replace(trained, encoding=Encoding(len(metadata["feature_names"]), by_column))
    if (stored := metadata.get("familiarity")) is None:
        return trained
    familiarity = Familiarity(file.array("seen_range"), file.array("fences"))
    if stored:
        columns, mean, scales = file.array("joint_columns"), file.array("joint_mean"), file.array("joint_scales")
        joint = Correlations(columns, mean, scales, file.array("joint_loadings"), stored["noise"])
        familiarity = replace(familiarity, correlations=joint, most_surprise=stored["most_surprise"])
    return replace(trained, familiarity=familiarity)


def _encode_model(kind: type[Classifier], model: Model) -> Stored:
    assert issubclass(kind, BuiltInClassifier)
    if not isinstance(model, ReducedModel):
        return kind.encode(model)
    (arrays, scalars), projection = kind.encode(model.inner), model.projection
    arrays |= {
        "input_mean": projection.mean,
        "input_scales": projection.scales,
        "components": projection.axes,
        "component_variances": projection.variances,
    }
    return arrays, scalars | {"reduced": True}


def _decode_1(file: hdf5.Reader) -> TrainedClassifier:
    trained = _decode(file)
    implied = {name: value for name, value in _AS_VERSION_1_TRAINED.items() if name in trained.kind.model_fields}
    return replace(trained, settings=trained.settings | implied)


def _decode_2(file: hdf5.Reader) -> TrainedClassifier:
    """Where the nearest prototype decides, version 2 gave both its inverse temperatures for the relative margins."""
    trained = _decode_3(file)
    model = trained.unprojected()[0]
    if not isinstance(model, PrototypeModel) or not model.decision.needs_inverse_temperature:
        return trained
    model.inverse_temperature = None
    if not trained.calibration:
        return trained
    # Two classes' margins differ by 2 (d- - d+) / (d- + d+), and among image features that sum hardly varies.
    inverse_temperature = (
        2
        * trained.calibration.inverse_temperature
        / _usual_sum_of_distances(model)
        / model.inverse_temperature_in_use()
    )
    return replace(trained, calibration=replace(trained.calibration, inverse_temperature=inverse_temperature))


def _usual_sum_of_distances(model: PrototypeModel) -> float:
    """Of a sample to its two nearest prototypes, if the features are uncorrelated."""
    metric = model.metric
    weighted = metric.relevances() * model.variances if isinstance(metric, LearnedMetric) else None
    spread = (metric.scaled_variances(model.variances) if weighted is None else weighted).sum()
    return float(2 * spread + model.separation() / 2)


def _decode_3(file: hdf5.Reader) -> TrainedClassifier:
    trained, metadata = _with_table_parts(_decode(file), file), file.metadata()
    if stored := metadata.get("calibration"):
        offsets, in_python = tuple(metadata.get("calibration_offsets", ())), metadata.get("calibrated_in_python", False)
        calibration = Calibration(stored["sharpness"], stored["most_remoteness"], offsets, in_python)
        trained = replace(trained, calibration=calibration)
    if stored := metadata.get("card"):
        trained = replace(trained, card=ModelCard(**stored))
    if stored := metadata.get("threshold"):
        trained = replace(trained, threshold=Threshold(stored["positive"], stored["value"], stored["specificity"]))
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


def _decode(file: hdf5.Reader) -> TrainedClassifier:
    metadata = file.metadata()
    if metadata["method"] not in CLASSIFIERS:
        raise InputError(
            f"This model needs the classifier {metadata['method']!r}, which this lvqflow lacks. "
            "Open it with the lvqflow that made it, or a later one."
        )
    kind, settings = CLASSIFIERS[metadata["method"]], {}
    for name, value in metadata["settings"].items():
        settings[name] = dict(value["pairs"]) if isinstance(value, dict) else value
    for name in file.names():
        if name.startswith(_ARRAY_SETTING):
            settings[name.removeprefix(_ARRAY_SETTING)] = file.array(name)
    assert issubclass(kind, BuiltInClassifier)
    return TrainedClassifier(
        kind,
        settings,
        classes=np.array(metadata["classes"], metadata["class_type"]),
        model=kind.decode(file, metadata["scalars"]),
        seed=metadata["seed"],
        preprocessing=decode_preprocessing(metadata["preprocessing"]),
        feature_names=metadata["feature_names"],
    )


CLASSIFIER = Format("model", _encode, {1: _decode_1, 2: _decode_2, 3: _decode_3})
