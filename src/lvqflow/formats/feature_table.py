"""Feature files of labelled images."""

from collections.abc import Iterable

import numpy as np

from lvqflow.core.feature_table import FeatureTable
from lvqflow.core.preprocessing import Preprocessing, Registration
from lvqflow.core.samples import Rows
from lvqflow.store import hdf5
from lvqflow.store.atomic import StrPath
from lvqflow.store.codec import Content, Format


def encode_preprocessing(preprocessing: Preprocessing) -> dict[str, object]:
    stored: dict[str, object] = {
        "registration": preprocessing.registration.as_config(),
        "eyes_given": preprocessing.eyes_given,
        "features": preprocessing.extractor_settings,
    }
    if preprocessing.extractor:
        stored["extractor"] = preprocessing.extractor
    return stored


def decode_preprocessing_1(stored: hdf5.Metadata) -> Preprocessing:
    registration = Registration.restored(stored["registration"])
    return Preprocessing(registration, stored["eyes_given"], stored.get("extractor"), stored["features"])


def _encode(table: FeatureTable) -> Content:
    arrays = {"X": table.X, "path": table.rows.path, "subject": table.rows.subject, "label": table.rows.label}
    return Content(arrays, encode_preprocessing(table.preprocessing))


def _decode_rows_1(file: hdf5.Reader) -> Rows:
    return Rows(path=file.array("path"), subject=file.array("subject"), label=file.array("label"))


def _decode_1(file: hdf5.Reader) -> FeatureTable:
    return FeatureTable(file.array("X"), _decode_rows_1(file), decode_preprocessing_1(file.metadata()))


FEATURE_TABLE = Format("features", _encode, {1: _decode_1})
_ROW_DECODERS = {1: _decode_rows_1}
_PREPROCESSING_DECODERS = {1: decode_preprocessing_1}


def read_rows(path: StrPath) -> Rows:
    """A table without its features, which may be large."""
    with FEATURE_TABLE.opened(path) as file:
        return _ROW_DECODERS[file.version](file)


def read_preprocessing(path: StrPath) -> Preprocessing:
    with FEATURE_TABLE.opened(path) as file:
        return _PREPROCESSING_DECODERS[file.version](file.metadata())


def read_shape(path: StrPath) -> tuple[int, ...]:
    with FEATURE_TABLE.opened(path) as file:
        return file.shape("X")


def read_features(path: StrPath) -> np.ndarray:
    """In float32, as classifiers take them."""
    with FEATURE_TABLE.opened(path) as file:
        return file.array("X").astype(np.float32, copy=False)


def write_in_blocks(path: StrPath, blocks: Iterable[np.ndarray], rows: Rows, preprocessing: Preprocessing) -> None:
    FEATURE_TABLE.write(path, FeatureTable(np.empty(0), rows, preprocessing), in_blocks={"X": blocks})
