"""Feature files of labelled samples, and how they and models record the way from an image to its features."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from lvqflow.core.blocks import Blocks, whole
from lvqflow.core.crew import Crew
from lvqflow.core.preprocessing import EARLIER_WHITES, UNNAMED, Cropping, Preprocessing, Registration, Resizing, Whites
from lvqflow.core.samples import FeatureTable, Rows, TableSchema
from lvqflow.storage import hdf5
from lvqflow.storage.atomic import StrPath
from lvqflow.storage.hdf5 import Content, Format
from lvqflow.storage.stored_rows import stored_blocks


def _encode(table: FeatureTable) -> Content:
    rows = table.rows
    optional = {"split": rows.split, "digest": rows.digest, "family": rows.family}
    present = {name: values for name, values in optional.items() if values is not None}
    groups = {f"group {number}": values for number, values in enumerate(rows.groups.values())}
    arrays = {"X": whole(table.X), "path": rows.path, "subject": rows.subject, "label": rows.label} | present | groups
    metadata = encode_preprocessing(table.preprocessing) | {
        "optional_arrays": list(present),  # so that a lost one shows as damage
        "groups": list(rows.groups),
        "has_subjects": rows.has_subjects,
        "feature_names": table.feature_names,
        "schema": encode_schema(table.schema),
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
        family=optional.get("family"),
        groups={column: file.array(f"group {number}") for number, column in enumerate(metadata["groups"])},
        has_subjects=metadata["has_subjects"],
    )


def _decode(file: hdf5.Reader) -> FeatureTable:
    return FeatureTable(
        file.array("X"), _ROW_DECODERS[file.version](file), *_decode_origin(file), decode_schema(file.metadata())
    )


def _decode_origin(file: hdf5.Reader) -> tuple[Preprocessing | None, list[str] | None]:
    metadata = file.metadata()
    return decode_preprocessing(metadata), metadata.get("feature_names")


FEATURE_TABLE = Format("features", _encode, {1: _decode, 2: _decode, 3: _decode})
_ROW_DECODERS = {1: _decode_rows_1, 2: _decode_rows_2, 3: _decode_rows_2}


def read_rows(path: StrPath) -> Rows:
    """A table without its features, which may be large."""
    with FEATURE_TABLE.opened(path) as file:
        return _ROW_DECODERS[file.version](file)


def read_origin(path: StrPath) -> tuple[Preprocessing | None, list[str] | None]:
    """Its preprocessing and the names of its features."""
    with FEATURE_TABLE.opened(path) as file:
        return _decode_origin(file)


def read_schema(path: StrPath) -> TableSchema:
    with FEATURE_TABLE.opened(path) as file:
        return decode_schema(file.metadata())


def read_category_columns(path: StrPath) -> tuple[int, ...]:
    with FEATURE_TABLE.opened(path) as file:
        metadata = file.metadata()
    return decode_schema(metadata).category_columns(metadata.get("feature_names"))


def read_shape(path: StrPath) -> tuple[int, ...]:
    with FEATURE_TABLE.opened(path) as file:
        return file.shape("X")


def open_features(path: StrPath, crew: Crew | None = None) -> Blocks:
    with FEATURE_TABLE.opened(path) as file:
        return stored_blocks(path, file, "X", crew or Crew())


def write_in_blocks(
    path: StrPath, blocks: Iterable[np.ndarray], rows: Rows, preprocessing: Preprocessing | None
) -> None:
    FEATURE_TABLE.write(path, FeatureTable(np.empty(0), rows, preprocessing), in_blocks={"X": blocks})


def encode_schema(schema: TableSchema) -> dict[str, object]:
    """Of its fields, only those that say something."""
    return {name: value for name, value in vars(schema).items() if value}


def decode_schema(metadata: hdf5.Metadata) -> TableSchema:
    """Versions 1 and 2 have none."""
    return TableSchema(**metadata.get("schema", {}))


def encode_preprocessing(preprocessing: Preprocessing | None) -> dict[str, object]:
    if preprocessing is None:
        return {}
    step = "resizing" if isinstance(preprocessing.cropping, Resizing) else "registration"
    return {
        step: preprocessing.cropping.as_config(),
        "eyes_given": preprocessing.eyes_given,
        "extractor": preprocessing.extractor,
        "features": preprocessing.extractor_settings,
        "whites": list(preprocessing.whites),
    }


def decode_preprocessing(stored: hdf5.Metadata) -> Preprocessing | None:
    """Of versions 1 and 2. The first has no resizing."""
    cropping: Cropping
    if "registration" in stored:
        cropping = Registration.restored(stored["registration"])
    elif "resizing" in stored:
        cropping = Resizing.restored(stored["resizing"])
    else:
        return None
    extractor = stored.get("extractor", UNNAMED)
    return Preprocessing(cropping, stored["eyes_given"], extractor, stored["features"], decode_whites(stored))


def decode_whites(stored: hdf5.Metadata) -> Whites:
    return tuple(stored.get("whites", EARLIER_WHITES))
