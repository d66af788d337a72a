"""Tables of numbers, and labelled pictures, for the studies that compare classifiers."""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.trained import Vectors
from lvqflow.config.resolve import resolve
from lvqflow.core.blocks import Blocks
from lvqflow.core.errors import refuse
from lvqflow.core.samples import Rows
from lvqflow.data.layouts.table import NumberTable
from lvqflow.evaluation.evidence.reading import split_learning
from lvqflow.evaluation.protocols import Folds
from lvqflow.evaluation.tuning import Aim, trained_for


def number_frame(rows=72, features=6, seed=0, subjects=12):
    """Three overlapping classes in columns of unlike scales. A third of the subjects are marked as `test`."""
    rng, number = np.random.default_rng(seed), np.arange(rows)
    y, subject = number // subjects % 3, number % subjects
    centres = np.random.default_rng(0).normal(size=(3, features))
    X = (centres[y] + rng.normal(size=(rows, features))) * 10.0 ** (np.arange(features) % 3) + 5
    text = {
        "id": [f"r{row}" for row in number],
        "subject": [f"s{each:02}" for each in subject],
        "split": np.where(subject % 3 == 2, "test", "train"),
        "label": np.array(["a", "b", "c"])[y],
    }
    return pd.DataFrame(text | {f"x{column}": X[:, column] for column in range(features)})


def features_of(frame):
    return np.ascontiguousarray(frame.filter(regex=r"^x\d+$"))  # as the workflow has them; sums round by the order


def write_swatches(root, per_class=6, side=8, seed=0):
    """Tiny noisy pictures in three colours that are the same in grey."""
    rng = np.random.default_rng(seed)
    for label, colour in {"red": (200, 70, 80), "green": (30, 156, 80), "blue": (90, 95, 235)}.items():
        Path(root, label).mkdir(parents=True)
        for number in range(per_class):
            pixels = colour + rng.integers(-20, 21, (side, side, 3))
            Image.fromarray(pixels.astype(np.uint8)).save(Path(root, label, f"{number}.png"))


def study_of(key="classification", **study):
    return resolve({key: study}).comparisons()[key]


def table_of(text, **settings):
    Path("units.csv").write_bytes(text.encode())
    layout = NumberTable(path="units.csv", **settings)
    listing = layout.read()
    refuse(listing.problems)
    return layout.feature_table(listing)


def blobs(classes, samples=90, features=12):
    rng = np.random.default_rng(0)
    y = np.arange(samples) % classes
    return 50 + 7 * (rng.normal(size=(samples, features)) + 0.6 * rng.normal(size=(classes, features))[y]), y


def cohort(seed, shift=1.5, subjects=60, visits=3, columns=25):
    """Synthetic patients with several rows each, in mixed units. The ill are `shift` deviations off in two markers.

    Returns the table, and the markers' names. Most of a column's variance lies between the subjects.
    """
    rng = np.random.default_rng(seed)
    subject, markers = np.repeat(np.arange(subjects), visits), rng.choice(columns, 2, replace=False)
    is_ill = subject % 5 < 2
    X = 0.8 * rng.normal(size=(subjects, columns))[subject] + 0.6 * rng.normal(size=(len(subject), columns))
    X[:, markers] += np.outer(is_ill, [shift, -shift])
    X = (X + rng.uniform(3, 9, columns)) * 10.0 ** rng.integers(-3, 4, columns)
    text = {"subject": [f"p{each:02}" for each in subject], "label": np.where(is_ill, "ill", "well")}
    return pd.DataFrame(text | {f"x{c}": X[:, c] for c in range(columns)}), {f"x{c}" for c in markers}


def rows_of(table):
    subjects, labels = (table[column].to_numpy(str) for column in ("subject", "label"))
    return Rows(np.arange(len(table)).astype(str), subjects, labels)


def learned_by_split(table, entry, folds=5, shuffles=False):
    """What each split's job keeps of its model."""
    rows, X = rows_of(table), Blocks.of(features_of(table))
    for split in Folds(folds=folds).checked_splits(rows, 0):
        trained = trained_for(Aim(), CLASSIFIERS.read(entry), Vectors(X.take(split.train)), rows.take(split.train), 0)
        yield split_learning(trained, X, rows, split, shuffles, 0)


def mean_relevances(table, entry, folds=5):
    return np.mean([each.reading.distance.relevances for each in learned_by_split(table, entry, folds)], axis=0)
