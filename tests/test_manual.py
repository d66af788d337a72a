"""The examples in the README and the manual."""

import re
from pathlib import Path

import pytest
import yaml

from lvqflow.config.resolve import resolve
from tests.support.data import ROOT, code_blocks, write_plugins

PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize(
    "page", ["README.md", "docs/reference/api.md", "docs/reference/classifiers.md", "docs/how-to/teaching.md"]
)
def test_python_examples_run(page, capsys):
    exec("\n".join(code_blocks(page, "python")), {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_configs_are_valid_and_links_lead_somewhere(page):
    write_plugins()
    Path("medians.py").write_text(code_blocks("docs/tutorials/classifier.md", "python")[1])
    for block in code_blocks(page, "yaml"):
        resolve(yaml.safe_load(block))
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists()
