"""The real tables, and the protocol that they are scored by."""

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import StratifiedKFold, StratifiedShuffleSplit, cross_val_score

from tests.support.data import REAL_DATA

EIGHT = ("wine", "cancer", "digits", "segmentation", "ionosphere", "tecator", "satimage", "letter")
_BUNDLED = {"wine": datasets.load_wine, "cancer": datasets.load_breast_cancer, "digits": datasets.load_digits}


def read_table(name):
    if name in _BUNDLED:
        return _BUNDLED[name](return_X_y=True)
    table = pd.read_csv(REAL_DATA / f"tables/{name}.csv")
    return table.iloc[:, :-1].to_numpy(float), np.unique(table.iloc[:, -1], return_inverse=True)[1]


def splitter(rows, seed=0):
    if rows > 4000:
        return StratifiedShuffleSplit(1, train_size=3000, test_size=rows - 3000, random_state=seed)
    return StratifiedKFold(3, shuffle=True, random_state=seed)


def accuracy(model, X, y, seed=0):
    return float(cross_val_score(model, X, y, cv=splitter(len(y), seed), error_score="raise").mean())
