"""Fit an estimator on each split in a file; print the mean seconds and accuracy. Runs in the peers' environment too."""

import json
import sys
import timeit
from functools import partial
from importlib import import_module

import numpy as np

file, module, name, given = sys.argv[1:]
kind, data, results = getattr(import_module(module), name), np.load(file), []
for tested in data["tested"]:
    X, y, options = data["X"][~tested], data["y"][~tested], {"random_state": 0} | json.loads(given)
    if name == "RslvqModel":
        options["initial_prototypes"] = [[*X[y == c].mean(axis=0), c] for c in np.unique(y)]
        options["sigma"] = options["sigma"] * float(X.var(axis=0).sum())
    model = kind(**options)
    seconds = min(timeit.repeat(partial(model.fit, X, y), number=1, repeat=3))  # the first is the warm-up
    results.append((seconds, np.mean(model.predict(data["X"][tested]) == data["y"][tested])))
print(*np.mean(results, axis=0))
