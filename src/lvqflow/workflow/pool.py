"""Warm worker processes, which keep their imports and compiled kernels from one job to the next."""

import ctypes
import gc
import multiprocessing
import os
import re
import signal
import sys
import threading
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import TypeVar

import psutil
from loky import BrokenProcessPool, ProcessPoolExecutor

Result = TypeVar("Result")
# Dask and Snakemake supply the parallelism. One BLAS thread keeps sums the same on any number of cores.
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# loky replaces a process that has grown by this much. The imports alone would reach its default.
_ENVIRONMENT = _ONE_THREAD | {"LOKY_MAX_MEMORY_LEAK_SIZE": "6e8"}
_ABANDON = signal.SIGUSR1
_SECONDS_TO_CLEAN_UP = 2
_LONG_JOB_SECONDS = 4
_WARM_MEGABYTES = 350.0
_IDLE_SECONDS = 0.1  # a shorter pause is only that between two jobs
warnings.filterwarnings("ignore", "A worker was restarted")  # as intended, after a large job
_PR_SET_PDEATHSIG = 1


class WorkerLost(Exception):
    """Its message says how the process ended."""


class Interrupted(Exception):
    """The user stopped the run."""


class Worker:
    """One process, in a pool of its own, because a pool that loses a process fails all its tasks."""

    def __init__(self, interrupted: threading.Event) -> None:
        self._interrupted = interrupted
        self._executor = ProcessPoolExecutor(1, initializer=_set_up, initargs=(os.getpid(),), env=_ENVIRONMENT)
        self.megabytes = _WARM_MEGABYTES  # or more, after its last job
        self._preparing: Future[None] | None = None
        self.modules = set[str]()  # that it has imported for jobs, done or to come

    def pid(self) -> int:
        """Asked for each job, since loky replaces a process whose memory has grown."""
        with _ctrl_c_held_back():
            return self._result(os.getpid, (), pid=None)

    def prepare(self, module: str) -> Future[None]:
        """Import it. A job that comes meanwhile waits."""
        self.modules.add(module)
        with _ctrl_c_held_back():
            self._preparing = self._executor.submit(_import, module)
        return self._preparing

    def is_preparing(self) -> bool:
        return self._preparing is not None and not self._preparing.done()

    def run(self, pid: int, function: Callable[..., Result], *arguments: object) -> Result:
        return self._result(_abandonable, (function, *arguments), pid)

    def kill(self) -> None:
        self._executor.shutdown(kill_workers=True)

    def _result(self, function: Callable[..., Result], arguments: tuple[object, ...], pid: int | None) -> Result:
        try:
            future = self._executor.submit(function, *arguments)
            while not wait([future], timeout=0.1).done and not self._interrupted.is_set():
                pass
            if self._interrupted.is_set():
                if pid and not future.done():
                    with suppress(ProcessLookupError):
                        os.kill(pid, _ABANDON)
                    wait([future], timeout=_SECONDS_TO_CLEAN_UP)
                raise Interrupted
            return future.result()
        except BrokenProcessPool as error:
            raise WorkerLost(_ending(str(error))) from None


class Pool:
    """It grows to the number of jobs that Snakemake runs at once. An idle process imports what later jobs will need."""

    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._lock = threading.Lock()
        self._interrupted = threading.Event()
        self._wanted = Counter[str]()  # by module, how many more processes could use it

    def expect(self, modules: Iterable[str], processes: int) -> None:
        """Before the first job, with each module once for each job that needs it.

        A process ends with the thread that started it, so call this from the main one.
        """
        with self._lock:
            self._wanted = Counter(modules)
            self._wanted.subtract(module for worker in self._idle for module in worker.modules)
        while len(self._idle) < processes:
            self._idle.insert(0, Worker(self._interrupted))
            self._prepare(self._idle[0])

    @contextmanager
    def worker(self, module: str) -> Iterator[tuple[Worker, int]]:
        """A worker for a function of that module, and its process's id. After an exception it is not used again."""
        worker, pid = self._living_worker(module)
        with self._lock:
            self._wanted[module] -= module not in worker.modules
            worker.modules.add(module)
        try:
            yield worker, pid
        except BaseException:
            worker.kill()
            raise
        with suppress(psutil.NoSuchProcess):  # loky may have retired it
            worker.megabytes = max(_WARM_MEGABYTES, psutil.Process(pid).memory_info().rss / 1e6)
        with self._lock:
            self._idle.append(worker)
        self._prepare_after(_IDLE_SECONDS, worker)

    def shrink_to(self, megabytes: float) -> None:
        """End idle processes, until the others take no more."""
        with self._lock:
            while self._idle and sum(worker.megabytes for worker in self._idle) > megabytes:
                self._idle.pop(0).kill()

    def interrupt(self) -> None:
        self._interrupted.set()

    def _prepare_after(self, seconds: float, worker: Worker) -> None:
        if self._missing(worker):
            timer = threading.Timer(seconds, self._prepare, [worker])
            timer.daemon = True
            timer.start()

    def _prepare(self, worker: Worker) -> None:
        with self._lock, suppress(RuntimeError):  # it has died, or the run is over
            if (missing := self._missing(worker)) and worker in self._idle and not worker.is_preparing():
                self._wanted[missing[0]] -= 1
                worker.prepare(missing[0]).add_done_callback(lambda _: self._prepare_after(0, worker))

    def _missing(self, worker: Worker) -> list[str]:
        return [module for module, count in self._wanted.copy().items() if count > 0 and module not in worker.modules]

    def _living_worker(self, module: str) -> tuple[Worker, int]:
        while not self._interrupted.is_set():
            with self._lock:
                self._idle.sort(key=lambda worker: (not worker.is_preparing(), module in worker.modules))
                warm = self._idle.pop() if self._idle else None
            worker = warm or Worker(self._interrupted)
            try:
                return worker, worker.pid()
            except BaseException as error:
                worker.kill()
                if not (warm and isinstance(error, WorkerLost)):  # one that died while idle fails no job
                    raise
        raise Interrupted


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A new process inherits this mask, so Ctrl-C cannot hit it while it starts."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _import(module: str) -> None:
    import_module(module)


def _set_up(parent: int) -> None:
    end_with(parent)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Snakemake passes Ctrl-C on, also where only it was sent one
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    signal.signal(_ABANDON, signal.SIG_IGN)
    multiprocessing.set_start_method(None, force=True)  # loky's own would fail in a job's child processes
    # Collecting among the objects that imports make would take a third of the start-up.
    gc.set_threshold(100_000)


def _abandonable(function: Callable[..., Result], *arguments: object) -> Result:
    """An abandoned job still removes its partial files, and cancels its Dask workers."""
    signal.signal(_ABANDON, signal.default_int_handler)
    started = time.monotonic()
    try:
        return function(*arguments)
    finally:
        signal.signal(_ABANDON, signal.SIG_IGN)
        if time.monotonic() - started > _LONG_JOB_SECONDS:
            gc.collect()
            give_memory_back()


def give_memory_back() -> None:
    """glibc keeps what was freed, where no other process can use it."""
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)


def _ending(message: str) -> str:
    """loky gives the exit code only within its message."""
    if "SIGKILL(" in message:
        return "was killed, most likely for lack of memory. Give the job more, or run fewer at once with --cores."
    code = re.search(r"exit codes of the workers are \{(.*?)\}", message)
    return f"ended with {code[1] if code else 'an unknown cause'}. Run the workflow again to retry the job."


def end_with(parent: int) -> None:
    """On Linux the kernel does it, even in the middle of compiled code. Elsewhere a thread has to notice."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=_watch, args=(parent,), daemon=True).start()  # also if it has ended already


def _watch(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
