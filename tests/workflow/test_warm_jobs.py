"""Jobs share processes, but neither their state nor their fate."""

import os
import signal
import subprocess
import time

import psutil
import pytest

from tests.support.probe import HANG, descendants_once_probed, probed, survivors, with_probe
from tests.support.project import Project, read_tsv

FOLDS = "results/expression/own/work/folds/lbp"


@pytest.fixture(scope="module")
def extracted(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("extracted")).with_faces()
    project.run("expression_features")
    return project


@pytest.fixture
def project(extracted):
    return extracted.copy("project")


def usage(project, classifier):
    files = sorted((project.folder / "logs/expression/own/folds/lbp" / classifier).glob("*.benchmark.tsv"))
    return [{key: float(read_tsv(file)[0][key]) for key in ("s", "max_rss", "cpu_time")} for file in files]


def test_one_process_serves_all_jobs_and_each_finds_it_fresh_and_has_its_own_figures(project, monkeypatch):
    (temporary := project.folder / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    busy = "np.ones(50_000_000); import time; end = time.process_time() + 1\nwhile time.process_time() < end: pass"
    with_probe(project, busy=busy, calm="")
    project.run(f"{FOLDS}/calm/0.h5", f"{FOLDS}/calm/1.h5", "--prioritize", f"{FOLDS}/busy/0.h5", "--cores=1")
    first, *later = probed(project)
    assert later == [first, first]
    assert first[1:3] == ["1", "1"]

    [busy], calm = usage(project, "busy"), usage(project, "calm")
    assert busy["s"] > 1 and busy["cpu_time"] > 0.9
    assert [fold["max_rss"] < busy["max_rss"] - 300 and fold["cpu_time"] < 0.5 for fold in calm] == [True, True]
    assert project.text("logs/expression/own/folds/lbp/calm/1.log").count("done in") == 1
    assert list(temporary.glob("lvqflow*")) == []


@pytest.mark.slow
def test_killed_and_crashed_processes_fail_their_own_jobs_alone(project):
    crash = "import faulthandler; faulthandler.disable(); ctypes.string_at(0)"  # else it shows where
    with_probe(project, killed="os.kill(os.getpid(), 9)", crashed=crash, gone="os._exit(3)", calm="")
    output = project.fail("expression", "--keep-going", "--cores=2")
    assert "Error in classify: its process was killed, most likely for lack of memory" in output
    assert "SIGSEGV" in project.text("logs/expression/own/folds/lbp/crashed/0.log")
    assert "EXIT(3)" in output
    assert sorted(str(file.parent.name) for file in (project.folder / FOLDS).rglob("*.h5")) == ["calm", "calm"]


def to_another_thread(pid, number):
    """The kernel may pick any. That leaves the main thread asleep, as does a signal just before it begins to wait."""
    time.sleep(0.5)
    os.kill(min(thread.id for thread in psutil.Process(pid).threads() if thread.id != pid), number)


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGINT), (to_another_thread, signal.SIGINT), (os.kill, signal.SIGKILL)],
    ids=["Ctrl-C", "SIGINT to one thread of Snakemake alone", "SIGKILL"],
)
def test_no_process_outlives_snakemake(project, send, number):
    process = with_probe(project, stuck=HANG).start("expression", start_new_session=True)
    workers = descendants_once_probed(project, process)
    send(process.pid, number)
    assert workers and survivors(workers) == []
    output = process.communicate(timeout=20)[0]
    assert process.returncode != 0
    assert "Traceback" not in output
    assert number == signal.SIGKILL or "again" in output.splitlines()[-1]


@pytest.mark.slow
def test_processes_that_a_plugin_leaves_behind_end_with_its_job(project):
    parallel = "import joblib; pids = joblib.Parallel(2)(joblib.delayed(os.getpid)() for _ in range(4))"
    with_probe(project, parallel=parallel + "; print(*pids, file=open('pids.txt', 'a'), flush=True)")
    project.start("expression", stdout=subprocess.DEVNULL).wait(60)
    pids = [int(pid) for pid in project.text("pids.txt").split()]
    assert len(pids) == 8
    assert survivors([psutil.Process(pid) for pid in pids if psutil.pid_exists(pid)]) == []


@pytest.mark.slow
def test_nor_do_the_processes_of_dask(project):
    plugin = "import time\nfrom lvqflow.components import Extractor, register\n@register\nclass Slow(Extractor):\n"
    plugin += "    preset = 'slow'\n    def extract(self, crop):\n        open('probed.txt', 'w').write('1')\n"
    (project.folder / "slow.py").write_text(plugin + "        time.sleep(1000)\n")
    project.config |= {"plugins": ["slow.py"], "dask": {"scheduler": "processes"}}
    project.config["expression"]["features"] = ["slow"]
    process = project.start("expression_features")
    workers = descendants_once_probed(project, process)
    process.kill()
    assert survivors(workers) == []
    process.communicate()
