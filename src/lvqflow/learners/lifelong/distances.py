"""cLVQ's compiled loops. Sums run over the features in the order given, so a sum extended later is the same sum."""

import numpy as np

from lvqflow.core.compiled import kernel


@kernel
def add_distances(
    distances: np.ndarray, nodes: np.ndarray, columns: np.ndarray, features: np.ndarray, weights: np.ndarray
) -> None:
    """Eq. 1: add the terms of `features` to distances[node, view]. `columns` is (all features, views)."""
    for k in range(len(nodes)):
        row = distances[k]
        for f in features:
            x, w, weight = columns[f], nodes[k, f], weights[f]
            for i in range(len(row)):
                row[i] += weight * ((x[i] - w) * (x[i] - w))


@kernel
def winners(distances: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per view, the least distance and its node's label. The older node wins a tie."""
    least, outputs = np.full(distances.shape[1], np.inf), np.full(distances.shape[1], -1, np.int64)
    for k in range(len(distances)):
        row, label = distances[k], np.int64(labels[k])
        for i in range(len(row)):
            outputs[i] = label if row[i] < least[i] else outputs[i]
            least[i] = min(row[i], least[i])
    return least, outputs


@kernel
def errors_with_feature(
    distances: np.ndarray, labels: np.ndarray, w: np.ndarray, x: np.ndarray, weight: float, targets: np.ndarray
) -> int:
    """The number of errors if one more feature, with values `w` in the nodes and `x` in the views, joined eq. 1."""
    least, outputs = np.full(len(x), np.inf), np.full(len(x), -1, np.int64)
    for k in range(len(distances)):
        row, label, value = distances[k], np.int64(labels[k]), w[k]
        for i in range(len(row)):
            distance = row[i] + weight * ((x[i] - value) * (x[i] - value))
            outputs[i] = label if distance < least[i] else outputs[i]
            least[i] = min(distance, least[i])
    return int(np.sum(outputs == -targets))


@kernel
def adapt(
    columns: np.ndarray,
    labels: np.ndarray,
    wins: np.ndarray,
    X: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    rate: float,
    rate_halved_after: float,
) -> None:
    """Eq. 2, for each view in turn. `columns` is (features, nodes), and holds one category's features only."""
    distances = np.empty(len(labels))
    for i in range(len(X)):
        distances[:] = 0
        for f in range(len(columns)):
            x, w, weight = X[i, f], columns[f], weights[f]
            for k in range(len(distances)):
                distances[k] += weight * ((x - w[k]) * (x - w[k]))
        winner = np.argmin(distances)
        mu, theta = labels[winner] * targets[i], rate * 0.5 ** (wins[winner] / rate_halved_after)
        for f in range(len(columns)):
            columns[f, winner] += mu * theta * (X[i, f] - columns[f, winner])
        wins[winner] += 1
