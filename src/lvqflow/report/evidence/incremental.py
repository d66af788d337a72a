"""Learning in steps, as the field reports it: the curves, the summary, accuracy against state, and the matrices."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from lvqflow.classifiers.auto import AutoLVQ
from lvqflow.classifiers.lvq import LVQ
from lvqflow.evaluation.incremental.protocol import STANDARD_SEED, Incremental
from lvqflow.evaluation.incremental.scores import IncrementalScores, IncrementalSummary, StepScore
from lvqflow.report import plots
from lvqflow.report.comparison_results import DatasetResults
from lvqflow.report.content import Plot, ReportTable, Sentence, counted, highest, joined, percent
from lvqflow.report.evidence.part import Subsection, with_span

_MOST_STEPS_SHOWN, _MOST_NAMED = 20, 3
_FORGETTING = (
    "With R(i, j) the accuracy on step j's test samples after step i, and T the last step, forgetting is the mean over "
    "all earlier steps j of their best R(i, j) before T, less R(T, j). Backward transfer is the mean of R(T, j) less "
    "R(j, j)"
)


def incremental_part(results: DatasetResults, found: IncrementalScores) -> Subsection:
    protocol = results.dataset.protocol
    assert isinstance(protocol, Incremental)
    steps = [row for row in found.steps if _is_of(row, found.summary[0]) and row.order == 0]
    methods = list(_methods(results, protocol, found, steps))
    part = Subsection("Learning in steps", [" ".join(f"{each.text}." for each in methods[:2])], methods=methods)
    part.findings += _findings(results, found.summary, len(steps))
    part.tables += [_summary_table(results, found.summary), _cost_table(results, found.summary)]
    best = max(found.summary, key=lambda row: (not row.refitted, row.final_accuracy))
    if len(steps) <= _MOST_STEPS_SHOWN and found.cells:
        part.tables.append(_matrix_table(results, found, best, steps))
    for features in dict.fromkeys(row.features for row in found.summary):
        own = [row for row in found.summary if row.features == features]
        part.plots += [_curves(results, protocol, own, found.steps), _against_state(results, own)]
    return part


def _is_of(row: StepScore, entry: IncrementalSummary) -> bool:
    return (row.features, row.classifier) == (entry.features, entry.classifier)


def _classifiers(summary: Sequence[IncrementalSummary], refitted: bool) -> list[str]:
    return list(dict.fromkeys(row.classifier for row in summary if bool(row.refitted) == refitted))


def _entry(results: DatasetResults, row: IncrementalSummary) -> str:
    return results.marked(row.classifier) if len(results.extractors) < 2 else results.entry(row)


def _over_orders(value: float, low: float, high: float) -> str:
    """Exact sums end alike in every order."""
    return percent(value) if percent(low) == percent(high) else with_span(value, low, high)


def _in_bytes(count: float) -> str:
    for unit in ("bytes", "kB", "MB"):
        if count < 999.5:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:.3g} GB"


def _findings(results: DatasetResults, summary: Sequence[IncrementalSummary], steps: int) -> Iterator[str]:
    """A reference that keeps all rows does not compete."""
    learners = sorted((row for row in summary if not row.refitted), key=lambda row: -row.average_accuracy)
    if learners:
        best = learners[0]
        score = percent(best.average_accuracy)
        leaders = [_entry(results, row) for row in learners if percent(row.average_accuracy) == score]
        state = f", and kept {_in_bytes(best.state_bytes)}" if len(leaders) == 1 else ""
        found = highest(leaders, "average incremental accuracy", len(learners))
        yield f"Over {steps} steps, whose rows were each seen once, {found} {score}%{state}."
    if references := _classifiers(summary, refitted=True):
        yield f"{joined(references)} kept all rows and started anew in each step, as a reference."


def _methods(
    results: DatasetResults, protocol: Incremental, found: IncrementalScores, steps: Sequence[StepScore]
) -> Iterator[Sentence]:
    what = f"values of {protocol.by}" if protocol.by else "classes"
    order = "rising order" if protocol.by else f"the order that NumPy's seed {STANDARD_SEED} gives"
    if protocol.order:
        order = "the order that the config gives"
    first, step = protocol.step_sizes(len(results.classes))
    text = f"The {what} arrived in {len(steps)} steps, {first} in the first and then {step} at a time, in {order}"
    if protocol.orders > 1:
        text += f", and in {counted(protocol.orders - 1, 'further order')} drawn at random"
    yield Sentence(text, () if protocol.by or protocol.order else ("rebuffi2017",))
    drawn = "by subject " * results.rows.has_subjects
    held_out = f"{results.tested:,} of the {len(results.rows):,} {results.unit}, drawn {drawn}beforehand"
    tested = held_out if results.rows.split is None else f"the data set's own test {results.unit}"
    never = ", and on those whose value no step has" if protocol.by else ""
    yield Sentence(f"Testing used {tested}: after each step, on those of the steps so far{never}")
    if learners := _classifiers(found.summary, refitted=False):
        yield Sentence(
            f"{joined(learners)} saw each step's training {results.unit} once, and never again. Any projection and "
            "tuning used the first step alone, and no scaling used a later step"
        )
    if online := [each.name for each in results.classifiers if isinstance(each, LVQ | AutoLVQ)]:
        yield Sentence(f"{joined(online)} made one on-line pass over each step, whatever the solver and the epochs")
    if references := _classifiers(found.summary, refitted=True):
        yield Sentence(f"As a reference, {joined(references)} started anew in each step, on all {results.unit} so far")
    yield Sentence("The average incremental accuracy is the mean over the steps of the accuracy after each")
    if found.cells:
        yield Sentence(_FORGETTING, ("chaudhry2018", "lopezpaz2017"))
    if protocol.orders > 1:
        yield Sentence("The intervals of these measures are Student's, at 95%, over the orders")


def _summary_table(results: DatasetResults, summary: Sequence[IncrementalSummary]) -> ReportTable:
    published, rows = results.dataset.published, []
    for row in summary:
        is_comparable = row.features == summary[0].features
        figure = published.get(results.names.in_the_config(row.classifier)) if is_comparable else None
        rows.append(
            [
                _entry(results, row),
                _over_orders(row.final_accuracy, row.final_low, row.final_high),
                *([] if not published else ["n/a" if figure is None else f"{figure:.1f}"]),
                _over_orders(row.average_accuracy, row.average_low, row.average_high),
                _over_orders(row.forgetting, row.forgetting_low, row.forgetting_high),
                _over_orders(row.backward_transfer, row.backward_low, row.backward_high),
                _in_bytes(row.state_bytes),
            ]
        )
    header = ["Classifier", "Final", *["Published"] * bool(published), "Average", "Forgetting", "Backward", "State"]
    notes = ["The final and the average incremental accuracy, forgetting and backward transfer."]
    if summary[0].orders > 1:
        notes.append(f"Means over {summary[0].orders} orders, with 95% intervals where the order matters.")
    if np.isnan(summary[0].forgetting):
        notes.append("No earlier step has test samples of its own, so forgetting cannot be measured.")
    if published:
        notes.append("The published final accuracies are the config's, and not of this run.")
    if any(row.refitted for row in summary):
        notes.append("A refitted classifier is a reference: it keeps all rows so far, which count in its state.")
    name = results.file_name("incremental")
    return ReportTable("Learning in steps (%)", header, rows, " ".join(notes), name=name, caveat=results.dataset.note)


def _cost_table(results: DatasetResults, summary: Sequence[IncrementalSummary]) -> ReportTable:
    rows = [[_entry(results, row), f"{row.state_bytes:,}", f"{row.seconds_per_step:.3f}"] for row in summary]
    note = "The state is the arrays that a learner keeps in the end. The time is that of learning, on one core."
    header = ["Classifier", "State (bytes)", "Seconds per step"]
    return ReportTable("State and time", header, rows, note, name=results.file_name("incremental_costs"))


def _matrix_table(
    results: DatasetResults, found: IncrementalScores, shown: IncrementalSummary, steps: Sequence[StepScore]
) -> ReportTable:
    key = shown.features, shown.classifier, 0
    cells = {
        (cell.step, cell.tested_step): percent(cell.accuracy)
        for cell in found.cells
        if (cell.features, cell.classifier, cell.order) == key
    }
    rows = []
    for row in steps:
        names = row.brought.split(", ")
        brought = ", ".join(names[:_MOST_NAMED]) + " …" * (len(names) > _MOST_NAMED)
        rows.append([f"{row.step}: {brought}", *(cells.get((row.step, each.step), "") for each in steps)])
    note = "In the first order. A column has the test samples of one step. incremental_matrix.tsv has all matrices."
    header, caption = (
        ["After step", *(str(row.step) for row in steps)],
        f"Accuracy matrix of {_entry(results, shown)} (%)",
    )
    return ReportTable(caption, header, rows, note, name=results.file_name("incremental_matrix"))


def _curves(
    results: DatasetResults, protocol: Incremental, entries: Sequence[IncrementalSummary], steps: Sequence[StepScore]
) -> Plot:
    axes = plots.new_axes("step" if protocol.by else "classes learned", "accuracy (%)")
    for number, entry in enumerate(entries):
        by_order = defaultdict(list)
        for row in (each for each in steps if _is_of(each, entry)):
            by_order[row.order].append((row.step if protocol.by else row.classes, 100 * row.accuracy))
        places, accuracies = np.array(list(by_order.values())).transpose(2, 0, 1)
        style, every = plots.style(number), max(1, places.shape[1] // 10)
        axes.plot(places[0], accuracies.mean(axis=0), label=results.marked(entry.classifier), markevery=every, **style)
        ends = accuracies.min(axis=0), accuracies.max(axis=0)
        axes.fill_between(places[0], *ends, color=style["color"], alpha=0.12, lw=0)
    plots.linear_axis(axes, places[0].tolist())
    caption = "Accuracy on the steps so far" + ", with its range over the orders" * (protocol.orders > 1)
    features = entries[0].features
    return plots.line_plot(axes, results.file_name("incremental", features), caption + results.on(features))


def _against_state(results: DatasetResults, entries: Sequence[IncrementalSummary]) -> Plot:
    axes = plots.new_axes("state (MB)", "final accuracy (%)")
    sizes = [max(entry.state_bytes, 1) / 1e6 for entry in entries]
    for number, (entry, size) in enumerate(zip(entries, sizes, strict=True)):
        [mark] = axes.plot(
            size, 100 * entry.final_accuracy, label=results.marked(entry.classifier), **plots.style(number)
        )
        mark.set(linestyle="none", fillstyle="none", markersize=6)
    plots.log_axis(axes, (10.0 ** np.arange(np.floor(np.log10(min(sizes))), np.log10(max(sizes)) + 1)).tolist())
    features = entries[0].features
    caption = f"Final accuracy against state{results.on(features)}"
    return plots.line_plot(axes, results.file_name("incremental_state", features), caption)
