"""The report: the studies' sections on one page that needs no network. All values in its templates are escaped."""

import base64
import platform
import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import version

import jinja2
import yaml

from lvqflow.core.fingerprint import library_versions
from lvqflow.report.content import SPARSE, WEAK, ReportTable, Section, Sentence, counted
from lvqflow.report.references import WORKS

Paragraphs = list[tuple[str, list[Sentence]]]
_TERMS = {
    "LVQ": "learning vector quantisation. A model keeps a few typical points, and answers by the nearest ones.",
    "prototype": "a typical point that a model has learned for a class, in the space of the features.",
    "feature": "one of the numbers that describe a sample.",
    "subject": "whoever or whatever gave several samples. No subject is both trained and tested on.",
    "fold": "one of the parts into which the data is dealt. Each is tested once, after training on the others.",
    "accuracy": "the share of right answers. All scores are in %.",
    "point": "the unit of a difference between two scores: 90% is 2 points above 88%.",
    "interval": "the range of values that the data leaves plausible, at 95%. It stands in brackets after a value.",
    "chance": "the score of a model that always gives the most frequent answer.",
    "balanced accuracy": "the mean of the classes' recalls, so that a rare class counts as much as a common one.",
    "plain accuracy": "the share of right answers. For a rare category, always saying no gets a high one.",
    "recall": "the share of a class's samples that are given that class.",
    "precision": "the share of right ones among the answers that name a class.",
    "F1": "the harmonic mean of precision and recall. Macro F1 is its mean over the classes.",
    "AUC": "the area under the ROC curve: how often a member of a class gets a higher score for it than a non-member.",
    "ROC curve": "the sensitivity against the share of false alarms, as the threshold goes from strict to lenient.",
    "sensitivity": "the share of a class's samples that are found. It is that class's recall.",
    "specificity": "the share of the other samples that are rightly not given that class.",
    "PPV": "the positive predictive value, or precision: the share of right ones among the answers that name the "
    "class.",
    "NPV": "the negative predictive value: the share of right ones among the answers that do not name it.",
    "precision-recall curve": "one against the other, over all thresholds. AP, the average precision, is its area.",
    "relevance": "a feature's share in a learned distance. Off its diagonal, the relevance matrix weighs pairs.",
    "eigenvalue": "the share of a learned distance that lies along one direction, its eigenvector.",
    "calibration error": "the mean gap between an answer's probability and its real chance of being right, by class.",
    "softness": "how far an RSLVQ prototype's influence reaches. The equations call it v_soft.",
    "diverged": "a prototype ran far away from the data, so training kept its last stable state.",
    "view": "one picture of an object.",
    "category": "in a table, one of a text column's values. Of an object, a colour or a shape; it can be in several.",
    "order": "one sequence in which a learner meets the training objects, or the steps.",
    "average incremental accuracy": "the mean, over all steps, of the accuracy on the steps so far.",
    "backward transfer": "the mean change in a step's accuracy, from just after that step to the end.",
    "node": "a prototype of a life-long learner. It says yes or no to several categories.",
    "forgetting": "over steps, the mean fall from a step's best accuracy to its last. Over objects, the mean fall in a "
    "category's score, from one of its objects until just before the next, late in the stream. Below 0 it is a gain.",
    "parts detector": "a small patch of a training view. Its feature says how well the patch fits anywhere in a view.",
    "eta": "the learning rate, which is the size of each step.",
    "prior": "the share of the examples that belong to a class.",
    "asymptotic error": "the share of wrong answers on new examples, after endless training.",
    "best linear error": "the least error that any flat border between the classes can have.",
    "order parameter": "one of the seven numbers that describe the two prototypes in the equations.",
    "Phi": "the normal distribution function. In place of RSLVQ's logistic function, it eases the equations.",
    "verdict": "a claim holds if the whole interval passes its test, and does not hold if the whole interval fails it. "
    "Otherwise it is inconclusive. One case that fails is enough, and the tests' bounds are lvqflow's own. A claim "
    "that a paper makes for its own data is tested alike, and said to carry over or not.",
}
_LONG_WORD = 14
_LETTERS_ACROSS_A4 = 88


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


def terms_in(html: str) -> dict[str, str]:
    text = re.sub(r"<[^>]*>", " ", html)
    return {term: meaning for term, meaning in _TERMS.items() if re.search(rf"\b{term}s?\b", text, re.I)}


def render(template: str, **values: object) -> str:
    return _environment().get_template(f"{template}.html").render(values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lvqflow.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"counted": counted, "pieces": _pieces, "svg_source": _svg_source}
    environment.tests |= {"long": _has_a_long_word, "marked": lambda text: text.endswith((WEAK, SPARSE))}
    return environment


def _pieces(table: ReportTable) -> list[ReportTable]:
    def least_width(column: Sequence[str]) -> int:
        return 2 + min(_LONG_WORD, max(map(len, " ".join(column).split()), default=0))

    return table.pieces(least_width, _LETTERS_ACROSS_A4)


def _svg_source(svg: str) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode(errors="replace")).decode()


def _has_a_long_word(text: str) -> bool:
    """Only such a cell may break within a word, so that numbers never do."""
    return any(len(word) > _LONG_WORD for word in text.split())
