"""What a rule's `run:` does, in a thread of Snakemake: hand the job to a warm process, and write its receipt."""

import os
import signal
import threading
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import Any

from snakemake.exceptions import SpawnedJobError
from snakemake.logging import logger

from lvqflow.core.errors import InputError
from lvqflow.runtime import usage
from lvqflow.runtime.console import CAUSE
from lvqflow.runtime.job import Job, run
from lvqflow.runtime.ownership import usage_file
from lvqflow.runtime.pool import Interrupted, Pool, WorkerLost
from lvqflow.runtime.receipts import Receipt

_pool = Pool()


class JobFailed(SpawnedJobError):
    """The cause has been shown. Snakemake adds no stack to this kind of error, unless it finds a Snakefile in it."""

    __traceback__ = property(lambda self: None, lambda self, traceback: None)


def run_job(rule: str, input: Any, output: Any, params: Any, log: Any, threads: int) -> None:
    call, setup = params.call, params.setup
    inputs = {name: _paths(files) for name, files in input.items()}
    outputs = {name: str(file) for name, file in output.items()}
    job = Job(rule, call.function, call.arguments, inputs, outputs, str(log[0]), threads, call.sources, setup)
    try:
        succeeded = _run_with_receipt(job, Receipt(setup.receipts, call.recipe, input, output))
    except Interrupted:
        succeeded = False
    except (WorkerLost, InputError, OSError) as error:
        _report(job, f"its process {error}" if isinstance(error, WorkerLost) else str(error))
        succeeded = False
    if not succeeded:
        raise JobFailed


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
    with _pool.worker() as (worker, pid), usage.recorded(pid, usage_file(job.log)):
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
