"""How well a class is found: curves, sensitivity and predictive values; and the labels that are worth checking."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from lvqflow.evaluation.comparison import THRESHOLD
from lvqflow.evaluation.evidence.curves import GRID, ClassCurves
from lvqflow.evaluation.evidence.diagnosis import CONFIDENT, Diagnostics, Rate, Suspect
from lvqflow.evaluation.metrics import LEAST_SUBJECTS
from lvqflow.report import plots
from lvqflow.report.comparison_results import DatasetResults
from lvqflow.report.content import Plot, ReportTable, Sentence, counted, percent
from lvqflow.report.evidence.part import Subsection, with_span

_MOST_CURVES, _MOST_CLASSIFIERS, _MOST_SUSPECTS = 7, 3, 12
_POOLING_BIAS = (
    "Each split tests a single class, so its model has seen less of that class than the other models have. Pooled "
    "curves are then too low, and for a weak classifier far below chance. Folds would avoid that."
)
_Rates = Mapping[tuple[str, str, str], Mapping[str, Rate]]  # by feature set, classifier and class; then by measure


def curves_part(results: DatasetResults, found: Diagnostics) -> Subsection | None:
    rates: dict[tuple[str, str, str], dict[str, Rate]] = defaultdict(dict)
    for rate in found.rates:
        rates[rate.features, rate.classifier, rate.label][rate.measure] = rate
    label, groups = _sought(results), defaultdict(list)
    for each in found.curves:
        if label in (None, each.area.label):
            groups[(each.area.features,) if label else (each.area.features, each.area.classifier)].append(each)
    if not groups:
        return None
    part = Subsection(f"Finding {_named(label)}" if label else "ROC and precision-recall curves")
    part.paragraphs.append(
        f"The curves pool the test answers of all splits, for {f'the class {label}' if label else 'each class'} "
        "against the rest. A band is the 95% interval at each point. A mark shows where the classifier's own answers "
        "lie, and the dotted line is chance."
    )
    if _tests_single_classes(results):
        part.paragraphs.append(_POOLING_BIAS)
    part.methods.append(
        Sentence("ROC and precision-recall curves pool the test answers, and have pointwise bands from those resamples")
    )
    for key, own in list(groups.items())[: None if label else _MOST_CLASSIFIERS]:
        part.plots += _plots(results, key, own, rates, label)
    if label:
        _add_rates(part, results, [each for own in groups.values() for each in own], rates, label)
    return part


def _named(label: str) -> str:
    """Labels such as 1 or yes do not read as names."""
    return label if len(label) > len("false") else f"the class {label}"


def _sought(results: DatasetResults) -> str | None:
    """The positive class. Of two, that is by default the rarer."""
    if results.evidence.positive or len(results.classes) > 2:
        return results.evidence.positive
    first, second = (np.count_nonzero(results.rows.label == label) for label in results.classes)
    return results.classes[int(second <= first)]


def _tests_single_classes(results: DatasetResults) -> bool:
    answers = results.comparison.predictions[0]
    pairs = set(zip(answers.split.tolist(), results.rows.label[answers.row].tolist(), strict=True))
    return len(pairs) == results.comparison.splits


def _plots(
    results: DatasetResults, key: tuple[str, ...], curves: Sequence[ClassCurves], rates: _Rates, label: str | None
) -> Iterator[Plot]:
    about = f"for {label}" if label else f"of {key[1]}"
    about += f", on {key[0]}" if results.extractors else ""
    if not label and len(curves) > _MOST_CURVES:
        about += f", for the {_MOST_CURVES} hardest of {len(curves)} classes"
        curves = sorted(curves, key=lambda each: each.area.roc_auc)[:_MOST_CURVES]
    roc = plots.new_axes("100 - specificity (%)", "sensitivity (%)")
    precision = plots.new_axes("recall, or sensitivity (%)", "precision, or PPV (%)")
    roc.plot([0, 100], [0, 100], ":", color="black", lw=0.8)
    if label:
        precision.axhline(100 * curves[0].area.prevalence, ls=":", color="black", lw=0.8)
    for number, each in enumerate(curves):
        area, style = each.area, plots.style(number)
        name, own = area.classifier if label else area.label, rates[area.features, area.classifier, area.label]
        sensitivity, specificity, ppv = (own[measure].value for measure in ("sensitivity", "specificity", "ppv"))
        drawn = [
            (roc, 1 - GRID, each.sensitivity, f"AUC {percent(area.roc_auc)}", (1 - specificity, sensitivity)),
            (precision, GRID, each.precision, f"AP {percent(area.average_precision)}", (sensitivity, ppv)),
        ]
        for axes, along, (values, low, high), score, point in drawn:
            text = f"{plots.shortened(name, 1.9)}, {score}"
            axes.plot(100 * along, 100 * values, label=text, markevery=[], **style)
            axes.fill_between(100 * along, 100 * low, 100 * high, color=style["color"], alpha=0.12, lw=0)
            axes.plot(
                *100 * np.array(point), style["marker"], color=style["color"], mec="white", mew=0.5, ms=5.5, zorder=3
            )
            axes.set(xlim=(-2, 102), ylim=(-2, 102))
    yield plots.line_plot(roc, results.file_name("roc", *key), f"ROC curves {about}")
    yield plots.line_plot(precision, results.file_name("precision_recall", *key), f"Precision and recall {about}")


def _add_rates(
    part: Subsection, results: DatasetResults, curves: Sequence[ClassCurves], rates: _Rates, label: str
) -> None:
    rows, target, best = [], results.dataset.specificity, results.ranked[0]
    for area in (each.area for each in curves):
        own = rates[area.features, area.classifier, label]
        cells = {measure: with_span(rate.value, rate.low, rate.high) for measure, rate in own.items()}
        rows.append([results.entry(area), with_span(area.roc_auc, area.low, area.high), *cells.values()])
        if results.evidence.positive and (area.features, area.classifier) == (best.features, best.classifier):
            sensitivity, specificity = (
                cells[each].replace(" ", "% ", 1) + "%" * (" " not in cells[each])
                for each in ("sensitivity", "specificity")
            )
            part.findings.append(
                f"{results.entry(area)} found {_named(label)} with a sensitivity of {sensitivity}, at a specificity of "
                f"{specificity}."
            )
    note = "At each classifier's own decision."
    if target:
        note = f"At thresholds for a specificity of {100 * target:g}%, chosen on training rows alone."
        note = f"{note} {results.threshold_shortfall}".strip()
        part.paragraphs += _on_thresholds(results, label)
        part.methods.append(
            Sentence(
                f"Each model answered {label} above a threshold, which was set for a specificity of {100 * target:g}% "
                "on the held-out answers of five inner folds of its training rows"
            )
        )
    note += f" With 95% intervals. PPV and NPV hold where {percent(curves[0].area.prevalence)}% are {label}, as here."
    if any(np.isnan(each.area.low) for each in curves):
        note += f" The AUC has no interval, since a side has fewer than {LEAST_SUBJECTS} subjects."
    header, caption = ["Classifier", "AUC", "Sensitivity", "Specificity", "PPV", "NPV"], f"Finding {_named(label)} (%)"
    part.tables.append(ReportTable(caption, header, rows, note, name=results.file_name("diagnosis")))
    part.methods.append(
        Sentence(
            "Sensitivity, specificity and predictive values have Wilson intervals, for the effective number of "
            "independent answers"
        )
    )


def _on_thresholds(results: DatasetResults, label: str) -> list[str]:
    by_entry = defaultdict(list)
    for choice in results.comparison.choices:
        if choice.setting == THRESHOLD and not choice.metric:
            by_entry[choice.features, choice.classifier].append(float(choice.value))
    ranges = []
    for row in results.comparison.summary:
        key = row.features, row.classifier
        values, stored = by_entry[key], results.evidence.stored.get(key)
        kept = (
            f", and {stored.threshold.value:.4g} in its stored model, before calibration"
            if stored and stored.threshold
            else ""
        )
        between = f"from {min(values):.4g} to {max(values):.4g}" if len(values) > 1 else f"{values[0]:.4g}"
        ranges.append(f"{between} for {results.entry(row)}{kept}")
    return [
        f"A model answers {label} where that class's score is above its threshold, and all scores but the AUC "
        f"follow from those answers. The thresholds were {'; '.join(ranges)}."
    ]


def suspects_part(results: DatasetResults, found: Diagnostics) -> Subsection:
    by_row: dict[tuple[str, str, str], list[Suspect]] = defaultdict(list)
    keys = [(row.features, row.classifier) for row in results.comparison.summary]
    judges = {key for key in keys if results.beats_chance(*key)}
    for each in found.suspects:
        if (each.features, each.classifier) in judges:
            by_row[each.path, each.subject, each.label].append(each)
    part, entries = Subsection("Labels worth checking"), len(judges)
    if not judges:
        part.paragraphs.append("No classifier is clearly above chance, so its errors cast no doubt on a label.")
        return part
    rule = f"wrong each time that it was tested, with a probability of at least {100 * CONFIDENT:g}%"
    rule += ", even if all classes were equally common"
    if not by_row:
        part.paragraphs.append(f"No {results.unit[:-1]} was {rule}.")
        return part
    part.paragraphs.append(
        f"{counted(len(by_row), results.unit[:-1])} got an answer that was {rule}. Such a label may be a mistake, or a "
        f"hard case. Check it against your records: leaving such {results.unit} out would inflate the scores."
    )
    ranked = sorted(by_row.items(), key=lambda item: (-len(item[1]), -np.mean([each.confidence for each in item[1]])))
    rows = []
    for (path, subject, label), own in ranked[:_MOST_SUSPECTS]:
        answers = ", ".join(dict.fromkeys(each.predicted for each in own))
        rows.append([path, *[subject] * results.rows.has_subjects, label, answers, f"{len(own)} of {entries}"])
    header = [
        results.unit[:-1].capitalize(),
        *["Subject"] * results.rows.has_subjects,
        "Label",
        "Answer",
        "Classifiers",
    ]
    note = "suspects.tsv has all, with each classifier's confidence."
    part.tables.append(
        ReportTable(
            "Confidently wrong in every test", header, rows, note, len(header) - 1, results.file_name("suspects")
        )
    )
    return part
