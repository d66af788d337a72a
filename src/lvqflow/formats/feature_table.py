"""Feature files of labelled samples."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from lvqflow.core.feature_table import FeatureTable
from lvqflow.core.preprocessing import Preprocessing
from lvqflow.core.samples import Rows
from lvqflow.formats.preprocessing import decode_preprocessing, encode_preprocessing
from lvqflow.store import hdf5
from lvqflow.store.atomic import StrPath
from lvqflow.store.codec import Content, Format


def _encode(table: FeatureTable) -> Content:
    rows = table.rows
    optional = {"split": rows.split, "digest": rows.digest}
    present = {name: values for name, values in optional.items() if values is not None}
    groups = {f"group {number}": values for number, values in enumerate(rows.groups.values())}
    arrays = {"X": table.X, "path": rows.path, "subject": rows.subject, "label": rows.label} | present | groups
    metadata = encode_preprocessing(table.preprocessing) | {
        "optional_arrays": list(present),  # so that a lost one shows as damage
        "groups": list(rows.groups),
        "has_subjects": rows.has_subjects,
        "feature_names": table.feature_names,
    }
    return Content(arrays, metadata)


def _decode_rows_1(file: hdf5.Reader) -> Rows:
    return Rows(path=file.array("path"), subject=file.array("subject"), label=file.array("label"))


def _decode_rows_2(file: hdf5.Reader) -> Rows:
    metadata = file.metadata()
    optional = {name: file.array(name) for name in metadata["optional_arrays"]}
    return replace(
        _decode_rows_1(file),
        split=optional.get("split"),
        digest=optional.get("digest"),
        groups={column: file.array(f"group {number}") for number, column in enumerate(metadata["groups"])},
        has_subjects=metadata["has_subjects"],
    )


def _decode(file: hdf5.Reader) -> FeatureTable:
    return FeatureTable(file.array("X"), _ROW_DECODERS[file.version](file), *_decode_origin(file))


def _decode_origin(file: hdf5.Reader) -> tuple[Preprocessing | None, list[str] | None]:
    metadata = file.metadata()
    return decode_preprocessing(metadata), metadata.get("feature_names")


FEATURE_TABLE = Format("features", _encode, {1: _decode, 2: _decode, 3: _decode})  # 3 adds to its preprocessing
_ROW_DECODERS = {1: _decode_rows_1, 2: _decode_rows_2, 3: _decode_rows_2}


def read_rows(path: StrPath) -> Rows:
    """A table without its features, which may be large."""
    with FEATURE_TABLE.opened(path) as file:
        return _ROW_DECODERS[file.version](file)


def read_origin(path: StrPath) -> tuple[Preprocessing | None, list[str] | None]:
    """Its preprocessing and the names of its features."""
    with FEATURE_TABLE.opened(path) as file:
        return _decode_origin(file)


def read_shape(path: StrPath) -> tuple[int, ...]:
    with FEATURE_TABLE.opened(path) as file:
        return file.shape("X")


def read_features(path: StrPath, rows: np.ndarray | None = None) -> np.ndarray:
    """As classifiers take them: in float32, unless they are stored in float64. No other rows are ever in memory."""
    with FEATURE_TABLE.opened(path) as file:
        kind = np.float64 if file.dtype("X") == np.float64 else np.float32
        return file.rows("X", np.arange(file.shape("X")[0]) if rows is None else rows, kind)


def write_in_blocks(path: StrPath, blocks: Iterable[np.ndarray], rows: Rows, preprocessing: Preprocessing) -> None:
    FEATURE_TABLE.write(path, FeatureTable(np.empty(0), rows, preprocessing), in_blocks={"X": blocks})
