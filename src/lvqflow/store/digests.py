"""Digests of the content of input files, remembered so that an unchanged file is read once."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import xxhash

from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import digest
from lvqflow.store.atomic import write_text

CACHE_FOLDER = Path(".lvqflow-cache")
# A file that changed this recently could change again within one tick of the file system's clock.
_SETTLED_NS = 2_000_000_000


def content_digests(files: Sequence[str], source: str) -> list[str]:
    """The digest of each file of one data set, which `source` names."""
    memo_file = CACHE_FOLDER / "digests" / f"{digest(source)}.json"
    memo = {}
    with suppress(OSError, ValueError):  # the memo only saves time
        memo = json.loads(memo_file.read_text())
    digests, settled = [], {}
    for file in files:
        try:
            status = Path(file).stat()
            # Unlike the modification time, ctime cannot be set back by `cp -p` or unzip.
            key = f"{file} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            digests.append(memo.get(key) or _file_digest(file))
        except OSError as error:
            raise InputError(f"Cannot read {file}: {error.strerror}. Check its permissions.") from error
        if time.time_ns() - status.st_ctime_ns > _SETTLED_NS:
            settled[key] = digests[-1]
    if settled != memo:
        with suppress(InputError):
            write_text(memo_file, json.dumps(settled))
    return digests


def require_unchanged(file: str, expected: str) -> None:
    """Stop if a file is not the one that was indexed: its results would be cached under the wrong key."""
    with suppress(OSError):
        if _file_digest(file) == expected:
            return
    raise InputError(f"{file} changed or vanished after it was indexed. Run the workflow again.")


def _file_digest(file: str) -> str:
    hasher = xxhash.xxh3_128()
    with Path(file).open("rb") as stream:
        while block := stream.read(1 << 20):
            hasher.update(block)
    return hasher.hexdigest()
