"""Colour and parts features for all views."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lvqflow.core.fingerprint import bytes_digest
from lvqflow.features.objects import view_features
from lvqflow.imaging.views import read_view
from lvqflow.runtime.cache import Cache
from lvqflow.runtime.extraction import cached_blocks
from lvqflow.runtime.workers import Workers
from lvqflow.store import hdf5
from lvqflow.store.digests import require_unchanged


def extract_views(views: str, detectors: str, features: str, workers: Workers) -> None:
    table, metadata = hdf5.read(views, "views")
    parts, made_with = hdf5.read(detectors, "detectors", ("detectors", "thresholds"))
    settings, keys, files = made_with["features"], table.pop("digest").tolist(), table.pop("file")

    def tasks(rows: list[int]) -> list[tuple[str, str]]:
        return [(str(Path(files[row]).absolute()), keys[row]) for row in rows]

    store = Cache("responses", _record, [settings, bytes_digest(parts["detectors"].tobytes())])
    with hdf5.create(features, "object features", metadata | made_with) as file:
        for block in cached_blocks(store, workers, partial(_record, settings, parts["detectors"]), keys, tasks):
            hdf5.append(file, "X", block["X"])
        for name, values in (table | parts).items():
            hdf5.put(file, name, values)


def _record(settings: Mapping[str, Any], detectors: np.ndarray, task: tuple[str, str]) -> dict[str, np.ndarray]:
    pixels = read_view(task[0], settings["size"])
    require_unchanged(*task)
    return {"X": view_features(pixels, detectors, settings)}
