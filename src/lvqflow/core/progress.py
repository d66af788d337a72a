"""Progress bars that appear only if a step turns out to be long."""

import io
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tqdm import tqdm

tqdm.set_lock(threading.RLock())  # its own is a named semaphore, which a killed worker would leave behind
_IN_A_FILE = "{desc} {n:,}/{total:,}"


class _LatestLine(io.TextIOBase):
    def __init__(self, file: Path) -> None:
        self._file = file

    def write(self, text: str) -> int:
        if text.strip():
            with suppress(OSError):  # the job's own writes report a full disk
                self._file.write_text(text.strip(), encoding="utf-8")
        return len(text)


_diverted: list[_LatestLine] = []


def progress(title: str, total: int | None, items: Iterable[object] | None = None, unit: str = "image") -> tqdm:
    file = bar_format = None
    if _diverted:
        file = _diverted[-1]
        bar_format = _IN_A_FILE if total else "{desc}"
    return tqdm(items, desc=title, total=total, unit=unit, delay=3, mininterval=2, file=file, bar_format=bar_format)


def progress_file(log: str) -> Path:
    return Path(log).with_suffix(".progress")


@contextmanager
def progress_beside(log: str) -> Iterator[None]:
    """A job leaves its bar's latest state in a file, which the run's one display reads."""
    _diverted.append(_LatestLine(progress_file(log)))
    try:
        yield
    finally:
        _diverted.pop()
        with suppress(OSError):
            progress_file(log).unlink()
