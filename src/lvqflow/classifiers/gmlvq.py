"""Generalised matrix LVQ: GRLVQ with a linear map in place of the weights."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from lvqflow.classifiers.grlvq import Grlvq
from lvqflow.core.bounds import Count
from lvqflow.core.cost import Cost
from lvqflow.learners.metrics import Matrix

if TYPE_CHECKING:
    from lvqflow.learners.training import Training


class Gmlvq(Grlvq):
    preset = "gmlvq"

    rank: Annotated[Count, Field(description="the rows of the map; time and memory grow in proportion")] = 16

    def training(self) -> "Training":
        return replace(super().training(), start_metric=partial(Matrix.start, rank=self.rank))

    def fit_cost(self, rows: int, features: int) -> Cost:
        return Cost(minutes=self.rank * super().fit_cost(rows, features).minutes)
