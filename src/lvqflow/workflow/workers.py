"""Work on images, and on the blocks of a table, with Dask: on the job's own cores, a running scheduler, or SLURM."""

import multiprocessing
import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial
from typing import TYPE_CHECKING, TypeVar, cast

from threadpoolctl import threadpool_limits

from lvqflow.config.dask import Dask
from lvqflow.core.blocks import SMALL_VALUES
from lvqflow.core.crew import Cluster, Crew, on_threads
from lvqflow.core.errors import InputError
from lvqflow.core.plugins import Plugin, loaded_plugins
from lvqflow.workflow.pool import end_with
from lvqflow.workflow.sharing import Grant

if TYPE_CHECKING:
    from dask.delayed import Delayed
    from dask_jobqueue import SLURMCluster
    from distributed import Client


Item = TypeVar("Item")
Result = TypeVar("Result")
_LEAST_CHUNK_IMAGES, _CHUNKS_PER_CORE = 8, 8
BLOCK_IMAGES_PER_CORE, _SLOW_BLOCK_IMAGES_PER_CORE = 256, 128
_RESUME = "Run the workflow again: finished work is kept."


class Workers(ExitStack):
    """A context in which `map` runs as the config's `dask` section says. Workers start on first use."""

    def __init__(self, settings: Dask, grant: Grant) -> None:
        super().__init__()
        self._settings, self._grant, self._threads = settings, grant, grant.threads
        self._scheduler = settings.scheduler
        self._cores = self._threads if self._scheduler in ("threads", "processes", "local") else settings.workers
        self.block_size = BLOCK_IMAGES_PER_CORE * max(self._cores, 2)

    def expect_slow_images(self) -> None:
        """Blocks get smaller, so that the progress bar moves and an interruption loses little."""
        self.block_size = _SLOW_BLOCK_IMAGES_PER_CORE * max(self._cores, 2)

    def own_crew(self) -> Crew:
        """The job's threads, with any that it can borrow."""
        return Crew(self._grant.threads_now, 1e6 * self._grant.room)

    def crew_for_sums(self, values: int) -> Crew:
        """For a table of so many values. Threads serve as well as processes, and a small one is not worth a queue."""
        if self._scheduler in ("threads", "processes") or (self._scheduler == "jobqueue" and values <= SMALL_VALUES):
            return self.own_crew()
        return _WatchedCluster(
            self, replace(self.own_crew(), before_a_task=_use_one_blas_thread), is_local=self._scheduler == "local"
        )

    @cached_property
    def map_here(self) -> Callable[..., Iterator]:
        """Python's `map`, on the job's own threads. It is for work on arrays that this process holds."""
        pool = ThreadPoolExecutor(self._threads)
        self.callback(pool.shutdown, cancel_futures=True)
        return pool.map

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        return self.map_batches(one_by_one(function), items)

    def map_batches(
        self, function: Callable[[Sequence[Item]], Sequence[Result]], items: Sequence[Item]
    ) -> list[Result]:
        """The function gets several items at a time, and gives a result for each."""
        if not items:
            return []
        import dask

        if self._scheduler != "threads" and loaded_plugins():
            function = _with_its_plugins(function)
        # partial() hides the items from Dask, which would otherwise search them for tasks.
        size = max(_LEAST_CHUNK_IMAGES, len(items) // (_CHUNKS_PER_CORE * self._cores))
        chunks = [items[start : start + size] for start in range(0, len(items), size)]
        tasks = [dask.delayed(partial(_map_chunk, function, chunk))() for chunk in chunks]
        if self._scheduler == "threads":
            results = on_threads(tasks, self._threads)
        elif self._scheduler == "processes":
            try:
                results = list(dask.compute(*tasks, scheduler="processes", pool=self._pool, chunksize=1))
            except BrokenExecutor as error:
                raise InputError(f"A worker process died, perhaps for lack of memory. {_RESUME}") from error
        else:
            results = self.compute_on_cluster(tasks)
        if errors := [result for result in results if isinstance(result, InputError)]:
            raise errors[0]
        return [value for chunk in results for value in chunk]

    @cached_property
    def _pool(self) -> ProcessPoolExecutor:
        spawn = multiprocessing.get_context("spawn")
        return self.enter_context(ProcessPoolExecutor(self._threads, spawn, end_with, (os.getpid(),)))

    @cached_property
    def _client(self) -> "Client":
        from distributed import Client, LocalCluster

        cluster: object = self._scheduler
        if self._scheduler == "local":
            loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": None}
            cluster = self.enter_context(LocalCluster(n_workers=self._threads, threads_per_worker=1, **loopback))
        elif self._scheduler == "jobqueue":
            cluster = self.enter_context(slurm_workers(self._settings))
        return self.enter_context(Client(cluster, timeout=min(30, self._settings.timeout)))

    def client_with_workers(self) -> "Client":
        with self._cluster_errors_explained():
            self._client.wait_for_workers(1, timeout=self._settings.timeout)
            return self._client

    def compute_on_cluster(self, tasks: Sequence["Delayed"]) -> list:
        from distributed import wait

        with self._cluster_errors_explained():
            futures = self._client.compute(list(tasks), optimize_graph=False)
            while True:
                with suppress(TimeoutError):
                    wait(futures, timeout=2)
                    return self._client.gather(futures)
                # Dask redoes a lost worker's tasks, but would wait for ever once the last one is gone.
                self._client.wait_for_workers(1, timeout=self._settings.timeout)

    @contextmanager
    def _cluster_errors_explained(self) -> Iterator[None]:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        try:
            yield
        except (OSError, KilledWorker, CancelledError) as error:
            raise InputError(
                f"The Dask cluster ({self._scheduler}) cannot be reached or has no workers: {error}. "
                f"Check it, and the settings dask.scheduler and dask.timeout (in seconds). {_RESUME}"
            ) from error


class _WatchedCluster(Cluster):
    """It gives up when the workers are gone. Those on this machine share the job's memory."""

    def __init__(self, workers: Workers, local: Crew, is_local: bool) -> None:
        super().__init__(workers.client_with_workers, local)
        self._workers, self._is_local = workers, is_local

    def compute(self, tasks: Sequence["Delayed"]) -> list:
        return self._workers.compute_on_cluster(tasks)

    def room_on_workers(self) -> float:
        return self.room if self._is_local else super().room_on_workers()


def one_by_one(function: Callable[[Item], Result]) -> Callable[[Sequence[Item]], list[Result]]:
    """A function of one item as a function of a batch."""
    return partial(_each, function)


def _each(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return [function(item) for item in items]


def _with_its_plugins(function: Callable[[Item], Result]) -> Callable[[Item], Result]:
    """Another process cannot import a plugin, and has to run its source before it unpacks the function."""
    return cast(Callable[[Item], Result], partial(_call_packed, tuple(loaded_plugins()), pickle.dumps(function)))


def _call_packed(plugins: tuple[Plugin, ...], packed: bytes, item: object) -> object:
    return _unpacked(plugins, packed)(item)


@lru_cache(maxsize=1)
def _unpacked(plugins: tuple[Plugin, ...], packed: bytes) -> Callable[[object], object]:
    for plugin in plugins:
        plugin.define()
    return pickle.loads(packed)  # part of a task, as Dask packs all of them; never from a file


def _map_chunk(
    function: Callable[[Sequence[Item]], Sequence[Result]], chunk: Sequence[Item]
) -> Sequence[Result] | InputError:
    _use_one_blas_thread()
    try:
        return function(chunk)
    except InputError as error:
        return error  # raised here, Dask would add a traceback to its message


@cache
def _use_one_blas_thread() -> None:
    """Dask supplies the parallelism, and sums must not depend on the number of cores."""
    threadpool_limits(1)


@contextmanager
def slurm_workers(settings: Dask) -> Iterator["SLURMCluster"]:
    """A cluster whose workers SLURM has accepted. They may still wait in its queue."""
    from dask_jobqueue import SLURMCluster
    from distributed import Status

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


async def _submit(cluster: "SLURMCluster", workers: int) -> None:
    """`scale` would submit in the background, and only log a refusal."""
    while len(cluster.plan) < workers:
        cluster.worker_spec.update(cluster.new_worker_spec())
    await cluster
