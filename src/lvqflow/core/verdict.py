"""Whether a paper's claim holds in a run."""

from dataclasses import dataclass
from enum import Enum


class Outcome(Enum):
    HOLDS = "holds"
    FAILS = "does not hold"
    UNTESTED = "not tested"


@dataclass(frozen=True)
class Verdict:
    claim: str
    outcome: Outcome
    evidence: str
    condition: str = ""  # limits a claim that holds, such as "only as eta goes to 0"

    @classmethod
    def judged(cls, claim: str, holds: bool, evidence: str) -> "Verdict":
        return cls(claim, Outcome.HOLDS if holds else Outcome.FAILS, evidence)

    @classmethod
    def untested(cls, claim: str, reason: str) -> "Verdict":
        return cls(claim, Outcome.UNTESTED, reason)

    @property
    def wording(self) -> str:
        return f"{self.outcome.value} {self.condition}".strip()
