"""Digests of the content of files, remembered so that an unchanged file is read once."""

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import xxhash

from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import digest, file_stamp
from lvqflow.storage.atomic import write_text

CACHE_FOLDER = Path(".lvqflow-cache")
# A file that changed this recently could change again within one tick of the file system's clock.
_SETTLED_NS, _SETTLED_IN_WHOLE_SECONDS_NS = 100_000_000, 2_000_000_000


class Digests:
    """Those of the files of one `source`, such as a data set."""

    def __init__(self, source: str) -> None:
        self._file = CACHE_FOLDER / "digests" / f"{digest(source)}.json"
        self._saved: dict[str, list[str]] = {}  # by file, its stamp and its digest
        with suppress(OSError, ValueError):  # the memo only saves time
            self._saved = json.loads(self._file.read_text())
        self._known = dict(self._saved)

    def of(self, file: str) -> str:
        stamp, known = file_stamp(file), self._known.get(file)
        if known and known[0] == stamp:
            return known[1]
        changed = os.stat(file).st_ctime_ns  # noqa: PTH116
        settled = time.time_ns() - changed > (_SETTLED_NS if changed % 10**9 else _SETTLED_IN_WHOLE_SECONDS_NS)
        content = file_digest(file)
        if settled:
            self._known[file] = [stamp, content]
        return content

    def save(self) -> None:
        if self._known != self._saved:
            self._saved = {file: known for file, known in self._known.items() if os.path.exists(file)}  # noqa: PTH110
            self._known = dict(self._saved)
            with suppress(InputError):
                write_text(self._file, json.dumps(self._saved))


def content_digests(files: Sequence[str], source: str) -> list[str]:
    """The digest of each file of one data set, which `source` names."""
    memo, digests = Digests(source), []
    for file in files:
        try:
            digests.append(memo.of(file))
        except OSError as error:
            raise InputError(f"Cannot read {file}: {error.strerror}. Check its permissions.") from error
    memo.save()
    return digests


def require_unchanged(file: str, expected: str) -> None:
    """Stop if a file is not the one that was indexed: its results would be cached under the wrong key."""
    with suppress(OSError):
        if file_digest(file) == expected:
            return
    raise InputError(f"{file} changed or vanished after it was indexed. Run the workflow again.")


def file_digest(file: str) -> str:
    hasher = xxhash.xxh3_128()
    with open(file, "rb", buffering=0) as stream:  # noqa: PTH123 - twice as quick on small images
        while block := stream.read(1 << 20):
            hasher.update(block)
    return hasher.hexdigest()
