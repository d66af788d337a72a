"""The report's section on one data set of objects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from lvqflow.config.lifelong import ObjectDataset
from lvqflow.core.objects import COLOUR, SHAPE, ViewRows
from lvqflow.core.verdict import Verdict
from lvqflow.evaluation.metrics import mean_of_scored
from lvqflow.evaluation.stream import StreamResult
from lvqflow.evaluation.stream_scores import StreamScores
from lvqflow.extractors.object_table import ChosenParts
from lvqflow.extractors.with_network import WithNetwork
from lvqflow.features.objects import bin_colour
from lvqflow.lifelong.base import Learner
from lvqflow.report import plots
from lvqflow.report.html import Section, render, title_of
from lvqflow.report.pictures import embedded

_FEATURES_SHOWN = 14


@dataclass(frozen=True)
class LifelongResults:
    name: str
    dataset: ObjectDataset
    learners: Sequence[Learner]
    rows: ViewRows
    parts: ChosenParts
    runs: Mapping[str, Sequence[StreamResult]]  # by learner
    scores: StreamScores
    verdicts: Sequence[Verdict]
    scaling: str  # on which the verdicts rest
    photographs: bool


def lifelong_section(results: LifelongResults) -> Section:
    extractor = results.parts.detectors.extractor
    chosen = {learner.name: results.runs[learner.name][0].chosen for learner in results.learners}
    shown = set()
    for by_category in chosen.values():
        for features in by_category:
            shown.update(features[:_FEATURES_SHOWN])
    swatches, patches = {}, {}
    for feature in shown:
        if feature < extractor.colour_count:
            swatches[feature] = bin_colour(feature, extractor.colour_bins)
        elif results.photographs and len(results.parts.patches):
            patches[feature] = embedded(results.parts.patches[feature - extractor.colour_count])
    html = render(
        "lifelong",
        results=results,
        network=extractor if isinstance(extractor, WithNetwork) else None,
        runs=len(results.runs[results.learners[0].name]),
        categories={(row.learner, row.category): row for row in results.scores.categories},
        plot_source=_figure_3(results),
        chosen=chosen,
        most_shown=_FEATURES_SHOWN,
        swatches=swatches,
        patches=patches,
    )
    return Section(title_of("Life-long learning", results.name, results.dataset.source.synthetic), html)


def _figure_3(results: LifelongResults) -> str:
    figure, (colour, shape, features, nodes) = plots.panels(4, 2)
    for number, learner in enumerate(results.learners):
        runs = [run.curves for run in results.runs[learner.name]]
        accuracy = np.array([run.accuracy for run in runs])
        curves = [
            (colour, mean_of_scored(accuracy[..., results.rows.in_group(COLOUR)])),
            (shape, mean_of_scored(accuracy[..., results.rows.in_group(SHAPE)])),
        ]
        if learner.selects_features:
            counts = np.array([np.where(run.introduced, run.features, np.nan) for run in runs])
            curves.append((features, mean_of_scored(counts)))
        if learner.has_nodes:
            curves.append((nodes, np.array([run.nodes for run in runs])))
        for axes, values in curves:
            _draw_runs(axes, runs[0].epoch, values, learner, plots.colour(number))
    for axes, title, unit in (
        (colour, "a) Colour categories", "balanced accuracy"),
        (shape, "b) Shape categories", "balanced accuracy"),
        (features, "c) Selected features", "features per category"),
        (nodes, "d) Nodes", "nodes"),
    ):
        axes.set(title=title, xlabel="objects seen", ylabel=unit)
    return plots.finished(figure)


def _draw_runs(axes: Axes, epochs: np.ndarray, values: np.ndarray, learner: Learner, colour: str) -> None:
    """`values` has a row for each run."""
    if learner.incremental:
        axes.plot(epochs, values.mean(axis=0), label=learner.name, color=colour)
        axes.fill_between(epochs, values.min(axis=0), values.max(axis=0), alpha=0.15, lw=0, color=colour)
    else:
        axes.plot([1, epochs[-1]], [values.mean(), values.mean()], "--", label=learner.name, color=colour)
