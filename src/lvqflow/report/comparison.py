"""The report's section on one data set of the studies `expression` and `classification`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lvqflow.classifiers.base import Classifier
from lvqflow.core.preprocessing import Registration
from lvqflow.core.verdict import Verdict
from lvqflow.data.corrections import as_corrections
from lvqflow.evaluation.comparison import hits
from lvqflow.evaluation.predictions import Predictions
from lvqflow.report import comparison_tables, comparison_text
from lvqflow.report.comparison_plots import (
    calibration_plots,
    confusion_counts,
    confusion_plot,
    error_shares,
    prototype_plot,
    sweep_plots,
)
from lvqflow.report.comparison_results import DatasetResults
from lvqflow.report.content import Plot, ReportTable, Section, Sentence, main_verdict, percent, tally
from lvqflow.report.evidence.diagnosis import curves_part, suspects_part
from lvqflow.report.evidence.incremental import incremental_part
from lvqflow.report.evidence.learned import learned_parts
from lvqflow.report.evidence.part import Subsection
from lvqflow.report.evidence.reruns import choices_part, learning_curve_part, permutation_part
from lvqflow.report.gallery import gallery_of
from lvqflow.report.page import render
from lvqflow.report.pictures import embedded
from lvqflow.report.references import FIRST_PAPER

_SHEET_CROPS, _DOUBTS_SHOWN, _ERRORS_SHOWN, _CROPS_IN_MEAN = 16, 24, 6, 500
_MOST_TO_PASTE = 1000


class _Photo(NamedTuple):
    picture: str | None
    path: str
    remark: str


class _Errors(NamedTuple):
    """Of one classifier on one feature set."""

    title: str
    wrong: int
    answers: int
    confusions: Plot
    classes: ReportTable
    most_confident: list[_Photo]


def dataset_section(results: DatasetResults, verdicts: Sequence[Verdict], terms: dict[str, str]) -> Section:
    """Only a study of the paper has verdicts."""
    comparison, rows = results.comparison, results.rows
    accuracies, scores = comparison_tables.accuracy_table(results), comparison_tables.score_table(results)
    errors = list(_errors(results))
    plots = {
        "sweeps": list(sweep_plots(comparison.sweeps, results.file_name)),
        "robustness": list(sweep_plots(comparison.robustness, results.file_name)),
        "calibration": list(
            calibration_plots(comparison.calibration, results.classes, results.evidence.positive, results.file_name)
        ),
        "confusions": [each.confusions for each in errors],
        "prototypes": list(_prototypes(results)),
    }
    spread = rows.take(_spread(np.argsort(rows.label, kind="stable"), _SHEET_CROPS))
    doubts, corrected = results.intake.doubts[:_DOUBTS_SHOWN], results.intake.corrected[:_DOUBTS_SHOWN]
    parts = list(_evidence(results))
    suspects = suspects_part(results, results.evidence.diagnostics) if results.evidence.diagnostics else None
    in_steps = incremental_part(results, results.evidence.incremental) if results.evidence.incremental else None
    html = render(
        results.study,
        results=results,
        verdicts=verdicts,
        accuracies=accuracies,
        scores=scores,
        differences=comparison_tables.difference_table(results),
        breakdowns=list(comparison_tables.breakdown_tables(results)),
        sizes=comparison_tables.size_table(results),
        plots=plots,
        headline=comparison_tables.headline_title(results).lower(),
        in_steps=in_steps,
        parts=parts,
        suspects=suspects,
        errors=errors,
        gallery=gallery_of(results),
        sheet=_photos(results, spread.path.tolist(), spread.label.tolist()),
        doubts=_photos(results, [doubt.path for doubt in doubts], [doubt.remark for doubt in doubts]),
        corrected=_photos(results, [each.path for each in corrected], [each.remark for each in corrected]),
        to_paste=_to_paste(results),
    )
    parts = list(filter(None, [in_steps, *parts, suspects]))
    methods = [*comparison_text.methods(results), *(sentence for part in parts for sentence in part.methods)]
    tables = [replace(table, caption=f"{results.title}. {table.caption}") for part in parts for table in part.tables]
    if verdicts:
        methods.append(Sentence("The study is modelled on that of de Vries and Biehl", (FIRST_PAPER,)))
    return Section(
        results.file_name(),
        results.title,
        html,
        findings=[
            *comparison_text.findings(results),
            *(text for part in parts for text in part.findings),
            *main_verdict(verdicts),
        ],
        tables=[accuracies, scores, *tables],
        methods=methods,
        plots=[plot for group in (*plots.values(), *(part.plots for part in parts)) for plot in group],
        terms=terms,
        paper=FIRST_PAPER if verdicts else "",
        tally=tally(verdicts),
    )


def _evidence(results: DatasetResults) -> Iterator[Subsection]:
    evidence = results.evidence
    yield from filter(None, [evidence.diagnostics and curves_part(results, evidence.diagnostics)])
    if evidence.permutations:
        yield permutation_part(results, evidence.permutations)
    if evidence.learning_curves:
        yield learning_curve_part(results, evidence.learning_curves)
    yield from filter(None, [choices_part(results)])
    if evidence.learned:
        yield from learned_parts(results, evidence.learned)


def _errors(results: DatasetResults) -> Iterator[_Errors]:
    comparison, classifiers = results.comparison, {each.name: each for each in results.classifiers}
    all_counts = [confusion_counts(predictions, results.rows) for predictions in comparison.predictions]
    darkest = max((share for counts in all_counts for share in error_shares(counts).values()), default=1)
    for predictions, counts in zip(comparison.predictions, all_counts, strict=True):
        features, classifier = key = predictions.features, predictions.classifier
        wrong = np.flatnonzero(~hits(predictions, results.rows))
        yield _Errors(
            f"{classifier} on {features}",
            len(wrong),
            len(predictions.row),
            confusion_plot(counts, results.classes, darkest, results.file_name("confusions", *key)),
            comparison_tables.class_table([row for row in comparison.classes if (row.features, row.classifier) == key]),
            _most_confident(results, classifiers[classifier], predictions, wrong),
        )


def _most_confident(
    results: DatasetResults, classifier: Classifier, predictions: Predictions, wrong: np.ndarray
) -> list[_Photo]:
    ranked = wrong[np.lexsort((predictions.row[wrong], -predictions.confidence[wrong]))]
    _, first_of_each_row = np.unique(predictions.row[ranked], return_index=True)  # repeats answer a row again
    worst, remarks = ranked[np.sort(first_of_each_row)][:_ERRORS_SHOWN], []
    gives_probabilities = any(each.classifier == classifier.name for each in results.comparison.calibration)
    rows = results.rows.take(predictions.row[worst])
    for label, answer, confidence in zip(
        rows.label, predictions.predicted[worst], predictions.confidence[worst], strict=True
    ):
        if gives_probabilities:
            sureness = f"probability {percent(confidence)}%"
        else:
            sureness = f"{classifier.confidence} {confidence:.2g}"
        remarks.append(f"{label} taken for {answer}, with {sureness}")
    return _photos(results, rows.path.tolist(), remarks)


def _prototypes(results: DatasetResults) -> Iterator[Plot]:
    mean_image = None
    if results.photographs and results.models:
        mean_image = results.photographs(_spread(results.rows.path, _CROPS_IN_MEAN).tolist()).mean(axis=0)
    for extractor in results.extractors:
        trained = results.models.get(extractor.name)
        name = results.file_name("prototypes", extractor.name)
        if trained and (plot := prototype_plot(trained, extractor, mean_image, name)):
            yield plot


def _to_paste(results: DatasetResults) -> str:
    """The doubtful and the rejected images, as a file of corrections. Empty if there are none."""
    rows = [(doubt.path, doubt.placement, doubt.remark) for doubt in results.intake.doubts[:_MOST_TO_PASTE]]
    rows += [(each.path, None, each.reason) for each in results.intake.rejected[:_MOST_TO_PASTE]]
    with_eyes = isinstance(results.cropping, Registration) and not results.cropping.cropped
    return as_corrections(rows, with_eyes) if rows else ""


def _spread(values: np.ndarray, count: int) -> np.ndarray:
    return values[np.unique(np.linspace(0, len(values) - 1, count).astype(int))]


def _photos(results: DatasetResults, paths: Sequence[str], remarks: Sequence[str]) -> list[_Photo]:
    pictures: Sequence[str | None] = [None] * len(paths)
    if results.photographs and paths:
        pictures = [embedded(crop) for crop in results.photographs(paths)]
    return [_Photo(*values) for values in zip(pictures, paths, remarks, strict=True)]
