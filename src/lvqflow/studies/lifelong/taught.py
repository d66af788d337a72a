"""Keeping a model of the workflow that `lvqflow teach` has changed, before its job replaces it."""

import csv
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from lvqflow.core.errors import InputError
from lvqflow.runtime.call import Files
from lvqflow.store.atomic import lock_of


def keep_taught_model(outputs: Files, untouched: Mapping[str, bool | None]) -> str:
    if "model" not in outputs:
        return ""
    model = Path(str(outputs["model"]))
    if not model.exists() or untouched[str(model)]:
        return ""
    with lock_of(model):
        objects = _objects_learned(model)
        if objects is None:
            return ""
        if untouched[str(model)] is None and objects == _objects_in_stream(model.parent.with_name("curves.tsv")):
            return ""
        names = (model.with_suffix(f".taught-{number}.h5") for number in count(1))
        kept = model.rename(next(name for name in names if not name.exists()))
    return f"{model} is being rebuilt, but has changed since the workflow wrote it. The taught model is kept as {kept}."


def _objects_learned(model: Path) -> int | None:
    """None if the file is damaged."""
    from lvqflow.formats.categoriser import CATEGORISER

    try:
        return CATEGORISER.read(model).learner.epoch
    except InputError:
        return None


def _objects_in_stream(curves: Path) -> int | None:
    """How many objects an untaught model has learned, for results that have no receipts."""
    try:
        with curves.open(encoding="utf-8", newline="") as file:
            return max(int(row["epoch"]) for row in csv.DictReader(file, delimiter="\t"))
    except (OSError, KeyError, TypeError, ValueError, csv.Error):
        return None
