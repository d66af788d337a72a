"""The rules of docs/architecture.md that import-linter cannot check."""

import ast
import doctest
import inspect
import re
from collections import defaultdict

import pytest

import lvqflow
from lvqflow import components
from lvqflow.classifiers import CLASSIFIERS
from lvqflow.data.layouts import LAYOUTS, OBJECT_LAYOUTS
from lvqflow.evaluation.protocols import PROTOCOLS
from lvqflow.lifelong import LEARNERS
from lvqflow.theory.settings import RULES
from lvqflow.vision.features import EXTRACTORS
from lvqflow.vision.objects import VIEW_EXTRACTORS
from lvqflow.workflow import snakemake
from tests.support.data import ROOT

PACKAGE = ROOT / "src/lvqflow"
SOURCE = {file.relative_to(PACKAGE).as_posix(): file.read_text() for file in PACKAGE.rglob("*.py")}
REGISTRIES = (LAYOUTS, OBJECT_LAYOUTS, EXTRACTORS, VIEW_EXTRACTORS, PROTOCOLS, CLASSIFIERS, LEARNERS)
METHODS = {component.preset for registry in REGISTRIES for component in registry} | set(RULES)
PUBLIC = {name: getattr(lvqflow, name) for name in lvqflow.__all__ if name != "theory"}
PUBLIC |= {name: getattr(lvqflow.theory, name) for name in lvqflow.theory.__all__}
PUBLIC |= {name: getattr(components, name) for name in components.__all__ if name != "register"}


def compared_names(code):
    """Methods' names, and `.preset`, on either side of == or !=, or in the list after `in`."""
    found = []
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Compare):
            is_equality = isinstance(node.ops[0], ast.Eq | ast.NotEq)
            for side in [node.left, *node.comparators] if is_equality else node.comparators:
                for part in getattr(side, "elts", [side]):
                    if getattr(part, "attr", "") == "preset" or getattr(part, "value", None) in METHODS:
                        found.append(ast.unparse(node))
    return found


@pytest.mark.parametrize("code", ['method == "svm"', 'name in ("clvq", "x")', "entry.preset != other"])
def test_the_search_for_comparisons_finds_them(code):
    assert compared_names(code)


def test_nothing_compares_a_methods_name():
    assert {name: found for name, code in SOURCE.items() if (found := compared_names(code))} == {}
    comparison = re.compile(rf"""(==|!=|\bin) *\(?["']({"|".join(METHODS)})["']""")
    assert [
        file for file in (*PACKAGE.rglob("*.html"), *ROOT.glob("rules/*")) if comparison.search(file.read_text())
    ] == []


def test_any_stands_only_at_the_borders():
    snakemake = {"workflow/plan.py", *(name for name in SOURCE if name.startswith("workflow/snakemake/"))}
    numba = {"core/compiled.py"}
    files = {"config/files.py", "storage/hdf5.py", "storage/work_files.py", "inference/saving.py"}
    importing = {name for name, code in SOURCE.items() if re.search(r"^from typing import .*\bAny\b", code, re.M)}
    assert importing == snakemake | numba | files


def test_no_two_classes_share_a_name():
    files = defaultdict(list)
    for file, code in SOURCE.items():
        for name in re.findall(r"^class (\w+)", code, re.MULTILINE):
            files[name].append(file)
    assert {name: found for name, found in files.items() if len(found) > 1} == {}


def test_each_of_snakemakes_internals_is_accounted_for():
    """import-linter sees neither attributes nor the rules."""
    used = set()
    for name, code in SOURCE.items():
        own = set(re.findall(r"(?<![\w.])(?:self\._?)?workflow\.(\w+)\b(?![.\w]* import)", code))
        assert name.startswith("workflow/snakemake/") or not own, name
        used |= own
        for names in re.findall(r"^from snakemake(?!\.utils)[\w.]* import (.*)", code, re.MULTILINE):
            used.update(names.split(", "))
    [dag] = [
        node
        for node in ast.parse(SOURCE["workflow/snakemake/dag.py"]).body
        if getattr(node, "name", "") == "ReceiptDAG"
    ]
    used |= {node.name for node in dag.body if not getattr(node, "name", "_").startswith("_")}
    documented = {"config", "configfile"}
    assert used - documented - set(re.findall(r"`(\w+)`", snakemake.__doc__)) == set()
    rules = "".join(file.read_text() for file in (ROOT / "Snakefile", *ROOT.glob("rules/*")))
    assert re.findall(r"(?<![\w./])workflow\.\w+|(?:from|import) snakemake", rules) == []


@pytest.mark.parametrize("name", PUBLIC)
def test_public_docstring_has_an_example_that_holds(name):
    text = inspect.getdoc(PUBLIC[name])
    examples = doctest.DocTestParser().get_doctest(text, {name: PUBLIC[name]}, name, None, 0)
    results = doctest.DocTestRunner().run(examples)
    assert (results.attempted > 0, results.failed) == (True, 0)
    if name in lvqflow.__all__:
        assert [
            parameter for parameter in inspect.signature(PUBLIC[name]).parameters if f"\n{parameter} :" not in text
        ] == []
