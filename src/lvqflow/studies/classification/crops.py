"""The file of registered or resized images. They may not fit into memory, so they are written and read in parts."""

from dataclasses import dataclass, replace

import numpy as np

from lvqflow.core.faces import Sighting
from lvqflow.core.preprocessing import Cropping
from lvqflow.core.samples import Rows
from lvqflow.core.whites import Whites
from lvqflow.store import work_files

PIXELS = "pixels"


@dataclass(frozen=True)
class Crops:
    rows: Rows  # their digests are those of the crops' pixels
    cropping: Cropping
    eyes_given: bool
    whites: Whites
    sample: np.ndarray  # each one's row among the samples, which include the rejected
    eyes: np.ndarray  # (rows, 2, 2): where they are in its turned image, or NaN
    faces: np.ndarray  # how many its image shows
    sightings: np.ndarray  # each a Sighting as an array, or NaN
    sizes: np.ndarray  # the width and height of each face's image

    def take(self, rows: np.ndarray) -> "Crops":
        arrays = {name: values[rows] for name, values in vars(self).items() if isinstance(values, np.ndarray)}
        return replace(self, rows=self.rows.take(rows), **arrays)

    def sighting(self, row: int) -> Sighting | None:
        return None if np.isnan(self.sightings[row, 0]) else Sighting.from_array(self.sightings[row])


def read_pixels(path: str, rows: np.ndarray | list[int]) -> np.ndarray:
    with work_files.opened(path, Crops) as file:
        return file.array(PIXELS, rows)
