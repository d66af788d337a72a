"""The field's measures of learning in steps. R[i, j] is the accuracy on step j's test rows after step i."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lvqflow.core.measures import mean_of_scored
from lvqflow.evaluation.metrics import over_orders


@dataclass(frozen=True)
class StepAnswers:
    """Of one classifier in one order. Each array has a row for each step."""

    right: np.ndarray  # (steps, steps + 1): by the test rows' step, and last for rows of no step
    tested: np.ndarray  # the same; 0 for a step that is yet to come
    classes: np.ndarray  # that it has learned
    state_bytes: np.ndarray
    seconds: np.ndarray
    brought: list[list[str]]
    refitted: bool  # on all rows so far, as it cannot go on learning

    def matrix(self) -> np.ndarray:
        """R, with NaN where nothing was tested."""
        return _share(self.right, self.tested)[:, :-1]

    def curve(self) -> np.ndarray:
        """After each step, the accuracy on all test rows so far."""
        return _share(self.right.sum(axis=1), self.tested.sum(axis=1))


def _share(right: np.ndarray, tested: np.ndarray) -> np.ndarray:
    return right / np.where(tested > 0, tested, np.nan)


def forgetting(R: np.ndarray) -> float:
    """The mean over j < T of (max over i < T of R[i, j]) - R[T, j]."""
    return _mean(np.fmax.reduce(R[:-1, :-1], axis=0, initial=np.nan) - R[-1, :-1])


def backward_transfer(R: np.ndarray) -> float:
    """The mean over j < T of R[T, j] - R[j, j]."""
    return _mean(R[-1, :-1] - R.diagonal()[:-1])


def _mean(values: np.ndarray) -> float:
    return float(mean_of_scored(values))


class OrderResult(NamedTuple):
    features: str
    classifier: str
    order: int
    answers: StepAnswers


@dataclass(frozen=True)
class StepScore:
    features: str
    classifier: str
    order: int
    step: int
    classes: int
    accuracy: float
    tested: int
    state_bytes: int
    seconds: float
    refitted: int
    brought: str


@dataclass(frozen=True)
class MatrixCell:
    features: str
    classifier: str
    order: int
    step: int
    tested_step: int
    accuracy: float
    tested: int


@dataclass(frozen=True)
class IncrementalSummary:
    """Means over the orders, with Student's 95% intervals."""

    features: str
    classifier: str
    refitted: int
    orders: int
    final_accuracy: float
    final_low: float
    final_high: float
    average_accuracy: float
    average_low: float
    average_high: float
    forgetting: float
    forgetting_low: float
    forgetting_high: float
    backward_transfer: float
    backward_low: float
    backward_high: float
    state_bytes: int  # after the last step
    seconds_per_step: float


@dataclass(frozen=True)
class IncrementalScores:
    steps: list[StepScore]
    cells: list[MatrixCell]
    summary: list[IncrementalSummary]


def incremental_scores(results: Sequence[OrderResult]) -> IncrementalScores:
    by_entry = defaultdict(list)
    for result in results:
        by_entry[result.features, result.classifier].append(result.answers)
    return IncrementalScores(
        [score for result in results for score in _step_scores(result)],
        [cell for result in results for cell in _cells(result)],
        [_summary(*entry, orders) for entry, orders in by_entry.items()],
    )


def _step_scores(result: OrderResult) -> Iterator[StepScore]:
    own = result.answers
    for i, accuracy in enumerate(own.curve().tolist()):
        yield StepScore(
            *result[:3],
            step=i + 1,
            classes=int(own.classes[i]),
            accuracy=accuracy,
            tested=int(own.tested[i].sum()),
            state_bytes=int(own.state_bytes[i]),
            seconds=float(own.seconds[i]),
            refitted=int(own.refitted),
            brought=", ".join(own.brought[i]),
        )


def _cells(result: OrderResult) -> Iterator[MatrixCell]:
    R, tested = result.answers.matrix(), result.answers.tested
    for i, j in np.argwhere(~np.isnan(R)).tolist():
        yield MatrixCell(*result[:3], i + 1, j + 1, float(R[i, j]), int(tested[i, j]))


def _summary(features: str, classifier: str, orders: Sequence[StepAnswers]) -> IncrementalSummary:
    return IncrementalSummary(
        features,
        classifier,
        int(orders[0].refitted),
        len(orders),
        *over_orders([each.curve()[-1] for each in orders]).cut_to(0, 1).with_ends(),
        *over_orders([_mean(each.curve()) for each in orders]).cut_to(0, 1).with_ends(),
        *over_orders([forgetting(each.matrix()) for each in orders]).cut_to(-1, 1).with_ends(),
        *over_orders([backward_transfer(each.matrix()) for each in orders]).cut_to(-1, 1).with_ends(),
        state_bytes=round(np.mean([each.state_bytes[-1] for each in orders])),
        seconds_per_step=float(np.mean([each.seconds for each in orders])),
    )
