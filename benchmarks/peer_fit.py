"""Fit an estimator on each split in a file; print the mean seconds and accuracy. Runs in the peers' environment too."""

import json
import sys
import timeit
from functools import partial
from importlib import import_module

import numpy as np
from sklearn.preprocessing import StandardScaler

file, module, name, given = sys.argv[1:]
kind, data, results = getattr(import_module(module), name), np.load(file), []
for tested in data["tested"]:
    table = data["X"]
    if "standardise" in data:  # ours would do it themselves, but the peers do not
        table = StandardScaler().fit(table[~tested]).transform(table)
    X, y, options = table[~tested], data["y"][~tested], {"random_state": 0} | json.loads(given)
    if name == "RslvqModel":
        options["initial_prototypes"] = [[*X[y == c].mean(axis=0), c] for c in np.unique(y)]
        options["sigma"] = options["sigma"] * float(X.var(axis=0).sum())
    model = kind(**options)
    times = []
    while len(times) < 20 and sum(times) < 15:  # the first is the warm-up, unless it is too long for that to matter
        times.append(timeit.timeit(partial(model.fit, X, y), number=1))
    results.append((min(times), np.mean(model.predict(table[tested]) == data["y"][tested])))
print(*np.mean(results, axis=0))
