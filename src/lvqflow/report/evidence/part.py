"""What each piece of evidence adds to its data set's section."""

import math
from dataclasses import dataclass, field

from lvqflow.report.content import Plot, ReportTable, Sentence, percent, span


@dataclass
class Subsection:
    title: str
    paragraphs: list[str] = field(default_factory=list)
    tables: list[ReportTable] = field(default_factory=list)
    plots: list[Plot] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)  # for the opening
    methods: list[Sentence] = field(default_factory=list)


def with_span(value: float, low: float, high: float) -> str:
    return percent(value) if math.isnan(low) else f"{percent(value)} ({span(low, high)})"
