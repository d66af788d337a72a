"""Our cLVQ+: two nodes and a sparse metric per category, from running sums.

cLVQ judges a feature by the three objects in its window, which about three features separate. Here all views so
far have a say, through their sums alone:

1. The "yes" and "no" nodes are the means of the category's positive and negative views.
2. Features are added one at a time, each the one that parts the two nodes most, given those before it.
3. The distance is Mahalanobis's, on the chosen features.
4. Few objects overstate what is typical of a category, so the "yes" node is drawn towards the "no" node.
"""

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from lvqflow.core.bounds import Share
from lvqflow.core.component import Description
from lvqflow.lifelong.base import Caution, Learner, Shrinkage
from lvqflow.lifelong.linear import SummingState
from lvqflow.lifelong.state import LearnerState, Stream, relative_margin

_CATEGORIES_AT_ONCE = 8  # for one alone, NumPy's calls take as long as their work


class CLVQPlus(Learner):
    """cLVQ+: learns yes-or-no categories from running sums, each by two nodes on a few features of its own.

    Examples
    --------
    >>> from lvqflow import CLVQPlus
    >>> model = CLVQPlus().partial_fit([[0.9, 0.1], [0.8, 0.2]], [[+1], [+1]])
    >>> model.partial_fit([[0.1, 0.1], [0.2, 0.2]], [[-1], [-1]]).predict([[0.9, 0.2], [0.1, 0.2]]).tolist()
    [[1], [-1]]
    """

    preset = "clvq_plus"
    described_as = Description(
        "cLVQ+", "lvqflow's variant of category LVQ, with two nodes per category, from sums over all views"
    )
    has_nodes = True
    selects_features = True
    weight_means = "the feature's share in the distance between the category's two nodes"

    feature_share: Annotated[Share, Field(description="the share of the features that each category uses")] = 0.05
    shrinkage: Shrinkage = 0.5
    caution: Caution = 4.0

    def for_few_objects(self) -> Self:
        """They tell little of correlations or of which few features are best, and give few counter-examples."""
        return self._with_defaults(feature_share=0.25, shrinkage=0.9, caution=0.5)

    def begin(self, stream: Stream) -> LearnerState:
        return CLVQPlusState(stream, self.feature_share, self.shrinkage, self.caution)


class CLVQPlusState(SummingState):
    by_category = ("nodes", "features", "omegas")

    def __init__(self, stream: Stream, feature_share: float, shrinkage: float, caution: float) -> None:
        super().__init__(stream, shrinkage, caution)
        self.feature_share = feature_share
        self._make_room()

    def _make_room(self) -> None:
        n_categories, count = len(self.introduced), max(1, int(self.feature_share * self.n_features))
        self.features = np.zeros((n_categories, count), np.int64)
        self.nodes = np.zeros((n_categories, 2, count))  # no and yes, on the chosen features
        self.omegas = np.zeros((n_categories, count, count))  # the distance is |omega (x - w)|^2

    def _solve(self, covariance: np.ndarray, no: np.ndarray, yes: np.ndarray) -> None:
        # Shrink towards independent features, whose variances lie halfway to the average one.
        variances, shrinkage = covariance.diagonal(), self.shrinkage
        covariance = (1 - shrinkage) * covariance + shrinkage * np.diag(variances + variances.mean() + 1e-12) / 2
        cautious = self._cautious(no, yes)
        self._make_room()  # the share may have been set anew
        learned = np.flatnonzero(self.introduced)
        for start in range(0, len(learned), _CATEGORIES_AT_ONCE):
            some = learned[start : start + _CATEGORIES_AT_ONCE]
            self.features[some] = forward_selection(yes[some] - no[some], covariance, self.features.shape[1])
        for c, chosen in zip(learned, self.features[learned], strict=True):
            self.nodes[c] = no[c, chosen], cautious[c, chosen]
            self.omegas[c] = np.linalg.inv(np.linalg.cholesky(covariance[np.ix_(chosen, chosen)]))

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        margins = np.zeros((len(X), len(self.nodes)))
        for c in np.flatnonzero(self.introduced):
            chosen = X[:, self.features[c]]
            no, yes = (_distances(chosen, node, self.omegas[c]) for node in self.nodes[c])
            margins[:, c] = relative_margin(no, yes)
        return margins

    def _margins(self, X: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return scores

    def node_count(self) -> int:
        return 2 * int(self.introduced.sum())

    def features_of(self, category: int) -> np.ndarray:
        return self.features[category] if self.introduced[category] else np.zeros(0, np.int64)

    def feature_weights(self, category: int) -> np.ndarray:
        """The share of the two nodes' squared distance that each feature added when it was chosen."""
        no, yes = self.nodes[category]
        gains = (self.omegas[category] @ (yes - no)) ** 2
        return gains[: len(self.features_of(category))] / max(gains.sum(), 1e-300)


def _distances(X: np.ndarray, node: np.ndarray, omega: np.ndarray) -> np.ndarray:
    return (((X - node) @ omega.T) ** 2).sum(axis=1)


def forward_selection(differences: np.ndarray, covariance: np.ndarray, count: int) -> np.ndarray:
    """For each row, greedily maximise its Mahalanobis length. This is a pivoted Cholesky factorisation."""
    each, variances = np.arange(len(differences)), np.tile(covariance.diagonal(), (len(differences), 1))
    factors, chosen = np.zeros((len(each), count, len(covariance))), np.zeros((len(each), count), np.int64)
    for step in range(count):
        # `differences` and `variances` hold what the chosen features leave unexplained.
        gains = differences**2 / np.maximum(variances, 1e-300)
        gains[each[:, None], chosen[:, :step]] = -1
        chosen[:, step] = f = gains.argmax(axis=1)
        deviations = np.sqrt(variances[each, f, None])
        explained = factors[each, None, :step, f] @ factors[:, :step]
        factors[:, step] = factor = (covariance[f] - explained[:, 0]) / deviations
        differences = differences - factor * (differences[each, f, None] / deviations)
        variances = variances - factor**2
    return chosen
