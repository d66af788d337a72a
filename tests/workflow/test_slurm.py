import subprocess
import time

import pytest

from tests.support.data import ROOT
from tests.support.project import TINY, Project

pytestmark = pytest.mark.slurm
PROFILE = ("--profile", str(ROOT / "profiles/slurm"), "--slurm-init-seconds-before-status-checks", "1")
SCRIPT = ROOT / "scripts/with-slurm"


@pytest.fixture(scope="module")
def cluster():
    """A prefix that runs a command in the network of a new SLURM."""
    with subprocess.Popen(
        [SCRIPT, "sh", "-c", "echo $$; cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as slurm:
        pid = slurm.stdout.readline().strip()
        assert pid, "SLURM did not start"
        yield ("nsenter", "--net", "--target", pid)


def test_script_refuses_where_a_config_exists(cluster):
    second = subprocess.run([SCRIPT, "true"], capture_output=True, text=True)
    assert (second.returncode, "config already" in second.stderr) == (1, True)


def test_all_studies_equal_a_local_run_without_accounting(cluster):
    assert subprocess.run([*cluster, "sacct"], capture_output=True).returncode != 0
    project = Project("project", TINY, prefix=cluster)
    project.run(*PROFILE)
    assert "submitted with SLURM jobid" in project.output
    assert project.run(*PROFILE) == set()
    project.assert_equals_clean_build()


def test_jobqueue_gives_the_same_crops_and_features(cluster):
    options = {"walltime": "00:05:00", "scheduler_options": {"host": "127.0.0.1"}}
    project = Project("project", {"dask": {"scheduler": "jobqueue", "workers": 1, "jobqueue": options}}, prefix=cluster)
    project.with_faces().run("expression_features")
    assert list((project.folder / "logs/dask").iterdir())
    local = Project("local").with_faces()
    local.run("expression_features")
    same = project.results() == local.results()
    assert same


def test_failed_job_is_retried_with_more_memory_and_then_explained(cluster):
    project = Project("project", prefix=cluster).with_faces()
    project.run("results/expression/own/work/samples.h5")
    (project.folder / "results/expression/own/work/samples.h5").write_text("damaged")
    output = project.fail("expression_crops", *PROFILE, "--retries", "1")
    assert "samples.h5 is damaged" in output
    assert "mem_mb=2000" in output
    assert "mem_mb=4000" in output


def test_outside_scancel_ends_the_run(cluster):
    project = Project("project", {"theory": {"scenarios": {"long": {}}, "runs": 100_000}}, prefix=cluster)
    process = project.start(*PROFILE, "--retries", "0")
    while not (job := subprocess.check_output([*cluster, "squeue", "-h", "-t", "R", "-o", "%i"], text=True).split()):
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.5)
    subprocess.run([*cluster, "scancel", *job], check=True)
    output = process.communicate(timeout=180)[0]
    assert process.returncode != 0
    assert "CANCELLED" in output
