"""The principal components of one set of training rows, once for all classifiers that ask for them."""

from dataclasses import dataclass

import numpy as np

from lvqflow.classifiers.trained import Reducing, Reduction, Vectors
from lvqflow.core.blocks import Blocks
from lvqflow.core.crew import Crew
from lvqflow.lvq.projection import Projection, fit_projection
from lvqflow.storage import work_files
from lvqflow.storage.feature_table import open_features, read_category_columns, read_shape
from lvqflow.storage.stored_rows import stored_blocks
from lvqflow.workflow.classification.split import Roster, read_split
from lvqflow.workflow.workers import Workers

_COMPONENTS = "components"


@dataclass(frozen=True)
class SharedProjection:
    """Its file also has the components of its rows."""

    projection: Projection | None  # None for a split without rows
    rows: np.ndarray
    components: int
    standardise: bool
    seed: int


def project(
    table: str,
    splits: str,
    projection: str,
    number: int | None,
    components: int,
    standardise: bool,
    seed: int,
    workers: Workers,
) -> None:
    """For the split of this number, or without one for the stored model."""
    rows = work_files.read(splits, Roster).final if number is None else read_split(splits, number).train
    X, fitted = open_features(table, workers.crew_for_sums(len(rows) * read_shape(table)[1])).take(rows), None
    with work_files.create(projection, SharedProjection) as file:
        if len(rows):
            X = Blocks.of(Vectors(X, categorical=read_category_columns(table)).encoded)
            fitted = fit_projection(X, components, standardise, seed)
            for block in X.mapped(fitted.of_block).stream():
                file.append(_COMPONENTS, block)
        work_files.put(file, SharedProjection(fitted, rows, components, standardise, seed))


def read_reductions(path: str, rows: np.ndarray, crew: Crew) -> dict[tuple[Reducing, int], Reduction]:
    """As `Vectors` takes them. There is none without a path, or if it was fitted on other rows than these."""
    shared = work_files.read(path, SharedProjection) if path else None
    if not shared or not shared.projection or not np.array_equal(shared.rows, rows):
        return {}
    with work_files.opened(path, SharedProjection) as file:
        components = stored_blocks(path, file, _COMPONENTS, crew)
    return {(Reducing(shared.components, shared.standardise), shared.seed): Reduction(shared.projection, components)}
