"""Why a row got its answer: the two prototypes between which it was decided, and each column's share in that."""

import math
from collections.abc import Sequence

import numpy as np

from lvqflow.classifiers.trained import TrainedClassifier
from lvqflow.core.errors import InputError
from lvqflow.core.model import StorableModel
from lvqflow.lvq.encoding import Encoding
from lvqflow.lvq.prototypes import LabelledPrototypes, shares_of_lead
from lvqflow.lvq.scaling import mean_imputed

_MOST_REASONS, _LEAST_REASON = 3, 0.1  # of the first one's share


class Explainer:
    def __init__(self, trained: TrainedClassifier, names: Sequence[str]) -> None:
        model, self._projection = trained.unprojected()
        if not isinstance(model, LabelledPrototypes):
            raise InputError(f"The {trained.kind.preset} has no prototypes to explain an answer by. Leave that out.")
        assert isinstance(trained.model, StorableModel)
        self._trained, self._model, self._names = trained, model, names
        self._encoding, self._prototypes = trained.encoding or Encoding(len(names), {}), trained.model.anchors()
        self._labels = trained.classes[model.prototype_classes].tolist()
        self._in_own_units = list(map(self._values_of, range(len(names))))

    def columns(self) -> list[str]:
        by_feature = [f"{part}_{name}" for name in self._names for part in ("share", "prototype", "rival")]
        return ["runner_up", "because", "distance", "rival_distance", *by_feature]

    def explain(self, X: np.ndarray, winners: np.ndarray, rivals: np.ndarray) -> list[list]:
        """The values of its columns. A row's shares sum to `rival_distance` less `distance`."""
        encoded = self._trained.encoded(X)
        points = self._projection.of_block(encoded) if self._projection else encoded
        distances = np.concatenate([self._model.distances(points[rows]) for rows in self._model.blocks(len(X))])
        near, far = self._model.nearest_of(winners, distances), self._model.nearest_of(rivals, distances)
        filled = mean_imputed(encoded, self._projection.mean) if self._projection else self._model.as_measured(encoded)
        shares = self._encoding.by_column(shares_of_lead(filled, self._prototypes, near, far, self._weighed))
        rows = np.arange(len(X))
        found = [self._trained.classes[rivals].tolist(), self._reasons(X, shares, near, far)]
        found += [distances[rows, near].tolist(), distances[rows, far].tolist()]
        for own, values in zip(shares.T, self._in_own_units, strict=True):
            found += [own.tolist(), values[near].tolist(), values[far].tolist()]
        return found

    def _weighed(self, offsets: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
        """Each row times the relevance matrix of its prototype."""
        projection = self._projection
        inner = offsets / projection.scales @ projection.axes.T if projection else offsets.copy()
        for prototype in np.unique(prototypes):
            inner[prototypes == prototype] = self._model.weigh(inner[prototypes == prototype], prototype)
        return inner @ projection.axes / projection.scales if projection else inner

    def _values_of(self, column: int) -> np.ndarray:
        """Of all prototypes. Among categories, that which a prototype has most of."""
        if not len(seen := self._encoding.seen.get(column, ())):
            return self._prototypes[:, self._encoding.features_of(column).start].astype(float)
        categories = np.array(self._trained.schema.categories[self._names[column]], object)
        return categories[seen][self._encoding.shares(self._prototypes, column).argmax(axis=1)]

    def _reasons(self, X: np.ndarray, shares: np.ndarray, near: np.ndarray, far: np.ndarray) -> list[str]:
        """Such as "glucose 183 (pos 146, neg 109)"."""
        leading = np.argsort(-shares, axis=1, kind="stable")[:, :_MOST_REASONS]
        sizes = np.take_along_axis(shares, leading, axis=1)
        is_named = sizes > _LEAST_REASON * np.maximum(sizes[:, :1], 0)
        return [
            "; ".join(self._reason(x[column], column, *prototypes) for column in columns[named].tolist())
            for x, columns, named, *prototypes in zip(X, leading, is_named, near.tolist(), far.tolist(), strict=True)
        ]

    def _reason(self, value: float, column: int, near: int, far: int) -> str:
        name, schema = self._names[column], self._trained.schema
        if math.isnan(value):
            return f"{name} is missing"
        if name in schema.categories:
            return f"{name} {schema.categories[name][int(value)]}"
        if name in schema.yes_no:
            return f"{name} {'yes' if value else 'no'}"
        own, rival = self._in_own_units[column][[near, far]].tolist()
        form = f"z.{min(max(1 - math.floor(math.log10(abs(own - rival) or 1)), 0), 12)}f"  # enough to tell them apart
        return f"{name} {value:.6g} ({self._labels[near]} {own:{form}}, {self._labels[far]} {rival:{form}})"
