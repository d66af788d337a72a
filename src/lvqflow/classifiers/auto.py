"""AutoLVQ: a short search, on inner folds, for the LVQ variant that suits a table."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import Field

from lvqflow.classifiers.base import Classifier, Grid
from lvqflow.classifiers.built_in import WeighingClassifier
from lvqflow.classifiers.calibration import ENOUGH_ANSWERS
from lvqflow.classifiers.costs import TableSize
from lvqflow.classifiers.glvq import GMLVQ, LGMLVQ
from lvqflow.classifiers.learned_metric import LocalMatrixLVQ, MatrixLVQ
from lvqflow.classifiers.rslvq import LMRSLVQ, MRSLVQ
from lvqflow.classifiers.trained import TrainingData, Vectors
from lvqflow.core.blocks import Table
from lvqflow.core.bounds import Count
from lvqflow.core.component import Cost, Description
from lvqflow.core.errors import Problem, invalid
from lvqflow.core.measures import ACCURACY, Marked, is_unbalanced, measure_for
from lvqflow.core.model import Model
from lvqflow.core.samples import held_out_by_subject

_LIGHT, _USUAL, _HEAVY = 1.0, 5.0, 25.0  # penalties
_STEEPNESS = 5.0
_BALANCED = "balanced"
_QUADRIC_RANK = 32  # one prototype per class has only its matrix to shape the border with
_GROWTH, _ROWS_PER_PROTOTYPE = 3, 2
_MOST_ROWS = 20_000  # on either side of an inner fold
_STANDARD_ERRORS, _LEAST_GAIN = 0.5, 0.002  # by so much a model has to beat a simpler one
_USUAL_TRIALS = 8  # each as slow as the largest model
_NO_TUNING = "auto_lvq chooses its settings by itself. Leave out `tune`, or name a variant such as gmlvq."


class Candidate(NamedTuple):
    variant: type[MatrixLVQ]
    prototypes_per_class: int
    penalty: float

    def complexity(self) -> tuple[int, bool]:
        """A matrix for each class counts as much as the next step in the prototypes."""
        is_local = issubclass(self.variant, LocalMatrixLVQ)
        return self.prototypes_per_class * (_GROWTH if is_local else 1), is_local


class InnerResult(NamedTuple):
    """A candidate's answers on the inner folds."""

    score: float
    brier_score: float
    merits: np.ndarray  # each row's part in the rating, near enough for a standard error

    @classmethod
    def of(cls, answers: Marked, measure: str) -> "InnerResult":
        true, predicted, probabilities = answers
        sizes = np.bincount(true)
        weights = np.ones(len(true)) if measure == ACCURACY else len(true) / np.count_nonzero(sizes) / sizes[true]
        errors = (1 - np.nan_to_num(probabilities[np.arange(len(true)), true])) ** 2
        score = float(np.nan_to_num(answers.score(measure)))
        return cls(score, float(np.mean(weights * errors)), weights * ((true == predicted) - errors))

    def rating(self) -> float:
        """On a few hundred rows, a count of right answers alone is too coarse to choose by."""
        return self.score - self.brier_score

    def is_as_good_as(self, best: "InnerResult") -> bool:
        standard_error = np.std(best.merits - self.merits) / math.sqrt(len(self.merits))
        return bool(best.rating() - self.rating() <= _LEAST_GAIN + _STANDARD_ERRORS * standard_error)


class Search(NamedTuple):
    chosen: MatrixLVQ
    trials: dict[Candidate, InnerResult]  # in their order


# The likelihood of RSLVQ suits classes that overlap, and GLVQ's margin suits several prototypes.
_BY_LIKELIHOOD = [Candidate(MRSLVQ, 1, _HEAVY), Candidate(LMRSLVQ, 1, _HEAVY)]
_BY_MARGIN = [Candidate(GMLVQ, 1, _USUAL), Candidate(LGMLVQ, 1, _USUAL)]
_FIRST = [*_BY_LIKELIHOOD, *_BY_MARGIN]  # the simplest is in front


def explored(trial_of: Callable[[Candidate], InnerResult], most_prototypes: int) -> dict[Candidate, InnerResult]:
    """More prototypes for as long as they help, and then other penalties for the best of each family."""
    trials = {candidate: trial_of(candidate) for candidate in _FIRST}

    def improves(candidate: Candidate, former: Candidate) -> bool:
        trials[candidate] = trial_of(candidate)
        return trials[candidate].rating() > trials[former].rating()

    def best_among(candidates: Iterable[Candidate]) -> Candidate:
        return max(candidates, key=lambda each: trials[each].rating())

    for grown in _BY_MARGIN:
        while (count := min(_GROWTH * grown.prototypes_per_class, most_prototypes)) > grown.prototypes_per_class:
            grown, former = grown._replace(prototypes_per_class=count), grown
            if not improves(grown, former):
                break
    best = best_among([each for each in trials if each not in _BY_LIKELIHOOD])
    if not improves(best._replace(penalty=_HEAVY), best):
        improves(best._replace(penalty=_LIGHT), best)
    best = best_among(_BY_LIKELIHOOD)
    improves(best._replace(penalty=_USUAL), best)
    return trials


def simplest_among_equals(trials: Mapping[Candidate, InnerResult]) -> Candidate:
    best = max(trials.values(), key=InnerResult.rating)
    equals = (candidate for candidate, trial in trials.items() if trial.is_as_good_as(best))
    return min(equals, key=lambda candidate: (candidate.complexity(), -trials[candidate].rating()))


class AutoLVQ(WeighingClassifier):
    """LVQ that chooses its own metric, prototypes per class and penalty, by inner validation.

    It prefers the simplest model among those that are about as good. The result is one ordinary LVQ model.

    Examples
    --------
    >>> from lvqflow import AutoLVQ
    >>> from sklearn.datasets import make_circles
    >>> X, y = make_circles(200, noise=0.1, factor=0.4, random_state=0)
    >>> model = AutoLVQ(random_state=0).fit(X, y)
    >>> model.score(X, y) > 0.95, model.best_params_["prototypes_per_class"] <= 9
    (True, True)
    """

    preset = "auto_lvq"
    described_as = Description(
        "AutoLVQ",
        "LVQ with a learned matrix, whose variant, prototypes per class and penalty are chosen by inner validation",
        ("schneider2009a", "schneider2009b"),
    )
    prominence = 1

    scale: Annotated[bool, Field(description="standardise each feature by the training rows")] = True
    max_prototypes: Annotated[Count, Field(description="the most prototypes per class that it tries")] = 27

    def searched(
        self, data: TrainingData, labels: np.ndarray, folds: Iterable[np.ndarray], measure: str, seed: int
    ) -> Search:
        """`folds` says which rows each holds out. With too few rows for any, the simplest model is chosen."""
        classes, sizes = np.unique(labels, return_counts=True)
        divisions = [(*data.divided(train, test), train, test) for train, test in _enough_of(folds, labels)]
        if not divisions:
            return Search(self._classifier(_FIRST[0]), {})

        def trial_of(candidate: Candidate) -> InnerResult:
            classifier, parts = self._classifier(candidate), []
            for training, queries, train, test in divisions:
                parts.append(training.fit(classifier, labels[train], seed).marked(queries, labels[test], classes))
            return InnerResult.of(Marked.joined(parts), measure)

        affordable = _GROWTH ** int(math.log(max(1, np.median(sizes) / _ROWS_PER_PROTOTYPE), _GROWTH) + 1e-9)
        trials = explored(trial_of, min(self.max_prototypes, affordable))
        return Search(self._classifier(simplest_among_equals(trials)), trials)

    def fit(self, X: np.ndarray, y: np.ndarray, seed: int) -> Model:
        return self.fit_labelled(X, y, seed)

    def fit_labelled(self, X: Table, labels: np.ndarray, seed: int) -> Model:
        """For rows without subjects. A study calls `searched` with its own folds."""
        folds = held_out_by_subject(np.arange(len(labels)), labels, self.inner_folds, seed)
        own = self.for_unbalanced_classes() if is_unbalanced(labels) else self
        return own.searched(Vectors(X), labels, folds, measure_for(labels), seed).chosen.fit_labelled(X, labels, seed)

    def _classifier(self, candidate: Candidate) -> MatrixLVQ:
        settings = {"prototypes_per_class": candidate.prototypes_per_class, "penalty": candidate.penalty}
        if "steepness" in candidate.variant.model_fields:
            settings["steepness"] = _STEEPNESS
        if candidate.variant is LMRSLVQ:
            settings["rank"] = _QUADRIC_RANK
        own = {"name": self.name, "scale": self.scale, "class_weight": self.class_weight, "reduce": self.reduce}
        return candidate.variant.model_validate(own | settings)

    def chooses_settings(self) -> bool:
        return True

    def learns_in_steps(self) -> bool:
        """The classifier that it chooses does."""
        return True

    def for_unbalanced_classes(self) -> Self:
        return self.changed(class_weight=self.class_weight or _BALANCED)

    def choices_made(self, chosen: Classifier) -> dict[str, str]:
        assert isinstance(chosen, MatrixLVQ)
        count = str(chosen.prototypes_per_class)
        made = {"variant": chosen.preset, "prototypes_per_class": count, "penalty": f"{chosen.penalty:g}"}
        return made | ({"class_weight": _BALANCED} if chosen.class_weight == _BALANCED else {})

    def sums_over_blocks(self) -> bool:
        return True

    def fit_cost(self, table: TableSize) -> Cost:
        """Of the search, and of the largest model that it may choose."""
        count = min(self.max_prototypes, max(1, table.rows // (2 * _ROWS_PER_PROTOTYPE)))
        costs = (self._classifier(each).fit_cost(table) for each in (*_FIRST, Candidate(LGMLVQ, count, _USUAL)))
        largest = max(costs, key=lambda cost: cost.megabytes)
        one = self._classifier(_FIRST[-1]).fit_cost(table).minutes * math.sqrt(count)  # prototypes share the matrices
        searching = _USUAL_TRIALS * self.inner_folds * min(1, _MOST_ROWS / table.rows)
        return replace(largest, minutes=(1 + searching) * one)

    def remark(self) -> str:
        return (
            f"It tried MRSLVQ, LMRSLVQ of rank {_QUADRIC_RANK}, and GMLVQ and LGMLVQ with a steepness of "
            f"{_STEEPNESS:g} and growing numbers of prototypes. Each was rated by that score less its Brier score, and "
            "the simplest within half a standard error of the best was trained on all training rows. The published "
            "costs were minimised in batch, plus lvqflow's own penalties on the prototypes and the metric."
        )

    def problems(self) -> Iterator[Problem]:
        yield from super().problems()
        if self.grid:
            yield Problem(_NO_TUNING, ("tune",))

    @classmethod
    def _own_grid(cls, entry: Mapping[str, object]) -> Grid:
        raise invalid(Problem(_NO_TUNING, ("tune",)))


def _enough_of(folds: Iterable[np.ndarray], labels: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The training and the held-out rows of usable folds, until they give enough answers."""
    answers = 0
    for held_out in folds:
        if answers >= ENOUGH_ANSWERS:
            return
        train, test = (_thinned(np.flatnonzero(side), labels) for side in (~held_out, held_out))
        if len(test) and len(np.unique(labels[train])) > 1:
            answers += len(test)
            yield train, test


def _thinned(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each class alike, and none to nothing."""
    step = max(1, math.ceil(len(rows) / _MOST_ROWS))
    return np.sort(np.concatenate([rows[:0], *(rows[labels[rows] == c][::step] for c in np.unique(labels[rows]))]))


def choice_in_words(choice: Mapping[str, object]) -> str:
    """From `choices_made`, or a model's settings with its `variant`."""
    variant = {candidate.variant.preset: candidate.variant for candidate in _FIRST}[str(choice["variant"])]
    count, penalty = int(str(choice["prototypes_per_class"])), float(str(choice["penalty"]))
    matrix = "a matrix for each class" if issubclass(variant, LocalMatrixLVQ) else "one matrix"
    return f"{variant.__name__} with {matrix}, {count} prototype{'s' * (count > 1)} per class and penalty {penalty:g}"
