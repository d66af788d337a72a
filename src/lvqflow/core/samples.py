"""What a source gives: labelled images."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Rows:
    """Who and what each sample shows. A sample's key is its row number.

    Attributes
    ----------
    path, subject, label : ndarray of str, shape (rows,)
        Without subjects, each distinct image is a subject of its own.

    Examples
    --------
    >>> import numpy as np
    >>> rows = Rows(np.array(["a.png", "b.png"]), np.array(["ann", "bo"]), np.array(["joy", "fear"]))
    >>> rows.take(np.array([1])).subject.tolist()
    ['bo']
    """

    path: np.ndarray
    subject: np.ndarray
    label: np.ndarray

    def __len__(self) -> int:
        return len(self.path)

    def take(self, rows: np.ndarray) -> "Rows":
        return Rows(self.path[rows], self.subject[rows], self.label[rows])


@dataclass(frozen=True)
class Samples:
    rows: Rows
    file: np.ndarray  # relative to the working directory
    digest: np.ndarray  # of each file's content
    eyes: np.ndarray | None  # (rows, 4): left x, left y, right x, right y
    notes: list[str]


@dataclass(frozen=True)
class Rejection:
    path: str
    reason: str
    subject: str
    label: str


@dataclass(frozen=True)
class Intake:
    """What happened to a data set on its way into the feature tables."""

    notes: list[str]
    rejected: list[Rejection]
