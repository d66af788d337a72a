"""An LVQ classifier as an ONNX graph of standard operators. All is in float32, which every runtime has."""

import json
from importlib.metadata import version

import numpy as np
from numpy.typing import ArrayLike
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from lvqflow.classifiers.calibration import Threshold
from lvqflow.classifiers.deep.model import DeepModel
from lvqflow.classifiers.incremental.subspace_model import SubspaceModel
from lvqflow.classifiers.trained import TrainedClassifier
from lvqflow.core.errors import InputError
from lvqflow.data.titles import numbered
from lvqflow.inference.describing import described
from lvqflow.lvq.decisions import Mixture
from lvqflow.lvq.encoding import Encoding
from lvqflow.lvq.metrics import LocalMatrices
from lvqflow.lvq.prototypes import LabelledPrototypes, PrototypeModel

_OPSET, _IR_VERSION = 13, 7  # of 2020, so that old runtimes open it too
_MOST_OFFSETS = 8192  # of one row
_NEVER = -1e30  # the exponent of a prototype that is not there


class _Graph:
    """Calling it adds an operator, and gives the name of its output. An input that is no name becomes a constant."""

    def __init__(self) -> None:
        self.nodes, self.constants = list[NodeProto](), list[TensorProto]()

    def __call__(self, operator: str, *inputs: ArrayLike, output: str = "", **attributes: int | list[int]) -> str:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        output = output or f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))  # type: ignore[arg-type]
        return output

    def constant(self, values: ArrayLike) -> str:
        array = np.asarray(values)
        array = array.astype({"f": np.float32, "i": np.int64, "U": object}.get(array.dtype.kind, array.dtype))
        self.constants.append(numpy_helper.from_array(array, f"constant_{len(self.constants)}"))
        return self.constants[-1].name


def as_onnx(stored: TrainedClassifier) -> ModelProto:
    """It answers as the estimator that `lvqflow.load` makes of it."""
    trained, graph, x = stored.with_label_values(), _Graph(), "X"
    model, projection = trained.unprojected()
    if isinstance(model, DeepModel):
        raise InputError("A model of deep_lvq holds a network, which cannot be exported. Use `lvqflow predict`.")
    if not isinstance(model, PrototypeModel | SubspaceModel):
        raise InputError(f"The {trained.kind.preset} has no prototypes. Only an LVQ classifier can be exported.")
    if trained.encoding:
        x = _encoded(graph, x, trained.encoding)
    if projection:
        x = graph("MatMul", _standardised(graph, x, projection.mean, projection.scales)[0], projection.axes.T)
    exponents = calibrated = (
        _exponents(graph, x, model) if isinstance(model, PrototypeModel) else _tails(graph, x, model)
    )
    if (calibration := trained.calibration) and calibration.in_python:
        behind = graph("Sub", exponents, graph("ReduceMax", exponents, axes=[1]))
        scaled = graph("Mul", graph("Max", behind, _NEVER / 1e12), calibration.inverse_temperature)
        calibrated = graph("Add", scaled, np.array(calibration.offsets or 0.0))
    graph("Softmax", calibrated, axis=1, output="probabilities")
    classes = np.array(trained.classes.tolist())
    graph("Gather", classes, _winners(graph, exponents, trained.threshold, len(classes)), output="label")

    label_type = graph.constants[-1].data_type
    outputs = [
        helper.make_tensor_value_info("label", label_type, ["rows"]),
        helper.make_tensor_value_info("probabilities", TensorProto.FLOAT, ["rows", len(classes)]),
    ]
    given = helper.make_tensor_value_info("X", TensorProto.FLOAT, ["rows", trained.width])
    exported = helper.make_model(
        helper.make_graph(graph.nodes, trained.kind.preset, [given], outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="lvqflow",
        producer_version=version("lvqflow"),
        doc_string=described(stored),
    )
    helper.set_model_props(exported, {key: json.dumps(value) for key, value in _metadata(trained).items()})
    return exported


def _metadata(trained: TrainedClassifier) -> dict[str, object]:
    names, schema = trained.feature_names or numbered(trained.width), trained.schema
    categories = schema.categories | dict.fromkeys(schema.yes_no, ("no", "yes"))
    metadata: dict[str, object] = {"columns": names, "classes": trained.classes.tolist(), "categories": categories}
    if trained.familiarity:
        fences = zip(names, trained.familiarity.fences.T.tolist(), strict=True)
        metadata["familiar_ranges"] = {name: ends for name, ends in fences if np.isfinite(ends).all()}
    return metadata


def _encoded(graph: _Graph, x: str, encoding: Encoding) -> str:
    """As `Encoding.apply`."""
    owners = np.repeat(np.arange(len(encoding.seen)), [len(seen) or 1 for seen in encoding.seen.values()])
    numbers = np.concatenate([seen if len(seen) else [np.nan] for seen in encoding.seen.values()], dtype=float)
    columns = np.array(list(encoding.seen))
    matches = graph("Cast", graph("Equal", graph("Gather", x, columns[owners], axis=1), numbers), to=TensorProto.FLOAT)
    is_seen = graph("Greater", graph("MatMul", matches, np.eye(len(columns))[owners]), 0.5)
    is_seen = graph("Gather", is_seen, np.searchsorted(columns, encoding.columns) % len(columns), axis=1)
    spread = graph("Gather", x, encoding.columns, axis=1)
    indicators = graph("Cast", graph("Equal", spread, encoding.categories.astype(float)), to=TensorProto.FLOAT)
    return graph("Where", encoding.categories >= 0, graph("Where", is_seen, indicators, np.nan), spread)


def _standardised(graph: _Graph, x: str, mean: np.ndarray, scales: np.ndarray) -> tuple[str, str]:
    """With 0 for a gap, and with 1 where there is one. The mean goes in two steps, to keep the digits of float64."""
    gaps, rounded = graph("IsNaN", x), mean.astype(np.float32)
    z = graph("Div", graph("Sub", graph("Sub", x, rounded), mean - rounded), scales)
    return graph("Where", gaps, 0.0, z), graph("Cast", gaps, to=TensorProto.FLOAT)


def _exponents(graph: _Graph, x: str, model: PrototypeModel) -> str:
    """As `PrototypeModel.scores`, but for a constant in each row."""
    z, gaps = _standardised(graph, x, model.mean, model.metric.unscaled(np.ones_like(model.mean)))
    nearness = _nearness(graph, z, graph("Sub", 1.0, gaps), model)
    nearness = graph("Mul", nearness, model.log_odds_per_distance() / model.metric.gain())
    by_class = _by_class(graph, nearness, model)
    exponents = graph("ReduceMax", by_class, axes=[2], keepdims=0)
    if isinstance(model.decision, Mixture):  # not every runtime's ReduceLogSumExp guards against overflow
        behind = graph("Sub", by_class, graph("Unsqueeze", exponents, [2]))
        exponents = graph("Add", exponents, graph("ReduceLogSumExp", behind, axes=[2], keepdims=0))
    if model.metric.omega.ndim == 1:
        return exponents
    return graph(
        "Div", exponents, graph("Sqrt", graph("Add", graph("MatMul", gaps, model.doubt_by_gap()[:, None]), 1.0))
    )


def _by_class(graph: _Graph, values: str, model: LabelledPrototypes) -> str:
    """From a column for each prototype to (rows, classes, a class's prototypes)."""
    members = [np.flatnonzero(model.prototype_classes == c) for c in range(model.n_classes)]
    is_there = np.arange(max(map(len, members))) < np.array(list(map(len, members)))[:, None]
    places = np.zeros(is_there.shape, int)
    places[is_there] = np.concatenate(members)
    return graph("Where", is_there, graph("Gather", values, places, axis=1), _NEVER)


def _tails(graph: _Graph, x: str, model: SubspaceModel) -> str:
    """As `SubspaceModel.scores`, but for a constant in each row."""
    root, W, axes, gains, contrasts = model.metric
    z = graph("MatMul", _standardised(graph, x, model.mean, model.scales())[0], root.T)
    along = graph("Reshape", graph("MatMul", z, axes.reshape(-1, W.shape[1]).T), [-1, *axes.shape[:2]])
    along = graph("ReduceSumSquare", graph("Sub", along, np.einsum("kjf,kf->kj", axes, W)), axes=[2], keepdims=0)
    own = graph("Mul", graph("Sub", _squared_distances(graph, z, W), along), gains)
    shared = _squared_distances(graph, graph("MatMul", z, contrasts.T), W @ contrasts.T)
    distances = graph("Max", graph("Add", own, shared), 0.0)
    exponents = graph("Mul", graph("Log", graph("Add", distances, 1.0)), -model.freedom() / 2)
    return graph("ReduceMax", _by_class(graph, exponents, model), axes=[2], keepdims=0)


def _squared_distances(graph: _Graph, z: str, W: np.ndarray) -> str:
    """From the offsets where they are few. Among few features, products would cancel most of their digits."""
    if W.size <= _MOST_OFFSETS:
        return graph("ReduceSumSquare", graph("Sub", graph("Unsqueeze", z, [1]), W), axes=[2], keepdims=0)
    lengths = graph("Add", graph("ReduceSumSquare", z, axes=[1]), (W**2).sum(axis=1))
    return graph("Sub", lengths, graph("MatMul", z, 2 * W.T))


def _nearness(graph: _Graph, z: str, present: str, model: PrototypeModel) -> str:
    """Minus the distances. Under one metric they share the sample's own length, which is left out to spare digits."""
    metric, W = model.metric, model.standardised(model.prototypes.astype(float))
    if metric.omega.ndim == 1:
        weighted = W * metric.omega**2 if metric.omega.size else W
        return graph("Sub", graph("MatMul", z, 2 * weighted.T), graph("MatMul", present, (weighted * W).T))
    maps = metric.omega.reshape(-1, *metric.omega.shape[-2:])
    count, rank, width = maps.shape
    columns = graph.constant(maps.transpose(2, 0, 1))
    samples = graph("Reshape", graph("MatMul", z, graph("Reshape", columns, [width, -1])), [-1, count, rank])
    if isinstance(metric, LocalMatrices):
        samples, columns = (graph("Gather", each, metric.owners, axis=1) for each in (samples, columns))
    parts = graph("Reshape", graph("Mul", columns, W.T[:, :, None]), [width, -1])  # a gap drops its feature's part
    prototypes = graph("Reshape", graph("MatMul", present, parts), [-1, len(W), rank])
    if isinstance(metric, LocalMatrices):
        return graph("Neg", graph("ReduceSumSquare", graph("Sub", samples, prototypes), axes=[2], keepdims=0))
    terms = graph("Mul", prototypes, graph("Sub", graph("Mul", samples, 2.0), prototypes))
    return graph("ReduceSum", terms, [2], keepdims=0)


def _winners(graph: _Graph, exponents: str, threshold: Threshold | None, classes: int) -> str:
    if not threshold:
        return graph("ArgMax", exponents, axis=1, keepdims=0)
    is_positive = np.arange(classes) == threshold.positive
    is_above = graph("Greater", graph("Softmax", exponents, axis=1), threshold.value)
    raised_or_barred = graph("Where", is_above, -2 * _NEVER, 2 * _NEVER)
    return graph("ArgMax", graph("Where", is_positive, raised_or_barred, exponents), axis=1, keepdims=0)
