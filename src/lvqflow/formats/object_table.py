"""Feature files and detector files of the life-long study."""

from collections.abc import Iterable

import numpy as np

from lvqflow.core.objects import ViewRows
from lvqflow.extractors.object_table import ChosenParts, Detectors, ObjectTable
from lvqflow.formats.view_extractor import decode_detectors, encode_detectors
from lvqflow.store import hdf5
from lvqflow.store.atomic import StrPath
from lvqflow.store.codec import Content, Format


def _decode_detectors_1(file: hdf5.Reader) -> Detectors:
    return decode_detectors(file.metadata(), vectors=file.array("detectors"), thresholds=file.array("thresholds"))


def _encode_parts(parts: ChosenParts) -> Content:
    arrays = {"detectors": parts.detectors.vectors, "thresholds": parts.detectors.thresholds, "patches": parts.patches}
    return Content(arrays, encode_detectors(parts.detectors))


def _decode_parts_1(file: hdf5.Reader) -> ChosenParts:
    return ChosenParts(_decode_detectors_1(file), file.array("patches"))


def _encode_table(table: ObjectTable) -> Content:
    rows, detectors = table.rows, table.detectors
    arrays = {
        "X": table.X,
        "T": rows.T,
        "path": rows.path,
        "object": rows.object,
        "training": rows.training,
        "detectors": detectors.vectors,
        "thresholds": detectors.thresholds,
    }
    metadata = {
        "categories": rows.categories,
        "groups": rows.groups,
        "notes": rows.notes,
        **encode_detectors(detectors),
    }
    return Content(arrays, metadata)


def _decode_rows_1(file: hdf5.Reader) -> ViewRows:
    metadata = file.metadata()
    return ViewRows(
        path=file.array("path"),
        object=file.array("object"),
        training=file.array("training"),
        T=file.array("T"),
        categories=metadata["categories"],
        groups=metadata["groups"],
        notes=metadata["notes"],
    )


def _decode_table_1(file: hdf5.Reader) -> ObjectTable:
    return ObjectTable(file.array("X"), _decode_rows_1(file), _decode_detectors_1(file))


# Version 2 only names its extractor, and version 3 its white level.
CHOSEN_PARTS = Format("detectors", _encode_parts, dict.fromkeys((1, 2, 3), _decode_parts_1))
OBJECT_TABLE = Format("object features", _encode_table, dict.fromkeys((1, 2, 3), _decode_table_1))
_ROW_DECODERS = dict.fromkeys((1, 2, 3), _decode_rows_1)


def read_view_rows(path: StrPath) -> ViewRows:
    """A table without its features, which may be large."""
    with OBJECT_TABLE.opened(path) as file:
        return _ROW_DECODERS[file.version](file)


def write_in_blocks(path: StrPath, blocks: Iterable[np.ndarray], rows: ViewRows, detectors: Detectors) -> None:
    OBJECT_TABLE.write(path, ObjectTable(np.empty(0), rows, detectors), in_blocks={"X": blocks})
