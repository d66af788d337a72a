"""Features in a NumPy file."""

from pathlib import Path

import numpy as np

from lvqflow.core.errors import InputError
from lvqflow.sources.numbers import LARGEST
from lvqflow.sources.text_files import require_file

_LARGEST_SINGLE = 1e15  # sums of squares have to fit float32
_REMEDY = "Save one array of numbers, of shape (rows, features), with numpy.save."


def open_array(file: str) -> np.ndarray:
    """Only its header is read. A pickle is refused."""
    require_file(Path(file))
    try:
        array = np.lib.format.open_memmap(file, mode="r")
    except (OSError, ValueError) as error:
        raise InputError(f"{file} cannot be read as a .npy file of numbers ({error}). {_REMEDY}") from error
    if array.ndim != 2 or not array.size or array.dtype.kind not in "biuf":
        raise InputError(f"{file} holds {array.dtype} of shape {array.shape}. {_REMEDY}")
    return array


def array_rows(file: str, rows: list[int]) -> np.ndarray:
    """Floats of up to 32 bits become float32, and all else float64."""
    array = open_array(file)
    is_single = array.dtype.kind == "f" and array.dtype.itemsize <= 4
    X = np.ascontiguousarray(array[rows], np.float32 if is_single else float)
    limit = _LARGEST_SINGLE if is_single else LARGEST
    too_large = np.flatnonzero((limit < X).any(axis=1) | (-limit > X).any(axis=1))
    if too_large.size:
        raise InputError(
            f"{file}, row {rows[too_large[0]]} (counted from 0): a value is infinite or past the limit of {limit:g}. "
            "Scale it down, or write NaN for a missing value."
        )
    return X
