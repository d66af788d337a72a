"""A comparison of classifiers in sentences: what was found, and how."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lvqflow.classifiers.auto import AutoLVQ
from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.lvq import LVQ, CostLVQ
from lvqflow.core.measures import ACCURACY, MEASURES
from lvqflow.core.preprocessing import Registration
from lvqflow.evaluation.comparison import Summary, SweepSummary, lead_of
from lvqflow.report.comparison_results import DatasetResults
from lvqflow.report.content import Sentence, described, highest, listed_settings, percent

_MOST_NAMED, _WEAK_RECALL = 3, 0.5
_DISTURBANCES = {
    "jitter": "whose eyes were moved by Gaussian noise of {} times their distance",
    "resolution": "that were scaled down to {} times their size, and up again",
}


def findings(results: DatasetResults) -> Iterator[str]:
    ranked, measure, chance = results.ranked, results.measure, results.chance
    best, score = ranked[0], ranked[0].headline()
    if round(score.value, 3) <= round(chance, 3):
        yield (
            f"On {results.size_in_words}, no classifier beat chance, which is {percent(chance)}% in {measure}. "
            f"None had more than {percent(score.value)}%."
        )
        return
    leaders = [row for row in ranked if percent(row.headline().value) == percent(score.value)]
    names = list(map(results.entry, leaders))
    found = f"{highest(names, measure, len(ranked))} {percent(score.value)}%"
    yield f"On {results.size_in_words}, {found}, where chance is {percent(chance)}%."
    may_be_chance = score.low <= chance
    if may_be_chance:
        yield "That is not clearly above chance."
    if len(leaders) == 1 or results.copies:
        yield from _other_scores(results, best, "Its" if len(leaders) == 1 else f"For {names[0]}, the")
    second = next((row for row in ranked[1:] if row.features == best.features), None)
    if second and len(leaders) == 1 and not may_be_chance:
        lead = lead_of(results.comparison.leads, best.features, best.classifier, second.classifier)
        clarity = "clear" if lead.low > 0 else "not clear"
        size = lead.in_words(" points", form="+z.1f")
        yield f"Its lead over {second.classifier} is {clarity}: {size} over all answers."


def _other_scores(results: DatasetResults, best: Summary, whose: str) -> Iterator[str]:
    if results.copies:
        yield (
            f"{whose} accuracy is {percent(best.accuracy)}% with the {results.copies:,} tested {results.unit} that are "
            f"copies of training {results.unit}, and {percent(best.accuracy_without_copies)}% without them."
        )
    elif results.comparison.metric != ACCURACY:
        yield f"{whose} plain accuracy is {percent(best.accuracy_mean)}%."
    own = [
        row for row in results.comparison.classes if (row.features, row.classifier) == (best.features, best.classifier)
    ]
    if missed := [row.label for row in own if row.recall == 0]:
        which = " and ".join(missed) if len(missed) <= _MOST_NAMED else f"{len(missed)} of the classes"
        yield f"{whose} recall is 0 for {which}."
    elif weak := [row for row in own if results.is_unbalanced and row.recall < _WEAK_RECALL]:
        weakest = min(weak, key=lambda row: row.recall)
        yield f"{whose} recall is only {percent(weakest.recall)}% for {weakest.label}."


def methods(results: DatasetResults) -> Iterator[Sentence]:
    yield from _data(results)
    for extractor in results.extractors:
        yield described(f"The feature set {extractor.name}", extractor)
    for classifier in results.classifiers:
        yield from _classifier(classifier, _tuned_by(results, classifier), results.evidence.incremental is not None)
    yield Sentence(f"Every classifier was scored on {results.splits_in_words}")
    if results.comparison.metric != ACCURACY:
        yield Sentence(f"The main score is the {results.measure} of the pooled test answers")
    if not results.has_one_test_set:
        yield Sentence("Accuracies are given as the mean and standard deviation over those splits")
    for setting, values in _values_by_setting(results.comparison.sweeps).items():
        yield Sentence(f"RSLVQ was also scored with {setting} = {values}, which had no part in choosing its settings")
    for kind, levels in _values_by_setting(results.comparison.robustness).items():
        yield Sentence(f"The same models were also tested on images {_DISTURBANCES[kind].format(levels)}")
    yield Sentence("Any scaling, projection and tuning used the training rows alone")
    resampled = "subjects" if results.rows.has_subjects else results.unit
    yield Sentence(
        f"Intervals are the central 95% of 2,000 resamples of the tested {resampled}, with the fitted models held "
        "fixed, and those of differences are paired"
    )


def _values_by_setting(points: Sequence[SweepSummary]) -> dict[str, str]:
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for point in points:
        values[point.setting][f"{point.value:g}"] = None
    return {setting: ", ".join(own) for setting, own in values.items()}


def _data(results: DatasetResults) -> Iterator[Sentence]:
    layout, cropping = results.dataset.layout, results.cropping
    yield Sentence(f"The data set {results.name} gave {results.size_in_words}")
    if layout.described_as:
        yield Sentence(f"It is {layout.described_as.phrase}", layout.described_as.works)
    if results.dataset.note:
        yield Sentence(results.dataset.note.strip().removesuffix("."))
    for old, new in layout.rename.items():
        yield Sentence(f"The label {old} was left out" if new is None else f"The label {old} was renamed {new}")
    if results.intake.rejected:
        yield Sentence(f"A further {len(results.intake.rejected)} could not be used")
    yield from map(Sentence, results.intake.treatment)
    if results.copies:
        yield Sentence(
            f"In the given split, {results.copies:,} tested {results.unit} are copies or near copies of training "
            f"{results.unit}, so the accuracy is given with and without them"
        )
    elif results.rows.family is not None and (copies := len(results.rows) - len(set(results.rows.family.tolist()))):
        yield Sentence(f"Copies and near copies ({copies:,}) stayed on the side of their originals in every split")
    if cropping is None:
        return
    size = "{} x {} pixels".format(*cropping.size)
    if not isinstance(cropping, Registration):
        has_network = any(extractor.network_input_size() for extractor in results.extractors)
        yield Sentence(
            f"The images were scaled to {size}" + has_network * ", and for a network to its own size instead"
        )
    elif cropping.cropped:
        yield Sentence(f"The images were face crops already, and were scaled to {size} in grey")
    else:
        eyes = "({:g}, {:g}) and ({:g}, {:g})".format(*cropping.left_eye, *cropping.right_eye)
        yield Sentence(f"Each face was turned, scaled and cropped to {size} in grey, with its eyes at {eyes}")
        if results.detected:
            yield Sentence("The eyes were found by dlib's face detector and its 5-point landmarks", ("king2009",))
        else:
            yield Sentence("The eyes' positions came with the data")


def _tuned_by(results: DatasetResults, classifier: Classifier) -> str:
    """By default a split goes by the balance of its own training rows."""
    measures = {each.metric for each in results.comparison.choices if each.classifier == classifier.name} - {""}
    words = " or ".join(MEASURES[measure] for measure in sorted(measures))
    return f"{words}, as the balance of their classes required" if len(measures) > 1 else words


def _classifier(classifier: Classifier, tuned_by: str, in_steps: bool) -> Iterator[Sentence]:
    yield described(
        classifier.name, classifier.online() if in_steps and isinstance(classifier, CostLVQ) else classifier
    )
    if classifier.reduce and "reduce" not in classifier.grid:
        rows = "standardised training rows" if classifier.standardises() else "training rows"
        yield Sentence(f"It was trained on at most {classifier.reduce} principal components of the {rows}")
    if classifier.chooses_settings():
        grid = f", over {listed_settings(classifier.grid)}" if classifier.grid else ""
        yield Sentence(
            f"It was tuned on {classifier.inner_folds} inner folds of the training rows, by {tuned_by}{grid}"
        )
    if classifier.remark() and not (in_steps and isinstance(classifier, LVQ | AutoLVQ)):  # theirs is on batches
        yield Sentence(classifier.remark().removesuffix("."))
