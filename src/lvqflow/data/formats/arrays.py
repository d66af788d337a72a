"""Features in a NumPy file."""

from functools import partial
from pathlib import Path

import numpy as np

from lvqflow.core.blocks import Blocks, MappedRows, by_blocks
from lvqflow.core.crew import Crew
from lvqflow.core.errors import InputError
from lvqflow.data.files import require_file
from lvqflow.data.numbers import LARGEST

MAX_FEATURES = 1_000_000
_LARGEST_SINGLE = 1e15  # sums of squares have to fit float32
_REMEDY = "Save one array of numbers, of shape (rows, features), with numpy.save."


def open_array(file: str) -> np.memmap:
    """Only its header is read. A pickle is refused."""
    require_file(Path(file))
    try:
        array = np.lib.format.open_memmap(file, mode="r")
    except (OSError, ValueError) as error:
        raise InputError(f"{file} cannot be read as a .npy file of numbers ({error}). {_REMEDY}") from error
    if array.ndim != 2 or not array.size or array.dtype.kind not in "biuf":
        raise InputError(f"{file} holds {array.dtype} of shape {array.shape}. {_REMEDY}")
    if array.shape[1] > MAX_FEATURES:
        raise InputError(
            f"{file} has the shape {array.shape}, past the limit of {MAX_FEATURES:,} features. "
            "If its rows are the features, save it transposed. Else select some of them."
        )
    return array


def float_type(array: np.ndarray) -> np.dtype:
    """Floats of up to 32 bits become float32, and all else float64."""
    return np.dtype(np.float32 if array.dtype.kind == "f" and array.dtype.itemsize <= 4 else float)


def array_rows(file: str, rows: list[int]) -> Blocks:
    """A large array stays in its file."""
    array = open_array(file)
    as_floats = partial(np.ascontiguousarray, dtype=float_type(array))
    X = Blocks(MappedRows(array), Crew()).take(np.array(rows)).mapped(as_floats)
    limit = _LARGEST_SINGLE if X.dtype == np.float32 else LARGEST
    too_large = np.flatnonzero(by_blocks(lambda block: np.fmax.reduce(np.abs(block), axis=1) > limit, X))
    if too_large.size:
        raise InputError(
            f"{file}, row {rows[too_large[0]]} (counted from 0): a value is infinite or past the limit of {limit:g}. "
            "Scale it down, or write NaN for a missing value."
        )
    return X
