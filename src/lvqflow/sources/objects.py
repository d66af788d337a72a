"""A data set of objects as its reader finds it, with all that is wrong with it."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from lvqflow.core.fingerprint import digest
from lvqflow.core.objects import COLOUR, SHAPE, ViewRows, Views


@dataclass
class View:
    path: str
    file: str
    object: str
    place: str
    digest: str = ""
    mask: str = ""
    mask_digest: str = ""


@dataclass
class ObjectSet:
    views: list[View] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)  # sorted
    targets: dict[str, list[int]] = field(default_factory=dict)  # per object, one per category
    training: dict[str, bool] = field(default_factory=dict)  # per object
    split_is_drawn: bool = False
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def content(self) -> str:
        """A digest of the tables and of every file."""
        views = [(view.path, view.file, view.object, view.digest, view.mask, view.mask_digest) for view in self.views]
        return digest(views, self.categories, self.targets, self.training, self.notes)

    def as_views(self, colours: Collection[str]) -> Views:
        """Once it is checked. Every category but the colours counts as shape."""
        rows = ViewRows(
            path=np.array([view.path for view in self.views]),
            object=np.array([view.object for view in self.views]),
            training=np.array([self.training[view.object] for view in self.views]),
            T=np.array([self.targets[view.object] for view in self.views], np.int8),
            categories=self.categories,
            groups=[COLOUR if category in colours else SHAPE for category in self.categories],
            notes=self.notes,
        )
        files = [(view.file, view.digest, view.mask, view.mask_digest) for view in self.views]
        return Views(rows, *(np.array(column) for column in zip(*files, strict=True)))
