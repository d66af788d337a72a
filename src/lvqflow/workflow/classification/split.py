"""From a feature table to what its classifiers share: the splits, and the Gram matrix."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain, islice, repeat

import numpy as np

from lvqflow.core.errors import InputError, listed, refuse
from lvqflow.core.samples import Rows, Split
from lvqflow.data.leaks import copies_across_subjects
from lvqflow.evaluation.incremental.protocol import Incremental, Steps
from lvqflow.evaluation.protocols import AnyProtocol, Protocol
from lvqflow.lvq.gram import gram_is_smaller, gram_matrix, resolves_distances
from lvqflow.storage import work_files
from lvqflow.storage.feature_table import open_features, read_rows, read_shape

_KEPT = "Without its rejected images, and with copies counted once, the data set"


@dataclass(frozen=True)
class Roster:
    """What training needs to know of a table's rows. Numbers stand for the paths and the subjects."""

    rows: Rows
    final: np.ndarray  # the rows that the stored model is trained on
    tested: np.ndarray  # in any split


def make_splits(table: str, splits: str, protocol: AnyProtocol, planned: int, seed: int) -> None:
    """If all of a subject's images were rejected, fewer may be left than were planned. The last are then empty."""
    rows = read_rows(table)
    made, is_tested = usable_splits(protocol, rows, seed), np.zeros(len(rows), bool)
    with work_files.create(splits, Roster) as file:
        for number, split in enumerate(islice(chain(made, repeat(Split(*np.empty((2, 0), int)))), planned)):
            is_tested[split.test] = True
            for side, numbers in vars(split).items():  # nearly all steps are 1, so they take next to no room
                file.put(f"{side} {number}", np.diff(numbers.astype(np.int32), prepend=np.int32(0)), compressed=True)
            if isinstance(protocol, Incremental):
                work_files.put_apart(file, f"steps {number}", protocol.steps(rows, split.train, number, seed))
        if more := sum(1 for _ in made):
            raise InputError(
                f"{_KEPT} has {planned + more} splits by the protocol {protocol.preset}, but {planned} were planned. "
                "Take the images that rejected.tsv lists out of the data set."
            )
        subjects = np.unique(rows.subject, return_inverse=True)[1]
        brief = replace(rows, path=np.arange(len(rows)), subject=subjects, groups={}, digest=None)
        work_files.put(file, Roster(brief, np.asarray(protocol.final_rows(rows, seed)), np.flatnonzero(is_tested)))


def usable_splits(protocol: Protocol, rows: Rows, seed: int) -> Iterator[Split]:
    refuse([f"{_KEPT} {problem}" for problem in protocol.problems_with(rows)])
    if problems := list(protocol.problems_with(protocol.as_it_sees(rows))):
        shared = listed("These hold copies of one another", copies_across_subjects(rows))
        remedy = "Remove the copies, or give them one subject."
        refuse([f"With subjects that share copies as one, the data set {problems[0]}", *shared, remedy])
    return protocol.checked_splits(rows, seed)


def tested_rows(splits: Iterable[Split]) -> np.ndarray:
    """In rising order. A table of disturbed images has these rows alone."""
    return reduce(np.union1d, (split.test for split in splits), np.empty(0, int))


def read_split(path: str, number: int) -> Split:
    with work_files.opened(path, Roster) as file:
        return Split(*(file.array(f"{side} {number}").cumsum(dtype=int) for side in ("train", "test")))


def read_steps(path: str, number: int) -> Steps:
    with work_files.opened(path, Roster) as file:
        return work_files.get(file.part(f"steps {number}"), Steps)


@dataclass(frozen=True)
class SharedGram:
    matrix: np.ndarray | None  # None if the table itself is smaller, or more exact


def make_gram(table: str, gram: str) -> None:
    matrix = gram_matrix(open_features(table)) if gram_is_smaller(*read_shape(table)) else None
    if matrix is not None and not resolves_distances(matrix):
        matrix = None
    work_files.write(gram, SharedGram(matrix))


def read_gram(path: str) -> np.ndarray | None:
    """An empty path stands for a job that is given none."""
    matrix = work_files.read_shared(path, SharedGram).matrix if path else None
    if matrix is not None:
        matrix.flags.writeable = False  # the next job may get the same array
    return matrix
