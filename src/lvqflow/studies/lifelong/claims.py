"""Whether the claims of Kirstein et al. hold in this run."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from lvqflow.core.objects import COLOUR, SHAPE
from lvqflow.core.verdict import Verdict
from lvqflow.evaluation.stream_scores import GroupSummary
from lvqflow.extractors.object_table import Detectors
from lvqflow.lifelong.base import Learner
from lvqflow.lifelong.clvq import Clvq, ClvqStar
from lvqflow.lifelong.slp import Slp

_TITLES: dict[type[Learner], str] = {Clvq: "cLVQ", ClvqStar: "cLVQ*", Slp: "SLP"}
_FAIR_RATIO = 2


@dataclass(frozen=True)
class _Figure:
    title: str
    of: Callable[[GroupSummary], float]
    group: str | None = None  # else the larger of the two groups' values


@dataclass(frozen=True)
class _Claim:
    text: str
    figure: _Figure
    learners: Sequence[type[Learner]]
    test: Callable[..., bool]  # of the learners' figures


def verdicts(summary: Sequence[GroupSummary], learners: Sequence[Learner], n_features: int) -> list[Verdict]:
    colour = _Figure("Balanced accuracy", lambda row: row.balanced_accuracy_mean, COLOUR)
    shape = _Figure("Balanced accuracy", lambda row: row.balanced_accuracy_mean, SHAPE)
    features = _Figure("Features per category", lambda row: row.features_per_category)
    nodes = _Figure("Nodes", lambda row: row.nodes)
    time = _Figure("Train seconds", lambda row: row.train_seconds)
    forgetting = _Figure("Forgetting", lambda row: row.forgetting)
    both = (Clvq, ClvqStar)
    claims = [
        _Claim("On colour, cLVQ beats the SLP, which beats cLVQ*", colour, (Clvq, Slp, ClvqStar), _falling),
        _Claim("On shape, cLVQ* beats cLVQ, which beats the SLP", shape, (ClvqStar, Clvq, Slp), _falling),
        _Claim(f"cLVQ uses under 5% of the {n_features} features", features, [Clvq], lambda n: n < 0.05 * n_features),
        _Claim("cLVQ needs half the nodes of cLVQ* (at most 60%)", nodes, both, lambda a, b: a <= 0.6 * b),
        _Claim("cLVQ is about 100 times faster than cLVQ* (at least 50)", time, both, lambda a, b: 50 * a <= b),
        _Claim("cLVQ is faster than the SLP", time, (Clvq, Slp), lambda a, b: a < b),
        _Claim("The SLP forgets only slightly (at most 0.05 in either group)", forgetting, [Slp], lambda a: a <= 0.05),
    ]
    names = {kind: learner.name for kind, learner in _judged(learners).items()}
    return [_judge(claim, summary, names) for claim in claims]


def scaling_note(learners: Sequence[Learner], X: np.ndarray, detectors: Detectors) -> str:
    """How the judged learners weigh colour against the rest, on the training views X."""
    ratios, parts = [], []
    for kind, learner in _judged(learners).items():
        colours, rest = np.hsplit(learner.prepared(X, detectors.thresholds) ** 2, [detectors.extractor.colour_count])
        ratios.append(rest.sum() / max(colours.sum(), 1e-12))
        scaling = "scaled alike" if learner.scale_blocks else "not rescaled"
        parts.append(f"{ratios[-1]:.1f} for {_TITLES[kind]} ({scaling})")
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


def _judged(learners: Sequence[Learner]) -> dict[type[Learner], Learner]:
    """Each of the paper's learners is stood for by the first entry of its kind."""
    judged: dict[type[Learner], Learner] = {}
    for learner in learners:
        if type(learner) in _TITLES:
            judged.setdefault(type(learner), learner)
    return judged


def _falling(a: float, b: float, c: float) -> bool:
    return a > b > c


def _judge(claim: _Claim, summary: Sequence[GroupSummary], names: dict[type[Learner], str]) -> Verdict:
    figure, values = claim.figure, []
    for kind in claim.learners:
        rows = [row for row in summary if row.learner == names.get(kind) and figure.group in (None, row.group)]
        scored = [figure.of(row) for row in rows if not math.isnan(figure.of(row))]
        if not scored:
            needed = " and ".join(kind.preset for kind in claim.learners)
            return Verdict.untested(claim.text, f"Needs {needed}, and scored {figure.group or 'learned'} categories.")
        values.append(max(scored))
    figures = ", ".join(f"{_TITLES[kind]} {value:.3g}" for kind, value in zip(claim.learners, values, strict=True))
    return Verdict.judged(claim.text, claim.test(*values), f"{figure.title}: {figures}.")
