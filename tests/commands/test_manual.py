"""The examples in the README and the manual, and installing lvqflow as they say."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from lvqflow.config.resolve import resolve
from tests.support.data import ROOT, code_blocks

PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted((ROOT / "docs").glob("*.md"))]
UV = Path(sys.executable).with_name("uv")


@pytest.mark.parametrize("page", ["README.md", "docs/api.md", "docs/classifiers.md", "docs/teaching.md"])
def test_python_examples_run(page, capsys):
    exec("\n".join(code_blocks(page, "python")), {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_configs_are_valid_and_links_lead_somewhere(page):
    Path("my_methods.py").write_text("\n".join(code_blocks("docs/architecture.md", "python")))
    for block in code_blocks(page, "yaml"):
        resolve(yaml.safe_load(block))
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists()


@pytest.mark.install
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_elsewhere_with_the_newest_dependencies(source, tmp_path):
    if source == "wheel":
        subprocess.run([UV, "build", "--quiet", "--wheel", "--out-dir", "dist", ROOT], check=True)
    package = next(Path("dist").glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    subprocess.run([UV, "venv", "--quiet", "--python", sys.executable, "env"], check=True)
    subprocess.run(
        [UV, "pip", "install", "--quiet", "--compile-bytecode", "--python", "env/bin/python", package], check=True
    )
    plain = {"env": os.environ | {"PATH": os.defpath, "VIRTUAL_ENV": ""}, "check": True}
    subprocess.run([tmp_path / "env/bin/lvqflow", "run", "--configfile", "config/tiny.yaml"], **plain)
    assert "Learning dynamics" in Path("results/report.html").read_text()
    subprocess.run([tmp_path / "env/bin/python", "-c", "\n".join(code_blocks("README.md", "python"))], **plain)
