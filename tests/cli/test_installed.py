"""The README and the tutorials, followed word for word with an installed lvqflow, outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.data import ROOT, code_blocks
from tests.support.scenes import views_of
from tests.support.server import Server
from tests.support.tutorials import follow, missing_lines

UV = Path(sys.executable).with_name("uv")
pytestmark = pytest.mark.install


def installed(package, folder):
    """The variables of a shell in a new environment, with nothing of ours on the path."""
    subprocess.run([UV, "venv", "--quiet", "--python", sys.executable, folder], check=True)
    subprocess.run([UV, "pip", "install", "--quiet", "--python", folder / "bin/python", package], check=True)
    unset = dict.fromkeys(("VIRTUAL_ENV", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE"), "")
    return os.environ | unset | {"PATH": f"{folder / 'bin'}:{os.defpath}"}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """With the newest dependencies."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([UV, "build", "--quiet", "--wheel", "--out-dir", folder, ROOT], check=True)
    return installed(next(folder.glob("*.whl")), folder / "env")


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        *(f"docs/tutorials/{name}.md" for name in ("faces", "table", "classifier", "incremental", "objects")),
    ],
)
def test_commands_work_and_print_what_the_page_shows(wheel, page):
    steps = list(follow(ROOT / page, wheel))
    assert len(steps) == (ROOT / page).read_text().count("\n$ ") - (ROOT / page).read_text().count("\n$ cd ") > 2
    for command, shown, output in steps:
        assert missing_lines(shown, output) == [], f"{command}\n{output}"


def test_the_other_studies_and_the_readmes_python_run(wheel):
    subprocess.run(["lvqflow", "run", "--configfile", "config/tiny.yaml"], env=wheel, check=True)
    assert "Learning dynamics" in Path("results/report.html").read_text()
    assert (
        float(subprocess.check_output(["python", "-c", "\n".join(code_blocks("README.md", "python"))], env=wheel)) > 0.8
    )


def test_the_page_comes_with_the_wheel(wheel):
    with Server("new.h5", environment=wheel, lvqflow=["lvqflow"]) as server:
        for file in (ROOT / "src/lvqflow/serving/page").iterdir():
            assert server.request("GET", f"/{file.name.removesuffix('index.html')}")[1] == file.read_bytes()
        server.teach(views_of(5), ["car"])
        assert server.answer(views_of(5)[0])["categories"] == ["car"]


def test_an_install_from_git_finds_its_workflow(tmp_path):
    environment = installed(f"git+{ROOT.as_uri()}", tmp_path / "env")
    command = ["lvqflow", "run", "--configfile", "config/tiny.yaml", "--dry-run"]
    assert "report_theory" in subprocess.check_output(command, env=environment, text=True)
