"""Who works on the blocks of a table: Dask's threads, or the workers of a cluster. That changes no result."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from dask.delayed import Delayed
    from distributed import Client
    from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")
_SHARE_OF_A_WORKER = 0.5  # from 0.6 on, Dask spills to disk


@cache
def _blas() -> "ThreadpoolController":
    """Finding the libraries takes 10 ms."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def blas_threads() -> int:
    """As many as NumPy may use, which joblib, threadpoolctl and OMP_NUM_THREADS all limit."""
    return min((pool["num_threads"] for pool in _blas().info()), default=1)


def on_threads(tasks: Sequence["Delayed"], threads: int) -> list:
    """Given a scheduler's name, Dask would first import `distributed`."""
    from dask import compute, threaded

    return list(compute(*tasks, scheduler=threaded.get, num_workers=threads, optimize_graph=False))


@dataclass
class Crew:
    """Threads of this process. `room` is how many bytes of a table it may hold, beyond the blocks at work."""

    threads: Callable[[], int] = lambda: 1  # asked before each pass, since cores come free
    room: float = math.inf
    before_a_task: Callable[[], None] = lambda: None  # it is called where the task runs

    def compute(self, tasks: Sequence["Delayed"]) -> list:
        with _blas().limit(limits=1):  # a product's rounding depends on its threads
            return on_threads(tasks, self.threads())

    def persist(self, tasks: Sequence["Delayed"], size: int) -> list["Delayed"]:
        """Tasks with the same results. Those take `size` bytes, and are worked out only once if there is room."""
        if size > self.room:
            return list(tasks)
        from dask import persist, threaded

        return list(persist(*tasks, scheduler=threaded.get, num_workers=self.threads(), optimize_graph=False))

    def in_turn(self, tasks: Sequence["Delayed"]) -> Iterator:
        """Their results in order, of which only a few are held at a time."""
        waiting = list(tasks)
        while waiting:
            count = self.width()
            yield from self.compute(waiting[:count])
            del waiting[:count]

    def width(self) -> int:
        return self.threads()


class Cluster(Crew):
    """The workers of dask.distributed. Dask works out again what a lost one held."""

    def __init__(self, client: Callable[[], "Client"], local: Crew) -> None:
        super().__init__(local.threads, local.room, local.before_a_task)
        self._client = client

    def compute(self, tasks: Sequence["Delayed"]) -> list:
        return self._client().compute(list(tasks), sync=True, optimize_graph=False)

    def persist(self, tasks: Sequence["Delayed"], size: int) -> list["Delayed"]:
        if size > self.room_on_workers():
            return list(tasks)
        return self._client().persist(list(tasks), optimize_graph=False)

    def room_on_workers(self) -> float:
        workers = self._client().scheduler_info(n_workers=-1)["workers"].values()
        return _SHARE_OF_A_WORKER * sum(worker["memory_limit"] or math.inf for worker in workers)

    def width(self) -> int:
        return max(1, sum(self._client().nthreads().values()))
