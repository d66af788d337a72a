"""Filling the templates. All values are escaped."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import jinja2

from lvqflow.core.verdict import Outcome


@dataclass(frozen=True)
class Section:
    title: str
    html: str


def percent(value: float, sign: str = "") -> str:
    return "n/a" if math.isnan(value) else f"{100 * value:{sign}.1f}"


def by(records: Iterable[object], *fields: str) -> Iterable[tuple[tuple[object, ...], list[object]]]:
    """The records in groups, in the order in which they come. Jinja's `groupby` would sort them."""
    groups = defaultdict(list)
    for record in records:
        groups[tuple(getattr(record, field) for field in fields)].append(record)
    return groups.items()


def title_of(study: str, dataset: str, synthetic: bool) -> str:
    return f"{study}: {dataset} (synthetic)" if synthetic else f"{study}: {dataset}"


def render(template: str, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lvqflow.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "by": by}
    environment.globals["Outcome"] = Outcome
    return environment.get_template(f"{template}.html").render(values)
