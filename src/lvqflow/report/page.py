"""The report: the studies' sections on one page that needs no network."""

import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version

import yaml

from lvqflow.core.fingerprint import library_versions
from lvqflow.report.html import Section, render


def page_html(sections: Sequence[Section], seed: int, settings: Mapping[str, object]) -> str:
    versions = {"Python": platform.python_version()} | {name: version(name) for name in ("lvqflow", "snakemake")}
    return render(
        "page",
        sections=sections,
        seed=seed,
        versions=versions | library_versions(),
        config=yaml.safe_dump(dict(settings), sort_keys=False, default_flow_style=None, allow_unicode=True, width=110),
    )
