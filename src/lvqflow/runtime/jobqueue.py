"""Dask workers as SLURM jobs of their own."""

from collections.abc import Iterator
from contextlib import contextmanager

from dask_jobqueue import SLURMCluster
from distributed import Status

from lvqflow.config.dask import Dask
from lvqflow.core.errors import InputError


@contextmanager
def slurm_workers(settings: Dask) -> Iterator[SLURMCluster]:
    """A cluster whose workers SLURM has accepted. They may still wait in its queue."""
    options = {"cores": 1, "memory": "2GB", "log_directory": "logs/dask"} | settings.jobqueue
    scheduler_options = options.setdefault("scheduler_options", {})
    if isinstance(scheduler_options, dict):  # else dask-jobqueue says what it expects
        options["scheduler_options"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"} | scheduler_options
    try:
        cluster = SLURMCluster(**options)  # type: ignore[arg-type]  # the user's own arguments
    except (RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"dask-jobqueue does not take the settings in dask.jobqueue: {error}") from error
    with cluster:
        try:
            cluster.sync(_submit, cluster, settings.workers)
        except (RuntimeError, OSError) as error:
            for job in cluster.workers.values():
                if job.job_id is None:
                    job.status = Status.failed  # else closing the cluster fails too
            reason = str(error).rpartition("stderr:")[2].strip()
            raise InputError(f"sbatch did not take a Dask worker: {reason}\nCheck dask.jobqueue.") from error
        yield cluster


async def _submit(cluster: SLURMCluster, workers: int) -> None:
    """`scale` would submit in the background, and only log a refusal."""
    while len(cluster.plan) < workers:
        cluster.worker_spec.update(cluster.new_worker_spec())
    await cluster
