"""One job's time and memory, in the table that Snakemake's `benchmark:` writes.

That directive would measure Snakemake itself, and count all that a warm process did before.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from snakemake.benchmark import BenchmarkRecord, BenchmarkTimer, write_benchmark_records

_MEGABYTE = 2**20
_SAMPLE_SECONDS = 1


@contextmanager
def recorded(pid: int, file: Path) -> Iterator[None]:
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
