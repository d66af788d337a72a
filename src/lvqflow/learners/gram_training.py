"""Training Euclidean prototypes on the Gram matrix. It takes the same steps as `Training.fit`, up to rounding."""

from dataclasses import dataclass, field

import numpy as np

from lvqflow.core.model import ProbabilityModel
from lvqflow.learners.clustering import centres_on_gram
from lvqflow.learners.decisions import Decision
from lvqflow.learners.gaps import has_gaps
from lvqflow.learners.gram import as_queries, gram_is_smaller
from lvqflow.learners.online_gram import centred, present_on_gram
from lvqflow.learners.probabilities import fitted_sharpness, log_probabilities
from lvqflow.learners.prototypes import PrototypeModel
from lvqflow.learners.training import Training, has_diverged

_SAMPLES_PER_PASS_AND_PROTOTYPE = 8  # with more, one fit saves less than its Gram matrix costs
_LEAST_SEPARATION = 1e-3


@dataclass
class GramPrototypes(ProbabilityModel):
    """Prototypes as weighted sums of the centred training samples. It takes samples as `gram.centred_on` gives them."""

    coefficients: np.ndarray  # (prototypes, training samples)
    lengths: np.ndarray  # squared
    prototype_classes: np.ndarray
    decision: Decision
    learning_curve: list[float] = field(default_factory=list)
    diverged: bool = False
    sharpness: float = 1

    def scores(self, X: np.ndarray) -> np.ndarray:
        return log_probabilities(self.sharpness * self._exponents(X))

    def fit_sharpness(self, gram: np.ndarray, y: np.ndarray, weights: np.ndarray) -> None:
        if self.decision.needs_sharpness:
            self.sharpness = fitted_sharpness(lambda rows: self._exponents(as_queries(gram, rows)), y, weights)

    def _exponents(self, X: np.ndarray) -> np.ndarray:
        return self.decision.exponents(self._distances(X), self.prototype_classes, self.prototype_classes.max() + 1)

    def remoteness(self, X: np.ndarray) -> np.ndarray:
        return self._distances(X).min(axis=1)

    def _distances(self, X: np.ndarray) -> np.ndarray:
        return np.maximum(X[:, -1:] - 2 * X[:, :-1] @ self.coefficients.T + self.lengths, 0)


def fit_prototypes(
    training: Training,
    X: np.ndarray,
    y: np.ndarray,
    counts: np.ndarray,
    rng: np.random.Generator,
    weights: np.ndarray,
    initial: np.ndarray | None = None,
) -> PrototypeModel:
    """`training.fit`, by way of the Gram matrix where that is quicker."""
    repaid = len(X) <= _SAMPLES_PER_PASS_AND_PROTOTYPE * training.schedule.epochs * counts.sum()
    in_span = initial is None and not training.method.learns_metric() and not training.method.standardise
    if not (in_span and repaid and gram_is_smaller(*X.shape) and len(np.unique(y)) > 1) or has_gaps(X):
        return training.fit(X, y, counts, rng, weights, initial)
    offsets, mean, variances = centred(X, weights)
    gram = offsets @ offsets.T
    if gram.dtype == np.float32 and not float32_suffices(gram, y):
        return training.fit(X, y, counts, rng, weights)
    fitted = fit_on_gram(training, gram, y, counts, rng, weights)
    return PrototypeModel(
        len(counts),
        (mean + fitted.coefficients.astype(X.dtype) @ offsets).astype(X.dtype),
        fitted.prototype_classes,
        float(weights.sum()),
        mean,
        variances,
        decision=fitted.decision,
        samples_presented=len(X) * len(fitted.learning_curve),
        learning_curve=fitted.learning_curve,
        diverged=fitted.diverged,
    )


def fit_on_gram(
    training: Training,
    gram: np.ndarray,
    y: np.ndarray,
    counts: np.ndarray,
    rng: np.random.Generator,
    weights: np.ndarray,
) -> GramPrototypes:
    """`gram` is centred on the samples' weighted mean. So a prototype's squared length shows how far it has strayed."""
    present = np.unique(y)
    classes = np.repeat(present, counts[present])
    coefficients = np.zeros((len(classes), len(gram)))
    for c in present:
        own = np.flatnonzero(y == c)
        coefficients[np.ix_(classes == c, own)] = centres_on_gram(gram, own, weights[own], counts[c], rng)
    products = coefficients.astype(gram.dtype) @ gram
    lengths = (coefficients * products).sum(axis=1)

    total_variance = float(weights @ gram.diagonal() / weights.sum())
    rule, reach = training.method.rule.at_scale(total_variance), max(total_variance, lengths.max())
    model = GramPrototypes(coefficients.copy(), lengths.copy(), classes, rule.decision())
    for decay in training.schedule.decays(model.learning_curve):
        lesson = training.lesson(rule, classes, gram, y, rng, weights, decay)
        mistakes = present_on_gram(coefficients, products, lengths, *lesson)
        if has_diverged(lengths.max(), model.lengths.max(), reach):
            model.diverged = True
            break
        model.coefficients, model.lengths = coefficients.copy(), lengths.copy()
        model.learning_curve.append(mistakes / len(lesson.order))
    return model


def float32_suffices(gram: np.ndarray, y: np.ndarray) -> bool:
    """A distance is a difference of products. It drowns in their rounding if classes lie close, yet far from the mean.

    One wild outlier does that, by dragging the mean along.
    """
    members = (y == np.unique(y)[:, None]).astype(gram.dtype)
    members /= members.sum(axis=1, keepdims=True)
    products = members @ gram @ members.T  # of the class means
    lengths = products.diagonal()
    both = lengths[:, None] + lengths
    apart = both - 2 * products >= _LEAST_SEPARATION * both
    np.fill_diagonal(apart, True)
    return bool(apart.all())
