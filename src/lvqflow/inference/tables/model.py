"""`TableModel`: in Python, all that `lvqflow predict` says of a table's rows."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from lvqflow.classifiers.trained import TrainedClassifier
from lvqflow.core.errors import InputError
from lvqflow.inference.describing import described, load_model, reads_tables
from lvqflow.inference.tables.answering import TableClassifier
from lvqflow.inference.tables.columns import TableOptions
from lvqflow.inference.tables.files import from_file
from lvqflow.inference.tables.frames import from_array, from_frame
from lvqflow.storage.atomic import StrPath


class TableModel:
    """A stored classifier of a table. It answers new rows as `lvqflow predict` does.

    Parameters
    ----------
    trained : what a model file holds
        Call `TableModel.load` to open one.

    Examples
    --------
    >>> import pandas as pd
    >>> from lvqflow import GLVQ, TableModel, save
    >>> save(GLVQ().fit(pd.DataFrame({"crp": [1, 2, 8, 9]}), ["well", "well", "ill", "ill"]), "model.h5")
    >>> answers = TableModel.load("model.h5").predict(pd.DataFrame({"id": ["ann"], "CRP": [7.5]}), explain=True)
    >>> answers[["id", "predicted", "runner_up"]].values.tolist()
    [['ann', 'ill', 'well']]
    """

    def __init__(self, trained: TrainedClassifier) -> None:
        self._trained = trained

    @classmethod
    def load(cls, path: StrPath) -> Self:
        if not reads_tables(model := load_model(path)):
            raise InputError(f"{path} is no classifier of a table. Open it with ImageModel.load or lvqflow.load.")
        return cls(model)

    def predict(
        self,
        table: pd.DataFrame | np.ndarray | StrPath,
        *,
        explain: bool = False,
        abstain_below: float | None = None,
        carry: Sequence[str] = (),
        sheet: str | None = None,
        transposed: bool = False,
    ) -> pd.DataFrame:
        """A row of answers for each of the table's, with a DataFrame's own index."""
        classifier = TableClassifier(self._trained.with_label_values(), explain, abstain_below)
        options = TableOptions([carry] if isinstance(carry, str) else carry, sheet, transposed)
        if isinstance(table, pd.DataFrame):
            pieces = from_frame(classifier.columns, table, options.carry)
        elif isinstance(table, str | os.PathLike):
            pieces = from_file(classifier.columns, Path(table), options)
        else:
            pieces = from_array(classifier.columns, np.asanyarray(table))
        answers = pd.concat(map(pd.DataFrame, classifier.answers(pieces)), ignore_index=True)
        if isinstance(table, pd.DataFrame):
            answers.index = table.index
        return answers.drop(columns="error") if answers["error"].isna().all() else answers

    def show(self) -> str:
        """Its card, as `lvqflow show` prints it."""
        return described(self._trained)
