"""Whether the claims of de Vries & Biehl's section 4 hold in this run."""

from collections.abc import Iterator, Sequence

import numpy as np

from lvqflow.core.verdict import Verdict
from lvqflow.evaluation.comparison import SweepSummary, sweep_curves
from lvqflow.report.html import percent

_SMALL_EFFECT = 0.03
_CLAIMS = {"softness": "Softness matters little", "prototypes_per_class": "More prototypes per class matter little"}


def verdicts(sweeps: Sequence[SweepSummary]) -> Iterator[Verdict]:
    for setting, claim in _CLAIMS.items():
        for curve in sweep_curves(sweeps, setting):
            span = f"{percent(curve.mean.min())} to {percent(curve.mean.max())}%"
            evidence = f"{curve.name}: {span} for values from {curve.values[0]:g} to {curve.values[-1]:g}."
            if len(curve.values) > 1:
                yield Verdict.judged(claim, bool(np.ptp(curve.mean) <= _SMALL_EFFECT), evidence)
            else:
                yield Verdict.untested(claim, evidence)
