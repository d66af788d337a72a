"""A data set of objects as one checked table of views."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lvqflow.core.errors import refuse
from lvqflow.sources.objects import category_name, read_objects
from lvqflow.store import hdf5

log = logging.getLogger(__name__)


def index_objects(views: str, dataset: Mapping[str, Any], colours: Sequence[str], seed: int) -> None:
    objects = read_objects(dataset, seed)
    refuse(objects.problems)
    colours = [category_name(colour) for colour in colours]
    if absent := [colour for colour in colours if colour not in objects.categories]:
        objects.notes.append(f"lifelong.colours names {', '.join(absent)}, which the labels table does not have.")
    for note in objects.notes:
        log.warning(note)
    arrays = {
        column: [getattr(view, column) for view in objects.views] for column in ("path", "file", "object", "digest")
    }
    arrays["training"] = [objects.training[view.object] for view in objects.views]
    T = np.array([objects.targets[view.object] for view in objects.views], np.int8)
    groups = ["colour" if category in colours else "shape" for category in objects.categories]
    hdf5.write(
        views, "views", {**arrays, "T": T}, {"categories": objects.categories, "groups": groups, "notes": objects.notes}
    )
