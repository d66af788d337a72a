"""The tables of life-long learners' scores."""

import math
from collections.abc import Sequence

from lvqflow.evaluation.stream_intervals import CHANCE, CLEARLY_ABOVE_CHANCE
from lvqflow.evaluation.stream_scores import CategoryScore, GroupSummary
from lvqflow.lifelong.base import Learner
from lvqflow.report.content import SPARSE, WEAK, Table, percent, with_deviation

_ENOUGH_OBJECTS = 3


def summary_table(
    summary: Sequence[GroupSummary], learners: Sequence[Learner], title: str, note: str, name: str
) -> Table:
    """It has no timings, so a rerun gives the same file."""
    groups, rows = list(dict.fromkeys(row.group for row in summary)), []
    for learner in learners:
        own = [row for row in summary if row.learner == learner.name]
        scores = [with_deviation(row.balanced_accuracy_mean, row.balanced_accuracy_sd) for row in own]
        plain = [percent(row.accuracy_mean) for row in own]
        rows.append([learner.name, *scores, *plain, f"{own[0].nodes:.0f}" if learner.has_nodes else "n/a"])
    always_no = [row.accuracy_of_always_no for row in own]
    balanced = [math.nan if math.isnan(score) else CHANCE for score in always_no]
    rows.append(["always no", *map(percent, [*balanced, *always_no]), "n/a"])
    header = ["Learner", *(group.capitalize() for group in groups), *(f"Plain, {group}" for group in groups), "Nodes"]
    return Table(f"{title}. Balanced and plain accuracy (%)", header, rows, note, name=name)


def cost_table(summary: Sequence[GroupSummary]) -> Table:
    rows = []
    for row in summary:
        features = "n/a" if math.isnan(row.features_per_category) else f"{row.features_per_category:.1f}"
        rows.append([row.learner, row.group, percent(row.forgetting), features, f"{row.train_seconds:.2f} s"])
    header = ["Learner", "Group", "Forgetting (points)", "Features per category", "Training"]
    return Table("", header, rows, "Means over the orders. The time is for both groups together.", text_columns=2)


def category_table(scores: Sequence[CategoryScore], title: str, name: str) -> Table:
    rows: dict[str, list[str]] = {}
    for score in scores:
        counts = score.positive_train_objects, score.positive_test_objects
        label = score.category + SPARSE if min(counts) < _ENOUGH_OBJECTS else score.category
        row = rows.setdefault(score.category, [label, "{} / {}".format(*counts)])
        if math.isnan(score.low):
            row.append("unscored")
        else:
            cell = f"{percent(score.balanced_accuracy)} ({100 * score.low:.0f}\N{EN DASH}{100 * score.high:.0f})"
            row.append(cell + WEAK if score.low <= CLEARLY_ABOVE_CHANCE else cell)
    header = ["Category", "Objects", *dict.fromkeys(score.learner for score in scores)]
    note = (
        "The mean over the orders, with a 95% interval that covers the orders and resamples the test objects. "
        "The objects are the positive ones, in training / test. "
        f"{WEAK} Weak: not clearly 5 points above chance, which is 50%. "
        f"{SPARSE} Fewer than {_ENOUGH_OBJECTS} positive objects on one side."
    )
    return Table(f"{title}. Balanced accuracy (%) by category", header, list(rows.values()), note, 2, name)
