"""One category's errors on the window, kept up to date while cLVQ tries out features and nodes.

The compiled loops sum over the features in the order given, so a sum that is extended later is the same sum.
"""

import numpy as np

from lvqflow.core.compiled import kernel


class Trial:
    """Each `try_` method keeps its change, and returns True, only if more than `threshold` errors vanish."""

    _activity: np.ndarray | None

    def __init__(
        self,
        columns: np.ndarray,
        targets: np.ndarray,
        nodes: np.ndarray,
        labels: np.ndarray,
        features: np.ndarray,
        weights: np.ndarray,
        epsilon: float,
    ) -> None:
        self.columns, self.targets, self.weights = columns, targets.astype(np.int64), weights
        self.nodes, self.labels, self.features = nodes, labels, features
        self.threshold = epsilon * np.count_nonzero(targets)
        self.untried_features = np.ones(len(columns), bool)
        self.untried_views = np.ones(len(targets), bool)
        self._adopt(self._distances(nodes, features))

    @property
    def erroneous(self) -> bool:
        """With no more errors than the threshold, no test can succeed."""
        return bool(self.errors > self.threshold)

    @property
    def activity(self) -> np.ndarray:
        """l of step 3: each feature's share of active entries among the errors of the more frequent kind."""
        if self._activity is None:
            errors = self.wrong & (self.targets == (1 if self.misses_prevail else -1))
            self._activity = np.count_nonzero(self.columns[:, errors] > 0, axis=1) / np.count_nonzero(errors)
        return self._activity

    def try_adding(self, f: int) -> bool:
        self.untried_features[f] = False
        values = np.ascontiguousarray(self.nodes[:, f])
        errors = errors_with_feature(
            self.distances, self.labels, values, self.columns[f], self.weights[f], self.targets
        )
        if better := self._is_better(errors):
            self.features = np.append(self.features, f)
            add_distances(self.distances, self.nodes, self.columns, self.features[-1:], self.weights)
            self._adopt(self.distances)
        return better

    def try_removing(self, f: int) -> bool:
        self.untried_features[f] = False
        others = self.features[self.features != f]
        distances = self._distances(self.nodes, others)  # afresh: subtracting would leave rounding errors in ties
        if better := self._is_better(self._count(winners(distances, self.labels)[1])):
            self.features = others
            self._adopt(distances)
        return better

    def try_nodes(self, views: np.ndarray) -> bool:
        self.untried_views[views] = False
        nodes, labels = np.ascontiguousarray(self.columns[:, views].T), self.targets[views].astype(np.int8)
        distances = self._distances(nodes, self.features)
        least, outputs = winners(distances, labels)
        if better := self._is_better(self._count(np.where(least < self.least, outputs, self.outputs))):
            self.nodes, self.labels = np.vstack([self.nodes, nodes]), np.append(self.labels, labels)
            self._adopt(np.vstack([self.distances, distances]))
        return better

    def _distances(self, nodes: np.ndarray, features: np.ndarray) -> np.ndarray:
        distances = np.zeros((len(nodes), len(self.targets)))
        add_distances(distances, nodes, self.columns, features, self.weights)
        return distances

    def _adopt(self, distances: np.ndarray) -> None:
        self.distances = distances
        self.least, self.outputs = winners(distances, self.labels)
        self.wrong = self.outputs == -self.targets
        self.errors = self._count(self.outputs)
        self.misses_prevail = self.targets[self.wrong].sum() >= 0  # #E+ >= #E-
        self._activity = None

    def _count(self, outputs: np.ndarray) -> int:
        return int(np.count_nonzero(outputs == -self.targets))

    def _is_better(self, errors: int) -> bool:
        return bool(self.errors - errors > self.threshold)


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
