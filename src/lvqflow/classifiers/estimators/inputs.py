"""An estimator's X as blocks: an array as it is, and a memory map or a Dask array without reading it all."""

import math
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_consistent_length
from sklearn.utils.validation import validate_data

from lvqflow.core.blocks import SMALL_VALUES, Blocks, MappedRows, Source, is_dask_array
from lvqflow.core.crew import Cluster, Crew, blas_threads

if TYPE_CHECKING:
    from dask.array import Array
    from pandas import DataFrame

FLOATS: list[DTypeLike] = [np.float64, np.float32]
_ROOM = 8 * SMALL_VALUES  # whoever keeps a table out of memory wants no copy of it there

FrameReader = Callable[["DataFrame"], "DataFrame"]  # gives a stored model's columns, in its order and as numbers


def by_name(reader: FrameReader | None, X: ArrayLike) -> ArrayLike:
    """Columns that are only numbered stay as they are."""
    if (
        reader is None
        or not hasattr(X, "iloc")
        or not any(isinstance(title, str) for title in getattr(X, "columns", ()))
    ):
        return X
    return reader(X)


def samples_of(estimator: BaseEstimator, X: ArrayLike) -> Blocks:
    """For a fitted estimator."""
    if lazy := lazy_blocks(X):
        return _checked(estimator, lazy, reset=False, kinds=FLOATS)
    # In one order, since sums round by it.
    return Blocks.of(
        validate_data(estimator, _dense(X), reset=False, dtype=FLOATS, order="C", ensure_all_finite="allow-nan")
    )


def training_samples_of(
    estimator: BaseEstimator, X: ArrayLike, y: ArrayLike, reset: bool, kinds: Sequence[DTypeLike]
) -> tuple[Blocks, np.ndarray]:
    """With their labels. The samples keep their type if it is one of the `kinds`, and else get the first."""
    if lazy := lazy_blocks(X):
        labels = validate_data(estimator, y=np.asarray(y) if is_dask_array(y) else y, reset=False)
        check_consistent_length(np.empty((len(lazy), 0)), labels)
        return _checked(estimator, lazy, reset, kinds), labels
    X, labels = validate_data(
        estimator, _dense(X), y, reset=reset, dtype=kinds, order="C", ensure_all_finite="allow-nan"
    )
    return Blocks(np.asarray(X), _numpys_threads(math.inf)), labels


def _dense(X: ArrayLike) -> ArrayLike:
    """A ColumnTransformer with a OneHotEncoder often gives a sparse matrix. Prototypes are dense anyway."""
    return X.toarray() if issparse(X) else X  # type: ignore[union-attr]


def _numpys_threads(room: float) -> Crew:
    """Counted now, since a solver takes them from NumPy."""
    count = blas_threads()
    return Crew(lambda: count, room)


def lazy_blocks(X: ArrayLike) -> Blocks | None:
    """None for what scikit-learn can read whole."""
    if is_dask_array(X) and (array := cast("Array", X)).ndim == 2 and array.dtype.kind in "biuf":
        if np.isnan(array.size):
            array = array.copy().compute_chunk_sizes()
        blocks = Blocks(cast(Source, array), _on_the_current_cluster(_numpys_threads(_ROOM)))
    elif isinstance(X, np.memmap) and X.ndim == 2 and X.dtype.kind in "biuf":
        blocks = Blocks(MappedRows(X), _numpys_threads(_ROOM))
    else:
        return None
    return blocks if len(blocks.slices) > 1 else None


def _on_the_current_cluster(crew: Crew) -> Crew:
    if distributed := sys.modules.get("distributed"):
        with suppress(ValueError):  # there is no client
            client = distributed.get_client()
            return Cluster(lambda: client, crew)
    return crew


def _checked(estimator: BaseEstimator, X: Blocks, reset: bool, kinds: Sequence[DTypeLike]) -> Blocks:
    validate_data(estimator, np.empty((1, X.shape[1])), reset=reset, skip_check_array=True)
    X = X.mapped(partial(np.ascontiguousarray, dtype=X.dtype if X.dtype in kinds else kinds[0]))
    if X.sum(_infinities)[0]:
        raise ValueError(f"Input X contains infinity or a value too large for {X.dtype}.")
    return X


def _infinities(X: np.ndarray) -> tuple[int]:
    return (int(np.isinf(X).sum()),)
