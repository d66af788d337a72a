"""From a feature table to its splits, which all classifiers share."""

from lvqflow.core.errors import InputError, refuse
from lvqflow.core.split import Split
from lvqflow.formats.feature_table import read_rows
from lvqflow.protocols import AnyProtocol
from lvqflow.store import work_files

_KEPT = "Without its rejected images, the data set"


def make_splits(table: str, splits: str, protocol: AnyProtocol, planned: int, seed: int) -> None:
    rows = read_rows(table)
    refuse([f"{_KEPT} {problem}" for problem in protocol.problems_with(rows)])
    made = protocol.checked_splits(rows, seed)
    if len(made) != planned:
        raise InputError(
            f"{_KEPT} has {len(made)} splits by the protocol {protocol.preset}, but {planned} were planned. "
            "Take the images that rejected.tsv lists out of the data set."
        )
    with work_files.create(splits, Split) as file:
        file.describe({"splits": planned})
        for number, split in enumerate(made):
            file.put(f"train {number}", split.train)
            file.put(f"test {number}", split.test)


def read_split(path: str, number: int) -> Split:
    with work_files.opened(path, Split) as file:
        return Split(file.array(f"train {number}"), file.array(f"test {number}"))
