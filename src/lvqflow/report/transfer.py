"""The report's section on a study's tests across data sets."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from lvqflow.evaluation.transfer import Transfers
from lvqflow.report.comparison_results import STUDY_TITLES, Names
from lvqflow.report.content import Section, Sentence, Table, file_stem, percent
from lvqflow.report.html import render

_CENTRING = (
    "Centring removes each set's own mean from its features. That uses the unlabelled test images or rows, so it is "
    "not the score of a model that meets one new sample"
)
_Scores = dict[tuple[str, str, str, str], dict[str, float]]  # by sets, features and classifier; then by adaptation


def transfer_section(study: str, transfers: Sequence[Transfers], names: Names, synthetic: Collection[str]) -> Section:
    scores: _Scores = defaultdict(dict)
    for each in transfers:
        for score in sorted(map(names.in_record, each.scores), key=lambda score: score.test):
            scores[each.train, score.test, score.features, score.classifier][score.adaptation] = score.balanced_accuracy
    rendered = [name for name in synthetic if any(name in key[:2] for key in scores)]
    note = f"{_CENTRING}."
    if rendered:
        note += f" Synthetic, and so no evidence on real photographs: {', '.join(rendered)}."
    leaks = list(_leaks(transfers))
    title, name = f"{STUDY_TITLES[study]}: across data sets", file_stem("transfer", study)
    rows = [[*key, percent(own["none"]), percent(own["centre"])] for key, own in scores.items()]
    header = ["Trained on", "Tested on", "Features", "Classifier", "As is", "Centred"]
    table = Table(
        f"{title}. Balanced accuracy (%)", header, rows, note, text_columns=4, name=name, caveat=" ".join(leaks)
    )
    method = "Each classifier was trained on all of one data set and tested on another, on the classes that both have"
    html = render("transfer", table=table, overlaps=_overlap_table(transfers), leaks=leaks)
    return Section(
        name, title, html, [*_findings(scores, rendered), *leaks], [table], [Sentence(method), Sentence(_CENTRING)]
    )


def _findings(scores: _Scores, synthetic: Collection[str]) -> Iterator[str]:
    for pair in dict.fromkeys(key[:2] for key in scores):
        best = max((key for key in scores if key[:2] == pair), key=lambda key: scores[key]["none"])
        train, test = (f"{name} (synthetic)" if name in synthetic else name for name in pair)
        yield (
            f"From {train} to {test}, {best[3]} on {best[2]} had the highest balanced accuracy: "
            f"{percent(scores[best]['none'])}%, or {percent(scores[best]['centre'])}% after centring."
        )


def _leaks(transfers: Sequence[Transfers]) -> Iterator[str]:
    for each in transfers:
        for overlap in each.overlaps:
            if overlap.copies:
                yield (
                    f"{overlap.copies} of {overlap.test}'s samples are exact copies of {each.train}'s, which inflates "
                    "the scores. transfer.tsv also gives the accuracy without them."
                )
            if overlap.shared_subjects:
                yield (
                    f"{each.train} and {overlap.test} both use {overlap.shared_subjects} subject name(s). "
                    "If those are the same subjects, the scores are inflated."
                )


def _overlap_table(transfers: Sequence[Transfers]) -> Table:
    rows = []
    for each in transfers:
        for overlap in each.overlaps:
            sizes = str(overlap.training_rows), str(overlap.test_rows)
            rows.append([each.train, overlap.test, ", ".join(overlap.classes), *sizes])
    return Table("", ["Trained on", "Tested on", "Shared classes", "Training samples", "Test samples"], rows, "", 3)
