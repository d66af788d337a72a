"""Faces listed in a table: path, subject, label and perhaps the eyes."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lvqflow.core.errors import InputError
from lvqflow.sources.samples import FaceSet, Sample
from lvqflow.sources.table import Row, empty_cells, missing_image, read_table, unused_columns

EYE_COLUMNS = ("left_eye_x", "left_eye_y", "right_eye_x", "right_eye_y")
_NOT_GIVEN = ("", "na", "nan", "n/a")


def read_manifest(dataset: Mapping[str, Any]) -> FaceSet:
    required = ("path", "label") if dataset["no_subjects"] else ("path", "subject", "label")
    table = read_table(Path(dataset["path"]), required)
    faces = FaceSet([], unused_columns(table, (*required, *EYE_COLUMNS)), empty_cells(table.rows, required))
    if 0 < len(absent := [column for column in EYE_COLUMNS if column not in table.titles]) < len(EYE_COLUMNS):
        raise InputError(f"{dataset['path']} has eye columns, but not {', '.join(absent)}. Give all four, or none.")
    # 1,250 could be a thousand and more, unless other cells show that the comma is a decimal one.
    decimal_commas = any(
        re.fullmatch(r"\d+,(\d\d?|\d{4,})|\d{3,},\d+", row[c]) for row in table.rows for c in EYE_COLUMNS
    )
    for row in table.rows:
        path, file = row.image()
        faces.samples.append(Sample(path, str(file), row["subject"], row["label"], row.place))
        faces.problems += missing_image(row)
        try:
            faces.samples[-1].eyes = _eyes(row, decimal_commas)
        except InputError as error:
            faces.problems.append(str(error))
    return faces


def _eyes(row: Row, decimal_commas: bool) -> list[float] | None:
    if all(row[column].lower() in _NOT_GIVEN for column in EYE_COLUMNS):
        return None
    for column in EYE_COLUMNS:
        text = row[column]
        if not re.fullmatch(r"[+-]?\d+([.,]\d*)?([eE][+-]?\d{1,2})?", text):
            raise InputError(f"{row.place}: {column} is {text!r}. Give all four eye positions in pixels, or none.")
        if re.fullmatch(r"[1-9],\d{3}", text) or (re.fullmatch(r"\d\d,\d{3}", text) and not decimal_commas):
            raise InputError(f"{row.place}: the comma in {text!r} is ambiguous. Write {column} with a point, or none.")
    return [float(row[column].replace(",", ".")) for column in EYE_COLUMNS]
