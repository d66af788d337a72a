"""A trained network's prototypes, each by the training images that lie nearest to it."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from lvqflow.classifiers.deep.model import NO_ROW, DeepModel, prototype_name
from lvqflow.report.comparison_results import DatasetResults
from lvqflow.report.pictures import embedded

_MOST_PROTOTYPES = 60


class Neighbour(NamedTuple):
    picture: str | None
    path: str
    other_label: str  # empty if it has the prototype's


class ShownPrototype(NamedTuple):
    name: str
    wins: int
    portrait: str | None
    nearest: list[Neighbour]


class ShownGallery(NamedTuple):
    prototypes: list[ShownPrototype]
    total: int
    kept_pass: int
    passes: int


def gallery_of(results: DatasetResults) -> ShownGallery | None:
    trained = next(iter(results.models.values()), None)
    if not trained or not isinstance(model := trained.model, DeepModel):
        return None
    gallery, shown = model.gallery, []
    for c, k in islice(np.ndindex(gallery.wins.shape), _MOST_PROTOTYPES):
        label, rows = trained.classes[c], results.rows.take(gallery.nearest[c, k][gallery.nearest[c, k] != NO_ROW])
        paths, portrait = rows.path.tolist(), gallery.portraits[c, k]
        pictures: list[str | None] = [None] * len(paths)
        if results.photographs and paths:
            pictures = list(map(embedded, results.photographs(paths)))
        nearest = list(map(Neighbour, pictures, paths, np.where(rows.label == label, "", rows.label).tolist()))
        mean = embedded(portrait) if results.photographs and portrait.any() else None
        shown.append(ShownPrototype(prototype_name(label, k), int(gallery.wins[c, k]), mean, nearest))
    return ShownGallery(shown, gallery.wins.size, model.kept_pass, len(model.accuracies))
