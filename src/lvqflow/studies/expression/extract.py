"""One feature set for all registered faces."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from lvqflow.features.faces import face_features
from lvqflow.runtime.cache import Cache
from lvqflow.runtime.extraction import cached_blocks
from lvqflow.runtime.workers import Workers
from lvqflow.store import hdf5


def extract_features(crops: str, features: str, entry: Mapping[str, Any], workers: Workers) -> None:
    table, metadata = hdf5.read(crops, "crops", ("path", "subject", "label", "digest"))
    settings = {key: value for key, value in entry.items() if key not in ("name", "preset")}
    store, keys = Cache("features", face_features, settings), table.pop("digest").tolist()
    load = partial(hdf5.read_rows, crops, "crops", "crops")
    preprocessing = {
        "registration": metadata["registration"],
        "eyes_given": metadata["eyes_given"],
        "features": settings,
    }
    with hdf5.create(features, "features", preprocessing) as file:
        for block in cached_blocks(store, workers, partial(_record, settings), keys, lambda rows: list(load(rows))):
            hdf5.append(file, "X", block["X"])
        for name, values in table.items():
            hdf5.put(file, name, values)


def _record(settings: Mapping[str, Any], crop: Any) -> dict[str, Any]:
    return {"X": face_features(crop, settings)}
