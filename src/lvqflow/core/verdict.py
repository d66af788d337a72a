"""Whether a paper's claim holds in a run: an interval is set against a bound that was fixed beforehand.

Other data cannot refute what a paper found on its own. Such a claim carries over, or goes another way.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum


class Outcome(Enum):
    HOLDS = "holds"
    FAILS = "does not hold"
    INCONCLUSIVE = "inconclusive"


_ON_OTHER_DATA = {Outcome.HOLDS: "carries over", Outcome.FAILS: "does not carry over"}


@dataclass(frozen=True)
class Estimate:
    """A value and its interval, whose ends are NaN if there is none."""

    value: float
    low: float
    high: float

    def with_ends(self) -> tuple[float, float, float]:
        return self.value, self.low, self.high

    def within(self, least: float = -math.inf, most: float = math.inf) -> Outcome:
        """It holds if the whole interval is inside, and fails if the whole interval is outside."""
        if least <= self.low and self.high <= most:
            return Outcome.HOLDS
        if self.high < least or self.low > most:
            return Outcome.FAILS
        return Outcome.INCONCLUSIVE

    def cut_to(self, least: float, most: float) -> "Estimate":
        """Without the part of the interval that the quantity cannot reach."""
        return self if math.isnan(self.low) else Estimate(self.value, max(self.low, least), min(self.high, most))

    def in_words(self, unit: str, factor: float = 100, form: str = ".1f") -> str:
        value, low, high = (format(factor * number, form) for number in (self.value, self.low, self.high))
        return f"{value}{unit} (no interval)" if math.isnan(self.low) else f"{value}{unit} ({low} to {high})"


@dataclass(frozen=True)
class Claim:
    statement: str
    quote: str  # the paper's own words
    test: str  # with its margin
    second_quote: str = ""  # from another place
    timed: bool = False  # it rests on timings, so a rerun may judge it otherwise
    of_own_data: bool = False  # the paper makes it for its own data set, which no run has

    def word_for(self, outcome: Outcome) -> str:
        return _ON_OTHER_DATA.get(outcome, outcome.value) if self.of_own_data else outcome.value


@dataclass(frozen=True)
class Finding:
    """A claim in one of the cases that it covers."""

    scope: str  # follows an outcome, as in "holds for colour"
    outcome: Outcome
    evidence: str
    instead: str = ""  # which way it went, should the outcome be against the claim

    @property
    def direction(self) -> str:
        return f" ({self.instead})" if self.instead and self.outcome is Outcome.FAILS else ""

    def unless(self, doubt: str) -> "Finding":
        """Inconclusive, if there is a reason not to trust the interval."""
        return replace(self, outcome=Outcome.INCONCLUSIVE, evidence=f"{self.evidence} {doubt}") if doubt else self


@dataclass(frozen=True)
class Verdict:
    claim: Claim
    findings: Sequence[Finding]  # only from the conditions under which the paper makes the claim
    needs: str = ""  # what the run lacks, if there are no findings

    @property
    def outcome(self) -> Outcome:
        """One exception is enough."""
        outcomes = {finding.outcome for finding in self.findings}
        if Outcome.FAILS in outcomes:
            return Outcome.FAILS
        return Outcome.HOLDS if outcomes == {Outcome.HOLDS} else Outcome.INCONCLUSIVE

    @property
    def holds_in_part(self) -> bool:
        return self.outcome is Outcome.FAILS and any(each.outcome is Outcome.HOLDS for each in self.findings)

    @property
    def wording(self) -> str:
        """Where the findings differ, it says where each outcome applies, and which way each exception went."""
        kinds = {(finding.outcome, finding.direction) for finding in self.findings}
        if len(kinds) < 2:
            return self.claim.word_for(self.outcome) + "".join(direction for _, direction in kinds)
        parts = []
        for outcome in dict.fromkeys([self.outcome, *Outcome]):
            if scopes := [each.scope + each.direction for each in self.findings if each.outcome is outcome]:
                parts.append(f"{self.claim.word_for(outcome)} {_listed(scopes)}")
        return "; ".join(parts)


def _listed(scopes: Sequence[str]) -> str:
    """As in "for colour and shape"."""
    first, *others = scopes
    preposition = first.partition(" ")[0]
    *earlier, last = first, *(scope.removeprefix(f"{preposition} ") for scope in others)
    return f"{', '.join(earlier)} and {last}" if earlier else last
