"""Running a function as a job, in a process that has run others before."""

import inspect
import logging
import multiprocessing
import os
import random
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, chdir, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
from pydantic import ConfigDict, validate_call

from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import SourceStamps
from lvqflow.core.plugins import load_plugins, place_of, unload_plugins
from lvqflow.core.progress import progress_beside
from lvqflow.storage.atomic import remove_partials
from lvqflow.workflow.cache import Cache
from lvqflow.workflow.plan import Files, Setup
from lvqflow.workflow.sharing import Grant
from lvqflow.workflow.workers import Workers

log = logging.getLogger("lvqflow")


@dataclass(frozen=True)
class Job:
    rule: str
    function: str
    arguments: Mapping[str, object]
    inputs: Files
    outputs: Mapping[str, str]
    log: str
    grant: Grant
    sources: SourceStamps
    setup: Setup


@dataclass
class Ending:
    """What the console is to say of a job."""

    warnings: list[str] = field(default_factory=list)
    error: str = ""  # empty if it succeeded


class _Collector(logging.Handler):
    def __init__(self, ending: Ending) -> None:
        super().__init__()
        self._ending = ending

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == logging.WARNING:
            self._ending.warnings.append(self.format(record))
        else:
            self._ending.error = self.format(record)


def run(job: Job) -> Ending:
    """Its log says the same. Only the log gets a traceback."""
    ending = Ending()
    with ExitStack() as stack:
        stack.enter_context(_logging_to(_Collector(ending), logging.WARNING))
        try:
            Path(job.log).parent.mkdir(parents=True, exist_ok=True)
            file = logging.FileHandler(job.log, "w", "utf-8", errors="backslashreplace")
            stack.enter_context(_logging_to(file, logging.INFO))
            with _like_a_new_process(), _warnings_logged(), progress_beside(job.log):
                _call(job)
        except (InputError, OSError) as error:
            remedy = "" if isinstance(error, InputError) else ". Check free space and permissions, and rerun."
            log.error("Error in %s: %s%s", job.rule, error, remedy)
        except MemoryError:
            log.error("Error in %s: out of memory. Give the job more, or use fewer images or features.", job.rule)
        except (Exception, SystemExit) as error:
            log.info("The job failed:", exc_info=True)
            log.error("Error in %s: %s", job.rule, _fault(error, job))
    return ending


def _fault(error: BaseException, job: Job) -> str:
    """Of an error that no input explains."""
    cause, plugins = f"{type(error).__name__}: {error}", {Path(file).resolve() for file in job.setup.plugins}
    if place := place_of(error, plugins):
        return f"{cause}\nIt arose in {place}. Mend that plugin, and run again. {job.log} has the traceback."
    culprit = "lvqflow or a plugin" if plugins else "lvqflow"
    return f"{cause}\nThis is a fault in {culprit}. Please report it, with the traceback in {job.log}."


def checked_call(function: Callable[..., None], *groups: Mapping[str, object]) -> None:
    """Every argument has to match one parameter, and becomes a value of that parameter's type."""
    arguments: dict[str, object] = {}
    for group in groups:
        if twice := sorted(arguments.keys() & group.keys()):
            raise TypeError(f"{function.__name__} is given {', '.join(twice)} twice.")
        arguments.update(group)
    _checking(function)(**arguments)


@cache
def _checking(function: Callable[..., None]) -> Callable[..., None]:
    return validate_call(config=ConfigDict(arbitrary_types_allowed=True))(function)


def _call(job: Job) -> None:
    started = time.perf_counter()
    load_plugins(job.setup.plugins)
    function = resolve_name(job.function)
    for output in job.outputs.values():
        remove_partials(output)
    with ExitStack() as stack:
        wanted, services = inspect.signature(function).parameters, dict[str, object]()
        if "threads" in wanted:
            services["threads"] = job.grant.threads
        if "workers" in wanted:
            services["workers"] = stack.enter_context(Workers(job.setup.dask, job.grant))
        if "cache" in wanted:
            services["cache"] = Cache(job.setup.cache_gigabytes, job.sources)
        checked_call(function, job.inputs, job.outputs, job.arguments, services)
    log.info("done in %.2f s on %d thread(s)", time.perf_counter() - started, job.grant.threads)


@contextmanager
def _like_a_new_process() -> Iterator[None]:
    """lvqflow's own jobs leave nothing behind, but a plugin may."""
    environment = dict(os.environ)
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002 - the global generator is the one that would carry over
    try:
        with chdir(Path.cwd()), np.errstate():
            yield
    finally:
        unload_plugins()
        for child in multiprocessing.active_children():  # joblib keeps its workers for minutes
            child.terminate()
            child.join()
        if os.environ != environment:
            os.environ.clear()
            os.environ.update(environment)
        sys.stdout.flush()


@contextmanager
def _warnings_logged() -> Iterator[None]:
    """Python's own warnings, such as a plugin's, are counted with ours."""
    shown_before = warnings.showwarning
    warnings.showwarning = lambda message, *details: log.warning("%s", message)
    warnings.filterwarnings("default", append=True)  # a change of filters makes Python forget what it has shown
    try:
        yield
    finally:
        warnings.showwarning = shown_before


@contextmanager
def _logging_to(handler: logging.Handler, level: int) -> Iterator[None]:
    logging.raiseExceptions = False  # a full disk is reported once, by the write that it stops
    log.setLevel(logging.INFO)
    handler.setLevel(level)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        with suppress(OSError):
            handler.close()
