"""New rows for a model, piece by piece, from a DataFrame or an array."""

import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from lvqflow.core.blocks import MappedRows
from lvqflow.core.errors import InputError, listed, refuse
from lvqflow.data.cells import Cells, FeaturePiece, FeatureReader, rows_at_once
from lvqflow.data.formats.records import Record
from lvqflow.data.formats.typed import as_cell
from lvqflow.data.longitudinal import filled
from lvqflow.data.numbers import LARGEST
from lvqflow.inference.tables.columns import ModelColumns, NewRows

if TYPE_CHECKING:
    from pandas import DataFrame, Series

_SOURCE = "The DataFrame"


def from_frame(
    columns: ModelColumns, frame: "DataFrame", carry: Sequence[str] = (), size: int = 0
) -> Iterator[NewRows]:
    """In pieces of so many rows, by default of a bounded number of cells."""
    titles, schema = [str(title).strip() for title in frame.columns], columns.schema
    positions, carried = columns.features_in(titles, _SOURCE), columns.to_carry_in(titles, carry, _SOURCE)
    if to_fill := columns.to_fill_in(titles):
        frame = _filled(frame, *to_fill)
    for name, position in zip(columns.names, positions, strict=True):
        if "None" in schema.categories.get(name, ()) and frame.iloc[:, position].isna().any():
            warnings.warn(
                f"{name} has gaps, and the category None, which pandas reads as a gap. To tell them apart, read the "
                "file with keep_default_na=False.",
                stacklevel=2,
            )
    reader, size = FeatureReader(columns.names, schema), size or rows_at_once(len(columns.names))
    for first in range(0, max(len(frame), 1), size):
        part, cells = frame.iloc[first : first + size], list[Cells]()
        for name, (_, values) in zip(columns.names, part.iloc[:, positions].items(), strict=True):
            is_plain = values.dtype.kind in "biuf" and name not in schema.categories and name not in schema.yes_no
            cells.append(values.to_numpy(float, na_value=np.nan) if is_plain else _as_cells(values))
        rows = NewRows.read(reader, cells, partial(_place, part.index))
        rows.carried.update({title: part.iloc[:, position].tolist() for title, position in carried.items()})
        yield rows


def as_numbers(columns: ModelColumns, frame: "DataFrame") -> "DataFrame":
    """As an estimator takes it: the model's columns alone, and in its order."""
    import pandas as pd

    [rows] = from_frame(columns, frame, size=max(len(frame), 1))
    refuse(list(rows.problems.values()))
    unknown = list(dict.fromkeys(f"{odd.feature} = {odd.text}" for odd in rows.features.unknown))
    for message in listed("Categories that training did not see, which count as gaps", unknown):
        warnings.warn(message, stacklevel=2)
    return pd.DataFrame(rows.features.X, frame.index, columns.names)


def from_array(columns: ModelColumns, X: np.ndarray, source: object = "The array") -> Iterator[NewRows]:
    """It has the features in the model's order, and a category as its number."""
    if X.ndim != 2 or X.shape[1] != len(columns.names) or X.dtype.kind not in "biuf":
        raise InputError(
            f"{source} holds {X.dtype} of shape {X.shape}, but the model takes rows of {len(columns.names):,} numbers."
        )
    rows, size = MappedRows(X) if isinstance(X, np.memmap) else X, rows_at_once(X.shape[1])
    cause = f"a value is infinite or past the limit of {LARGEST:g}. Write NaN for a missing value."
    for first in range(0, max(len(X), 1), size):
        block = np.array(rows[first : first + size], float)
        too_large = np.flatnonzero((np.abs(block) > LARGEST).any(axis=1))
        block[too_large] = np.nan
        problems = {row: f"{source}, row {first + row} (counted from 0): {cause}" for row in too_large.tolist()}
        yield NewRows(FeaturePiece(block, [], []), {}, problems)


def _as_cells(values: "Series") -> list[str]:
    return list(map(as_cell, values.astype(object).where(values.notna(), None)))


def _place(index: Sequence[object], row: int) -> str:
    return f"{_SOURCE}, index {index[row]}"


def _filled(frame: "DataFrame", subject: int, titles: dict[int, str]) -> "DataFrame":
    """A copy. Only the columns concerned go through the study's own filling."""
    positions = list(dict.fromkeys([subject, *titles]))
    cells = zip(*(_as_cells(frame.iloc[:, position]) for position in positions), strict=True)
    records = [Record(row, list(each)) for row, each in enumerate(cells)]
    own = {positions.index(position): title for position, title in titles.items()}
    records, frame = list(filled(lambda: records, 0, own, partial(_place, frame.index))), frame.copy(deep=False)
    for place in own:
        frame.isetitem(positions[place], [record.cells[place] for record in records])
    return frame
