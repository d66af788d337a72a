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


def installed(package, *options):
    """A function that runs a program of the new environment, with nothing of ours on the path."""
    subprocess.run([UV, "venv", "--quiet", "--python", sys.executable, "env"], check=True)
    subprocess.run([UV, "pip", "install", "--quiet", *options, "--python", "env/bin/python", package], check=True)
    plain = os.environ | {"PATH": os.defpath, "VIRTUAL_ENV": ""}

    def run(program, *arguments):
        return subprocess.check_output([Path.cwd() / "env/bin" / program, *arguments], env=plain, text=True)

    return run


@pytest.mark.install
def test_a_wheel_runs_with_the_newest_dependencies():
    subprocess.run([UV, "build", "--quiet", "--wheel", "--out-dir", "dist", ROOT], check=True)
    run = installed(next(Path("dist").glob("*.whl")), "--compile-bytecode")
    run("lvqflow", "run", "--configfile", "config/tiny.yaml")
    assert "Learning dynamics" in Path("results/report.html").read_text()
    assert float(run("python", "-c", "\n".join(code_blocks("README.md", "python")))) > 0.8


@pytest.mark.install
def test_an_install_from_git_finds_its_workflow():
    run = installed(f"git+{ROOT.as_uri()}")
    assert "report_theory" in run("lvqflow", "run", "--configfile", "config/tiny.yaml", "--dry-run")
