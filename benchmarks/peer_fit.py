"""Fit an estimator on each split in a file; print the mean seconds and accuracy. Runs in the peers' environment too."""

import sys
import time
from importlib import import_module

import numpy as np

file, module, name = sys.argv[1:]
kind, data, results = getattr(import_module(module), name), dict(np.load(file)), []
for number, tested in enumerate(data["tested"]):
    X, y, options = data["X"][~tested], data["y"][~tested], {"random_state": 0}
    if name == "RslvqModel":  # started at the class means, with our softness, on data of unit total variance
        scale = np.sqrt(X.var(axis=0).sum())
        X, data["X"] = X / scale, data["X"] / scale
        options |= {"initial_prototypes": [[*X[y == c].mean(axis=0), c] for c in np.unique(y)], "sigma": 0.05}
    if module == "lvqflow" and number == 0:
        kind(epochs=1).fit(X, y)  # loads the compiled code
    started = time.perf_counter()
    model = kind(**options).fit(X, y)
    results.append((time.perf_counter() - started, np.mean(model.predict(data["X"][tested]) == data["y"][tested])))
print(*np.mean(results, axis=0))
