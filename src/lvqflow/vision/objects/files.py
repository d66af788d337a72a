"""Feature files and detector files of the life-long study."""

from collections.abc import Iterable

import numpy as np

from lvqflow.core.objects import ViewRows
from lvqflow.storage import hdf5
from lvqflow.storage.atomic import StrPath
from lvqflow.storage.feature_table import decode_whites
from lvqflow.storage.hdf5 import Content, Format
from lvqflow.vision.objects import VIEW_EXTRACTORS
from lvqflow.vision.objects.base import ChosenParts, Detectors, ObjectTable
from lvqflow.vision.objects.parts import ColourAndParts


def _decode_detectors_1(file: hdf5.Reader) -> Detectors:
    return decode_detectors(file.metadata(), vectors=file.array("detectors"), thresholds=file.array("thresholds"))


def _encode_parts(parts: ChosenParts) -> Content:
    arrays = {"detectors": parts.detectors.vectors, "thresholds": parts.detectors.thresholds, "patches": parts.patches}
    return Content(arrays, encode_detectors(parts.detectors))


def _decode_parts_1(file: hdf5.Reader) -> ChosenParts:
    return ChosenParts(_decode_detectors_1(file), file.array("patches"))


def _encode_table(table: ObjectTable) -> Content:
    rows, detectors = table.rows, table.detectors
    arrays = {"X": table.X, "T": rows.T, "path": rows.path, "object": rows.object, "training": rows.training}
    metadata: dict[str, object] = {"categories": rows.categories, "groups": rows.groups, "notes": rows.notes}
    if not detectors:
        return Content(arrays, metadata | {"extractor": None, "feature_names": table.feature_names})
    arrays |= {"detectors": detectors.vectors, "thresholds": detectors.thresholds}
    return Content(arrays, metadata | encode_detectors(detectors))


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


def _decode_table_3(file: hdf5.Reader) -> ObjectTable:
    if file.metadata()["extractor"]:
        return _decode_table_1(file)
    return ObjectTable(file.array("X"), _decode_rows_1(file), None, file.metadata()["feature_names"])


# Version 2 only names its extractor. Version 3 has its white level, and a table may have no extractor.
CHOSEN_PARTS = Format("detectors", _encode_parts, dict.fromkeys((1, 2, 3), _decode_parts_1))
OBJECT_TABLE = Format("object features", _encode_table, {1: _decode_table_1, 2: _decode_table_1, 3: _decode_table_3})


def read_view_rows(path: StrPath) -> ViewRows:
    """A table without its features, which may be large."""
    with OBJECT_TABLE.opened(path) as file:
        return _decode_rows_1(file)


def write_in_blocks(path: StrPath, blocks: Iterable[np.ndarray], rows: ViewRows, detectors: Detectors) -> None:
    OBJECT_TABLE.write(path, ObjectTable(np.empty(0), rows, detectors), in_blocks={"X": blocks})


def encode_detectors(detectors: Detectors) -> dict[str, object]:
    """All but their arrays."""
    extractor = detectors.extractor
    return {"extractor": extractor.preset, "features": extractor.settings(), "whites": list(detectors.whites)}


def decode_detectors(stored: hdf5.Metadata, vectors: np.ndarray, thresholds: np.ndarray) -> Detectors:
    """Version 1 has only colour and parts."""
    extractor = VIEW_EXTRACTORS[stored.get("extractor", ColourAndParts.preset)].restored(stored["features"])
    return Detectors(extractor, vectors, thresholds, decode_whites(stored))
