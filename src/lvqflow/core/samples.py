"""Labelled samples on their way through a study: as a layout lists them, with their features, and split."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from lvqflow.core.blocks import Table
from lvqflow.core.errors import InputError
from lvqflow.core.preprocessing import Preprocessing

TRAIN, VALIDATION, TEST = "train", "validation", "test"

WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")


@dataclass(frozen=True)
class Rows:
    """Who and what each sample shows. A sample's key is its row number.

    Attributes
    ----------
    path, subject, label : ndarray of str, shape (rows,)
        Without subjects, each image or row is a subject of its own, together with its copies. A protocol sees
        subjects that share copies as one.
    split : ndarray of str, or None
        The data set's own split, if it has one: "train", "validation" or "test".
    groups : dict of ndarrays of str
        The columns that the data set's `breakdown` names.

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
    split: np.ndarray | None = None
    groups: dict[str, np.ndarray] = field(default_factory=dict)
    digest: np.ndarray | None = None  # the same for copies of one picture, or of one row of numbers
    has_subjects: bool = True
    family: np.ndarray | None = None  # a number that copies and near copies share, within one data set

    def __len__(self) -> int:
        return len(self.path)

    def take(self, rows: np.ndarray) -> "Rows":
        return Rows(
            self.path[rows],
            self.subject[rows],
            self.label[rows],
            split=None if self.split is None else self.split[rows],
            groups={column: values[rows] for column, values in self.groups.items()},
            digest=None if self.digest is None else self.digest[rows],
            has_subjects=self.has_subjects,
            family=None if self.family is None else self.family[rows],
        )

    def are_given_for_testing(self) -> np.ndarray:
        """Per row, whether the data set's own split tests it."""
        return np.zeros(len(self), bool) if self.split is None else self.split == tested_side(self.split)

    def copied_from(self, others: "Rows") -> np.ndarray:
        """Per row, whether it is a copy or a near copy of one of the others, which are of the same data set."""
        if self.family is None or others.family is None:
            return np.zeros(len(self), bool)
        return np.isin(self.family, others.family)

    def with_copies_joined(self) -> "Rows":
        """Subjects that share copies take the name of the first."""
        if self.family is None or (self.subject == self.subject[copy_of := first_alike(self.family)]).all():
            return self
        rows = np.arange(len(self))
        first = joined(len(self), np.tile(rows, 2), np.concatenate([copy_of, first_alike(self.subject)]))
        return replace(self, subject=self.subject[first])


def tested_side(splits: Container[str]) -> str:
    """Of a given split. Nothing is tuned on validation rows, so they can stand in where there are no test rows."""
    return VALIDATION if TEST not in splits and VALIDATION in splits else TEST


def first_alike(values: np.ndarray) -> np.ndarray:
    """For each value, the place of the first that equals it."""
    _, first, kind = np.unique(values, return_index=True, return_inverse=True)
    return first[kind]


def joined(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each of so many things, the lowest number that these pairs connect it with."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return first_alike(connected_components(links, directed=False)[1])


@dataclass(frozen=True)
class Placement:
    """Where a face's eyes are, in the image as it is given."""

    eyes: list[float]  # left x, left y, right x, right y; the left one is on the left once the face is upright
    turn: int = 0  # the degrees, anticlockwise, that make it so

    def turned(self, width: int, height: int) -> np.ndarray:
        """As rows of (x, y), in an image of this size once it is turned."""
        eyes = np.reshape(self.eyes, (2, 2)).astype(float)
        for _ in range(self.turn // 90):
            eyes, width, height = np.column_stack([eyes[:, 1], width - 1 - eyes[:, 0]]), height, width
        return eyes

    @classmethod
    def before_turning(cls, eyes: np.ndarray, turn: int, width: int, height: int) -> "Placement":
        """The reverse. The size is that of the image as it is given."""
        size = (height, width) if turn % 180 else (width, height)
        return cls(cls(eyes.ravel().tolist(), -turn % 360).turned(*size).ravel().tolist(), turn)


@dataclass(frozen=True)
class Samples:
    rows: Rows
    file: np.ndarray  # relative to the working directory
    digest: np.ndarray  # of each file's content
    eyes: np.ndarray | None  # (rows, 4): left x, left y, right x, right y
    notes: list[str]
    pixels: np.ndarray | None = None  # (rows, height, width), where a table holds the images in place of files
    placed: dict[str, Placement] = field(default_factory=dict)  # by path: the eyes that the user's corrections give
    excluded: int = 0  # by those

    def image(self, row: int) -> str | np.ndarray:
        """Its pixels, or else a path that any worker finds."""
        return str(Path(self.file[row]).absolute()) if self.pixels is None else self.pixels[row]


@dataclass(frozen=True)
class Rejection:
    path: str
    reason: str
    subject: str
    label: str


@dataclass(frozen=True)
class Doubt:
    """An image that is used, but whose crop may show the wrong thing."""

    path: str
    remark: str
    placement: Placement | None = None


@dataclass(frozen=True)
class Intake:
    """What happened to a data set on its way into the feature tables."""

    notes: list[str]
    rejected: list[Rejection]
    unlike_scales: bool = False  # a few columns of a table would decide every distance
    doubts: list[Doubt] = field(default_factory=list)
    treatment: list[str] = field(default_factory=list)  # sentences for the methods paragraph
    corrected: list[Doubt] = field(default_factory=list)


@dataclass(frozen=True)
class TableSchema:
    """How the cells of a user's table became numbers. Its models keep this, to read new tables in the same way.

    The fields' names are part of the formats of feature files and models.
    """

    categories: dict[str, list[str]] = field(default_factory=dict)  # by feature; X holds a category's place in its list
    yes_no: list[str] = field(default_factory=list)  # the features whose words count as 1 and 0
    checkboxes: list[str] = field(default_factory=list)  # those of them in which an empty cell is a no
    exact_titles: list[str] = field(default_factory=list)  # those that only letter case told from another column
    filled: list[str] = field(default_factory=list)  # the columns whose gaps take their subject's value
    renamed: dict[str, str] = field(default_factory=dict)  # labels
    missing: list[str] = field(default_factory=list)  # further ways to write a gap
    detection_limits: str | None = None
    roles: dict[str, str] = field(default_factory=dict)  # the titles of the id, the subject and the label
    identifiers: list[str] = field(default_factory=list)  # of further columns that name a row
    width: int = 0  # the number of all its columns

    def category_columns(self, names: Sequence[str] | None) -> tuple[int, ...]:
        return tuple(column for column, name in enumerate(names or ()) if name in self.categories)


@dataclass(frozen=True)
class FeatureTable:
    X: Table  # (rows, features)
    rows: Rows
    preprocessing: Preprocessing | None  # None for a user's own numbers
    feature_names: list[str] | None = None
    schema: TableSchema = field(default_factory=TableSchema)


@dataclass(frozen=True)
class Split:
    """The rows that one model trains on, and those that it is tested on.

    Parameters
    ----------
    train, test : ndarray of int
        Row numbers. No subject may be on both sides. A row may be on neither.

    Examples
    --------
    >>> import numpy as np
    >>> Split.testing(np.array([False, True, False]))
    Split(train=array([0, 2]), test=array([1]))
    """

    train: np.ndarray
    test: np.ndarray

    @classmethod
    def testing(cls, tested: np.ndarray) -> "Split":
        """Test on the rows where `tested` is true, and train on all others."""
        if np.asarray(tested).dtype != bool:
            raise InputError("Split.testing takes true or false for each row. For row numbers, use Split(train, test).")
        return cls(train=np.flatnonzero(np.logical_not(tested)), test=np.flatnonzero(tested))


def subject_folds(subjects: np.ndarray, labels: np.ndarray, folds: int, seed: int | list[int]) -> np.ndarray:
    """Each sample's fold. There must be at least as many subjects as folds.

    Subjects, the weightiest first, go to the fold that holds the least of their classes so far.
    """
    subject_of = np.unique(subjects, return_inverse=True)[1]
    label_of = np.unique(labels, return_inverse=True)[1]
    counts = np.zeros((subject_of.max() + 1, label_of.max() + 1))
    np.add.at(counts, (subject_of, label_of), 1)
    shares = counts / counts.sum(axis=0)

    shuffled = np.random.default_rng(seed).permutation(len(shares))
    # The weight is rounded to a power of two, which leaves the seed a say among subjects of about one size.
    weights = np.ceil(np.log2(counts.sum(axis=1)[shuffled]))
    held, sizes = np.zeros((folds, shares.shape[1])), np.zeros(folds)
    fold_of = np.empty(len(shares), np.int64)
    for subject in shuffled[np.argsort(-weights, kind="stable")]:
        overlaps = (held * shares[subject]).sum(axis=1).round(12)
        fold = np.lexsort((sizes, overlaps))[0]  # a tie goes to the smaller fold
        fold_of[subject] = fold
        held[fold] += shares[subject]
        sizes[fold] += counts[subject].sum()
    return fold_of[subject_of]


def held_out_by_subject(subjects: np.ndarray, labels: np.ndarray, most: int, seed: int) -> list[np.ndarray]:
    """For each of at most so many folds, which samples it holds out."""
    count = min(most, len(np.unique(subjects)))
    fold_of = subject_folds(subjects, labels, count, seed)
    return [fold_of == fold for fold in range(count)]


def label_values(classes: np.ndarray) -> np.ndarray:
    """Whole numbers or booleans, if all of these distinct labels are."""
    texts = [re.sub(r"\.0+$", "", str(label)).lower() for label in classes]
    if len(set(texts)) == len(texts) and all(map(WHOLE_NUMBER.fullmatch, texts)):
        return np.array(texts).astype(int)
    if sorted(texts) == ["false", "true"]:
        return np.array(texts) == "true"
    return classes
