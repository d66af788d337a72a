"""The report's section on a study's tests across data sets."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from lvqflow.core.measures import MEASURES, chance_of
from lvqflow.evaluation.transfer import Transfers
from lvqflow.report.comparison_results import STUDY_TITLES, Names
from lvqflow.report.content import ReportTable, Section, Sentence, file_stem, highest, percent
from lvqflow.report.evidence.part import with_span
from lvqflow.report.page import render

_CENTRING = (
    "Centring removes each set's own mean from its features. That uses the unlabelled test images or rows, so it is "
    "not the score of a model that meets one new sample"
)
_WITHOUT_COPIES = "without copies"
_Scores = dict[tuple[str, str, str, str], dict[str, float]]  # by sets, features and classifier; then by adaptation


def transfer_section(study: str, transfers: Sequence[Transfers], names: Names, synthetic: Collection[str]) -> Section:
    scores: _Scores = defaultdict(dict)
    for each in transfers:
        for score in sorted(map(names.in_record, each.scores), key=lambda score: score.test):
            own = scores[each.train, score.test, score.features, score.classifier]
            own[score.adaptation] = score.score
            if score.copies and score.adaptation == "none":
                own[_WITHOUT_COPIES] = score.score_without_copies
    rendered = [name for name in synthetic if any(name in key[:2] for key in scores)]
    note = f"{_CENTRING}."
    if rendered:
        note += f" Synthetic, and so no evidence on real photographs: {', '.join(rendered)}."
    leaks = list(_leaks(transfers))
    title, name = f"{STUDY_TITLES[study]}: across data sets", file_stem("transfer", study)
    rows = [[*key, percent(own["none"]), percent(own["centre"])] for key, own in scores.items()]
    header = ["Trained on", "Tested on", "Features", "Classifier", "As is", "Centred"]
    if any(_WITHOUT_COPIES in own for own in scores.values()):
        header.append("As is, without copies")
        rows = [
            [*row, percent(own.get(_WITHOUT_COPIES, own["none"]))]
            for row, own in zip(rows, scores.values(), strict=True)
        ]
    measure = MEASURES[transfers[0].metric]
    table = ReportTable(
        f"{title}. {measure[0].upper()}{measure[1:]} (%)",
        header,
        rows,
        note,
        text_columns=4,
        name=name,
        caveat=" ".join(leaks),
    )
    method = "Each classifier was trained on all of one data set and tested on another, on the classes that both have"
    rates = list(filter(None, (_rates_table(study, each, names) for each in transfers)))
    html = render(
        "transfer", table=table, rates=rates, measure=measure, overlaps=_overlap_table(transfers), leaks=leaks
    )
    return Section(
        name,
        title,
        html,
        [*_findings(scores, transfers, rendered), *leaks],
        [table, *rates],
        [Sentence(method), Sentence(_CENTRING)],
    )


def _rates_table(study: str, transfers: Transfers, names: Names) -> ReportTable | None:
    cells = defaultdict(list)
    for rate in map(names.in_record, transfers.rates):
        if rate.adaptation == "none":
            cells[rate.test, rate.features, rate.classifier].append(with_span(rate.value, rate.low, rate.high))
    if not cells:
        return None
    caption = f"Finding the class {transfers.rates[0].label}, after training on {transfers.train} (%)"
    header = ["Tested on", "Features", "Classifier", "Sensitivity", "Specificity", "PPV", "NPV"]
    note = "On the features as they are, with 95% intervals. Any threshold was chosen on the training set alone."
    rows = [[*key, *own] for key, own in cells.items()]
    return ReportTable(caption, header, rows, note, 3, file_stem("transfer", study, transfers.train, "diagnosis"))


def _findings(scores: _Scores, transfers: Sequence[Transfers], synthetic: Collection[str]) -> Iterator[str]:
    classes = {(each.train, overlap.test): overlap.class_sizes for each in transfers for overlap in each.overlaps}
    metric, measure = transfers[0].metric, MEASURES[transfers[0].metric]
    for pair in dict.fromkeys(key[:2] for key in scores):
        entries = {f"{key[3]} on {key[2]}": own for key, own in scores.items() if key[:2] == pair}
        best, chance = max(entries.values(), key=lambda own: own["none"]), chance_of(metric, classes[pair])
        train, test = (f"{name} (synthetic)" if name in synthetic else name for name in pair)
        centred = percent(max(own["centre"] for own in entries.values()))
        found = f"no classifier beat chance, which is {percent(chance)}% in {measure}"
        if round(best["none"], 3) > round(chance, 3):
            leaders = [name for name, own in entries.items() if percent(own["none"]) == percent(best["none"])]
            found = f"{highest(leaders, measure, len(entries))} {percent(best['none'])}%"
            if _WITHOUT_COPIES in best and len(leaders) == 1:
                found += f", or {percent(best[_WITHOUT_COPIES])}% without copies"
        yield f"From {train} to {test}, {found}. After centring, the highest was {centred}%."


def _leaks(transfers: Sequence[Transfers]) -> Iterator[str]:
    for each in transfers:
        for overlap in each.overlaps:
            if overlap.copies:
                yield (
                    f"{overlap.copies} of {overlap.test}'s samples are copies or near copies of "
                    f"{each.train}'s, so the scores are also given without them."
                )
            if overlap.shared_subjects:
                yield (
                    f"{each.train} and {overlap.test} both use {overlap.shared_subjects} subject name(s). "
                    "If those are the same subjects, the scores are inflated."
                )


def _overlap_table(transfers: Sequence[Transfers]) -> ReportTable:
    rows = []
    for each in transfers:
        for overlap in each.overlaps:
            sizes = str(overlap.training_rows), str(overlap.test_rows)
            rows.append([each.train, overlap.test, ", ".join(overlap.classes), *sizes])
    return ReportTable(
        "", ["Trained on", "Tested on", "Shared classes", "Training samples", "Test samples"], rows, "", 3
    )
