"""What running the pipeline again has shown: its choices of settings, permuted labels, and fewer subjects."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from lvqflow.classifiers.auto import AutoLVQ, choice_in_words
from lvqflow.core.verdict import Estimate
from lvqflow.evaluation.evidence.learning_curve import LearningCurves, LearningPoint
from lvqflow.evaluation.evidence.permutation import PermutationTests
from lvqflow.report import plots
from lvqflow.report.comparison_results import DatasetResults
from lvqflow.report.content import ReportTable, Sentence, joined, p_value, percent, span
from lvqflow.report.evidence.part import Subsection, with_span

_MOST_CHOICES, _BINS = 6, 30
_SMALL_GAIN = 0.02


def choices_part(results: DatasetResults) -> Subsection | None:
    """For the classifiers that choose their own variant or class weights."""
    searching = [each.name for each in results.classifiers if isinstance(each, AutoLVQ)]
    made: dict[tuple[str, str, int], dict[str, str]] = defaultdict(dict)
    for choice in results.comparison.choices:
        if choice.metric and choice.classifier in searching:
            made[choice.features, choice.classifier, choice.fold][choice.setting] = choice.value
    part, rows = Subsection("The chosen models"), []
    _add_class_weights(part, results)
    if not made:
        return part if part.paragraphs else None
    part.paragraphs.append(
        "Each split chose anew, on its own training rows. Choices vary where several models score about alike."
    )
    for row in results.comparison.summary:
        key = row.features, row.classifier
        counts = Counter(choice_in_words(settings) for own, settings in made.items() if own[:2] == key)
        rows += [
            [results.entry(row), text, f"{count} of {counts.total()}"]
            for text, count in counts.most_common(_MOST_CHOICES)
        ]
        if counts and (stored := results.evidence.stored.get(key)):
            final = choice_in_words({"variant": stored.kind.preset} | stored.settings)
            part.paragraphs.append(f"The stored model of {results.entry(row)} is {final}.")
            usual, count = counts.most_common(1)[0]
            part.methods.append(
                Sentence(f"{results.entry(row)} most often chose {usual}, in {count} of {counts.total()} splits")
            )
    header, note = ["Classifier", "Choice", "Splits"], "choices.tsv has the choice of each split."
    part.tables.append(ReportTable("Choices over the splits", header, rows, note, 2, results.file_name("choices")))
    return part


def _add_class_weights(part: Subsection, results: DatasetResults) -> None:
    choices = results.comparison.choices
    counts = Counter(
        results.entry(each) for each in choices if (each.setting, each.value) == ("class_weight", "balanced")
    )
    if counts:
        splits = results.comparison.splits
        who = [name if count == splits else f"{name} ({count} of {splits} splits)" for name, count in counts.items()]
        method = f"{joined(who)} gave all classes the same total weight in training"
        part.methods.append(Sentence(method))
        part.paragraphs.append(
            f"{method}. That finds a rare class, but overstates its probability. For probabilities that are risks, "
            "set a specificity or another metric."
        )


def permutation_part(results: DatasetResults, found: PermutationTests) -> Subsection:
    count, rows = found.tests[0].permutations, []
    how = "shuffled among the rows" if not results.extractors else "shuffled among the images"
    if results.rows.has_subjects:
        how = "traded among the subjects that have one label, and shuffled within any other subject"
    method = (
        f"For a permutation test, the labels were {how}. Splitting, tuning, training and scoring were run again on "
        f"each of {count:,} such permutations"
    )
    part = Subsection("Permutation test", methods=[Sentence(method, ("ojala2010",))])
    part.paragraphs.append(
        f"{method}. p is the share of all runs, the true one among them, that scored at least as well as the true one. "
        f"So it cannot be below {p_value(1 / (count + 1))}. It is for each classifier by itself: do not pick the "
        "lowest of many."
    )
    by_features = defaultdict(list)
    for test, null in zip(found.tests, found.null_scores, strict=True):
        rows.append([results.entry(test), *map(percent, (test.score, test.null_mean, test.null_high)), p_value(test.p)])
        by_features[test.features].append((test, null))
        if (test.features, test.classifier) == (results.ranked[0].features, results.ranked[0].classifier):
            part.findings.append(
                f"Against {count:,} permutations of the labels, {results.entry(test)} has p = {p_value(test.p)}."
            )
    header = ["Classifier", "True labels", "Permuted, mean", "Permuted, 95% up to", "p"]
    caption = f"Permutation test: {results.measure} (%)"
    part.tables.append(
        ReportTable(caption, header, rows, f"{count:,} permutations.", name=results.file_name("permutation"))
    )
    for features, own in by_features.items():
        axes = plots.new_axes(f"{results.measure} (%)", "permutations")
        scores = np.concatenate([[test.score, *null] for test, null in own])
        edges = np.histogram_bin_edges(100 * scores[np.isfinite(scores)], _BINS)
        for number, (test, null) in enumerate(own):
            style = plots.style(number)
            axes.stairs(np.histogram(100 * null, edges)[0], edges, fill=True, color=style["color"], alpha=0.3)
            axes.axvline(100 * test.score, color=style["color"], dashes=style["dashes"], label=test.classifier)
        caption = f"Scores on permuted labels, and as a line on the true ones{results.on(features)}"
        part.plots.append(plots.line_plot(axes, results.file_name("permutation", features), caption))
    return part


def learning_curve_part(results: DatasetResults, found: LearningCurves) -> Subsection:
    unit = "subjects" if results.rows.has_subjects else results.unit
    method = (
        "For a learning curve, each split's tuning and training were repeated on growing shares of its training "
        f"{unit}, and scored on the same test rows"
    )
    part, curves, rows = Subsection("Learning curve", [f"{method}."], methods=[Sentence(method)]), defaultdict(list), []
    for point in found.points:
        curves[point.features, point.classifier].append(point)
        gain = f"{percent(point.gain, '+')} ({span(point.gain_low, point.gain_high, '+')})" if point.share < 1 else ""
        rows.append(
            [results.entry(point), f"{point.subjects:,.0f}", with_span(point.score, point.low, point.high), gain]
        )
    best = results.ranked[0]
    part.findings.append(_outlook(curves[best.features, best.classifier], results, unit))
    part.paragraphs += part.findings
    header = ["Classifier", f"Training {unit}", "Score", "Gain with all of them"]
    note = "With 95% intervals, which are paired for the gains."
    caption = f"Learning curve: {results.measure} (%)"
    part.tables.append(ReportTable(caption, header, rows, note, name=results.file_name("learning_curve")))
    for features in dict.fromkeys(point.features for point in found.points):
        axes = plots.new_axes(f"training {unit}", f"{results.measure} (%)")
        for number, own in enumerate(own for key, own in curves.items() if key[0] == features):
            sizes, *scores = np.transpose([(each.subjects, each.score, each.low, each.high) for each in own])
            style = plots.style(number)
            axes.plot(sizes, 100 * scores[0], label=own[0].classifier, **style)
            axes.fill_between(sizes, 100 * scores[1], 100 * scores[2], color=style["color"], alpha=0.12, lw=0)
        axes.set_xlim(left=0)
        caption = f"Learning curves, with 95% bands{results.on(features)}"
        part.plots.append(plots.line_plot(axes, results.file_name("learning_curve", features), caption))
    return part


def _outlook(curve: Sequence[LearningPoint], results: DatasetResults, unit: str) -> str:
    """The last doubling is the best guide to the next, which usually brings less."""
    half = next((point for point in curve if point.share == 0.5), None)
    if not half:
        return f"There are too few {unit} to train on half of them, so it stays open whether more would help."
    gain = Estimate(half.gain, half.gain_low, half.gain_high)
    outlook = f"That leaves open whether more {unit} would help."
    if gain.low > 0:
        outlook = f"So more {unit} would probably help."
    elif gain.high < _SMALL_GAIN:
        outlook = f"So more {unit} would probably help little."
    return (
        f"From half of the training {unit} to all, the {results.measure} of {results.entry(half)} changed by "
        f"{gain.in_words(' points', form='+z.1f')}. {outlook}"
    )
