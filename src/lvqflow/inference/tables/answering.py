"""A classifier's answers on the rows of a table. The command and `TableModel` both come through here."""

from collections.abc import Iterable, Iterator

import numpy as np

from lvqflow.classifiers.calibration import require_probability
from lvqflow.classifiers.trained import TrainedClassifier
from lvqflow.data.formats.typed import as_cell
from lvqflow.data.kinds import CategoryNumbers, as_typed
from lvqflow.inference.tables.columns import ModelColumns, NewRows
from lvqflow.inference.tables.explaining import Explainer

AnswerColumns = dict[str, list]  # of one piece


class TableClassifier:
    def __init__(self, trained: TrainedClassifier, explain: bool = False, abstain_below: float | None = None) -> None:
        require_probability(abstain_below)
        self.columns, self._trained, self._abstain_below = ModelColumns.of(trained), trained, abstain_below
        self._explainer = Explainer(trained, self.columns.names) if explain else None

    def answers(self, pieces: Iterable[NewRows]) -> Iterator[AnswerColumns]:
        """A row that cannot be used has only its number, what it carries, and its `error`."""
        done = 0
        for rows in pieces:
            X, errors = rows.features.X, dict(rows.problems)
            unseen = self._unseen(rows)
            for row in np.flatnonzero(np.isnan(X).all(axis=1)).tolist():
                errors.setdefault(row, f"Row {done + row + 1} has none of the model's features. Fill them in.")
            answers = self._answers(X, unseen) if len(X) else {"predicted": []}
            for values in answers.values():
                for row in errors:
                    values[row] = None
            answers["error"] = [errors.get(row) for row in range(len(X))]
            if "label" in rows.carried:
                rows.carried["label"] = self._as_in_the_study(rows.carried["label"])
            carried = {f"input_{t}" if t in answers or t == "row" else t: cells for t, cells in rows.carried.items()}
            yield {"row": list(range(done + 1, done + len(X) + 1))} | carried | answers
            done += len(X)

    def _answers(self, X: np.ndarray, unseen: list[list[str]]) -> AnswerColumns:
        trained, rows = self._trained, np.arange(len(X))
        scores = trained.scores(X)
        winners, rivals = trained.first_and_second(scores)
        probabilities = np.exp(trained.calibration.log_probabilities(scores) if trained.calibration else scores)
        strange, unfamiliar = AnswerColumns(), np.zeros(len(X), bool)
        if trained.familiarity:
            blamed, is_beyond = trained.familiarity.judge(X)
            probabilities[is_beyond] = 1 / len(trained.classes)  # no held-out answer tells how often these are right
            unfamiliar = np.logical_or.reduce(blamed, axis=1)
            strange = {"unfamiliar": unfamiliar.tolist(), "unfamiliar_columns": self._named(blamed)}
        own, predicted = probabilities[rows, winners], trained.classes[winners].astype(object)
        abstained = (own < self._abstain_below) | unfamiliar if self._abstain_below else np.zeros(len(X), bool)
        predicted[abstained] = None
        name = "probability" if trained.calibration else "uncalibrated_probability"
        answers = {
            "predicted": predicted.tolist(),
            name: own.tolist(),
            **strange,
            "gaps": (np.isnan(X).sum(axis=1)).tolist(),
            "unseen": unseen,
            "abstained": abstained.tolist(),
        }
        answers |= {
            f"{name}_{label}": each for label, each in zip(trained.classes, probabilities.T.tolist(), strict=True)
        }
        if self._explainer:
            answers |= dict(zip(self._explainer.columns(), self._explainer.explain(X, winners, rivals), strict=True))
        return answers

    def _as_in_the_study(self, labels: list[object]) -> list[object]:
        """After its `rename`, and in its spelling."""
        classes = self._trained.classes.tolist()
        number_of, renamed = CategoryNumbers(list(map(str, classes))), self.columns.schema.renamed
        texts = {label: as_typed(as_cell(label)) for label in set(labels)}
        numbers = {
            label: number_of(renamed.get(as_cell(label)) or renamed.get(text, text)) for label, text in texts.items()
        }
        known = {label: classes[number] for label, number in numbers.items() if number is not None}
        return [known.get(label, label) for label in labels]

    def _unseen(self, rows: NewRows) -> list[list[str]]:
        """Each row's categories that training did not have. They become gaps."""
        X, names, encoding = rows.features.X, self.columns.names, self._trained.encoding
        found: list[list[str]] = [[] for _ in X]
        for odd in rows.features.unknown:
            found[odd.row].append(f"{odd.feature} = {odd.text}")
        if not encoding:
            return found
        is_unseen = encoding.is_unseen(X)
        for column in encoding.seen:
            categories = dict(enumerate(self.columns.schema.categories[names[column]]))
            for row in np.flatnonzero(is_unseen[:, column]):
                found[row].append(f"{names[column]} = {categories.get(X[row, column]) or as_cell(X[row, column])}")
        X[is_unseen] = np.nan
        return found

    def _named(self, blamed: np.ndarray) -> list[list[str]]:
        found: list[list[str]] = [[] for _ in blamed]
        for row, column in np.argwhere(blamed).tolist():
            found[row].append(self.columns.names[column])
        return found
