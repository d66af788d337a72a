"""The rules that the theory covers, and what sets each apart. averages.py has their Gaussian averages."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Rule:
    name: str  # also of its function in learners/rules.py
    title: str
    soft: bool = False  # it takes v_soft
    linear: bool = False  # its equations have a closed solution, which grows without bound
    needs_a_border: bool = False  # it is undefined where both prototypes coincide
    has_small_eta_limit: bool = True
    settled_at: float | None = None  # the time that gives its asymptote; else the stationary conditions do


LVQ1 = Rule("lvq1", "LVQ1", needs_a_border=True, settled_at=1e6)
LVQ21 = Rule("lvq21", "LVQ2.1", linear=True, settled_at=math.inf)
LFM = Rule("lfm", "LFM", needs_a_border=True, has_small_eta_limit=False)
RSLVQ = Rule("rslvq", "RSLVQ", soft=True)
RSLVQ_PHI = Rule("rslvq_phi", "RSLVQ (Phi)", soft=True)
RULES = {rule.name: rule for rule in (LVQ1, LVQ21, LFM, RSLVQ, RSLVQ_PHI)}
