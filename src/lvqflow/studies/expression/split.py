"""The folds that all feature sets and classifiers share."""

from lvqflow.core.errors import refuse
from lvqflow.evaluation.folds import subject_folds
from lvqflow.sources.faces import size_problems
from lvqflow.store import hdf5


def make_folds(crops: str, folds: str, fold_count: int, seed: int) -> None:
    table, _ = hdf5.read(crops, "crops", ("subject", "label"))
    refuse(
        size_problems(
            "Without its rejected images, the data set", table["subject"].tolist(), table["label"].tolist(), fold_count
        )
    )
    hdf5.write(folds, "folds", {"fold": subject_folds(table["subject"], table["label"], fold_count, seed)})
