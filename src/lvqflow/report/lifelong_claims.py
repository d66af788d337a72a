"""Whether the claims of Kirstein et al. hold in this run."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from lvqflow.report.html import Verdict

_SCORE = "balanced_accuracy_mean"
_TITLES = {"clvq": "cLVQ", "clvq_star": "cLVQ*", "slp": "SLP"}


def verdicts(summary: Sequence[Mapping[str, Any]], presets: Mapping[str, str], n_features: int) -> Iterator[Verdict]:
    """Each of the paper's learners is stood for by the first entry with its preset."""

    def judge(
        claim: str, column: str, group: str | None, learners: Sequence[str], test: Callable[..., bool]
    ) -> Verdict:
        values = []
        for preset in learners:
            name = next((name for name in presets if presets[name] == preset), None)
            found = [row[column] for row in summary if row["learner"] == name and group in (None, row["group"])]
            values.append(max((value for value in found if not math.isnan(value)), default=math.nan))
        if any(map(math.isnan, values)):
            return Verdict(claim, None, f"Needs {' and '.join(learners)}, and scored {group or 'learned'} categories.")
        figures = ", ".join(f"{_TITLES[preset]} {value:.3g}" for preset, value in zip(learners, values, strict=True))
        return Verdict(
            claim, test(*values), f"{column.removesuffix('_mean').replace('_', ' ').capitalize()}: {figures}."
        )

    def falling(a: float, b: float, c: float) -> bool:
        return a > b > c

    pair = ("clvq", "clvq_star")
    yield judge(
        "On colour, cLVQ beats the SLP, which beats cLVQ*", _SCORE, "colour", ("clvq", "slp", "clvq_star"), falling
    )
    yield judge(
        "On shape, cLVQ* beats cLVQ, which beats the SLP", _SCORE, "shape", ("clvq_star", "clvq", "slp"), falling
    )
    yield judge(
        f"cLVQ uses under 5% of the {n_features} features",
        "features_per_category",
        None,
        ["clvq"],
        lambda n: n < 0.05 * n_features,
    )
    yield judge("cLVQ needs half the nodes of cLVQ* (at most 60%)", "nodes", None, pair, lambda a, b: a <= 0.6 * b)
    yield judge(
        "cLVQ is about 100 times faster than cLVQ* (at least 50)", "train_seconds", None, pair, lambda a, b: 50 * a <= b
    )
    yield judge("cLVQ is faster than the SLP", "train_seconds", None, ("clvq", "slp"), lambda a, b: a < b)
    yield judge(
        "The SLP forgets only slightly (at most 0.05 in either group)",
        "forgetting",
        None,
        ["slp"],
        lambda fall: fall <= 0.05,
    )
