"""What a rule's `run:` does, in a thread of Snakemake: hand the job to a warm process, and write its receipt."""

import os
import signal
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from types import FrameType
from typing import Any

import psutil
from snakemake.benchmark import BenchmarkRecord, BenchmarkTimer, write_benchmark_records
from snakemake.exceptions import SpawnedJobError
from snakemake.logging import logger

from lvqflow.core.errors import InputError
from lvqflow.workflow.job import Job, run
from lvqflow.workflow.ownership import usage_file
from lvqflow.workflow.pool import Interrupted, Pool, WorkerLost
from lvqflow.workflow.receipts import Receipt
from lvqflow.workflow.sharing import Grant, Ledger
from lvqflow.workflow.snakemake.console import CAUSE

_pool, ledger = Pool(), Ledger()
_MEGABYTE = 2**20
_SAMPLE_SECONDS = 1
_IMPORTED_LATE = {  # by the jobs of these modules
    "classification.registration": ["dask.delayed", "dask.threaded", "numba", "scipy.ndimage"],
    "classification.section": ["matplotlib.backends.backend_pdf", "matplotlib.backends.backend_svg"],
    "classification.train": ["numba", "scipy.optimize", "sklearn.svm"],
}


class JobFailed(SpawnedJobError):
    """The cause has been shown. Snakemake adds no stack to this kind of error, unless it finds a Snakefile in it."""

    __traceback__ = property(lambda self: None, lambda self, traceback: None)


def run_job(rule: str, input: Any, output: Any, params: Any, log: Any, threads: int, resources: Any) -> None:
    call, setup = params.call, params.setup
    inputs = {name: _paths(files) for name, files in input.items()}
    outputs = {name: str(file) for name, file in output.items()}
    megabytes, least, per_thread = (resources.get(name, 0) for name in ("mem_mb", "least_mb", "thread_mb"))
    grant = Grant.within(threads, megabytes, least, per_thread)
    job = Job(rule, call.function, call.arguments, inputs, outputs, str(log[0]), grant, call.sources, setup)
    try:
        with ledger.running(grant, megabytes, per_thread) as lent:
            succeeded = _run_with_receipt(replace(job, grant=lent), Receipt(setup.receipts, call.recipe, input, output))
    except Interrupted:
        succeeded = False
    except (WorkerLost, InputError, OSError) as error:
        _report(job, f"its process {error}" if isinstance(error, WorkerLost) else str(error))
        succeeded = False
    if not succeeded:
        raise JobFailed


def expect_jobs(functions: Iterable[str], processes: int) -> None:
    """Have so many processes import what these will need, whenever they are idle."""
    modules = list[str]()
    for module in (function.partition(":")[0] for function in functions):
        modules += [Job.__module__, module, *_IMPORTED_LATE.get(module.removeprefix("lvqflow.workflow."), [])]
    _pool.expect(modules, processes)


def end_processes() -> None:
    """Left to end by themselves, they would first unload their libraries."""
    _pool.shrink_to(0)


def pass_ctrl_c_on() -> None:
    """After Ctrl-C, Snakemake waits for its threads, which wait for their jobs."""

    def interrupt(number: int, frame: FrameType | None) -> None:
        _pool.interrupt()
        raise KeyboardInterrupt

    is_main_thread = threading.current_thread() is threading.main_thread()
    if is_main_thread and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
        reading, writing = os.pipe()
        os.set_blocking(writing, False)
        signal.set_wakeup_fd(writing)
        threading.Thread(target=_await_ctrl_c, args=(reading,), daemon=True).start()


def _await_ctrl_c(signals: int) -> None:
    """Python runs a handler in the main thread, which can sleep through the signal. The end of a job wakes it."""
    while signal.SIGINT not in os.read(signals, 64):
        pass
    _pool.interrupt()


def _run_with_receipt(job: Job, receipt: Receipt) -> bool:
    inputs = receipt.begin()
    usage_file(job.log).touch()  # it marks the log as ours, even if the job is killed
    with _pool.worker(job.function.partition(":")[0]) as (worker, pid), recorded(pid, usage_file(job.log)):
        _pool.shrink_to(ledger.free_megabytes())
        ending = worker.run(pid, run, job)
    for warning in dict.fromkeys(ending.warnings):
        logger.warning(f"Warning in {_place(job)}: {warning.removeprefix('Warning: ')}")
    if ending.error:
        logger.error(ending.error, extra={CAUSE: True})
        return False
    if edited := job.sources.edited_since():  # so it is unknown which version ran
        logger.warning(f"{edited[0]} was edited during this run, so the next run repeats the job {job.rule}.")
    receipt.finish(inputs, job.log, is_current=not edited)
    return True


def _place(job: Job) -> str:
    """Its study and data set, as in expression/demo."""
    return "/".join(Path(job.log.partition("logs/")[2]).parent.parts[:2]) or job.rule


def _report(job: Job, cause: str) -> None:
    message = f"Error in {job.rule}: {cause}"
    logger.error(message, extra={CAUSE: True})
    with suppress(OSError), Path(job.log).open("a", encoding="utf-8") as file:
        print(message, file=file)


def _paths(files: str | list[str]) -> str | list[str]:
    """Without Snakemake's own types, which a worker would have to import."""
    return str(files) if isinstance(files, str) else [str(file) for file in files]


@contextmanager
def recorded(pid: int, file: Path) -> Iterator[None]:
    """One job's time and memory, as `benchmark:` writes them, without all that a warm process did before."""
    process, record, ended = psutil.Process(pid), BenchmarkRecord(), threading.Event()
    _reset_peak_memory(pid)
    started, before = time.perf_counter(), _totals(process)
    sampling = threading.Thread(target=_sample, args=(BenchmarkTimer(pid, record), ended), daemon=True)
    sampling.start()
    try:
        yield
    finally:
        ended.set()
        sampling.join()
    record.running_time = time.perf_counter() - started
    with suppress(psutil.NoSuchProcess):  # loky may have retired it
        memory, after = process.memory_info(), _totals(process)
        record.cpu_time, record.io_in, record.io_out = (now - then for now, then in zip(after, before, strict=True))
        record.cpu_usage = 100 * record.cpu_time
        record.max_rss = max(record.max_rss or 0, memory.rss / _MEGABYTE, _peak_memory(pid))
        record.max_vms = max(record.max_vms or 0, memory.vms / _MEGABYTE)
        if not record.data_collected:
            record.max_uss, record.max_pss, record.data_collected = "NA", "NA", True
    write_benchmark_records([record], str(file), extended_fmt=False)


def _sample(sampler: BenchmarkTimer, ended: threading.Event) -> None:
    """Samples include the process's children. A short job gets none, since one costs as much as a small fit."""
    while not ended.wait(_SAMPLE_SECONDS):
        sampler.work()


def _totals(process: psutil.Process) -> tuple[float, float, float]:
    """CPU seconds with those of ended children, and megabytes read and written."""
    seconds = sum(process.cpu_times()[:4])
    with suppress(AttributeError, psutil.AccessDenied, NotImplementedError):  # not every system counts them
        counters = process.io_counters()
        return seconds, counters.read_bytes / _MEGABYTE, counters.write_bytes / _MEGABYTE
    return seconds, 0, 0


def _reset_peak_memory(pid: int) -> None:
    with suppress(OSError):
        Path(f"/proc/{pid}/clear_refs").write_text("5")  # see proc(5)


def _peak_memory(pid: int) -> float:
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                return int(line.split()[1]) / 1024
    return 0
