from functools import partial

import pytest
from distributed import LocalCluster

from lvqflow.config.dask import Dask
from lvqflow.core.errors import InputError
from lvqflow.workflow.sharing import Grant
from lvqflow.workflow.workers import Workers
from tests.support.faults import die_once
from tests.support.project import Project

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "n_workers": 2, "threads_per_worker": 1}


@pytest.mark.slow
def test_threads_processes_and_a_cluster_give_identical_features():
    results = []
    with LocalCluster(**LOOPBACK) as cluster:
        for number, scheduler in enumerate(["threads", "processes", cluster.scheduler_address]):
            project = Project(str(number), {"dask": {"scheduler": scheduler}}).with_faces().with_objects()
            project.run("expression_features", "lifelong_features")
            results.append(project.results())
        assert cluster.scheduler.n_tasks > 0
    same = results[0] == results[1] == results[2]
    assert same
    assert {"lbp.h5", "features.h5"} <= {path.name for path in results[0]}


def test_lost_worker_of_a_local_cluster_on_loopback_is_replaced(tmp_path):
    with Workers(Dask(scheduler="local"), Grant(2)) as workers:
        assert workers.map(partial(die_once, tmp_path / "died"), range(40)) == list(range(40))
        addresses = [workers._client.scheduler.address, *workers._client.nthreads()]
    assert (tmp_path / "died").exists()
    assert all(address.startswith("tcp://127.0.0.1:") for address in addresses)


def test_lost_process_and_cluster_without_workers_are_explained(tmp_path):
    with Workers(Dask(scheduler="processes"), Grant(1)) as workers, pytest.raises(InputError, match="died"):
        workers.map(partial(die_once, tmp_path / "died"), [1])
    with LocalCluster(**LOOPBACK | {"n_workers": 0}) as cluster:
        settings = Dask(scheduler=cluster.scheduler_address, timeout=1)
        with Workers(settings, Grant(1)) as workers, pytest.raises(InputError, match="no workers"):
            workers.map(abs, [1])
