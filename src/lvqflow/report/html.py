"""Filling the templates. All values are escaped."""

import math
from dataclasses import dataclass
from typing import Any

import jinja2

from lvqflow.store import hdf5


@dataclass
class Verdict:
    claim: str
    holds: bool | str | None  # None if this run cannot tell; a string qualifies "holds"
    evidence: str


def percent(value: float, sign: str = "") -> str:
    return "n/a" if math.isnan(value) else f"{100 * value:{sign}.1f}"


def render(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lvqflow.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = percent
    return environment.get_template(f"{template}.html").render(values)


def save_section(file: str, title: str, template: str, **values: Any) -> None:
    """In HDF5, whose checksums keep a damaged section out of the report."""
    hdf5.write(file, "section", {}, {"title": title, "html": render(template, **values)})
