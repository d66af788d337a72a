"""One job's time and memory, in the table that Snakemake's `benchmark:` writes.

That directive would measure Snakemake itself, and count all that a warm process did before.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from snakemake.benchmark import benchmarked, write_benchmark_records

_MEGABYTE = 2**20


@contextmanager
def recorded(pid: int, file: Path) -> Iterator[None]:
    process = psutil.Process(pid)
    _reset_peak_memory(pid)
    before = _totals(process)
    with benchmarked(pid) as record:
        yield
    with suppress(psutil.NoSuchProcess):  # loky may have retired it
        record.cpu_time, record.io_in, record.io_out = (
            now - then for now, then in zip(_totals(process), before, strict=True)
        )
        record.cpu_usage = 100 * record.cpu_time
        record.max_rss = max(record.max_rss or 0, _peak_memory(pid))  # the samples miss a short job's peak
    write_benchmark_records([record], str(file), extended_fmt=False)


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
