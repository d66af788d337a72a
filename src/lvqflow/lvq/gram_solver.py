"""Training Euclidean prototypes on the Gram matrix. It takes the same steps as `OnlineSolver.fit`, but for rounding."""

from dataclasses import dataclass, field

import numpy as np

from lvqflow.core.blocks import SMALL_VALUES, Blocks
from lvqflow.core.compiled import Compiled, simd_kernel
from lvqflow.core.model import ProbabilityModel
from lvqflow.lvq.decisions import Decision, fitted_inverse_temperature, log_probabilities
from lvqflow.lvq.gram import as_queries, gram_is_smaller
from lvqflow.lvq.online import OnlineSolver, has_diverged
from lvqflow.lvq.online_loops import Epoch
from lvqflow.lvq.prototypes import PrototypeModel
from lvqflow.lvq.scaling import has_missing
from lvqflow.lvq.start import Training, centres_on_gram

_SAMPLES_PER_PASS_AND_PROTOTYPE = 8  # with more, one fit saves less than its Gram matrix costs
_LEAST_SEPARATION = 1e-3
_SCALE_RANGE = 1e3


@dataclass
class GramPrototypes(ProbabilityModel):
    """Prototypes as weighted sums of the centred training samples. It takes samples as `gram.centred_on` gives them."""

    coefficients: np.ndarray  # (prototypes, training samples)
    lengths: np.ndarray  # squared
    prototype_classes: np.ndarray
    decision: Decision
    learning_curve: list[float] = field(default_factory=list)
    diverged: bool = False
    inverse_temperature: float = 1

    def scores(self, X: np.ndarray) -> np.ndarray:
        return log_probabilities(self.inverse_temperature * self._exponents(X))

    def fit_inverse_temperature(self, gram: np.ndarray, y: np.ndarray, weights: np.ndarray) -> None:
        if self.decision.needs_inverse_temperature:
            self.inverse_temperature = fitted_inverse_temperature(
                lambda rows: self._exponents(as_queries(gram, rows)), y, weights
            )

    def _exponents(self, X: np.ndarray) -> np.ndarray:
        return self.decision.exponents(self._distances(X), self.prototype_classes, self.prototype_classes.max() + 1)

    def novelty(self, X: np.ndarray) -> np.ndarray:
        return self._distances(X).min(axis=1)

    def _distances(self, X: np.ndarray) -> np.ndarray:
        return np.maximum(X[:, -1:] - 2 * X[:, :-1] @ self.coefficients.T + self.lengths, 0)


def fit_prototypes(solver: OnlineSolver, training: Training) -> PrototypeModel:
    """`solver.fit`, by way of the Gram matrix where that is quicker."""
    X, y, weights, counts, _, initial = training
    repaid = len(X) <= _SAMPLES_PER_PASS_AND_PROTOTYPE * solver.schedule.epochs * counts.sum()
    in_span = initial is None and not solver.variant.learns_metric() and not solver.variant.standardise
    suits = in_span and repaid and gram_is_smaller(*X.shape) and X.size <= SMALL_VALUES and len(np.unique(y)) > 1
    if not suits or has_missing(samples := X[:]):
        return solver.fit(training)
    offsets, mean, variances = centred(samples, weights)
    gram = offsets @ offsets.T
    if gram.dtype == np.float32 and not float32_suffices(gram, y):
        return solver.fit(training)
    fitted = fit_on_gram(solver, training._replace(X=Blocks.of(gram)))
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


def fit_on_gram(solver: OnlineSolver, training: Training) -> GramPrototypes:
    """X is a Gram matrix, centred on the weighted mean. So a prototype's length shows how far it has strayed."""
    products_of_samples, y, weights, counts, rng, _ = training
    gram, present = products_of_samples[:], np.unique(y)
    classes = np.repeat(present, counts[present])
    coefficients = np.zeros((len(classes), len(gram)))
    for c in present:
        own = np.flatnonzero(y == c)
        coefficients[np.ix_(classes == c, own)] = centres_on_gram(gram, own, weights[own], counts[c], rng)
    products = coefficients.astype(gram.dtype) @ gram
    lengths = (coefficients * products).sum(axis=1)

    total_variance = float(weights @ gram.diagonal() / weights.sum())
    rule, reach = solver.variant.rule.at_scale(total_variance), max(total_variance, lengths.max())
    model = GramPrototypes(coefficients.copy(), lengths.copy(), classes, rule.decision())
    for decay in solver.schedule.decays(model.learning_curve):
        order, rates = solver.shuffled(rule, training, decay)
        epoch = Epoch(classes, rule.strengths, float(rule.parameter), gram, y, order, rates)
        mistakes = present_on_gram(coefficients, products, lengths, *epoch)
        if has_diverged(lengths.max(), model.lengths.max(), reach):
            model.diverged = True
            break
        model.coefficients, model.lengths = coefficients.copy(), lengths.copy()
        model.learning_curve.append(mistakes / len(epoch.order))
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


@simd_kernel
def present_on_gram(
    coefficients: np.ndarray,
    products: np.ndarray,
    lengths: np.ndarray,
    prototype_classes: np.ndarray,
    rule: Compiled,
    parameter: float,
    gram: np.ndarray,
    y: np.ndarray,
    order: np.ndarray,
    rates: np.ndarray,
) -> int:
    """As `online.present`. Per prototype, its weights on the samples, its products with them, and its squared length.

    A move is w <- (1 - step) w + step x. The factors 1 - step gather in a scale, so that only one row of the Gram
    matrix has to be added to the products. Four such additions wait to be made in one sweep, which is twice as quick.
    """
    count, negligible = len(coefficients), np.finfo(gram.dtype).eps / 100
    distances, strengths, correct = np.empty(count), np.empty(count), np.empty(count, np.bool_)
    scales, with_sample = np.ones(count), np.empty(count)
    waiting_rows, waiting = np.zeros(4, np.int64), np.zeros((count, 4), gram.dtype)
    mistakes = 0
    for number, i in enumerate(order):
        place, winner, own_length = number % 4, 0, np.float64(gram[i, i])
        waiting_rows[place] = i
        for k in range(count):
            product = np.float64(products[k, i])
            for earlier in range(place):
                product += waiting[k, earlier] * gram[waiting_rows[earlier], i]
            with_sample[k] = scales[k] * product
            distances[k] = max(own_length - 2 * with_sample[k] + lengths[k], 0.0)
            correct[k], strengths[k] = prototype_classes[k] == y[i], 0.0
            winner = k if distances[k] < distances[winner] else winner
        rule(distances, correct, parameter, strengths)
        mistakes += not correct[winner]

        for k in range(count):
            step = rates[i] * strengths[k]
            if abs(step) > negligible:
                rest = 1 - step
                lengths[k] = rest * rest * lengths[k] + 2 * rest * step * with_sample[k] + step * step * own_length
                scales[k] *= rest
                if not 1 / _SCALE_RANGE < abs(scales[k]) < _SCALE_RANGE:
                    _apply_scale(coefficients, products, waiting, scales, k)
                coefficients[k, i] += step / scales[k]
                waiting[k, place] = step / scales[k]
        if place == 3 or number == len(order) - 1:
            _add_waiting_rows(products, waiting, gram, waiting_rows)
    for k in range(count):
        _apply_scale(coefficients, products, waiting, scales, k)
    return mistakes


@simd_kernel
def _add_waiting_rows(products: np.ndarray, waiting: np.ndarray, gram: np.ndarray, rows: np.ndarray) -> None:
    first, second, third, fourth = rows[0], rows[1], rows[2], rows[3]
    for k in range(len(products)):
        a, b, c, d = waiting[k, 0], waiting[k, 1], waiting[k, 2], waiting[k, 3]
        if a != 0 or b != 0 or c != 0 or d != 0:
            for j in range(len(gram)):
                products[k, j] += a * gram[first, j] + b * gram[second, j] + c * gram[third, j] + d * gram[fourth, j]
            waiting[k, 0] = waiting[k, 1] = waiting[k, 2] = waiting[k, 3] = 0


@simd_kernel
def _apply_scale(
    coefficients: np.ndarray, products: np.ndarray, waiting: np.ndarray, scales: np.ndarray, k: int
) -> None:
    for values in (products, waiting):
        for j in range(values.shape[1]):
            values[k, j] *= scales[k]
    for j in range(coefficients.shape[1]):
        coefficients[k, j] *= scales[k]
    scales[k] = 1


@simd_kernel
def centred(X: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """X minus its weighted mean, that mean, and each feature's variance. The sums are in float64."""
    shares, mean, variances = weights / weights.sum(), np.zeros(X.shape[1]), np.zeros(X.shape[1])
    for i in range(len(X)):
        for f in range(X.shape[1]):
            mean[f] += shares[i] * (np.float64(X[i, f]) - X[0, f])  # so that a constant feature's is exact
    mean += X[0]
    offsets = np.empty_like(X)
    for i in range(len(X)):
        for f in range(X.shape[1]):
            offset = X[i, f] - mean[f]
            offsets[i, f] = offset
            variances[f] += shares[i] * offset * offset
    return offsets, mean, variances
