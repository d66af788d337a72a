"""One learner on one order of the training objects."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lvqflow.evaluation.stream import object_order, run_stream, warm_up
from lvqflow.models.categoriser import LEARNERS, Categoriser
from lvqflow.store import hdf5


def stream_objects(
    features: str, result: str, entry: Mapping[str, Any], window: int, run: int, seed: int, model: str | None = None
) -> None:
    table, metadata = hdf5.read(features, "object features")
    settings = {key: value for key, value in entry.items() if key not in ("name", "preset")} | {"window": window}
    kind, T, tested = LEARNERS[entry["preset"]], table["T"], ~table["training"]
    learner = kind(settings, table["X"].shape[1], T.shape[1], seed + run)
    parts = table["detectors"], table["thresholds"]
    categoriser = Categoriser(
        entry["preset"], learner, metadata["categories"], *parts, {"features": metadata["features"]}
    )
    X = categoriser.prepared(table.pop("X"))

    names = np.unique(table["object"][~tested])
    names = names[object_order(len(names), seed, run)]
    warm_up(kind, settings)
    curves = run_stream(
        learner, [(X[own], T[own]) for name in names for own in [table["object"] == name]], (X[tested], T[tested])
    )

    yes, owners = learner.scores(X[tested]) > 0, table["object"][tested]
    final = {"order": names, "yes_counts": np.array([yes[owners == name].sum(axis=0) for name in np.unique(owners)])}
    chosen = [learner.features_of(c).tolist() for c in range(T.shape[1])]
    hdf5.write(
        result, "stream", curves | final, {"chosen": chosen if entry["preset"] in ("clvq", "clvq_plus") else None}
    )
    if model:
        categoriser.save(model)
