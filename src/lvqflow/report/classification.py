"""The report's section on one data set of the studies `expression` and `classification`."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lvqflow.classifiers.base import Classifier
from lvqflow.config.comparison import LabelledDataset
from lvqflow.core.predictions import Predictions
from lvqflow.core.samples import Doubt, Rejection, Rows
from lvqflow.core.verdict import Verdict
from lvqflow.evaluation.comparison import Comparison, hits
from lvqflow.extractors.base import Extractor
from lvqflow.models.classifier import TrainedClassifier
from lvqflow.report.curves import calibration_plot, sweep_plot
from lvqflow.report.html import Section, render, title_of
from lvqflow.report.pictures import embedded, heat_map

Photographs = Callable[[Sequence[str]], np.ndarray]  # from paths to crops
STUDY_TITLES = {"expression": "Facial expressions", "classification": "Classification"}
_SHEET_CROPS, _ERRORS_SHOWN, _CROPS_IN_MEAN = 24, 8, 500


@dataclass(frozen=True)
class DatasetResults:
    study: str  # its key in the config, and the name of its template
    name: str
    dataset: LabelledDataset
    extractors: Sequence[Extractor]  # none for a table
    classifiers: Sequence[Classifier]
    tables: Mapping[str, Rows]  # by feature set
    rejected: Sequence[Rejection]
    doubts: Sequence[Doubt]
    notes: list[str]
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


def dataset_section(results: DatasetResults) -> Section:
    comparison, source, photographs = results.comparison, results.dataset.source, results.photographs
    rows = next(iter(results.tables.values()))  # all feature sets have the same
    classes = np.unique(rows.label).tolist()
    sheet = mean_image = None
    if photographs:
        sheet = _photos(rows.take(_spread(np.argsort(rows.label, kind="stable"), _SHEET_CROPS)), photographs)
        mean_image = photographs(_spread(rows.path, _CROPS_IN_MEAN).tolist()).mean(axis=0)

    confusions, errors, prototypes = {}, {}, {}
    for predictions in comparison.predictions:
        table = results.tables[predictions.features]
        confusions[predictions.features, predictions.classifier] = _confusion(predictions, table, classes)
        if predictions.classifier == results.shown.name:
            errors[predictions.features] = _most_confident_errors(predictions, table, photographs)
    for extractor in results.extractors:
        trained = results.models.get(extractor.name)
        if trained and (maps := _prototype_maps(trained, extractor, mean_image)):
            prototypes[extractor.name] = maps
    html = render(
        results.study,
        results=results,
        summary={(row.features, row.classifier): row for row in comparison.summary},
        splits=results.dataset.protocol.describe(comparison.splits, rows.has_subjects),
        rows=rows,
        unit="images" if results.extractors else "rows",
        subjects=len(set(rows.subject)),
        tested=len(np.unique(comparison.predictions[0].row)),
        trained_on=len(results.dataset.protocol.final_rows(rows)),
        classes=classes,
        per_class=_class_counts(rows, results.rejected),
        confusions=confusions,
        sweep_plot=sweep_plot(comparison.sweeps),
        robustness_plot=sweep_plot(comparison.robustness),
        calibration_plot=calibration_plot(comparison.calibration),
        sheet=sheet,
        doubts=_doubted(results.doubts[:_SHEET_CROPS], photographs),
        errors=errors,
        prototypes=prototypes,
    )
    return Section(title_of(STUDY_TITLES[results.study], results.name, source.synthetic), html)


def _class_counts(rows: Rows, rejections: Sequence[Rejection]) -> list[tuple[str, int, int, int]]:
    """Per class: its name, images used, subjects, and images rejected."""
    rejected, counts = Counter(rejection.label for rejection in rejections), []
    for label in sorted({*rows.label.tolist(), *rejected}):
        subjects = rows.subject[rows.label == label]
        counts.append((label, len(subjects), len(set(subjects)), rejected[label]))
    return counts


def _confusion(predictions: Predictions, rows: Rows, classes: list[str]) -> list[list[int]]:
    counts = Counter(zip(rows.label[predictions.row].tolist(), predictions.predicted.tolist(), strict=True))
    return [[counts[label, answer] for answer in classes] for label in classes]


def _spread(values: np.ndarray, count: int) -> np.ndarray:
    return values[np.unique(np.linspace(0, len(values) - 1, count).astype(int))]


def _pictures(paths: Sequence[str], photographs: Photographs | None) -> Sequence[str | None]:
    if photographs and paths:
        return [embedded(crop) for crop in photographs(paths)]
    return [None] * len(paths)


def _photos(rows: Rows, photographs: Photographs | None) -> list[_Photo]:
    pictures = _pictures(rows.path.tolist(), photographs)
    return [_Photo(*values) for values in zip(pictures, rows.label, rows.path, strict=True)]


def _doubted(doubts: Sequence[Doubt], photographs: Photographs | None) -> list[tuple[str | None, Doubt]]:
    return list(zip(_pictures([doubt.path for doubt in doubts], photographs), doubts, strict=True))


def _most_confident_errors(predictions: Predictions, rows: Rows, photographs: Photographs | None) -> list[_Error]:
    wrong = np.flatnonzero(~hits(predictions, rows))
    ranked = wrong[np.lexsort((predictions.row[wrong], -predictions.confidence[wrong]))]
    _, first_of_each_row = np.unique(predictions.row[ranked], return_index=True)  # repeats answer a row again
    worst = ranked[np.sort(first_of_each_row)][:_ERRORS_SHOWN]
    photos = _photos(rows.take(predictions.row[worst]), photographs)
    return [
        _Error(photo, predictions.predicted[answer], predictions.confidence[answer])
        for photo, answer in zip(photos, worst, strict=True)
    ]


def _prototype_maps(trained: TrainedClassifier, extractor: Extractor, mean_image: np.ndarray | None) -> dict[str, str]:
    """By class, where its prototype stands out from those of all classes. Empty if that cannot be drawn."""
    centres = trained.model.class_centres()
    if centres is None or trained.preprocessing is None:
        return {}
    size, pictures = trained.preprocessing.cropping.size, {}
    coverage = extractor.pixel_map(np.ones(centres.shape[1]), size)
    for label, deviation in zip(trained.classes, centres - centres.mean(axis=0), strict=True):
        summed = extractor.pixel_map(deviation**2, size)
        if summed is None or coverage is None:
            return {}
        values = summed / np.maximum(coverage, 1e-9)
        pictures[label] = embedded(heat_map(values - values.min(), mean_image))
    return pictures
