"""What the models learned from a table: relevances, prototypes, the plane, and permutation importance."""

from collections.abc import Iterator

import numpy as np

from lvqflow.core.measures import MEASURES
from lvqflow.evaluation.evidence.importance import CANDIDATES, MOST_FOR_ALL
from lvqflow.evaluation.evidence.learned import Learned, LearnedFromTable, MeanDistance, Profiles
from lvqflow.evaluation.metrics import LEAST_SUBJECTS
from lvqflow.report import plots
from lvqflow.report.comparison_results import DatasetResults
from lvqflow.report.content import ReportTable, Sentence, counted, joined, percent
from lvqflow.report.evidence import learned_plots as draw
from lvqflow.report.evidence.part import Subsection

_MOST_IN_DETAIL, _MOST_NAMED, _MOST_ROWS, _MOST_CLASS_COLUMNS = 3, 3, 10, 3
_LEAST_PERCENT = 1e-4


def learned_parts(results: DatasetResults, found: LearnedFromTable) -> Iterator[Subsection]:
    """Of many classifiers, only the first few get every figure."""
    readable = sorted((each for each in found.by_classifier if each.profiles), key=lambda each: not each.distance)
    for number, learned in enumerate(readable):
        part = Subsection(f"What {learned.classifier} learned")
        if not results.beats_chance(learned.features, learned.classifier):
            part.paragraphs.append("It is not clearly above chance, so what follows may well be noise.")
        elif learned.distance and not number:
            part.findings.append(_finding(learned, learned.distance, found.names))
        if learned.distance:
            _add_relevances(part, results, learned, learned.distance, found)
        if learned.profiles and number < _MOST_IN_DETAIL:
            if learned.distance and len(found.encoded_names) > 1:
                _add_matrix_and_plane(part, results, learned, learned.distance, found)
            _add_prototypes(part, results, learned, learned.profiles, found)
        if learned.distance and not number:
            part.methods += _METHODS
        if part.plots:
            yield part
    if any(each.importances for each in found.by_classifier):
        yield _importances(results, found)


_METHODS = [
    Sentence(
        "A feature's relevance is its entry on the diagonal of a split's relevance matrix, for standardised features "
        "and with a trace of 1. It is given as the mean over the splits, with the range that holds 95% of them"
    ),
    Sentence(
        "Directions in which the training rows do not vary, or too little to count in the distances, were first "
        "projected out of each matrix",
        ("strickert2013",),
    ),
]


def _finding(learned: Learned, distance: MeanDistance, names: list[str]) -> str:
    form = _form_for(distance)
    first = [f"{names[each]} ({100 * distance.relevances[0, each]:{form}}%)" for each in learned.leading[:_MOST_NAMED]]
    return f"{learned.classifier} gave the most relevance to the features {joined(first)}."


def _form_for(distance: MeanDistance) -> str:
    """Of percentages. Among thousands of features, even the highest is far below 1."""
    highest = max(100 * distance.relevances[0].max(), _LEAST_PERCENT)
    return f".{max(1, 2 - int(np.floor(np.log10(highest))))}f"


def _add_relevances(
    part: Subsection, results: DatasetResults, learned: Learned, distance: MeanDistance, found: LearnedFromTable
) -> None:
    shown, who = learned.leading[: draw.MOST_BARS], learned.classifier
    names, values = [found.names[column] for column in shown], distance.relevances[:, shown]
    among = "in first place" if distance.first == 1 else f"in the first {distance.first}"
    counts = [f"{round(share * learned.splits)} of {learned.splits}" for share in distance.among_first[shown]]
    part.paragraphs.append(
        "A feature's relevance is its share in the learned distance, whatever its unit. "
        + "A bar is the mean over the splits' models, and its line holds 95% of them. " * (learned.splits > 1)
        + f"With {counted(len(found.names), 'feature')}, an even share would be {100 / len(found.names):.3g}%. "
        "Features that say the same thing share their relevance, so a low one does not prove a feature useless."
    )
    some = f", for the first {len(shown)} of {len(found.names):,} features" if len(shown) < len(found.names) else ""
    figure = draw.bars(
        names, values, "relevance (%)", (f"splits\n{among}".replace("in the", "in").replace(" place", ""), counts)
    )
    part.plots.append(plots.finished(figure, results.file_name("relevances", who), f"Relevances of {who}{some}"))
    if some:
        axes = draw.along_the_columns(found.names, distance.relevances)
        part.plots.append(plots.line_plot(axes, results.file_name("all_relevances", who), "Those of all features"))
    form, rows = _form_for(distance), []
    for name, (mean, low, high), count in zip(names, 100 * values.T, counts, strict=True):
        spread = f" ({low:{form}} to {high:{form}})" if learned.splits > 1 else ""
        rows.append([name, f"{mean:{form}}{spread}", count])
    note = "The mean over the splits, and the range that holds 95% of them. " * (learned.splits > 1)
    note += "relevances.tsv has all features."
    header, caption = ["Feature", "Relevance", f"Splits {among}"], f"Relevances of {who} (%)"
    part.tables.append(ReportTable(caption, header, rows[:_MOST_ROWS], note, name=results.file_name("relevances", who)))


def _add_matrix_and_plane(
    part: Subsection, results: DatasetResults, learned: Learned, distance: MeanDistance, found: LearnedFromTable
) -> None:
    who, count = learned.classifier, min(len(learned.detailed), draw.MOST_IN_A_MATRIX)
    names = [found.encoded_names[feature] for feature in learned.detailed[:count]]

    def add(what: str, figure: "draw.Figure", caption: str) -> None:
        part.plots.append(plots.finished(figure, results.file_name(what, who), caption))

    figure = draw.heat_map(distance.matrix[:count, :count], names, names, is_signed=True)
    add(
        "relevance_matrix", figure, "The mean relevance matrix (%). Red pairs count as a sum, blue ones as a difference"
    )
    axes, caption = draw.eigenvalue_bars(distance.eigenvalues), "Its largest eigenvalues"
    part.plots.append(plots.line_plot(axes, results.file_name("eigenvalues", who), caption))
    if distance.by_class is not None and 2 * distance.local_splits >= learned.splits:
        classes = found.classes[: draw.MOST_IN_A_MATRIX]
        columns = [found.names[column] for column in learned.leading[: draw.MOST_IN_A_MATRIX]]
        figure = draw.heat_map(distance.by_class[: len(classes), : len(columns)].T, columns, classes, is_signed=False)
        add("class_relevances", figure, f"Relevances (%) in each class's own distance{_of_classes(classes, found)}")
    y = np.searchsorted(found.classes, results.rows.label[distance.plane.rows])
    add(
        "plane",
        draw.plane_plot(distance.plane, y, found.classes),
        "The discriminant plane: test rows, and one split's prototypes as stars",
    )
    part.paragraphs.append(
        "In the discriminant plane, each row stands where a model that was not trained on it puts it. The splits' "
        f"planes were turned onto one another. The mean matrix's first two eigenvalues make up "
        f"{percent(float(distance.eigenvalues[:2].sum()))}% of it."
    )


def _add_prototypes(
    part: Subsection, results: DatasetResults, learned: Learned, profiles: Profiles, found: LearnedFromTable
) -> None:
    who, names = learned.classifier, [found.encoded_names[feature] for feature in learned.detailed]
    some = _of_classes(found.classes[: draw.MOST_CLASSES], found)
    which = "One split's prototypes" if profiles.has_several_per_class() else "Each class's mean prototype"
    if found.encoded_names != found.names:
        part.paragraphs.append(
            "A category has a feature of its own, which is 1 in its rows and 0 in all others. A column's relevance is "
            "the sum over its categories, so one with many may get more than it deserves. Its permutation importance "
            "does not."
        )
    part.plots += [
        plots.finished(
            draw.profile_lines(profiles, learned.detailed, found.encoded_names, found.classes),
            results.file_name("profiles", who),
            f"{which}, over the middle half of the class's rows{some}",
        ),
        plots.finished(
            draw.in_own_units(profiles, names, found.classes),
            results.file_name("prototypes", who),
            "The splits' prototypes as dots, in the table's units. A bar holds half of a class's rows, and its line "
            f"90%{some}",
        ),
    ]
    if len(found.classes) <= _MOST_CLASS_COLUMNS:
        part.tables.append(_prototype_table(results.file_name("prototypes", who), who, profiles, names, found.classes))


def _prototype_table(name: str, who: str, profiles: Profiles, names: list[str], classes: list[str]) -> ReportTable:
    trained, rows = list(profiles.centres), []
    for place, feature in enumerate(names[:_MOST_ROWS]):
        form, cells = f"z.{int(np.clip(2 - np.floor(np.log10(profiles.deviations[place])), 0, 12))}f", []
        for c in trained:
            own, (low, high) = profiles.shown(c)[:, place], profiles.quantiles[c, [1, 3], place]
            prototypes = " to ".join(dict.fromkeys(f"{value:{form}}" for value in (own.min(), own.max())))
            cells.append("n/a" if np.isnan(low) else f"{prototypes} [{low:{form}}, {high:{form}}]")
        rows.append([feature, *cells])
    which = "The mean of a class's prototypes over the splits"
    if profiles.has_several_per_class():
        which = "From the lowest to the highest of a class's prototypes in a typical split"
    note = f"{which}, in the table's units. In brackets, the first and third quartile of the class's rows."
    return ReportTable(f"Prototypes of {who}", ["Feature", *(classes[c] for c in trained)], rows, note, name=name)


def _of_classes(shown: list[str], found: LearnedFromTable) -> str:
    return f", for the first {len(shown)} of {len(found.classes)} classes" if len(shown) < len(found.classes) else ""


def _importances(results: DatasetResults, found: LearnedFromTable) -> Subsection:
    measure = MEASURES[found.by_classifier[0].importances[0].metric]
    which = "Each feature"
    if len(found.names) > MOST_FOR_ALL:
        which = f"Each of the {CANDIDATES} features whose classes differed most in a split's training rows"
    how, answers = "shuffled in turn among the test rows", results.comparison.predictions[0]
    subjects = results.rows.subject[answers.row]
    if any(len(set(subjects[answers.split == split])) < LEAST_SUBJECTS for split in np.unique(answers.split)):
        how += f", or where a split tests fewer than {LEAST_SUBJECTS} subjects, drawn from its training rows"
    method = f"{which} was {how}. Its importance is the mean fall in {measure} over the splits"
    part = Subsection("Permutation importance", methods=[Sentence(method)])
    part.paragraphs.append(
        f"{method}. This can be asked of any classifier. A line holds 95% of the splits. Features that can stand in "
        "for one another may all seem unimportant, and those that only work together may all seem vital."
    )
    by_feature: dict[str, dict[str, float]] = {}
    for learned in found.by_classifier:
        usual = [row for row in learned.importances if 2 * row.splits >= learned.splits] or learned.importances
        for row in usual:
            by_feature.setdefault(row.feature, {})[learned.classifier] = row.importance
        shown, name = usual[: draw.MOST_BARS], results.file_name("importances", learned.classifier)
        values = np.array([(row.importance, row.low, row.high) for row in shown]).T
        figure = draw.bars([row.feature for row in shown], values, f"fall in {measure} (points)")
        part.plots.append(plots.finished(figure, name, f"Permutation importance for {learned.classifier}"))
    classifiers = [each.classifier for each in found.by_classifier]
    leading = sorted(by_feature.items(), key=lambda item: -max(item[1].values()))[:_MOST_ROWS]
    rows = [[feature, *(percent(own.get(each, np.nan)) for each in classifiers)] for feature, own in leading]
    caption, note = f"Permutation importance, in points of {measure}", "importances.tsv has all that were shuffled."
    part.tables.append(
        ReportTable(caption, ["Feature", *classifiers], rows, note, name=results.file_name("importances"))
    )
    return part
