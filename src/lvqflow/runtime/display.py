"""A run's one progress display: a bar on a terminal, and a few lines in a pipe or file."""

import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from lvqflow.core.progress import progress_file

_PIPED_LINES, _MOST_SILENT_SECONDS = 5, 120
_BAR = "{n}/{total} jobs |{bar:20}| {elapsed} {desc}"


class Display:
    def __init__(self, total: int) -> None:
        self._total, self._done, self._running = total, 0, dict[int, str]()
        self._began = self._last_line = time.monotonic()
        self._lock, self._closed = threading.RLock(), threading.Event()
        self._bar = tqdm(total=total, bar_format=_BAR, dynamic_ncols=True) if sys.stderr.isatty() else None
        if self._bar is None:
            self._print(f"Running {total} job(s). For all of Snakemake's output, add -p.")
        threading.Thread(target=self._keep_current, daemon=True).start()

    def begin(self, job: int, log: str) -> None:
        with self._lock:
            self._running[job] = log

    def drop(self, job: int) -> None:
        with self._lock:
            self._running.pop(job, None)

    def end(self, job: int) -> None:
        with self._lock:
            self.drop(job)
            steps_before = _PIPED_LINES * self._done // self._total
            self._done += 1
            if self._bar is not None or _PIPED_LINES * self._done // self._total > steps_before:
                self._show()

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            if self._bar is not None:
                self._bar.close()

    def _keep_current(self) -> None:
        while not self._closed.wait(1):
            with self._lock:
                is_due = self._bar is not None or time.monotonic() - self._last_line > _MOST_SILENT_SECONDS
                if is_due and not self._closed.is_set():
                    self._show()

    def _show(self) -> None:
        if self._bar is not None:
            self._bar.n = self._done
            self._bar.set_description_str(self._longest_job())
        else:
            elapsed = tqdm.format_interval(time.monotonic() - self._began)
            self._print(f"{self._done}/{self._total} jobs done after {elapsed}. {self._longest_job()}".strip())

    def _longest_job(self) -> str:
        """Its name, and how far it is."""
        log = next(iter(self._running.values()), None)
        if log is None:
            return ""
        name = Path(log).with_suffix("").as_posix().removeprefix("logs/")
        with suppress(OSError):
            name += f", {progress_file(log).read_text(encoding='utf-8')}"
        return f"Now: {name}"

    def _print(self, line: str) -> None:
        self._last_line = time.monotonic()
        with suppress(OSError):
            print(line, file=sys.stderr, flush=True)
