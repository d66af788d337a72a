"""The tables of a comparison of classifiers."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from lvqflow.evaluation.class_scores import ClassScore
from lvqflow.evaluation.metrics import mean_of_scored
from lvqflow.report.comparison_results import DatasetResults
from lvqflow.report.content import WEAK, Table, percent, span, with_deviation

_MOST_CLASSES, _MOST_GROUPS, _MOST_DIFFERENCES = 12, 12, 30
_WEAK_BELOW_THE_MEAN = 0.1


def accuracy_table(results: DatasetResults) -> Table:
    comparison, cells, remarks = results.comparison, defaultdict(list), []
    for row in comparison.summary:
        cell = with_deviation(row.accuracy_mean, row.accuracy_sd)
        if comparison.splits == 1:
            cell += f" ({span(row.low, row.high)})"
        if row.diverged_folds:
            cell += WEAK
            remarks.append(f"{row.classifier} on {row.features} in {row.diverged_folds} of {comparison.splits}")
        cells[row.classifier].append(cell)
    features = list(dict.fromkeys(row.features for row in comparison.summary))
    rows = [[f"{each.name} (tuned)" if each.grid else each.name, *cells[each.name]] for each in results.classifiers]
    note = f"Mean ± standard deviation over {results.splits_in_words}."
    if comparison.splits == 1:
        note = f"With its 95% interval, on {results.splits_in_words}."
    note += f" {results.size_in_words}"
    note += f", of which {results.tested:,} were tested." if results.tested < len(results.rows) else "."
    if remarks:
        note += f" {WEAK} Training diverged: {'; '.join(remarks)} splits."
    caption = f"{results.title}. Accuracy (%)"
    return Table(caption, ["Classifier", *features], rows, note, 1, results.file_name("accuracy"), results.dataset.note)


def score_table(results: DatasetResults) -> Table:
    summary, rows = results.comparison.summary, []
    copies = summary[0].copies
    header = ["Features", "Classifier", "Accuracy", "Interval", "Balanced", "Macro F1", "AUC", "Calibration error"]
    for row in summary:
        others = (row.balanced_accuracy, row.macro_f1, row.roc_auc, row.calibration_error)
        rows.append(
            [row.features, row.classifier, percent(row.accuracy), span(row.low, row.high), *map(percent, others)]
        )
        if copies:
            rows[-1].append(percent(row.accuracy_without_copies))
    note = "Over all test answers. Only a classifier that gives probabilities has a calibration error."
    if copies:
        header.append("Without copies")
        note += f" {copies} of the {results.tested} tested {results.unit} are exact copies of training {results.unit}."
    return Table(
        f"{results.title}. Scores (%)", header, rows, note, 2, results.file_name("scores"), results.dataset.note
    )


def difference_table(results: DatasetResults) -> Table | None:
    differences = results.comparison.differences
    note = f"On the same {results.unit}. An interval that holds 0 shows no clear difference."
    if len(differences) > _MOST_DIFFERENCES:
        first = results.classifiers[0].name
        differences = [row for row in differences if row.classifier == first]
        note += " differences.tsv has the other pairs."
    rows = []
    for row in differences:
        pair = f"{row.classifier} \N{MINUS SIGN} {row.other}"
        rows.append([row.features, pair, percent(row.difference, "+"), span(row.low, row.high, "+")])
    header = ["Features", "Classifiers", "Difference", "Interval"]
    return Table("In points of accuracy", header, rows, note, 2) if rows else None


def breakdown_tables(results: DatasetResults) -> Iterator[Table]:
    groups = defaultdict(list)
    for row in results.comparison.breakdown:
        groups[row.column, row.features, row.classifier].append(row)
    for (column, features, classifier), own in groups.items():
        note = ""
        if len(own) > _MOST_GROUPS:
            note = f"The {_MOST_GROUPS} lowest of {len(own)}. breakdown.tsv has all."
            own = sorted(own, key=lambda row: row.accuracy)[:_MOST_GROUPS]
        rows = []
        for row in own:
            scores = percent(row.accuracy), span(row.low, row.high), percent(row.balanced_accuracy)
            rows.append([row.value or "(not given)", str(row.rows), *scores])
        header = [column, results.unit.capitalize(), "Accuracy", "Interval", "Balanced"]
        yield Table(f"{classifier} on {features} (%)", header, rows, note)


def class_table(scores: Sequence[ClassScore]) -> Table:
    """Of one classifier on one feature set."""
    weak_below = mean_of_scored(np.array([row.recall for row in scores])) - _WEAK_BELOW_THE_MEAN
    notes = [f"{WEAK} A weak class: its recall is over 10 points below the mean."]
    if not any(row.recall < weak_below for row in scores):
        notes = []
    if len(scores) > _MOST_CLASSES:
        notes.append(f"The {_MOST_CLASSES} weakest of {len(scores)}. classes.tsv has all.")
        scores = sorted(scores, key=lambda row: np.nan_to_num(row.recall, nan=2))[:_MOST_CLASSES]
    rows = []
    for row in scores:
        label = row.label + WEAK if row.recall < weak_below else row.label
        rows.append([label, *map(percent, (row.recall, row.precision, row.f1, row.roc_auc))])
    return Table("", ["Class", "Recall", "Precision", "F1", "AUC"], rows, " ".join(notes))


def size_table(results: DatasetResults) -> Table:
    rows, rejected = results.rows, Counter(rejection.label for rejection in results.intake.rejected)
    used = Counter(rows.label.tolist())
    labels, note, lines = sorted(used.keys() | rejected.keys()), "", []
    if len(labels) > _MOST_CLASSES:
        note = f"The {_MOST_CLASSES} smallest of {len(labels)} classes. The largest has {max(used.values()):,}."
        labels = sorted(labels, key=lambda label: used[label])[:_MOST_CLASSES]
    for label in labels:
        subjects = [str(len(np.unique(rows.subject[rows.label == label])))] if rows.has_subjects else []
        lines.append([label, str(used[label]), *subjects, str(rejected[label])])
    header = ["Class", f"{results.unit.capitalize()} used", *(["Subjects"] if rows.has_subjects else []), "Rejected"]
    return Table("", header, lines, note)
