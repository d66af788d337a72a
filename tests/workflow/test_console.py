"""What a run prints."""

import os
import pty
import re
import termios
from contextlib import suppress

import pytest

from tests.support.probe import with_probe
from tests.support.project import Project

SLOW_STEPS = """import time
from lvqflow.core.progress import progress
for _ in progress('pondering', 55, range(55)): time.sleep(0.1)"""


@pytest.fixture
def project():
    return Project("project").with_faces()


def test_warnings_come_once_with_a_count_and_a_failure_ends_on_its_cause(project):
    refusal = "from lvqflow.core.errors import InputError; raise InputError('It is raining. Close the window.')"
    with_probe(project, uneasy="import warnings; warnings.warn('Clouds.')", refusing=refusal)
    lines = project.fail("expression", "--keep-going").splitlines()
    assert len(lines) < 15
    [warning] = [line for line in lines if "Clouds" in line]
    assert re.search("Warning.*expression/own.*Clouds.*2 times", warning)
    assert re.search(r"Error.*classify: It is raining\. Close the window\..*2 times", lines[-1])
    [log] = (project.folder / ".snakemake/log").iterdir()
    assert str(log) in lines[-2]
    assert (log.read_text().count("Clouds."), log.read_text().count("Error in rule classify:") >= 2) == (2, True)


@pytest.mark.slow
def test_a_quiet_run_ends_as_any_other_and_a_plugins_fault_is_located(project):
    with_probe(project, calm="", broken="1 / 0")
    project.run("results/expression/own/work/folds/lbp/calm/0.h5", "--quiet")
    _, ending = project.output.splitlines()
    assert ending.endswith(str(project.folder / "results"))
    cause, remedy = project.fail("results/expression/own/work/folds/lbp/broken/0.h5", "--quiet", "all").splitlines()[
        -2:
    ]
    assert re.search("classify.*ZeroDivisionError", cause)
    assert re.search(r"probe\.py, line 21.*plugin", remedy)
    assert "Traceback" in project.text("logs/expression/own/folds/lbp/broken/0.log")


@pytest.mark.slow
def test_a_terminal_gets_one_bar_with_the_progress_of_the_longest_job(project):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 120))
    fold = "results/expression/own/work/folds/lbp/slow/0.h5"
    process = with_probe(project, slow=SLOW_STEPS).start(fold, stdout=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # the terminal's end
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert process.wait(10) == 0
    _, bar, ending = shown.decode().strip().split("\r\n")
    assert "Now: expression/own/folds/lbp/slow/0, pondering " in bar and "5/5 jobs" in bar
    assert ending.endswith(str(project.folder / "results"))
    assert not list(project.folder.rglob("*.progress"))
