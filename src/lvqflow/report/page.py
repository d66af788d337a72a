"""The report: the studies' sections on one page that needs no network."""

import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

import yaml

from lvqflow.core.fingerprint import library_versions
from lvqflow.report.html import render
from lvqflow.store import hdf5
from lvqflow.store.atomic import write_text


def write_page(sections: Sequence[str], page: str, settings: Mapping[str, Any]) -> None:
    versions = {"Python": platform.python_version()} | {name: version(name) for name in ("lvqflow", "snakemake")}
    html = render(
        "page",
        sections=[hdf5.read(section, "section")[1] for section in sections],
        seed=settings["seed"],
        versions=versions | library_versions(),
        config=yaml.safe_dump(dict(settings), sort_keys=False, default_flow_style=None, allow_unicode=True, width=110),
    )
    write_text(page, html)
