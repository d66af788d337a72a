"""Running a function as a Snakemake job."""

import gc
import inspect
import logging
import os
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic import ConfigDict, validate_call
from threadpoolctl import threadpool_limits

from lvqflow.core.errors import InputError
from lvqflow.core.plugins import load_plugins
from lvqflow.store.atomic import remove_partials

log = logging.getLogger("lvqflow")
# Most jobs are short, and collecting among the objects that imports make takes a third of their start-up.
gc.set_threshold(1_000_000)


def run(job: Any) -> None:
    """Make the call that `plan.call` put into the rule's params. Bad input ends it with a message and no traceback."""
    # Dask and Snakemake supply the parallelism. One BLAS thread keeps sums the same on any number of cores.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    console = logging.StreamHandler()
    console.setLevel(logging.WARNING)
    log.addHandler(console)
    log.setLevel(logging.INFO)
    logging.raiseExceptions = False  # a full disk is reported once, by the write that it stops
    try:
        Path(job.log[0]).parent.mkdir(parents=True, exist_ok=True)
        log.addHandler(logging.FileHandler(job.log[0], "w", "utf-8", errors="backslashreplace"))
        _call(job)
    except (InputError, OSError) as error:
        remedy = "" if isinstance(error, InputError) else ". Check free space and permissions, and rerun."
        log.error("Error in %s: %s%s", job.rule, error, remedy)
        sys.exit(1)
    except MemoryError:
        log.error("Error in %s: out of memory. Give the job more, or use fewer images or features.", job.rule)
        sys.exit(1)
    except Exception:
        culprit = "lvqflow or a plugin" if job.config["plugins"] else "lvqflow"
        log.exception("%s failed, through a fault in %s:", job.rule, culprit)
        sys.exit(1)
    gc.freeze()  # nor is it worth doing on the way out


def _call(job: Any) -> None:
    load_plugins(job.config["plugins"])
    function = resolve_name(job.params.call["function"])
    threadpool_limits(1)  # for the libraries that were loaded before the variables were set
    for output in job.output:
        remove_partials(output)
    started = time.perf_counter()
    with ExitStack() as stack:
        wanted, services = inspect.signature(function).parameters, {}
        if "threads" in wanted:
            services["threads"] = job.threads
        if "workers" in wanted:
            from lvqflow.config.dask import Dask
            from lvqflow.runtime.workers import Workers

            services["workers"] = stack.enter_context(Workers(Dask(**job.config["dask"]), job.threads))
        checked_call(
            function, dict(job.input.items()), dict(job.output.items()), job.params.call["arguments"], services
        )
    log.info("done in %.2f s on %d thread(s)", time.perf_counter() - started, job.threads)


def checked_call(function: Callable[..., None], *groups: Mapping[str, object]) -> None:
    """Every argument has to match one parameter, and becomes a value of that parameter's type."""
    arguments: dict[str, object] = {}
    for group in groups:
        if twice := sorted(arguments.keys() & group.keys()):
            raise TypeError(f"{function.__name__} is given {', '.join(twice)} twice.")
        arguments.update(group)
    validate_call(config=ConfigDict(arbitrary_types_allowed=True))(function)(**arguments)
