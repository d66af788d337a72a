"""cLVQ, and cLVQ* that selects no features (Kirstein et al., sections 2.2 and 3.2).

Step 0 is `LearnerState.learn`. docs/methods/clvq.md lists our decisions where the paper leaves a point open.
"""

from collections.abc import Iterator, Mapping
from typing import Annotated

import numpy as np
from pydantic import Field

from lvqflow.core.bounds import Positive
from lvqflow.core.component import Description
from lvqflow.lifelong.base import LearningRate, PaperLearner
from lvqflow.lifelong.clvq_trial import Trial, adapt, add_distances, winners
from lvqflow.lifelong.state import LearnerState, Stream, relative_margin

Epsilon = Annotated[float, Field(ge=0, lt=1, description="a change must put right more than this share of the window")]
_BLOCK_VIEWS = 512


class CLVQ(PaperLearner):
    """Category LVQ (Kirstein et al.): learns several yes-or-no categories from one object after another.

    Features should be sparse and not negative, since cLVQ scores a feature by how often it is above zero.

    References
    ----------
    Kirstein, Wersing, Gross and Körner, A Vector Quantization Approach for Life-Long Learning of Categories.

    Examples
    --------
    >>> from lvqflow import CLVQ
    >>> model = CLVQ(random_state=0).partial_fit([[1.0, 0.0]], [[+1, -1]]).partial_fit([[0.0, 1.0]], [[-1, +1]])
    >>> model.predict([[0.9, 0.1]]).tolist()
    [[1, -1]]
    """

    preset = "clvq"
    described_as = Description(
        "cLVQ", "category LVQ, which adds nodes and selects a few features for each category", ("kirstein2009",)
    )
    has_nodes = True
    selects_features = True
    weight_means = "the share of the category's views among those in which the feature was active"

    epsilon: Epsilon = 0.01
    learning_rate: LearningRate = 0.01
    rate_halved_after: Annotated[Positive, Field(description="the number of wins that halve a node's rate")] = 200.0

    def begin(self, stream: Stream) -> "CLVQState":
        return CLVQState(stream, self.epsilon, self.learning_rate, self.rate_halved_after)


class CLVQState(LearnerState):
    by_category = ("node_labels", "positive_counts", "negative_counts", "feature_ranks")
    shared = ("nodes", "node_wins")

    def __init__(self, stream: Stream, epsilon: float, learning_rate: float, rate_halved_after: float) -> None:
        super().__init__(stream)
        self.epsilon, self.learning_rate, self.rate_halved_after = epsilon, learning_rate, rate_halved_after
        n_features, n_categories = stream.n_features, stream.n_categories
        self.nodes = np.empty((0, n_features))  # w
        self.node_labels = np.empty((n_categories, 0), np.int8)  # u
        self.node_wins = np.empty(0, np.int64)
        self.positive_counts = np.zeros((n_categories, n_features), np.int64)  # M
        self.negative_counts = np.zeros((n_categories, n_features), np.int64)  # M bar
        self.feature_ranks = np.zeros((n_categories, n_features), np.int64)  # S: 1, 2, ... as chosen, else 0

    def update(self, X: np.ndarray, T: np.ndarray, rng: np.random.Generator) -> None:
        self._count_features(X, T)
        X, T = self.window_views.astype(float), self.window_targets
        self._initialise_categories(X, T)
        active = np.flatnonzero(self.introduced & T.any(axis=1)).tolist()
        self._adapt_nodes(X, T, active, rng.permutation(len(X)))

        columns = np.ascontiguousarray(X.T)
        trials = {c: Trial(columns, T[c], *self._metric_view(c), self.epsilon) for c in active}
        precedence = {c: self._precedence(c, X) for c, trial in trials.items() if trial.erroneous}
        moved = True
        while moved:  # step 5: stop once no erroneous category has an untried move
            trials = {c: trial for c, trial in trials.items() if trial.erroneous}
            tested = [self._test_feature(c, trial, precedence[c]) for c, trial in trials.items()]
            moved = self._test_nodes(X, trials) or any(tested)

    def _count_features(self, X: np.ndarray, T: np.ndarray) -> None:
        """Step 1."""
        active = (X > 0).astype(float)
        self.positive_counts += ((T.T > 0) @ active).astype(np.int64)
        self.negative_counts += ((T.T < 0) @ active).astype(np.int64)

    def weights(self, c: int) -> np.ndarray:
        """The scores r of step 1, which are also the weights lambda of eq. 1."""
        return self.positive_counts[c] / np.maximum(self.positive_counts[c] + self.negative_counts[c], 1)

    def feature_weights(self, category: int) -> np.ndarray:
        return self.weights(category)[self.features_of(category)]

    def _initialise_categories(self, X: np.ndarray, T: np.ndarray) -> None:
        """Step 2."""
        for c in np.flatnonzero(self.introduced & ~self.node_labels.any(axis=1)).tolist():
            best = _best(self.weights(c), self._precedence(c, X))
            self._set_features(c, np.array([best]))
            self._insert_node(self._first_node(X[T[c] > 0], best), np.arange(len(T)) == c)

    def _precedence(self, c: int, X: np.ndarray) -> np.ndarray:
        """The features in the order in which they win ties, which must not be that of the columns.

        First comes the one that was active in the most positive views, and of those the strongest in the window.
        """
        return np.lexsort((-X.sum(axis=0), -self.positive_counts[c]))

    def _first_node(self, positives: np.ndarray, feature: int) -> np.ndarray:
        return positives[np.argmax(positives[:, feature])]

    def _adapt_nodes(self, X: np.ndarray, T: np.ndarray, active: list[int], order: np.ndarray) -> None:
        """Eq. 2: each category sees each of its labelled views once."""
        rates = float(self.learning_rate), float(self.rate_halved_after)
        for c in active:
            members, features = np.flatnonzero(self.node_labels[c]), self.features_of(c)
            views = order[T[c, order] != 0]
            columns, wins = self.nodes.T[np.ix_(features, members)].copy(), self.node_wins[members]
            labels, weights = self.node_labels[c, members], self.weights(c)[features]
            adapt(columns, labels, wins, X[np.ix_(views, features)], T[c, views], weights, *rates)
            self.nodes[np.ix_(members, features)], self.node_wins[members] = columns.T, wins

    def _test_feature(self, c: int, trial: Trial, precedence: np.ndarray) -> bool:
        """Step 3. Returns whether there was a feature to test."""
        selected = self.feature_ranks[c] > 0
        if trial.misses_prevail:
            candidates, merit, test = ~selected, trial.activity + trial.weights, trial.try_adding
        else:  # remove what fires on the false alarms and says little about the category
            candidates = selected & (len(trial.features) > 1)
            merit, test = trial.activity - trial.weights, trial.try_removing
        candidates &= trial.untried_features
        if not candidates.any():
            return False
        if test(_best(np.where(candidates, merit, -np.inf), precedence)):
            self._set_features(c, trial.features)
        return True

    def _test_nodes(self, X: np.ndarray, trials: Mapping[int, Trial]) -> bool:
        """Step 4. Returns whether there was a node to test."""
        trials = {c: trial for c, trial in trials.items() if trial.erroneous}
        untried_errors = [trial.wrong & trial.untried_views for trial in trials.values()]
        waiting = [errors for errors in untried_errors if errors.any()]
        if not waiting:
            return False
        error_counts, chosen = np.sum(waiting, axis=0), []
        while waiting:  # until each erroneous category has a new node
            chosen.append(np.argmax(error_counts * np.any(waiting, axis=0)))
            waiting = [errors for errors in waiting if not errors[chosen[-1]]]

        views, labels = np.array(chosen), np.zeros((len(self.node_labels), len(chosen)), np.int8)
        for c, trial in trials.items():
            known = trial.targets[views] != 0
            if known.any() and trial.try_nodes(views[known]):
                labels[c] = trial.targets[views]
        for view, node_labels in zip(views, labels.T, strict=True):
            if node_labels.any():
                self._insert_node(X[view], node_labels)
        return True

    def _insert_node(self, view: np.ndarray, labels: np.ndarray) -> None:
        self.nodes = np.vstack([self.nodes, view])
        self.node_labels = np.column_stack([self.node_labels, labels])
        self.node_wins = np.append(self.node_wins, 0)

    def _set_features(self, c: int, features: np.ndarray) -> None:
        self.feature_ranks[c] = 0
        self.feature_ranks[c, features] = np.arange(1, len(features) + 1)

    def features_of(self, category: int) -> np.ndarray:
        features = np.flatnonzero(self.feature_ranks[category])
        return features[np.argsort(self.feature_ranks[category, features])]

    def node_count(self) -> int:
        return len(self.nodes)

    def can_deny(self) -> np.ndarray:
        return np.any(self.node_labels < 0, axis=1)

    def _metric_view(self, c: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The category's nodes A_c with their labels, and its features S_c with the weights."""
        members = self.node_labels[c] != 0
        return self.nodes[members], self.node_labels[c, members], self.features_of(c), self.weights(c)

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        """The winning node's label."""
        outputs = np.zeros((len(X), len(self.node_labels)))
        for place, distances, labels in self._distances_in_blocks(X):
            outputs[place] = winners(distances, labels)[1]
        return outputs

    def _margins(self, X: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Between the nearest node of each label."""
        margins = np.ones((len(X), len(self.node_labels)))
        for place, distances, labels in self._distances_in_blocks(X):
            if (labels < 0).any():
                margins[place] = relative_margin(distances[labels < 0].min(axis=0), distances[labels > 0].min(axis=0))
        return margins

    def _distances_in_blocks(self, X: np.ndarray) -> Iterator[tuple[tuple[slice, int], np.ndarray, np.ndarray]]:
        """Some views and a category, eq. 1 for its nodes and those views, and the nodes' labels."""
        for c in np.flatnonzero(self.introduced).tolist():
            nodes, labels, features, weights = self._metric_view(c)
            for start in range(0, len(X), _BLOCK_VIEWS):
                columns = np.ascontiguousarray(X[start : start + _BLOCK_VIEWS, features].T, float)
                distances = np.zeros((len(nodes), columns.shape[1]))
                add_distances(distances, nodes.take(features, 1), columns, np.arange(len(features)), weights[features])
                yield (slice(start, start + _BLOCK_VIEWS), c), distances, labels


def _best(merit: np.ndarray, precedence: np.ndarray) -> int:
    return int(precedence[np.argmax(merit[precedence])])


class CLVQStar(CLVQ):
    preset = "clvq_star"
    described_as = Description(
        "cLVQ*", "category LVQ on all features, without selecting or weighing them", ("kirstein2009",)
    )
    selects_features = False

    epsilon: Epsilon = 0.0

    def begin(self, stream: Stream) -> "CLVQState":
        return CLVQStarState(stream, self.epsilon, self.learning_rate, self.rate_halved_after)


class CLVQStarState(CLVQState):
    """cLVQ* (section 3.2): all features, unweighted. A category starts on its first positive view."""

    def weights(self, c: int) -> np.ndarray:
        return np.ones(self.nodes.shape[1])

    def features_of(self, category: int) -> np.ndarray:
        return LearnerState.features_of(self, category)

    def _first_node(self, positives: np.ndarray, feature: int) -> np.ndarray:
        return positives[0]

    def _test_feature(self, c: int, trial: Trial, precedence: np.ndarray) -> bool:
        return False

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        """All categories share one metric, so one matrix product ranks the nodes for all."""
        closeness = 2 * X @ self.nodes.T - (self.nodes**2).sum(axis=1)
        outputs = np.zeros((len(X), len(self.node_labels)))
        for c in np.flatnonzero(self.introduced).tolist():
            members = np.flatnonzero(self.node_labels[c])
            outputs[:, c] = self.node_labels[c, members[closeness[:, members].argmax(axis=1)]]
        return outputs
