import subprocess
import time

import pytest

from tests.support.data import ROOT
from tests.support.probe import probed, with_probe
from tests.support.project import TINY, Project
from tests.support.slurm import SCRIPT, one_node_slurm

pytestmark = pytest.mark.slurm
PROFILE = ("--profile", str(ROOT / "profiles/slurm"), "--slurm-init-seconds-before-status-checks", "1")


@pytest.fixture(scope="module")
def cluster():
    with one_node_slurm() as prefix:
        yield prefix


def test_script_refuses_where_a_config_exists(cluster):
    second = subprocess.run([SCRIPT, "true"], capture_output=True, text=True)
    assert (second.returncode, "config already" in second.stderr) == (1, True)


def test_all_studies_equal_a_local_run_without_accounting(cluster):
    assert subprocess.run([*cluster, "sacct"], capture_output=True).returncode != 0
    project = Project("project", TINY, prefix=cluster)
    project.run(*PROFILE)
    assert (
        project.output.count("submitted with SLURM jobid") == 6
    )  # images and training for two studies, theory, results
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


def test_members_of_a_group_share_one_process(cluster):
    project = Project("project", prefix=cluster).with_faces(folds=4)
    with_probe(project).run("results/expression/own/work/splits/lbp.h5")
    folds = [f"results/expression/own/work/folds/lbp/calm/{fold}.h5" for fold in range(4)]
    project.run(*folds, *PROFILE, "--cores", "1")
    assert len(probed(project)) == 4
    assert len({pid for pid, *_ in probed(project)}) == 1


def test_refused_dask_worker_stops_the_job_with_the_reason(cluster):
    options = {"queue": "absent", "scheduler_options": {"host": "127.0.0.1"}}
    project = Project("project", {"dask": {"scheduler": "jobqueue", "jobqueue": options}}, prefix=cluster)
    assert "invalid partition specified: absent" in project.with_faces().fail("expression_crops")


def test_failed_job_is_retried_with_more_memory_and_then_explained(cluster):
    project = Project("project", prefix=cluster).with_faces(max_rejected=0)
    next((project.folder / "data").glob("*.jpg")).write_text("damaged")
    output = project.fail("expression_crops", *PROFILE, "--retries", "1")
    assert "1 of 28 images are rejected" in output.splitlines()[-2]
    assert "mem_mb=919" in output  # 801 for the programs and the job, and 59 for each of two threads
    assert "mem_mb=1838" in output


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
