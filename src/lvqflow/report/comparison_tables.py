"""The tables of a comparison of classifiers."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from lvqflow.core.measures import ACCURACY, BALANCED_ACCURACY, MACRO_F1, ROC_AUC, mean_of_scored
from lvqflow.evaluation.scores import ClassScore
from lvqflow.report.comparison_results import DatasetResults
from lvqflow.report.content import WEAK, ReportTable, p_value, percent, span, with_deviation

_MOST_CLASSES, _MOST_GROUPS, _MOST_DIFFERENCES = 12, 12, 30
_WEAK_BELOW_THE_MEAN = 0.1
_TITLES = {BALANCED_ACCURACY: "Balanced", MACRO_F1: "Macro F1", ROC_AUC: "ROC AUC"}


def accuracy_table(results: DatasetResults) -> ReportTable:
    """Plain accuracy stands alone only where it cannot mislead."""
    comparison, cells, remarks = results.comparison, {}, []
    metric, permutations = comparison.metric, results.evidence.permutations
    tests = {(test.features, test.classifier): test for test in permutations.tests} if permutations else {}
    for row in comparison.summary:
        cell = with_deviation(row.accuracy_mean, row.accuracy_sd)
        if results.has_one_test_set:
            cell = f"{percent(row.accuracy_mean)} ({span(row.low, row.high)})"
        if row.diverged_folds:
            cell += WEAK
            remarks.append(f"{row.classifier} on {row.features} in {row.diverged_folds} of {comparison.splits}")
        measures = {"Accuracy": cell}
        if metric != ACCURACY:
            measures = {_TITLES[metric]: f"{percent(row.score)} ({span(row.score_low, row.score_high)})"} | measures
        elif results.is_unbalanced:
            measures["Balanced"] = percent(row.balanced_accuracy)
        if results.copies:
            title = "Accuracy without copies" if len(measures) > 1 else "Without copies"
            measures[title] = percent(row.accuracy_without_copies)
        if tests:
            measures["p"] = p_value(tests[row.features, row.classifier].p)
        cells[row.features, row.classifier] = measures
    features = list(dict.fromkeys(row.features for row in comparison.summary))
    names = {each.name: results.marked(each.name) + " (tuned)" * bool(each.grid) for each in results.classifiers}
    if len(measures) == 1:
        header, texts = ["Classifier", *features], 1
        rows = [[shown, *(cells[each, name]["Accuracy"] for each in features)] for name, shown in names.items()]
    else:
        header, texts = ["Features", "Classifier", *measures], 2
        rows = [[each, names[name], *own.values()] for (each, name), own in cells.items()]
    note = f"Mean ± standard deviation over {results.splits_in_words}."
    if results.has_one_test_set:
        note = f"With its 95% interval, on {results.splits_in_words}."
    if metric != ACCURACY:
        first = f"The {results.measure} is that of all test answers, with its 95% interval."
        if results.is_unbalanced and metric == BALANCED_ACCURACY:
            first = (
                "The classes differ in size, so the balanced accuracy comes first, with its 95% interval: the mean of "
                "their recalls."
            )
        note = f"{first} Plain accuracy: {note[0].lower()}{note[1:]}"
    note += f" {results.size_in_words}"
    note += f", of which {results.tested:,} were tested." if results.tested < len(results.rows) else "."
    note += _on_copies(results)
    if results.dataset.specificity:
        note += f" The answers use thresholds for a specificity of {100 * results.dataset.specificity:g}%."
        note = f"{note} {results.threshold_shortfall}".strip()
    if permutations:
        note += f" p is from {permutations.tests[0].permutations:,} permutations of the labels."
    if remarks:
        note += f" {WEAK} Training diverged: {'; '.join(remarks)} splits."
    caption = f"{results.title}. {headline_title(results)} (%)"
    return ReportTable(caption, header, rows, note, texts, results.file_name("accuracy"), results.dataset.note)


def headline_title(results: DatasetResults) -> str:
    return "Accuracy" if results.comparison.metric in (ACCURACY, BALANCED_ACCURACY) else "Main scores"


def _on_copies(results: DatasetResults) -> str:
    if not results.copies:
        return ""
    return f" {results.copies:,} of the tested {results.unit} are copies or near copies of training {results.unit}."


def score_table(results: DatasetResults) -> ReportTable:
    summary, copies, rows = results.comparison.summary, results.copies, []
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
        note += _on_copies(results)
    return ReportTable(
        f"{results.title}. Scores (%)", header, rows, note, 2, results.file_name("scores"), results.dataset.note
    )


def difference_table(results: DatasetResults) -> ReportTable | None:
    differences = results.comparison.leads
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
    return ReportTable(f"In points of {results.measure}", header, rows, note, 2) if rows else None


def breakdown_tables(results: DatasetResults) -> Iterator[ReportTable]:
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
        yield ReportTable(f"{classifier} on {features} (%)", header, rows, note)


def class_table(scores: Sequence[ClassScore]) -> ReportTable:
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
    return ReportTable("", ["Class", "Recall", "Precision", "F1", "AUC"], rows, " ".join(notes))


def size_table(results: DatasetResults) -> ReportTable:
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
    return ReportTable("", header, lines, note)
