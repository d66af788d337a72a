"""What a section of the report is made of. The page, the LaTeX files and the console all print these."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from lvqflow.core.component import Component, NamedComponent, folder_name
from lvqflow.core.fingerprint import digest
from lvqflow.core.verdict import Outcome, Verdict

WEAK, SPARSE = "†", "‡"  # marks that a table's note explains


@dataclass(frozen=True)
class ReportTable:
    caption: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""
    text_columns: int = 1  # they come first, and the others hold numbers
    name: str = ""  # of its LaTeX file, if it has one
    caveat: str = ""  # what must go with it when it leaves the page

    @property
    def full_note(self) -> str:
        return f"{self.note} {self.caveat}".strip()

    def pieces(self, width_of: Callable[[Sequence[str]], float], widest: float) -> list["ReportTable"]:
        """Itself, or if its columns are too wide together, tables that each repeat its text columns."""
        lines = [self.header, *self.rows]
        widths, texts = [width_of(column) for column in zip(*lines, strict=True)], list(range(self.text_columns))
        groups = [list(texts)]
        for column in range(self.text_columns, len(self.header)):
            if groups[-1] != texts and sum(widths[each] for each in [*groups[-1], column]) > widest:
                groups.append(list(texts))
            groups[-1].append(column)
        pieces = []
        for group in groups:
            header, *rows = ([line[column] for column in group] for line in lines)
            pieces.append(replace(self, header=header, rows=rows))
        return pieces


@dataclass(frozen=True)
class Plot:
    name: str  # of its files
    caption: str
    svg: str
    pdf: np.ndarray  # its bytes


@dataclass(frozen=True)
class Sentence:
    """Of a methods paragraph. Its citations, and its full stop, follow the text."""

    text: str
    works: Sequence[str] = ()


@dataclass(frozen=True)
class Section:
    name: str  # its anchor, and the start of its files' names
    title: str
    html: str
    findings: list[str]  # sentences for the opening
    tables: list[ReportTable]  # those with a file; the first is the headline
    methods: list[Sentence]
    plots: list[Plot] = field(default_factory=list)
    terms: dict[str, str] = field(default_factory=dict)  # its methods' names, explained
    paper: str = ""  # the work whose claims it judges
    tally: str = ""  # of the verdicts


def file_stem(*names: str) -> str:
    """Different names give different stems, even if they have hyphens of their own."""
    parts = [folder_name(name) for name in names]
    if any("-" in part for part in parts):
        parts.append(digest(names)[:6])
    return "-".join(parts)


def title_of(study: str, dataset: str, synthetic: bool) -> str:
    return f"{study}: {dataset} (synthetic)" if synthetic else f"{study}: {dataset}"


def percent(value: float, sign: str = "") -> str:
    return "n/a" if math.isnan(value) else f"{100 * value:{sign}z.1f}"


def with_deviation(mean: float, deviation: float) -> str:
    return percent(mean) if math.isnan(deviation) else f"{percent(mean)} ± {percent(deviation)}"


def span(low: float, high: float, sign: str = "") -> str:
    return "n/a" if math.isnan(low) else f"{percent(low, sign)} to {percent(high, sign)}"


def p_value(p: float) -> str:
    """Rounded up, so that it never looks smaller than it is."""
    decimals = max(2, 1 - math.floor(math.log10(p)))
    return f"{math.ceil(round(p * 10**decimals, 6)) / 10**decimals:g}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"


def joined(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def highest(leaders: Sequence[str], measure: str, entries: int) -> str:
    """The start of a sentence, up to the score. A tie names all, or none."""
    if len(leaders) == 1:
        article = "an" if measure.startswith("a") else "a"
        return f"{leaders[0]} had " + (f"the highest {measure}," if entries > 1 else f"{article} {measure} of")
    who = joined(leaders) if len(leaders) <= 3 else f"{len(leaders)} of {entries} entries"
    return f"{who} shared the highest {measure},"


def main_verdict(verdicts: Sequence[Verdict]) -> list[str]:
    """A sentence, if the main claim was tested."""
    if not verdicts or not verdicts[0].findings:
        return []
    return [f"Verdict on the claim that {verdicts[0].claim.statement}: {verdicts[0].wording}."]


def tally(verdicts: Sequence[Verdict]) -> str:
    if not verdicts:
        return ""
    counts, parts = Counter(verdict.outcome for verdict in verdicts), []
    in_part = sum(verdict.holds_in_part for verdict in verdicts)
    untested = sum(not verdict.findings for verdict in verdicts)
    of_own_data = all(verdict.claim.of_own_data for verdict in verdicts)
    one, several = ("carries over", "carry over") if of_own_data else ("holds", "hold")
    if counts[Outcome.HOLDS]:
        parts.append(counted(counts[Outcome.HOLDS], one, several))
    if counts[Outcome.FAILS]:
        parts.append(counted(counts[Outcome.FAILS], f"does not {several}", f"do not {several}"))
        if in_part:
            parts[-1] += f" ({in_part} with a part that does)"
    if counts[Outcome.INCONCLUSIVE]:
        parts.append(counted(counts[Outcome.INCONCLUSIVE], "is inconclusive", "are inconclusive"))
        if untested:
            parts[-1] += f" ({untested} not tested)"
    which = "that the paper makes for its own data" if of_own_data else "under the paper's conditions"
    return f"Of {len(verdicts)} claims {which}, {', '.join(parts)}."


def described(subject: str, component: Component) -> Sentence:
    """What it is, with the settings that this run gave it."""
    description, settings = component.own_description(), component.settings_in_use()
    text = f"{subject} is {description.phrase}"
    return Sentence(f"{text}, with {listed_settings(settings)}" if settings else text, description.works)


def listed_settings(settings: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {_value(value)}" for name, value in settings.items())


def terms_of(components: Iterable[NamedComponent]) -> dict[str, str]:
    """Of components under their names in the config."""
    terms = {}
    for component in components:
        printed, meaning = component.as_printed().name, f"{component.own_description().phrase}."
        if printed != component.name:
            meaning += f" The config and the result files call it {component.name}."
        terms[printed] = meaning
    return terms


def _value(value: object) -> str:
    if isinstance(value, Mapping):
        return f"({listed_settings(value)})"
    if isinstance(value, float):
        return f"{value:.10g}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
