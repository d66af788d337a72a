"""The report's section on one data set of faces."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lvqflow.classifiers.base import Classifier
from lvqflow.config.expression import FaceDataset
from lvqflow.core.predictions import Predictions
from lvqflow.core.samples import Intake, Rows
from lvqflow.core.verdict import Verdict
from lvqflow.evaluation.comparison import Comparison, SweepSummary, hits, sweep_curves
from lvqflow.extractors.base import Extractor
from lvqflow.models.classifier import TrainedClassifier
from lvqflow.report import plots
from lvqflow.report.html import Section, render, title_of
from lvqflow.report.pictures import embedded, heat_map
from lvqflow.sources.guards import rare_class_notes

Photographs = Callable[[Sequence[str]], np.ndarray]  # from paths to crops
_SHEET_CROPS, _ERRORS_SHOWN, _CROPS_IN_MEAN = 24, 8, 500
_SWEEP_AXES = {"softness": plots.log_axis, "prototypes_per_class": plots.linear_axis}


@dataclass(frozen=True)
class ExpressionResults:
    name: str
    dataset: FaceDataset
    extractors: Sequence[Extractor]
    classifiers: Sequence[Classifier]
    tables: Mapping[str, Rows]  # by feature set
    intake: Intake
    comparison: Comparison
    verdicts: Sequence[Verdict]
    shown: Classifier  # the one whose errors and prototypes are shown
    models: Mapping[str, TrainedClassifier]  # its final models by feature set, if they are stored
    photographs: Photographs | None


class _Photo(NamedTuple):
    picture: str | None
    label: str
    path: str


class _Error(NamedTuple):
    photo: _Photo
    predicted: str
    confidence: float


def expression_section(results: ExpressionResults) -> Section:
    comparison, source, photographs = results.comparison, results.dataset.source, results.photographs
    rows = next(iter(results.tables.values()))  # all feature sets have the same
    classes = np.unique(rows.label).tolist()
    sheet = mean_face = None
    if photographs:
        sheet = _photos(rows.take(_spread(np.argsort(rows.label, kind="stable"), _SHEET_CROPS)), photographs)
        mean_face = photographs(_spread(rows.path, _CROPS_IN_MEAN).tolist()).mean(axis=0)

    confusions, errors, prototypes = {}, {}, {}
    for predictions in comparison.predictions:
        table = results.tables[predictions.features]
        confusions[predictions.features, predictions.classifier] = _confusion(predictions, table, classes)
        if predictions.classifier == results.shown.name:
            errors[predictions.features] = _most_confident_errors(predictions, table, photographs)
    for extractor in results.extractors:
        trained = results.models.get(extractor.name)
        if trained and (maps := _prototype_maps(trained, extractor, mean_face)):
            prototypes[extractor.name] = maps
    html = render(
        "expression",
        results=results,
        summary={(row.features, row.classifier): row for row in comparison.summary},
        splits=results.dataset.protocol.describe(comparison.splits, source.has_subjects),
        images=len(rows),
        subjects=len(set(rows.subject)),
        classes=classes,
        notes=results.intake.notes + rare_class_notes(rows),
        per_class=_class_counts(rows, results.intake),
        confusions=confusions,
        sweep_plot=_sweep_plot(comparison.sweeps) if comparison.sweeps else None,
        sheet=sheet,
        errors=errors,
        prototypes=prototypes,
    )
    return Section(title_of("Facial expressions", results.name, source.synthetic), html)


def _class_counts(rows: Rows, intake: Intake) -> list[tuple[str, int, int, int]]:
    """Per class: its name, images used, subjects, and images rejected."""
    rejected, counts = Counter(rejection.label for rejection in intake.rejected), []
    for label in sorted({*rows.label.tolist(), *rejected}):
        subjects = rows.subject[rows.label == label]
        counts.append((label, len(subjects), len(set(subjects)), rejected[label]))
    return counts


def _confusion(predictions: Predictions, rows: Rows, classes: list[str]) -> list[list[int]]:
    counts = Counter(zip(rows.label[predictions.row].tolist(), predictions.predicted.tolist(), strict=True))
    return [[counts[label, answer] for answer in classes] for label in classes]


def _sweep_plot(sweeps: Sequence[SweepSummary]) -> str:
    settings = [setting for setting in _SWEEP_AXES if sweep_curves(sweeps, setting)]
    figure, panels = plots.panels(len(settings), 2)
    for axes, setting in zip(panels, settings, strict=True):
        curves = sweep_curves(sweeps, setting)
        for number, (name, values, mean, sd) in enumerate(curves):
            colour = plots.colour(number)
            axes.plot(values, 100 * mean, "o-", color=colour, label=name)
            axes.fill_between(values, 100 * (mean - sd), 100 * np.minimum(mean + sd, 1), color=colour, alpha=0.12, lw=0)
        _SWEEP_AXES[setting](axes, curves[0].values.tolist())
        axes.set(xlabel=setting.replace("_", " "), ylabel="accuracy (%)")
    return plots.finished(figure)


def _spread(values: np.ndarray, count: int) -> np.ndarray:
    return values[np.unique(np.linspace(0, len(values) - 1, count).astype(int))]


def _photos(rows: Rows, photographs: Photographs | None) -> list[_Photo]:
    pictures: Sequence[str | None] = [None] * len(rows)
    if photographs and len(rows):
        pictures = [embedded(crop) for crop in photographs(rows.path.tolist())]
    return [_Photo(*values) for values in zip(pictures, rows.label, rows.path, strict=True)]


def _most_confident_errors(predictions: Predictions, rows: Rows, photographs: Photographs | None) -> list[_Error]:
    wrong = np.flatnonzero(~hits(predictions, rows))
    worst = wrong[np.lexsort((predictions.row[wrong], -predictions.confidence[wrong]))][:_ERRORS_SHOWN]
    photos = _photos(rows.take(predictions.row[worst]), photographs)
    return [
        _Error(photo, predictions.predicted[answer], predictions.confidence[answer])
        for photo, answer in zip(photos, worst, strict=True)
    ]


def _prototype_maps(trained: TrainedClassifier, extractor: Extractor, mean_face: np.ndarray | None) -> dict[str, str]:
    """By class, where its prototype stands out from those of all classes. Empty if that cannot be drawn."""
    centres = trained.model.class_centres()
    if centres is None or trained.preprocessing is None:
        return {}
    size, pictures = trained.preprocessing.registration.size, {}
    coverage = extractor.pixel_map(np.ones(centres.shape[1]), size)
    for label, deviation in zip(trained.classes, centres - centres.mean(axis=0), strict=True):
        summed = extractor.pixel_map(deviation**2, size)
        if summed is None or coverage is None:
            return {}
        values = summed / np.maximum(coverage, 1e-9)
        pictures[label] = embedded(heat_map(values - values.min(), mean_face))
    return pictures
