"""Working through images on all cores, in order, and with only a few in memory."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from itertools import chain, islice
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")
NETWORK_BATCH = 8
_MOST_AHEAD_PER_THREAD = 3  # so that one slow image does not leave the other threads idle
_network_in_use = threading.Lock()


def in_order(
    function: Callable[[Sequence[Item]], Sequence[Result]], items: Iterable[Item], batch_size: int, cores: int | None
) -> Iterator[Result]:
    """The results of a function of batches. Threads suffice, since decoding and detection release the GIL."""
    batches = batched(items, batch_size)
    first = list(islice(batches, 2))
    with one_blas_thread():
        if len(first) < 2 or cores == 1:  # a single frame is answered without the cost of a thread
            for batch in chain(first, batches):
                yield from function(batch)
            return
        from loky import cpu_count  # it knows a container's and a cluster job's limits

        threads, pending = cores or cpu_count(), deque[Future[Sequence[Result]]]()
        pool = ThreadPoolExecutor(threads)
        try:
            for batch in chain(first, batches):
                pending.append(pool.submit(function, batch))
                while pending and (pending[0].done() or len(pending) >= _MOST_AHEAD_PER_THREAD * threads):
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def turn_at_the_network(has_network: bool) -> AbstractContextManager[object]:
    """A network uses all cores for one batch. Meanwhile, other threads prepare theirs."""
    return _network_in_use if has_network else nullcontext()


def one_blas_thread() -> AbstractContextManager[object]:
    """As in the workflow, so that features and lessons come out the very same."""
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding them takes too long to do for each frame."""
    return ThreadpoolController()
