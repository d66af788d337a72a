"""Whether the claims of de Vries & Biehl's section 4, which they make for Cohn-Kanade, carry over to this run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from lvqflow.classifiers.base import Classifier
from lvqflow.core.measures import ACCURACY
from lvqflow.core.samples import Rows
from lvqflow.core.verdict import Claim, Estimate, Finding, Verdict
from lvqflow.evaluation.comparison import Comparison, Summary, SweepSummary, chance_on, lead_of, tested_rows
from lvqflow.evaluation.metrics import LEAST_SUBJECTS

_BEHIND_THE_SVM, _SMALL_EFFECT, _ABOVE_CHANCE = 0.02, 0.03, 0.05
_UNSEEN_ERRORS = 3  # if none of n answers differ, up to 3 in n still may (the rule of three)

_COMPETES = Claim(
    "RSLVQ competes with the SVM",
    "RSLVQ competes well with the leading classifier in the field, SVM",
    "Over all test answers, its accuracy is at most 2 points below the SVM's.",
    of_own_data=True,
)
_SWEPT = {
    "softness": Claim(
        "Softness matters little",
        "The influence of the softness parameter on the performance of RSLVQ turned out to be quite small",
        "Over at least a factor of ten, the accuracies lie within 3 points of each other.",
        of_own_data=True,
    ),
    "prototypes_per_class": Claim(
        "The number of prototypes per class matters little",
        "The influence of choosing more than one prototype per class was only marginal for this data set",
        "The accuracies for all numbers lie within 3 points of each other. Here a class's prototypes add up their "
        "probabilities, where the paper takes the nearest one.",
        of_own_data=True,
    ),
}


def verdicts(comparison: Comparison, classifiers: Sequence[Classifier], rows: Rows) -> list[Verdict]:
    """The first is the paper's main claim."""
    judge = _ExpressionJudge(comparison, rows)
    found = [Verdict(_COMPETES, list(judge.against_the_svm(classifiers)), "the classifiers rslvq and svm")]
    for setting, claim in _SWEPT.items():
        found.append(Verdict(claim, list(judge.over_a_sweep(setting)), f"rslvq, and two values in sweeps.{setting}"))
    return found


class _ExpressionJudge:
    def __init__(self, comparison: Comparison, rows: Rows) -> None:
        self._comparison = comparison
        self._scores = {(score.features, score.classifier): score for score in comparison.summary}
        tested = tested_rows(comparison, rows)
        self._subjects, self._least_reach = len(np.unique(tested.subject)), _UNSEEN_ERRORS / len(tested)
        self._chance = chance_on(comparison, rows, ACCURACY)

    def against_the_svm(self, classifiers: Sequence[Classifier]) -> Iterator[Finding]:
        """Of several entries, the first two that the config treats most alike are judged."""
        pairs = [(a, b) for a, b in product(classifiers, classifiers) if a.swept and b.rival_in_verdicts]
        if not pairs:
            return
        rslvq, svm = min(pairs, key=lambda pair: len(_unlike_settings(*pair)))
        unfair = ""
        if unlike := _unlike_settings(rslvq, svm):
            unfair = f"But they do not meet on equal terms. Give both the same {' and '.join(unlike)}."
        for features in dict.fromkeys(score.features for score in self._comparison.summary):
            lead = lead_of(self._comparison.differences, features, rslvq.name, svm.name)
            evidence = f"{rslvq.name} minus {svm.name} is {lead.in_words(' points', form='+z.1f')}."
            scores = [self._scores[features, each.name] for each in (rslvq, svm)]
            finding = self._finding(f"on {features}", lead, (-_BEHIND_THE_SVM, np.inf), evidence, scores)
            yield replace(finding, instead=f"{svm.name} is ahead").unless(unfair)

    def over_a_sweep(self, setting: str) -> Iterator[Finding]:
        ranges = [row for row in self._comparison.sweep_ranges if row.setting == setting]
        several = len({row.classifier for row in ranges}) > 1
        for row in ranges:
            spread = Estimate(row.range, row.low, row.high)
            scope = f"for {row.classifier} on {row.features}" if several else f"on {row.features}"
            key = row.features, row.classifier, setting
            curve = [each for each in self._comparison.sweeps if (each.features, each.classifier, each.setting) == key]
            values = [each.value for each in curve]
            evidence = f"For values from {min(values):g} to {max(values):g}, it varies by {spread.in_words(' points')}."
            scores = [self._scores[row.features, row.classifier]]
            finding = self._finding(scope, spread, (-np.inf, _SMALL_EFFECT), evidence, scores)
            yield replace(finding, instead=_course(curve)).unless(_misses_the_claim(setting, values))

    def _finding(
        self, scope: str, found: Estimate, bounds: tuple[float, float], evidence: str, scores: Sequence[Summary]
    ) -> Finding:
        finding = Finding(scope, found.within(*bounds), evidence)
        if self._subjects < LEAST_SUBJECTS:
            return finding.unless(f"An interval from fewer than {LEAST_SUBJECTS} subjects cannot be trusted.")
        if not any(score.low > self._chance + _ABOVE_CHANCE for score in scores):
            return finding.unless("But no accuracy here is clearly 5 points above chance.")
        reach = self._least_reach
        cautious = Estimate(found.value, min(found.low, found.value - reach), max(found.high, found.value + reach))
        if cautious.within(*bounds) is not finding.outcome:
            return finding.unless(f"But so few test samples leave {100 * reach:.1f} points open on either side.")
        return finding


def _course(curve: Sequence[SweepSummary]) -> str:
    """Which way a setting matters. Values that tie are all named."""
    accuracies = [each.accuracy_mean for each in curve]
    best, worst = (
        " and ".join(f"{each.value:g}" for each in curve if np.isclose(each.accuracy_mean, extreme))
        for extreme in (max(accuracies), min(accuracies))
    )
    return f"best at {best}, worst at {worst}"


def _misses_the_claim(setting: str, values: Sequence[float]) -> str:
    if setting == "prototypes_per_class":
        return "" if 1 in values else "But the sweep lacks one prototype per class, to compare with."
    return "" if max(values) / min(values) > 9.99 else "But the values would have to span a factor of ten."


def _unlike_settings(a: Classifier, b: Classifier) -> list[str]:
    settings = [name for name in ("scale", "reduce", "class_weight") if dict(a)[name] != dict(b)[name]]
    if bool(a.grid) != bool(b.grid):
        settings.append("tune")
    return settings
