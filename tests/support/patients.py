"""A synthetic clinic's table with columns of every kind, and the model that a study stores of a table."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml

from lvqflow.classifiers import CLASSIFIERS
from lvqflow.core.errors import InputError, refuse
from lvqflow.data.layouts.table import NumberTable
from lvqflow.data.leaks import without_leaks
from lvqflow.evaluation.protocols import PROTOCOLS
from lvqflow.evaluation.tuning import Aim
from lvqflow.storage.feature_table import FEATURE_TABLE
from lvqflow.workflow.classification.final_model import fit_final
from lvqflow.workflow.classification.split import make_splits
from tests.support.blocks import own_threads


def patients(count=150, seed=0):
    """A third are ill. They have more crp, smoke more, and lie more often in the east ward."""
    rng, is_ill = np.random.default_rng(seed), np.arange(count) % 3 == 0
    wards = rng.choice(["east", "north", "west"], count)
    return pd.DataFrame(
        {
            "id": [f"P{seed}{number:04}" for number in range(count)],
            "seen on": pd.date_range("2024-01-01", periods=count).strftime("%d.%m.%Y"),
            "age": rng.normal(55, 9, count).round(),
            "crp": np.exp(rng.normal(2 + 0.5 * is_ill, 0.35)).round(2),
            "base excess": np.where(rng.random(count) < 0.1, np.nan, rng.normal(size=count).round(2)),
            "smoker": np.where(rng.random(count) < 0.25 + 0.3 * is_ill, "Yes", "No"),
            "sex": rng.choice(["female", "male"], count),
            "ward": np.where(rng.random(count) < 0.5, np.where(is_ill, "east", "west"), wards),
            "notes": [f"came back on day {number}, as agreed" for number in range(count)],
            "label": np.where(is_ill, "ill", "well"),
        }
    )


def studied(path="clinic.csv", **settings):
    """Its feature table, and the notes on it."""
    layout = NumberTable(path=path, **settings)
    listing = layout.read()
    refuse(listing.problems)
    table, notes = without_leaks(layout, listing)
    return table, listing.notes + notes


def settings_in(message):
    """Those that it tells a user to write."""
    return [yaml.safe_load(each) for each in re.findall(r"`(\w+: [^`]+)`", str(message))]


def advice_on(path, **settings):
    """The settings in the message with which the table is refused."""
    with pytest.raises(InputError) as error:
        studied(path, **settings)
    return settings_in(error.value)


def stored_model(frame, entry, settings=None, protocol="folds", **aim):
    """Without the splits' jobs, and so without a card."""
    frame.to_csv("clinic.csv", index=False)
    FEATURE_TABLE.write("table.h5", studied(**settings or {})[0])
    make_splits("table.h5", "splits.h5", PROTOCOLS.read(protocol), 10, 0)
    fit_final(
        "table.h5", "splits.h5", "model.h5", CLASSIFIERS.read(entry).for_features(True), 0, own_threads(), Aim(**aim)
    )
    return "model.h5"
