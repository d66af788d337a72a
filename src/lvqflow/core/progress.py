"""Progress bars that appear only if a step turns out to be long."""

import threading
from collections.abc import Iterable

from tqdm import tqdm

tqdm.set_lock(threading.RLock())  # its own is a named semaphore, which a killed worker would leave behind


def progress(title: str, total: int | None, items: Iterable[object] | None = None, unit: str = "image") -> tqdm:
    return tqdm(items, desc=title, total=total, unit=unit, delay=3, mininterval=2)
