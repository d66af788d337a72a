"""SubspaceLVQ, lvqflow's own learner for classes that keep arriving: its settings, and its stored form."""

from typing import TYPE_CHECKING, Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from lvqflow.classifiers.base import Increment
from lvqflow.classifiers.built_in import BuiltInClassifier, Stored
from lvqflow.classifiers.costs import TableSize
from lvqflow.classifiers.incremental.subspace_model import Subspace, SubspaceModel
from lvqflow.classifiers.incremental.sums import MOST_FEATURES, SHRINKAGES_TO_TRY, Shrinkage, cost_of_sums
from lvqflow.core.blocks import Blocks
from lvqflow.core.bounds import Count
from lvqflow.core.component import Cost, Description
from lvqflow.core.model import Model
from lvqflow.lvq.scaling import Moments

if TYPE_CHECKING:
    from lvqflow.storage.hdf5 import Metadata, Reader

_MATRICES = 6  # of features by features
_BYTES_PER_AXIS_VALUE = 20  # as it is kept, stacked, and whitened in float64


class SubspaceLVQ(BuiltInClassifier):
    """Prototypes with a few axes of their own, under one shared whitening.

    It learns in one pass, a row or a batch at a time, takes new classes at any time, and keeps no rows.

    Examples
    --------
    >>> from lvqflow import SubspaceLVQ
    >>> model = SubspaceLVQ().partial_fit([[0, 1], [1, 0], [4, 5], [5, 4]], ["ant", "ant", "bee", "bee"])
    >>> model.partial_fit([[9, 0], [8, 1]], ["cat", "cat"]).predict([[1, 1], [8, 0]]).tolist()
    ['ant', 'cat']
    """

    preset = "subspace_lvq"
    described_as = Description(
        "SubspaceLVQ",
        "lvqflow's one-pass learner, whose prototypes each have a few axes of their own under one shared whitening",
        ("lvqflow",),
    )
    tuning_grid = {"shrinkage": list(SHRINKAGES_TO_TRY)}
    prominence = 1

    rank: Annotated[
        int, Field(ge=0, le=MOST_FEATURES, description="the most axes of a prototype; its state grows with them")
    ] = 32
    max_prototypes: Annotated[
        Count, Field(description="per class, which gets one for every three times as many rows as there are features")
    ] = 8
    shrinkage: Shrinkage = None

    def learn(self, model: SubspaceModel, X: Blocks, y: np.ndarray, weights: np.ndarray) -> None:
        """With these settings, which may differ from those of earlier steps. The caller then sets its class weights."""
        model.rank, model.max_prototypes, model.shrinkage = self.rank, self.max_prototypes, self.shrinkage
        model.standardise = self.standardises()
        model.learn(X, y, weights)

    def fit_weighted(self, X: Blocks, y: np.ndarray, weights: np.ndarray, seed: int) -> SubspaceModel:
        model = SubspaceModel(X.shape[1])
        self.learn(model, X, y, np.ones(len(y)))
        model.class_weights = weights[np.unique(y, return_index=True)[1]]
        return model

    def learns_in_steps(self) -> bool:
        return True

    def continued(self, model: Model | None, increment: Increment, seed: int) -> SubspaceModel:
        model = model or SubspaceModel(increment.X.shape[1])
        assert isinstance(model, SubspaceModel)
        self.learn(model, increment.X, increment.y, np.ones(len(increment.y)))
        model.class_weights = self.class_weights(increment.classes, model.class_sizes())
        return model

    def uses_gram(self) -> bool:
        return False

    def most_features(self) -> float:
        return MOST_FEATURES

    def fit_cost(self, table: TableSize) -> Cost:
        cost = cost_of_sums(table, _MATRICES)
        prototypes = min(table.classes * self.max_prototypes, table.classes + table.rows / table.features / 3)
        values = prototypes * min(self.rank, table.features) * table.features
        return Cost(
            cost.megabytes + 100 + _BYTES_PER_AXIS_VALUE * values / 1e6, cost.minutes + table.rows * values / 2e11
        )

    @classmethod
    def encode(cls, model: Model) -> Stored:
        assert isinstance(model, SubspaceModel)
        moments = model.moments
        arrays: dict[str, ArrayLike] = {
            "prototypes": model.prototypes,
            "prototype_classes": model.prototype_classes,
            "prototype_weights": model.prototype_weights(),
            "axes": np.vstack([each.axes for each in model.subspaces]),
            "axis_counts": [len(each.axes) for each in model.subspaces],
            "scatter": model.scatter,
            "class_weights": model.class_weights,
            "mean": moments.mean,
            "variances": moments.variances,
        }
        if moments.weight_present is not None:
            arrays["weight_present"] = moments.weight_present
        return arrays, {
            "weight_seen": moments.weight,
            "had_gaps": moments.weight_present is not None,
            "standardise": model.standardise,
            "shrinkage": model.shrinkage,
        }

    @classmethod
    def decode(cls, file: "Reader", scalars: "Metadata") -> SubspaceModel:
        mean, present = file.array("mean"), file.array("weight_present") if scalars["had_gaps"] else None
        model = SubspaceModel(len(mean))
        model.moments = Moments(scalars["weight_seen"], mean, file.array("variances"), present)
        model.standardise, model.shrinkage = scalars["standardise"], scalars["shrinkage"]
        model.scatter, model.class_weights = file.array("scatter"), file.array("class_weights")
        model.n_classes = len(model.class_weights)
        owners, weights = file.array("prototype_classes").tolist(), file.array("prototype_weights").tolist()
        axes = np.split(file.array("axes"), np.cumsum(file.array("axis_counts"))[:-1])
        model.subspaces = [
            Subspace(*each) for each in zip(owners, weights, file.array("prototypes"), axes, strict=True)
        ]
        return model
