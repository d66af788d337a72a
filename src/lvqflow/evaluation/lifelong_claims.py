"""Whether the claims of Kirstein et al.'s section 3.2, which they make for their own objects, carry over to a run."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from lvqflow.core.measures import mean_of_scored
from lvqflow.core.objects import COLOUR, GROUPS, SHAPE, ViewRows
from lvqflow.core.verdict import Claim, Finding, Outcome, Verdict
from lvqflow.evaluation.metrics import over_orders
from lvqflow.evaluation.stream import StreamResult
from lvqflow.evaluation.stream_scores import (
    CLEARLY_ABOVE_CHANCE,
    GroupAccuracy,
    always_no,
    forgetting_by_order,
    group_accuracy,
    plain_accuracy_by_order,
    ratio_over_orders,
)
from lvqflow.lifelong.base import Learner
from lvqflow.lifelong.clvq import CLVQ, CLVQStar
from lvqflow.lifelong.linear import SLP

Kind = type[Learner]
Step = tuple[Kind, Kind, float, float]  # the better and the worse learner, and the least and the largest lead
_HIGH = 0.75
_BETTER, _CONSIDERABLY, _MUCH = 0.01, 0.05, 0.10
_FEW_FEATURES, _SLIGHT_FORGETTING = 0.05, 0.05
_HALF_THE_NODES, _ABOUT_100_TIMES, _A_FEW_TIMES = 0.6, 50, 2
_LEAST_TEST_OBJECTS = 10
_claim = partial(Claim, of_own_data=True)

_SCORES_HIGH = _claim(
    "cLVQ scores high on colour and on shape",
    "The overall performance of the cLVQ architecture [...] is high for both feature modalities",
    "Its balanced accuracy is at least 75% in each group, which is halfway from chance to perfect. The paper names no "
    "measure, so the plain accuracy stands beside it.",
)
_ON_COLOUR = _claim(
    "On colour, cLVQ is much better than cLVQ*, and the SLP lies between them",
    "For the color categories it performs much better than the simpler cLVQ*",
    "Much better means by at least 10 points, and each other step needs at least 1.",
    second_quote="The SLP performance is in between both LVQ approaches",
)
_ON_SHAPE = _claim(
    "On shape, cLVQ* is slightly better than cLVQ, and the SLP is worst",
    "cLVQ* is slightly better than cLVQ for shape categories, while the SLP performed worst",
    "Slightly better means by 1 to 10 points, and each lead over the SLP needs at least 1.",
)
_BEATS_THE_SLP = _claim(
    "The SLP is considerably worse than cLVQ",
    "the SLP approach is still considerably worse than cLVQ for both feature modalities",
    "cLVQ leads by at least 5 points in each group.",
)
_FEATURES = _claim(
    "cLVQ selects under 5% of the features",
    "typically selecting less than 5% of all available feature dimensions",
    "The mean over all learned categories, as in the paper's Fig. 3c, is at most 5%.",
)
_NODES = _claim(
    "cLVQ needs about half the nodes of cLVQ*, or fewer",
    "cLVQ typically requires only half of the nodes compared to cLVQ*",
    "It has at most 0.6 times as many.",
)
_AGAINST_STAR = _claim(
    "cLVQ is about 100 times faster than cLVQ*",
    "it is even about 100 times faster",
    "It trains at least 50 times as fast, which allows a factor of two. "
    "This compares lvqflow's code for the two, and not the authors'.",
    timed=True,
)
_AGAINST_SLP = _claim(
    "cLVQ is a few times faster than the SLP",
    "The cLVQ algorithm is even a few times faster than the SLP network",
    "It trains at least twice as fast, again in lvqflow's code.",
    timed=True,
)
_FORGETS = _claim(
    "The SLP forgets only slightly",
    "this effect is only slightly visible for the shape categories",
    "Its forgetting is at most 5 points in each group.",
)


def verdicts(
    runs: Mapping[str, Sequence[StreamResult]], learners: Sequence[Learner], rows: ViewRows, n_features: int, seed: int
) -> list[Verdict]:
    """`runs` goes by the learners' names. The first verdict is on the paper's main claim."""
    judge = _LifelongJudge(runs, learners, rows, seed)
    all_three = "the learners clvq, clvq_star and slp, and scored {} categories"
    colour: list[Step] = [
        (CLVQ, CLVQStar, _MUCH, math.inf),
        (CLVQ, SLP, _BETTER, math.inf),
        (SLP, CLVQStar, _BETTER, math.inf),
    ]
    shape: list[Step] = [
        (CLVQStar, CLVQ, _BETTER, _MUCH),
        (CLVQ, SLP, _BETTER, math.inf),
        (CLVQStar, SLP, _BETTER, math.inf),
    ]
    return [
        Verdict(_SCORES_HIGH, _for_both_groups(judge.accuracies()), "the learner clvq, and scored categories"),
        Verdict(_ON_COLOUR, judge.ranking(COLOUR, colour), all_three.format(COLOUR)),
        Verdict(_ON_SHAPE, judge.ranking(SHAPE, shape), all_three.format(SHAPE)),
        Verdict(
            _BEATS_THE_SLP,
            _for_both_groups(judge.leads_over_the_slp()),
            "the learners clvq and slp, and scored categories",
        ),
        Verdict(_FEATURES, list(judge.features(n_features)), "the learner clvq, and a learned category"),
        Verdict(_NODES, list(judge.nodes()), "the learners clvq and clvq_star"),
        Verdict(_AGAINST_STAR, list(judge.speed(CLVQStar, _ABOUT_100_TIMES)), "the learners clvq and clvq_star"),
        Verdict(_AGAINST_SLP, list(judge.speed(SLP, _A_FEW_TIMES)), "the learners clvq and slp"),
        Verdict(_FORGETS, _for_both_groups(judge.forgetting()), "the learner slp, and scored categories"),
    ]


def _for_both_groups(findings: Iterable[Finding]) -> list[Finding]:
    """A claim on both groups cannot hold on one alone."""
    found = {finding.scope: finding for finding in findings}
    if not found:
        return []
    scopes = [f"for {group}" for group in GROUPS]
    untested = "Not tested, since no such category could be scored."
    return [found.get(scope) or Finding(scope, Outcome.INCONCLUSIVE, untested) for scope in scopes]


class _LifelongJudge:
    def __init__(
        self, runs: Mapping[str, Sequence[StreamResult]], learners: Sequence[Learner], rows: ViewRows, seed: int
    ) -> None:
        self._rows, self._learners = rows, _judged(learners)
        self._names = {kind: learner.name for kind, learner in self._learners.items()}
        self._curves = {kind: [run.curves for run in runs[name]] for kind, name in self._names.items()}
        self._accuracy: dict[tuple[Kind, str], GroupAccuracy] = {}
        for kind, name in self._names.items():
            for group in GROUPS:
                if accuracy := group_accuracy(runs[name], rows, group, seed):
                    self._accuracy[kind, group] = accuracy

    def accuracies(self) -> Iterator[Finding]:
        for group in self._scored_groups(CLVQ):
            found, members = self._accuracy[CLVQ, group].estimate(), self._rows.in_group(group)
            plain = plain_accuracy_by_order(self._curves[CLVQ], members).mean()
            evidence = (
                f"{self._names[CLVQ]} scores {found.in_words('%')}. Its plain accuracy is {plain:.1%}, where always "
                f"saying no gets {mean_of_scored(always_no(self._rows)[members]):.1%}."
            )
            finding = Finding(f"for {group}", found.within(least=_HIGH), evidence, f"only {found.value:.1%}")
            yield finding.unless(self._too_little_evidence())

    def ranking(self, group: str, steps: Sequence[Step]) -> list[Finding]:
        if group not in self._scored_groups(CLVQ, CLVQStar, SLP):
            return []
        return [
            self._lead(f"for {self._names[better]} against {self._names[worse]}", group, better, worse, least, most)
            for better, worse, least, most in steps
        ]

    def leads_over_the_slp(self) -> Iterator[Finding]:
        for group in self._scored_groups(CLVQ, SLP):
            yield self._lead(f"for {group}", group, CLVQ, SLP, _CONSIDERABLY, math.inf)

    def features(self, n_features: int) -> Iterator[Finding]:
        curves = self._curves.get(CLVQ, [])
        if curves and curves[0].introduced[-1].any():
            counts = over_orders(np.array([run.features[-1, run.introduced[-1]].mean() for run in curves]))
            counts = counts.cut_to(1, n_features)
            evidence = f"It selects {counts.in_words(' features', factor=1)} of {n_features}, which is "
            evidence += f"{100 * counts.value / n_features:.1f}%."
            finding = Finding("", counts.within(most=_FEW_FEATURES * n_features), evidence, "it selects more")
            yield finding.unless(self._one_order())

    def nodes(self) -> Iterator[Finding]:
        if CLVQ in self._curves and CLVQStar in self._curves:
            own, other = (np.array([run.nodes[-1] for run in self._curves[kind]]) for kind in (CLVQ, CLVQStar))
            ratio = ratio_over_orders(own, other)
            evidence = f"It has {ratio.in_words(' times as many', 1, '.2f')}."
            finding = Finding("", ratio.within(most=_HALF_THE_NODES), evidence, f"{ratio.value:.2f} times as many")
            yield finding.unless(self._one_order() or self._unlike(CLVQ, CLVQStar))

    def speed(self, rival: Kind, least: float) -> Iterator[Finding]:
        if CLVQ in self._curves and rival in self._curves:
            own, other = (np.array([run.seconds.sum() for run in self._curves[kind]]) for kind in (CLVQ, rival))
            ratio = ratio_over_orders(other, own)
            evidence = f"It trains {ratio.in_words(' times as fast', 1, '.2f')}."
            instead = "it is faster, but by less" if ratio.low > 1 else "it is not clearly faster"
            finding = Finding("", ratio.within(least=least), evidence, "it is slower" if ratio.high < 1 else instead)
            yield finding.unless(self._one_order() or self._unlike(CLVQ, rival))

    def forgetting(self) -> Iterator[Finding]:
        for group in self._scored_groups(SLP):
            falls = forgetting_by_order(self._curves[SLP], self._rows.in_group(group))
            if np.isnan(falls).all():
                continue
            fall = over_orders(falls[~np.isnan(falls)]).cut_to(-1, 1)
            outcome = fall.within(most=_SLIGHT_FORGETTING)
            finding = Finding(f"for {group}", outcome, f"{fall.in_words(' points', form='z.1f')}.", "it forgets more")
            has_fallen_far = fall.low > _SLIGHT_FORGETTING  # perhaps all the way to chance
            yield finding.unless(self._too_little_evidence() or ("" if has_fallen_far else self._at_chance(group, SLP)))

    def _lead(self, scope: str, group: str, better: Kind, worse: Kind, least: float, most: float) -> Finding:
        lead = self._accuracy[better, group].minus(self._accuracy[worse, group]).estimate()
        evidence = f"{self._names[better]} minus {self._names[worse]} is {lead.in_words(' points', form='+z.1f')}."
        doubt = self._too_little_evidence() or self._unlike(better, worse) or self._at_chance(group, better, worse)
        if lead.high < 0:
            instead = f"{self._names[worse]} is ahead"
        elif lead.low > 0:
            instead = f"the lead is {'larger' if lead.low > most else 'smaller'}"
        else:
            instead = "neither is clearly ahead"
        return Finding(scope, lead.within(least, most), evidence, instead).unless(doubt)

    def _unlike(self, *kinds: Kind) -> str:
        """A comparison is fair if both see the same features, and neither block of those drowns the other."""
        rivals = [self._learners[kind] for kind in kinds]
        if len({rival.transform for rival in rivals}) > 1:
            return "But the two differ in their transform."
        if not all(rival.scale_blocks for rival in rivals):
            return "But without scale_blocks, the shape features can hide colour from a learner that uses all features."
        return ""

    def _scored_groups(self, *kinds: Kind) -> list[str]:
        return [group for group in GROUPS if all((kind, group) in self._accuracy for kind in kinds)]

    def _at_chance(self, group: str, *kinds: Kind) -> str:
        if any(self._accuracy[kind, group].estimate().low > CLEARLY_ABOVE_CHANCE for kind in kinds):
            return ""
        return "But no score here is clearly 5 points above chance."

    def _one_order(self) -> str:
        return "It takes at least two orders (runs) to tell." if len(next(iter(self._curves.values()))) < 2 else ""

    def _too_little_evidence(self) -> str:
        if len(self._rows.objects(training=False)) < _LEAST_TEST_OBJECTS:
            return f"An interval from fewer than {_LEAST_TEST_OBJECTS} test objects cannot be trusted."
        return self._one_order()


def _judged(learners: Sequence[Learner]) -> dict[Kind, Learner]:
    """Each of the paper's learners is stood for by the first entry of its kind."""
    judged: dict[Kind, Learner] = {}
    for learner in learners:
        if type(learner) in (CLVQ, CLVQStar, SLP):
            judged.setdefault(type(learner), learner)
    return judged
