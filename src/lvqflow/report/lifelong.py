"""The report's section on one data set of objects."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lvqflow.config.resolve import ObjectDataset
from lvqflow.core.measures import mean_of_scored
from lvqflow.core.objects import GROUPS
from lvqflow.core.verdict import Verdict
from lvqflow.evaluation.stream import Curves, StreamResult
from lvqflow.evaluation.stream_scores import (
    CHANCE,
    CLEARLY_ABOVE_CHANCE,
    CategoryScore,
    GroupAccuracy,
    GroupSummary,
    StreamScores,
    group_accuracy,
)
from lvqflow.lifelong.base import Learner
from lvqflow.report import plots
from lvqflow.report.content import (
    SPARSE,
    WEAK,
    Plot,
    ReportTable,
    Section,
    Sentence,
    counted,
    described,
    file_stem,
    listed_settings,
    main_verdict,
    percent,
    tally,
    title_of,
    with_deviation,
)
from lvqflow.report.lifelong_features import ViewPixels, choices
from lvqflow.report.page import render
from lvqflow.report.references import SECOND_PAPER
from lvqflow.vision.features.pretrained import WithNetwork
from lvqflow.vision.objects.base import ObjectTable
from lvqflow.vision.objects.parts import PartSelection

_ENOUGH_OBJECTS = 3


@dataclass(frozen=True)
class LifelongResults:
    """Its learners go by their printed names."""

    name: str
    dataset: ObjectDataset
    learners: Sequence[Learner]
    window: int
    selection: PartSelection
    table: ObjectTable
    runs: Mapping[str, Sequence[StreamResult]]  # by learner
    scores: StreamScores
    verdicts: Sequence[Verdict]
    views: ViewPixels | None  # None keeps photographs out
    seed: int

    @property
    def orders(self) -> str:
        return counted(len(self.runs[self.learners[0].name]), "order")

    @property
    def size_in_words(self) -> str:
        rows, synthetic = self.table.rows, "synthetic " if self.dataset.layout.synthetic else ""
        training, test = len(rows.objects(training=True)), len(rows.objects(training=False))
        return f"{len(rows.path):,} {synthetic}views of {training} training and {test} test objects"

    def file_name(self, *what: str) -> str:
        return file_stem("lifelong", self.name, *what)


def lifelong_section(results: LifelongResults, terms: dict[str, str]) -> Section:
    title, scores = title_of("Life-long learning", results.name, results.dataset.layout.synthetic), results.scores
    spread = "in" if len(results.runs[results.learners[0].name]) == 1 else "as mean ± standard deviation over"
    note = (
        f"After the last object, {spread} {results.orders}. The first scores are balanced, so chance is 50%. The plain "
        f"ones are the share of right answers, most of which are no. {results.size_in_words}."
    )
    summary = summary_table(scores.summary, results.learners, title, note, results.file_name("accuracy"))
    categories = category_table(scores.categories, title, results.file_name("categories"))
    selecting = [learner for learner in results.learners if learner.selects_features]
    curves, detectors = list(_figure_3(results)), results.table.detectors
    html = render(
        "lifelong",
        results=results,
        network=detectors.extractor if detectors and isinstance(detectors.extractor, WithNetwork) else None,
        summary=summary,
        costs=cost_table(scores.summary),
        categories=categories,
        curves=curves,
        chosen=[(each, choices(results.runs[each.name], results.table, results.views)) for each in selecting],
    )
    return Section(
        results.file_name(),
        title,
        html,
        findings=[*_findings(results), *main_verdict(results.verdicts)],
        tables=[replace(table, caveat=results.dataset.note) for table in (summary, categories)],
        methods=list(_methods(results)),
        plots=curves,
        terms=terms,
        paper=SECOND_PAPER,
        tally=tally(results.verdicts),
    )


def _findings(results: LifelongResults) -> Iterator[str]:
    rows = results.table.rows
    yield f"The learners met {len(rows.objects(training=True))} objects, one at a time."
    for group in GROUPS:
        scored = {}
        for name, runs in results.runs.items():
            if accuracy := group_accuracy(runs, rows, group, results.seed):
                scored[name] = accuracy
        if scored:
            yield f"On {group}, {leader_in_words(scored)}."


def leader_in_words(scored: Mapping[str, GroupAccuracy]) -> str:
    """Nobody leads at chance, or in a tie."""
    best, *others = sorted(scored, key=lambda name: -scored[name].by_order.mean())
    top = scored[best].estimate()
    score = percent(top.value)
    if top.low <= CHANCE or float(score) <= 100 * CHANCE:  # one order gives no interval
        return f"no learner was clearly above chance, which is 50%: the balanced accuracy was at most {score}%"
    if tied := [name for name in others if percent(scored[name].by_order.mean()) == score]:
        return f"{' and '.join([best, *tied])} tied at a balanced accuracy of {score}%"
    sentence = f"{best} reached a balanced accuracy of {score}%"
    if others:
        lead = scored[best].minus(scored[others[0]]).estimate()
        sentence += f", {'clearly' if lead.low > 0 else 'not clearly'} ahead of {others[0]}"
    return sentence


def _methods(results: LifelongResults) -> Iterator[Sentence]:
    detectors = results.table.detectors
    categories = counted(len(results.table.rows.categories), "category", "categories")
    yield Sentence(f"The data set {results.name} gave {results.size_in_words}, labelled for {categories}")
    if results.dataset.note:
        yield Sentence(results.dataset.note.strip().removesuffix("."))
    if detectors:
        yield described(f"A view's description, of {detectors.n_features} features,", detectors.extractor)
    else:
        yield Sentence(f"A view's description, of {results.table.X.shape[1]} features, came with the data")
    if detectors and not isinstance(detectors.extractor, WithNetwork):
        settings = listed_settings(results.selection.model_dump())
        yield Sentence(f"The detectors were chosen beforehand, from the training objects alone, with {settings}")
    for learner in results.learners:
        yield described(learner.name, learner)
    if incremental := [learner.name for learner in results.learners if learner.incremental]:
        yield Sentence(
            f"{', '.join(incremental)} met the training objects one at a time, in {results.orders} drawn at random, "
            f"with the views of only the last {results.window} at hand",
            (SECOND_PAPER,),
        )
    groups = " and over the ".join(f"{group}s" for group in GROUPS if results.table.rows.in_group(group).any())
    yield Sentence(
        f"The scores are each category's balanced and plain accuracy on all test views, averaged over the {groups}"
    )
    yield Sentence(
        "A category's 95% interval draws one of the orders and random weights on the test objects, and covers every "
        "order. That of a mean joins Student's interval over the orders with the spread from such weights"
    )


def _figure_3(results: LifelongResults) -> Iterator[Plot]:
    rows, runs = results.table.rows, {name: [run.curves for run in own] for name, own in results.runs.items()}
    for group in GROUPS:
        if (members := rows.in_group(group)).any():
            scores = {
                name: [100 * mean_of_scored(run.accuracy[:, members]) for run in own] for name, own in runs.items()
            }
            yield _plot(results, scores, "balanced accuracy (%)", group, f"{group.capitalize()} categories")
    features = {
        each.name: list(map(_features_per_category, runs[each.name]))
        for each in results.learners
        if each.selects_features
    }
    if features:
        yield _plot(results, features, "features per category", "features", "Selected features")
    if nodes := {each.name: [run.nodes for run in runs[each.name]] for each in results.learners if each.has_nodes}:
        yield _plot(results, nodes, "nodes", "nodes", "Nodes")


def _features_per_category(run: Curves) -> np.ndarray:
    return mean_of_scored(np.where(run.introduced, run.features, np.nan))


def _plot(results: LifelongResults, curves: Mapping[str, list[np.ndarray]], unit: str, what: str, caption: str) -> Plot:
    """`curves` has, by learner, one for each order."""
    axes = plots.new_axes("objects seen", unit)
    for number, learner in enumerate(results.learners):
        if learner.name not in curves:
            continue
        values, epochs = np.array(curves[learner.name]), results.runs[learner.name][0].curves.epoch
        style = plots.style(number)
        if learner.incremental:
            every = max(1, len(epochs) // 6)
            axes.plot(epochs, values.mean(axis=0), label=learner.name, markevery=(number % every, every), **style)
            axes.fill_between(epochs, values.min(axis=0), values.max(axis=0), alpha=0.12, lw=0, color=style["color"])
        else:
            axes.plot([1, epochs[-1]], [values.mean()] * 2, label=learner.name, **style)
    return plots.line_plot(axes, results.file_name(what), caption)


def summary_table(
    summary: Sequence[GroupSummary], learners: Sequence[Learner], title: str, note: str, name: str
) -> ReportTable:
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
    return ReportTable(f"{title}. Balanced and plain accuracy (%)", header, rows, note, name=name)


def cost_table(summary: Sequence[GroupSummary]) -> ReportTable:
    rows = []
    for row in summary:
        features = "n/a" if math.isnan(row.features_per_category) else f"{row.features_per_category:.1f}"
        rows.append([row.learner, row.group, percent(row.forgetting), features, f"{row.train_seconds:.2f} s"])
    header = ["Learner", "Group", "Forgetting (points)", "Features per category", "Training"]
    return ReportTable("", header, rows, "Means over the orders. The time is for both groups together.", text_columns=2)


def category_table(scores: Sequence[CategoryScore], title: str, name: str) -> ReportTable:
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
    return ReportTable(f"{title}. Balanced accuracy (%) by category", header, list(rows.values()), note, 2, name)
