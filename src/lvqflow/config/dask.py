"""The config's section `dask`. It changes no result."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from lvqflow.core.bounds import Count, Positive, in_words
from lvqflow.core.errors import Problem
from lvqflow.core.settings import Settings

Scheduler = Annotated[
    str,
    Field(pattern=r"^(threads|processes|local|jobqueue|(tcp|tls)://\S+:\d+)$"),
    in_words("threads, processes, local, jobqueue, or an address such as tcp://node:8786"),
]


class Dask(Settings):
    scheduler: Annotated[Scheduler, Field(description="where the work on images, and on large tables, runs")] = (
        "threads"
    )
    workers: Annotated[Count, Field(description="the number of workers on a cluster")] = 4
    timeout: Annotated[Positive, Field(description="seconds to wait while a cluster has no worker")] = 600
    jobqueue: Annotated[dict[str, object], Field(description="arguments of dask-jobqueue's `SLURMCluster`")] = {}

    def problems(self) -> Iterator[Problem]:
        """A workflow that uses lvqflow as a module reads the YAML by itself."""
        if isinstance(walltime := self.jobqueue.get("walltime"), int | float):
            yield Problem(
                f"SLURM would take {walltime} for minutes, but YAML makes seconds of a time without quotes. "
                'Put it in quotes, as in "2:00:00".',
                ("jobqueue", "walltime"),
            )
