"""From a feature table to what its classifiers share: the splits, and the Gram matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lvqflow.core.errors import InputError, listed, refuse
from lvqflow.core.samples import Rows, Split
from lvqflow.data.leaks import copies_across_subjects
from lvqflow.evaluation.protocols import AnyProtocol, Protocol
from lvqflow.lvq.gram import gram_is_smaller, gram_matrix, resolves_distances
from lvqflow.storage import work_files
from lvqflow.storage.feature_table import read_features, read_rows, read_shape

_KEPT = "Without its rejected images, and with copies counted once, the data set"


def make_splits(table: str, splits: str, protocol: AnyProtocol, planned: int, seed: int) -> None:
    """If all of a subject's images were rejected, fewer may be left than were planned. The last are then empty."""
    made = usable_splits(protocol, read_rows(table), seed)
    if len(made) > planned:
        raise InputError(
            f"{_KEPT} has {len(made)} splits by the protocol {protocol.preset}, but {planned} were planned. "
            "Take the images that rejected.tsv lists out of the data set."
        )
    empty = Split(np.empty(0, int), np.empty(0, int))
    with work_files.create(splits, Split) as file:
        file.describe({"splits": planned})
        file.put("tested", tested_rows(made))
        for number, split in enumerate(made + [empty] * (planned - len(made))):
            file.put(f"train {number}", split.train)
            file.put(f"test {number}", split.test)


def usable_splits(protocol: Protocol, rows: Rows, seed: int) -> list[Split]:
    refuse([f"{_KEPT} {problem}" for problem in protocol.problems_with(rows)])
    if problems := list(protocol.problems_with(protocol.as_it_sees(rows))):
        shared = listed("These hold copies of one another", copies_across_subjects(rows))
        remedy = "Remove the copies, or give them one subject."
        refuse([f"With subjects that share copies as one, the data set {problems[0]}", *shared, remedy])
    return protocol.checked_splits(rows, seed)


def tested_rows(splits: Sequence[Split]) -> np.ndarray:
    """In rising order. A table of disturbed images has these rows alone."""
    return np.unique(np.concatenate([split.test for split in splits]))


def read_split(path: str, number: int) -> Split:
    with work_files.opened(path, Split) as file:
        return Split(file.array(f"train {number}"), file.array(f"test {number}"))


def read_tested_rows(path: str) -> np.ndarray:
    with work_files.opened(path, Split) as file:
        return file.array("tested")


@dataclass(frozen=True)
class SharedGram:
    matrix: np.ndarray | None  # None if the table itself is smaller, or more exact


def make_gram(table: str, gram: str) -> None:
    matrix = gram_matrix(read_features(table)) if gram_is_smaller(*read_shape(table)) else None
    if matrix is not None and not resolves_distances(matrix):
        matrix = None
    work_files.write(gram, SharedGram(matrix))


def read_gram(path: str) -> np.ndarray | None:
    """An empty path stands for a job that is given none."""
    return work_files.read(path, SharedGram).matrix if path else None
