"""Formats whose columns have names and types: Weka's ARFF, MATLAB's variables, and Parquet."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from lvqflow.core.errors import InputError, listed
from lvqflow.data.formats.records import Reading, Record

_CELLS_AT_ONCE = 1 << 18
_MOST_MATLAB_VALUES = 125_000_000  # they are loaded whole
_MATLAB_LABELS = ("y", "gnd", "lbl")
_ATTRIBUTE = r"""(\s*@attribute\s+(?:"[^"]*"|'[^']*'|\S+)\s+)"""
_DATE, _INTEGER = re.compile(_ATTRIBUTE + r"date\b.*", re.I), re.compile(_ATTRIBUTE + r"integer\b", re.I)


def as_cell(value: object) -> str:
    """A number comes back from it exactly."""
    if isinstance(value, float):
        return "" if value != value else repr(float(value)).removesuffix(".0")
    return "" if value is None else str(value).replace("\0", "").strip()


def _reading(file: Path, kind: str, titles: list[str], rows: Callable[[], Iterable[Sequence[object]]]) -> Reading:
    def from_line(first: int) -> Iterator[Record]:
        with _as_error(file, kind):
            for line, row in islice(enumerate(chain([titles], rows())), first, None):
                if any(cells := list(map(as_cell, row))):
                    yield Record(line, cells)

    return replace(Reading.of(from_line), has_titles=True)


@contextmanager
def _as_error(file: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # each library has errors of its own
        raise InputError(f'{file} cannot be read as {kind} ({error}). Export it again, or as "CSV UTF-8".') from error


def arff_reading(file: Path, lines: Callable[[], Iterator[str]]) -> Reading:
    """As in Weka, the last attribute is the class unless another is titled so."""
    import arff

    def loaded() -> dict:
        """The library refuses dates, and would cut the fractions off an `integer`, which Weka allows."""
        plain = (_INTEGER.sub(r"\1numeric", _DATE.sub(r"\1string", line)) for line in lines())
        return arff.load(plain, return_type=arff.DENSE_GEN)

    def rows() -> Iterator[Sequence[object]]:
        done = 0
        try:
            for done, row in enumerate(loaded()["data"], 1):  # noqa: B007 - the error names it
                yield row
        except arff.ArffException as error:
            cause = str(error).replace(" at line -1", "").replace(" in line -1", "")
            raise InputError(f"{file}, row {done + 1} below @data: {cause[:200]} Mend it.") from error

    with _as_error(file, "ARFF"):
        attributes = loaded()["attributes"]
    titles, nominal = [name for name, _ in attributes], [name for name, kind in attributes if isinstance(kind, list)]
    reading = _reading(file, "ARFF", titles, rows)
    return replace(reading, label=titles[-1] if titles[-1] in nominal else "", nominal=nominal)


def parquet_reading(file: Path) -> Reading:
    try:
        from pyarrow import parquet
    except ImportError as error:
        raise InputError(f"{file} is Parquet, which needs an extra: pip install 'lvqflow[parquet]'") from error

    def rows() -> Iterator[Sequence[object]]:
        with parquet.ParquetFile(file, buffer_size=1 << 16, pre_buffer=False) as table:
            for batch in table.iter_batches(_CELLS_AT_ONCE // len(schema) + 1, use_threads=False):
                yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)

    with _as_error(file, "Parquet"):
        schema = parquet.read_schema(file)
    nominal = [field.name for field in schema if hasattr(field.type, "index_type")]
    return replace(_reading(file, "Parquet", schema.names, rows), nominal=nominal)


def matlab_readings(file: Path, notes: list[str]) -> list[Reading]:
    """A vector is a column, and a matrix X gives X1, X2 and so on. Without labels, it may lie either way."""
    variables = _matlab_variables(file)
    if not variables:
        raise InputError(f"{file} holds no matrix or vector. Save a MATLAB table with writetable, as CSV.")
    lengths = Counter(values.size for values in variables.values() if min(values.shape) == 1)
    labels = (
        values for name, values in variables.items() if name.lower() in (*_MATLAB_LABELS, "label", "labels", "class")
    )
    counts = [values.size for values in labels if min(values.shape) == 1][:1]
    counts = counts or sorted(set(max(variables.values(), key=np.size).shape), key=lambda count: -lengths[count])
    unfit = [name for name, values in variables.items() if counts[0] not in values.shape]
    notes += listed(f"Variables that are left out, as they do not have {counts[0]} rows", unfit)
    return [_with_so_many_rows(file, variables, count) for count in counts]


def _with_so_many_rows(file: Path, variables: dict[str, np.ndarray], count: int) -> Reading:
    parts = {name: each if len(each) == count else each.T for name, each in variables.items() if count in each.shape}
    titles = [
        f"{name}{at + 1}" if each.shape[1] > 1 else name for name, each in parts.items() for at in range(each.shape[1])
    ]

    def rows() -> Iterator[Sequence[object]]:
        return ([value for each in parts.values() for value in each[row].tolist()] for row in range(count))

    label = next((title for title in titles if title.lower() in _MATLAB_LABELS), "")
    return replace(_reading(file, "MATLAB", titles, rows), label=label)


def _matlab_variables(file: Path) -> dict[str, np.ndarray]:
    """Those of numbers or texts, each with two axes."""
    from scipy.io import matlab
    from scipy.sparse import issparse

    with _as_error(file, "MATLAB"), warnings.catch_warnings(action="ignore"), file.open("rb") as stream:
        if matlab.matfile_version(stream)[0] > 1:
            raise InputError(f"{file} is in MATLAB's format 7.3. Save it with the option -v7, or as CSV.")
        count = sum(np.prod(shape, dtype=float) for _, shape, _ in matlab.whosmat(stream))
        if count > _MOST_MATLAB_VALUES:
            raise InputError(
                f"{file} holds {count:,.0f} values, past the limit of {_MOST_MATLAB_VALUES:,}. "
                "Give the features as a .npy file."
            )
        stored = matlab.loadmat(stream)
    variables = {}
    for name, values in stored.items():
        values = values.toarray() if issparse(values) else values
        if not isinstance(values, np.ndarray) or not values.size or values.ndim > 2 or name.startswith("__"):
            continue
        if values.dtype == object and all(np.size(cell) <= 1 for cell in values.flat):  # a cell array
            values = np.array([np.ravel(cell)[0] if np.size(cell) else "" for cell in values.flat], object).reshape(
                values.shape
            )
        elif values.dtype.kind not in "biufU":
            continue
        variables[name] = values.reshape(len(values), -1)
    return variables
