"""Whether the claims of Kirstein et al.'s section 3.2 hold in this run."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from lvqflow.core.objects import COLOUR, GROUPS, SHAPE, ViewRows
from lvqflow.core.verdict import Claim, Finding, Outcome, Verdict
from lvqflow.evaluation.stream import StreamResult
from lvqflow.evaluation.stream_intervals import (
    CLEARLY_ABOVE_CHANCE,
    GroupAccuracy,
    group_accuracy,
    over_orders,
    ratio_over_orders,
)
from lvqflow.evaluation.stream_scores import forgetting_by_order
from lvqflow.extractors.object_table import Detectors
from lvqflow.lifelong.base import Learner
from lvqflow.lifelong.clvq import Clvq, ClvqStar
from lvqflow.lifelong.slp import Slp

Kind = type[Learner]
Step = tuple[Kind, Kind, float, float]  # the better and the worse learner, and the least and the largest lead
_HIGH = 0.75
_BETTER, _CONSIDERABLY, _MUCH = 0.01, 0.05, 0.10
_FEW_FEATURES, _SLIGHT_FORGETTING = 0.05, 0.05
_HALF_THE_NODES, _ABOUT_100_TIMES, _A_FEW_TIMES = 0.6, 50, 2
_LEAST_TEST_OBJECTS = 10
_FAIR_RATIO = 2

_SCORES_HIGH = Claim(
    "cLVQ scores high on colour and on shape",
    "The overall performance of the cLVQ architecture [...] is high for both feature modalities",
    "Its balanced accuracy is at least 75% in each group, which is halfway from chance to perfect.",
)
_ON_COLOUR = Claim(
    "On colour, cLVQ is much better than cLVQ*, and the SLP lies between them",
    "For the color categories it performs much better than the simpler cLVQ*",
    "Much better means by at least 10 points, and each other step needs at least 1.",
    second_quote="The SLP performance is in between both LVQ approaches",
)
_ON_SHAPE = Claim(
    "On shape, cLVQ* is slightly better than cLVQ, and the SLP is worst",
    "cLVQ* is slightly better than cLVQ for shape categories, while the SLP performed worst",
    "Slightly better means by 1 to 10 points, and each lead over the SLP needs at least 1.",
)
_BEATS_THE_SLP = Claim(
    "The SLP is considerably worse than cLVQ",
    "the SLP approach is still considerably worse than cLVQ for both feature modalities",
    "cLVQ leads by at least 5 points in each group.",
)
_FEATURES = Claim(
    "cLVQ selects under 5% of the features",
    "typically selecting less than 5% of all available feature dimensions",
    "The mean over all learned categories, as in the paper's Fig. 3c, is at most 5%.",
)
_NODES = Claim(
    "cLVQ needs about half the nodes of cLVQ*, or fewer",
    "cLVQ typically requires only half of the nodes compared to cLVQ*",
    "It has at most 0.6 times as many.",
)
_AGAINST_STAR = Claim(
    "cLVQ is about 100 times faster than cLVQ*",
    "it is even about 100 times faster",
    "It trains at least 50 times as fast, which allows a factor of two. "
    "This compares lvqflow's code for the two, and not the authors'.",
    timed=True,
)
_AGAINST_SLP = Claim(
    "cLVQ is a few times faster than the SLP",
    "The cLVQ algorithm is even a few times faster than the SLP network",
    "It trains at least twice as fast, again in lvqflow's code.",
    timed=True,
)
_FORGETS = Claim(
    "The SLP forgets only slightly",
    "this effect is only slightly visible for the shape categories",
    "Its forgetting is at most 5 points in each group.",
)


def verdicts(
    runs: Mapping[str, Sequence[StreamResult]], learners: Sequence[Learner], rows: ViewRows, n_features: int, seed: int
) -> list[Verdict]:
    """`runs` goes by the learners' names. The first verdict is on the paper's main claim."""
    judge = _Judge(runs, learners, rows, seed)
    all_three = "the learners clvq, clvq_star and slp, and scored {} categories"
    colour: list[Step] = [
        (Clvq, ClvqStar, _MUCH, math.inf),
        (Clvq, Slp, _BETTER, math.inf),
        (Slp, ClvqStar, _BETTER, math.inf),
    ]
    shape: list[Step] = [
        (ClvqStar, Clvq, _BETTER, _MUCH),
        (Clvq, Slp, _BETTER, math.inf),
        (ClvqStar, Slp, _BETTER, math.inf),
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
        Verdict(_AGAINST_STAR, list(judge.speed(ClvqStar, _ABOUT_100_TIMES)), "the learners clvq and clvq_star"),
        Verdict(_AGAINST_SLP, list(judge.speed(Slp, _A_FEW_TIMES)), "the learners clvq and slp"),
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


class _Judge:
    def __init__(
        self, runs: Mapping[str, Sequence[StreamResult]], learners: Sequence[Learner], rows: ViewRows, seed: int
    ) -> None:
        self._rows, self._names = rows, {kind: learner.name for kind, learner in _judged(learners).items()}
        self._curves = {kind: [run.curves for run in runs[name]] for kind, name in self._names.items()}
        self._accuracy: dict[tuple[Kind, str], GroupAccuracy] = {}
        for kind, name in self._names.items():
            for group in GROUPS:
                if accuracy := group_accuracy(runs[name], rows, group, seed):
                    self._accuracy[kind, group] = accuracy

    def accuracies(self) -> Iterator[Finding]:
        for group in self._scored_groups(Clvq):
            found = self._accuracy[Clvq, group].estimate()
            evidence = f"{self._names[Clvq]} scores {found.in_words('%')}."
            yield Finding(f"for {group}", found.within(least=_HIGH), evidence).unless(self._too_little_evidence())

    def ranking(self, group: str, steps: Sequence[Step]) -> list[Finding]:
        if group not in self._scored_groups(Clvq, ClvqStar, Slp):
            return []
        return [
            self._lead(f"for {self._names[better]} against {self._names[worse]}", group, better, worse, least, most)
            for better, worse, least, most in steps
        ]

    def leads_over_the_slp(self) -> Iterator[Finding]:
        for group in self._scored_groups(Clvq, Slp):
            yield self._lead(f"for {group}", group, Clvq, Slp, _CONSIDERABLY, math.inf)

    def features(self, n_features: int) -> Iterator[Finding]:
        curves = self._curves.get(Clvq, [])
        if curves and curves[0].introduced[-1].any():
            counts = over_orders(np.array([run.features[-1, run.introduced[-1]].mean() for run in curves]))
            evidence = f"It selects {counts.in_words(' features', factor=1)} of {n_features}, which is "
            evidence += f"{100 * counts.value / n_features:.1f}%."
            yield Finding("", counts.within(most=_FEW_FEATURES * n_features), evidence).unless(self._one_order())

    def nodes(self) -> Iterator[Finding]:
        if Clvq in self._curves and ClvqStar in self._curves:
            own, other = (np.array([run.nodes[-1] for run in self._curves[kind]]) for kind in (Clvq, ClvqStar))
            ratio = ratio_over_orders(own, other)
            evidence = f"It has {ratio.in_words(' times as many', 1, '.2f')}."
            yield Finding("", ratio.within(most=_HALF_THE_NODES), evidence).unless(self._one_order())

    def speed(self, rival: Kind, least: float) -> Iterator[Finding]:
        if Clvq in self._curves and rival in self._curves:
            own, other = (np.array([run.seconds.sum() for run in self._curves[kind]]) for kind in (Clvq, rival))
            ratio = ratio_over_orders(other, own)
            evidence = f"It trains {ratio.in_words(' times as fast', 1, '.2f')}."
            yield Finding("", ratio.within(least=least), evidence).unless(self._one_order())

    def forgetting(self) -> Iterator[Finding]:
        for group in self._scored_groups(Slp):
            fall = over_orders(forgetting_by_order(self._curves[Slp], self._rows.in_group(group)))
            if math.isnan(fall.value):
                continue
            finding = Finding(f"for {group}", fall.within(most=_SLIGHT_FORGETTING), f"{fall.in_words(' points')}.")
            has_fallen_far = fall.low > _SLIGHT_FORGETTING  # perhaps all the way to chance
            yield finding.unless(self._too_little_evidence() or ("" if has_fallen_far else self._at_chance(group, Slp)))

    def _lead(self, scope: str, group: str, better: Kind, worse: Kind, least: float, most: float) -> Finding:
        lead = self._accuracy[better, group].minus(self._accuracy[worse, group]).estimate()
        evidence = f"{self._names[better]} minus {self._names[worse]} is {lead.in_words(' points', form='+z.1f')}."
        doubt = self._too_little_evidence() or self._at_chance(group, better, worse)
        return Finding(scope, lead.within(least, most), evidence).unless(doubt)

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


def scaling_note(learners: Sequence[Learner], X: np.ndarray, detectors: Detectors) -> str:
    """How the judged learners weigh colour against the rest, on the training views X."""
    ratios, parts = [], []
    for learner in _judged(learners).values():
        colours, rest = np.hsplit(learner.prepared(X, detectors.thresholds) ** 2, [detectors.extractor.colour_count])
        ratios.append(rest.sum() / max(colours.sum(), 1e-12))
        scaling = "scaled alike" if learner.scale_blocks else "not rescaled"
        parts.append(f"{ratios[-1]:.1f} for {learner.name} ({scaling})")
    if not ratios:
        return ""
    note = (
        "These verdicts rest on the scaling of the features. In squared length, the ratio of the shape features to "
        f"the colours is {', '.join(parts)}."
    )
    if max(ratios) > _FAIR_RATIO:
        note += (
            " So large a ratio hides colour from cLVQ* and the SLP, which use all features. For a comparison without "
            "that handicap, give the learners scale_blocks: true."
        )
    return note


def _judged(learners: Sequence[Learner]) -> dict[Kind, Learner]:
    """Each of the paper's learners is stood for by the first entry of its kind."""
    judged: dict[Kind, Learner] = {}
    for learner in learners:
        if type(learner) in (Clvq, ClvqStar, Slp):
            judged.setdefault(type(learner), learner)
    return judged
