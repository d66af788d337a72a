"""Running a function as a Snakemake job."""

import gc
import inspect
import logging
import os
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from lvqflow.core.errors import InputError
from lvqflow.store.atomic import remove_partials

log = logging.getLogger("lvqflow")
# Most jobs are short, and collecting among the objects that imports make takes a third of their start-up.
gc.set_threshold(1_000_000)


def run(job: Any, function: Callable[..., None]) -> None:
    """Call `function` with those of the rule's named inputs, outputs and params that it has parameters for.

    It may also ask for `threads` or for Dask `workers`. Bad input ends the job with a message and no traceback.
    """
    # Dask and Snakemake supply the parallelism. One BLAS thread keeps sums the same on any number of cores.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    threadpool_limits(1)
    wanted = inspect.signature(function).parameters
    offered = {**job.input, **job.output, **job.params, "threads": job.threads}
    console = logging.StreamHandler()
    console.setLevel(logging.WARNING)
    log.addHandler(console)
    log.setLevel(logging.INFO)
    logging.raiseExceptions = False  # a full disk is reported once, by the write that it stops
    try:
        Path(job.log[0]).parent.mkdir(parents=True, exist_ok=True)
        log.addHandler(logging.FileHandler(job.log[0], "w", "utf-8", errors="backslashreplace"))
        for output in job.output:
            remove_partials(output)
        started = time.perf_counter()
        with ExitStack() as stack:
            if "workers" in wanted:
                from lvqflow.runtime.workers import Workers

                offered["workers"] = stack.enter_context(Workers(job.config["dask"], job.threads))
            function(**{name: offered[name] for name in wanted if name in offered})
        log.info("done in %.2f s on %d thread(s)", time.perf_counter() - started, job.threads)
    except (InputError, OSError) as error:
        remedy = "" if isinstance(error, InputError) else ". Check free space and permissions, and rerun."
        log.error("Error in %s: %s%s", job.rule, error, remedy)
        sys.exit(1)
    except MemoryError:
        log.error("Error in %s: out of memory. Give the job more, or use fewer images or features.", job.rule)
        sys.exit(1)
    except Exception:
        log.exception("%s failed, through a fault in lvqflow:", job.rule)
        sys.exit(1)
    gc.freeze()  # nor is it worth doing on the way out
