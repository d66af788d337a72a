"""What the running jobs leave of a machine: idle cores, which they may borrow, and memory for idle processes."""

import atexit
import math
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

_DIGITS = 6


@dataclass(frozen=True)
class Grant:
    """What one job may use."""

    threads: int = 1
    room: float = math.inf  # megabytes, for a table
    loans: str = ""  # the file that says how many more threads it may use just now

    @classmethod
    def within(cls, threads: int, megabytes: float, least: float, per_thread: float) -> "Grant":
        """With fewer threads, if the memory does not suffice for all."""
        if per_thread:
            threads = max(1, min(threads, int((megabytes - least) // per_thread)))
        return cls(threads, max(0, megabytes - least - threads * per_thread))

    def threads_now(self) -> int:
        with suppress(OSError, ValueError):  # it has no loans, or they are just being written
            return self.threads + int(Path(self.loans).read_bytes())
        return self.threads


class Ledger:
    """Of one Snakemake. Until it is told of the machine, it lends nothing."""

    def __init__(self) -> None:
        self._cores, self._megabytes = 0, math.inf
        self._running = list[tuple[int, float, float]]()  # threads, megabytes, and megabytes for each further thread
        self._lock, self._file = threading.Lock(), ""

    def open(self, cores: int, megabytes: float) -> None:
        self._cores, self._megabytes = cores, megabytes
        file = tempfile.NamedTemporaryFile(prefix="lvqflow-")  # noqa: SIM115
        atexit.register(file.close)  # which removes it
        self._file = file.name

    def free_megabytes(self) -> float:
        """Beyond what the jobs have, or may borrow."""
        with self._lock:
            return self._undeclared() - self._loan() * sum(per_thread for _, _, per_thread in self._running)

    @contextmanager
    def running(self, grant: Grant, megabytes: float, per_thread: float) -> Iterator[Grant]:
        entry = grant.threads, megabytes, per_thread
        with self._lock:
            self._running.append(entry)
            self._publish()
        try:
            yield replace(grant, loans=self._file)
        finally:
            with self._lock:
                self._running.remove(entry)
                self._publish()

    def _undeclared(self) -> float:
        return self._megabytes - sum(megabytes for _, megabytes, _ in self._running)

    def _loan(self) -> int:
        """The threads for each job."""
        if not self._running:
            return 0
        threads, _, per_thread = map(sum, zip(*self._running, strict=True))
        return max(0, int(min((self._cores - threads) / len(self._running), self._undeclared() / max(per_thread, 1))))

    def _publish(self) -> None:
        # It may have no file. A full disk is reported by the write that matters.
        with suppress(OSError), Path(self._file).open("r+b") as file:
            file.write(b"%*d" % (_DIGITS, self._loan()))
