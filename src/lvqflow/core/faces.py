"""What is known of the face that a crop shows."""

from dataclasses import astuple, dataclass
from typing import Self

import numpy as np

LEAST_SCORE, SURE_SCORE = 0.2, 0.6  # of the detector; between them, a face is used and flagged
NO_FACE = "no face found"
NO_EYES, NO_SIGHTING = np.full((2, 2), np.nan), np.full(6, np.nan)


@dataclass(frozen=True)
class Sighting:
    """A row of faces.tsv, without the path. The box is in the image as given, and ends before `right` and `bottom`."""

    left: int
    top: int
    right: int
    bottom: int
    turn: int  # the degrees by which the image was turned anticlockwise
    face_score: float

    @classmethod
    def from_array(cls, values: np.ndarray) -> Self:
        left, top, right, bottom, turn = map(int, values[:-1])
        return cls(left, top, right, bottom, turn, float(values[-1]))

    def as_array(self) -> np.ndarray:
        return np.array(astuple(self), float)

    @property
    def doubtful(self) -> bool:
        return self.face_score < SURE_SCORE

    def cells(self) -> dict[str, object]:
        return {**vars(self), "doubtful": self.doubtful}


SIGHTING_COLUMNS = tuple(Sighting(0, 0, 0, 0, 0, 0).cells())
