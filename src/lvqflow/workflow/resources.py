"""The memory that a run has, and how much of it each job asks for."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from lvqflow.core.component import Cost
from lvqflow.workflow.plan import Wildcards, shown_without_traceback

_PROCESS = Cost(megabytes=450, minutes=10)  # with all libraries, while Numba compiles
_SNAKEMAKE_MEGABYTES = 250
_SHARE_ON_A_CLUSTER = 4000  # megabytes, about what a node has for each core
_LIMIT_FILES = {"": ("", "memory.max"), "memory": ("memory", "memory.limit_in_bytes")}  # cgroup v2, and v1


@dataclass(frozen=True)
class Machine:
    megabytes: float  # of the whole run; on a cluster, of each job
    cores: int = 1
    is_cluster: bool = False

    def needs(self, cost: Cost | Callable[[Wildcards], Cost]) -> dict[str, Callable[..., int]]:
        """A rule's resources. Each retry gets as much again.

        From `least_mb` and `thread_mb` the job works out what it can do with the `mem_mb` that it really gets.
        """

        def own(wildcards: Wildcards) -> Cost:
            with shown_without_traceback():
                return cost if isinstance(cost, Cost) else cost(wildcards)

        return {
            "mem_mb": lambda wildcards, attempt, threads: attempt * self._asked_for(own(wildcards), threads),
            "runtime": lambda wildcards, attempt: attempt * int(_PROCESS.minutes + own(wildcards).minutes),
            "least_mb": lambda wildcards: self._least(own(wildcards)),
            "thread_mb": lambda wildcards: math.ceil(own(wildcards).megabytes_per_thread),
        }

    def shortage(self, cost: Cost) -> int:
        """The limit that the job would need, if it cannot run even alone and on one thread. Else 0."""
        needed = _SNAKEMAKE_MEGABYTES + _PROCESS.megabytes + cost.megabytes + cost.megabytes_per_thread
        return math.ceil(needed / 100) * 100 if needed > self.megabytes else 0

    def _least(self, cost: Cost) -> int:
        """A cluster starts a Snakemake for each job."""
        return math.ceil(_PROCESS.megabytes + self.is_cluster * _SNAKEMAKE_MEGABYTES + cost.megabytes)

    def _asked_for(self, cost: Cost, threads: int) -> int:
        """It holds its table only if that keeps no other job from its core."""
        needed = self._least(cost) + threads * math.ceil(cost.megabytes_per_thread)
        share = _SHARE_ON_A_CLUSTER if self.is_cluster else (self.megabytes - _SNAKEMAKE_MEGABYTES) / self.cores
        wanted = needed + math.ceil(cost.megabytes_to_hold)
        return wanted if wanted <= threads * share else needed


def megabytes_here(root: Path = Path("/")) -> int:
    """The machine's memory, or less where a control group limits this process, as in a container or a SLURM job."""
    return min([psutil.virtual_memory().total, *_control_group_limits(root)]) // 10**6


def _control_group_limits(root: Path) -> Iterator[int]:
    """Of its groups, and of those above them. See cgroups(7)."""
    listing = root / "proc/self/cgroup"
    for line in listing.read_text().splitlines() if listing.exists() else ():
        _, controllers, group = line.split(":", 2)
        for folder, name in (_LIMIT_FILES[each] for each in controllers.split(",") if each in _LIMIT_FILES):
            for level in (Path(group), *Path(group).parents):
                with suppress(OSError, ValueError):  # it is out of sight, or says "max"
                    yield int((root / "sys/fs/cgroup" / folder / level.relative_to("/") / name).read_text())
