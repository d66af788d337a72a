"""The report: the studies' sections on one page that needs no network."""

import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version

import yaml

from lvqflow.core.fingerprint import library_versions
from lvqflow.report.content import Section, Sentence
from lvqflow.report.glossary import terms_in
from lvqflow.report.html import render
from lvqflow.report.references import WORKS

Paragraphs = list[tuple[str, list[Sentence]]]


def methods_of(sections: Sequence[Section], seed: int) -> Paragraphs:
    software = Sentence(
        f"All results were computed with the seed {seed} by lvqflow {version('lvqflow')}, on Snakemake "
        f"{version('snakemake')}",
        ("lvqflow", "moelder2021"),
    )
    return [*((section.title, section.methods) for section in sections), ("Software", [software])]


def cited_in(methods: Paragraphs) -> list[str]:
    keys = {key for _, sentences in methods for sentence in sentences for key in sentence.works}
    return sorted(keys, key=lambda key: WORKS[key].in_full.lower())


def bibliography(methods: Paragraphs) -> str:
    return "".join(f"{WORKS[key].bibtex(key)}\n\n" for key in cited_in(methods))


def page_html(sections: Sequence[Section], methods: Paragraphs, seed: int, settings: Mapping[str, object]) -> str:
    versions = {"Python": platform.python_version()} | {name: version(name) for name in ("lvqflow", "snakemake")}
    terms = terms_in("LVQ prototype " + " ".join(section.html for section in sections))
    for section in sections:
        terms = section.terms | terms
    return render(
        "page",
        sections=sections,
        papers=list(dict.fromkeys(section.paper for section in sections if section.paper)),
        terms=sorted(terms.items(), key=lambda term: term[0].lower()),
        methods=methods,
        works=WORKS,
        cited=cited_in(methods),
        bibliography=bibliography(methods),
        seed=seed,
        versions=versions | library_versions(),
        config=yaml.safe_dump(dict(settings), sort_keys=False, default_flow_style=None, allow_unicode=True, width=90),
    )
