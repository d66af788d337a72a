"""The memory of a run: where its limit comes from, how jobs share it, and what is refused."""

import math
from pathlib import Path

import numpy as np
import psutil
import pytest
import yaml

from lvqflow.cli.check import check_config
from lvqflow.core.component import Cost
from lvqflow.core.errors import InputError
from lvqflow.workflow.resources import Machine, megabytes_here
from lvqflow.workflow.sharing import Grant, Ledger
from tests.support.project import Project, read_tsv

LOGISTIC = {"name": "logistic", "sklearn": "sklearn.linear_model.LogisticRegression"}


@pytest.mark.parametrize(
    ("listing", "files", "expected"),
    [
        ("0::/jobs/7/step", {"jobs/7/step/memory.max": "max", "jobs/7/memory.max": "900000000"}, 900),
        ("0::/", {"memory.max": "700000000\n"}, 700),
        ("5:cpu,cpuacct:/a\n4:memory:/docker/1", {"memory/memory.limit_in_bytes": "800000000"}, 800),
        ("4:memory:/", {"memory/memory.limit_in_bytes": str(2**63 - 4096)}, None),
    ],
)
def test_a_control_group_limits_the_memory(listing, files, expected, tmp_path):
    for name, text in {"proc/self/cgroup": listing, **{f"sys/fs/cgroup/{k}": v for k, v in files.items()}}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert megabytes_here(tmp_path) == (expected or psutil.virtual_memory().total // 10**6)


@pytest.mark.parametrize(
    ("machine", "asked", "room"),
    [
        (Machine(16_000, cores=2), 450 + 200 + 100 + 3000, 3000),
        (Machine(16_000, cores=8), 450 + 200 + 100, 0),  # eight that hold their tables would not fit
        (Machine(math.inf, cores=64, is_cluster=True), 700 + 200 + 100 + 3000, 3000),
    ],
)
def test_a_table_is_held_where_there_is_room(machine, asked, room):
    needs = machine.needs(Cost(200, megabytes_per_thread=100, megabytes_to_hold=3000))
    assert needs["mem_mb"](None, 1, 1) == asked
    assert Grant.within(1, asked, needs["least_mb"](None), needs["thread_mb"](None)).room == room


def test_a_job_takes_fewer_threads_than_its_memory_would_burst_with():
    assert Grant.within(8, 2000, least=600, per_thread=500) == Grant(2, 400)


def test_idle_cores_are_lent_while_memory_lasts():
    ledger = Ledger()
    ledger.open(cores=8, megabytes=2400)
    with ledger.running(Grant(1), 1000, per_thread=100) as first:
        assert (first.threads_now(), ledger.free_megabytes()) == (8, 700)
        with ledger.running(Grant(2), 1000, per_thread=100) as second:
            assert (first.threads_now(), second.threads_now(), ledger.free_megabytes()) == (3, 4, 0)
        assert first.threads_now() == 8


def array_study(folder, rows, features, classifiers, **dataset):
    """Its file takes no room until it is written to."""
    np.lib.format.open_memmap(Path(folder, "X.npy"), "w+", np.float32, (rows, features))
    Path(folder, "rows.csv").write_text("label\n" + "a\n" * (rows // 2) + "b\n" * (rows // 2))
    own = {"layout": "table", "path": "rows.csv", "features": "X.npy", "no_subjects": True} | dataset
    return {"classification": {"datasets": {"set": own}, "classifiers": classifiers, "folds": 2}}


def test_check_refuses_what_cannot_work_in_blocks():
    config = array_study(".", 6000, 500, ["rslvq", "svm", LOGISTIC])
    np.load("X.npy", mmap_mode="r+")[:] = np.random.default_rng(0).random((6000, 500))
    Path("config.yaml").write_text(yaml.safe_dump(config))
    with pytest.raises(InputError) as refusal:
        check_config(None, print, megabytes=1000)
    [_, line] = str(refusal.value).splitlines()
    assert "svm" in line and "mem_mb=1100" in line
    check_config(None, print, megabytes=1100)


def test_a_refusal_offers_reduce_only_where_that_fits():
    def refusal(rows, features, entry):
        Path("config.yaml").write_text(yaml.safe_dump(array_study(".", rows, features, [entry])))
        with pytest.raises(InputError) as error:
            check_config(None, print, megabytes=1500)
        return str(error.value)

    assert "`reduce: 400`" in refusal(20_000, 5000, LOGISTIC)
    assert "reduce" not in refusal(20_000, 5000, "svm")  # libsvm's cache takes the room


@pytest.mark.slow
def test_a_run_refuses_before_its_first_job_but_only_what_is_due():
    project = Project("project")
    project.config = array_study(project.folder, 400_000, 1000, ["rslvq", "svm", LOGISTIC])
    output = project.fail("--resources", "mem_mb=4000")
    assert "svm on 400,000 rows" in output and "logistic on 400,000 rows" in output and "rslvq on" not in output
    assert not (project.folder / "logs").exists()
    project.run("classification_features", "--dry-run", "--resources", "mem_mb=4000")


@pytest.mark.slow
def test_a_table_as_large_as_the_limit_gives_the_same_results_within_it():
    """The table has 1.2 GB, and is sorted by class."""
    project, rng = Project("project"), np.random.default_rng(0)
    project.config = array_study(project.folder, 30_000, 10_000, [{"preset": "rslvq", "epochs": 2}])
    X = np.load(project.folder / "X.npy", mmap_mode="r+")
    for first in range(0, len(X), 1000):
        X[first : first + 1000] = rng.random((1000, 10_000), np.float32) + np.float32(0.02) * (first >= 15_000)
    del X
    assert project.watch("--cores", "2", "--resources", "mem_mb=1200")[1] < 1200
    for row in read_tsv(project.folder / "results/classification/set/summary.tsv"):
        assert float(row["accuracy"]) > 0.95
    limited = project.results()
    assert not project.run()
    assert project.run("--forcerun", "folds") and project.results() == limited
