"""Writing a file so that it is either whole or absent."""

import glob
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from lvqflow.core.errors import InputError

StrPath = str | os.PathLike[str]


@contextmanager
def replacing(path: StrPath, suffix: str = "partial") -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` if the block ends without an error."""
    target = Path(path).resolve()
    partial = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.{suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            with partial.open("r+b") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise _cannot_write(path, error) from error


def sync_folder(folder: Path) -> None:
    """Make a replacement outlast a power cut. Windows and some network file systems cannot."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def writing_text(path: StrPath) -> Iterator[TextIO]:
    with replacing(path) as partial, partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        yield file


def write_text(path: StrPath, text: str) -> None:
    with writing_text(path) as file:
        file.write(text)


@contextmanager
def lock_of(path: StrPath) -> Iterator[None]:
    """For those who read, change and replace a file, and must not overtake each other."""
    from filelock import FileLock

    file = Path(path).resolve()
    try:
        held = FileLock(file.with_name(f".{file.name}.lock")).acquire()
    except OSError as error:
        raise _cannot_write(path, error) from error
    with held:
        yield


def _cannot_write(path: StrPath, error: OSError) -> InputError:
    cause = os.strerror(error.errno) if error.errno else error
    return InputError(f"Cannot write {path}: {cause}. Check free space and permissions, and rerun.")


def remove_partials(path: StrPath, suffix: str = "partial") -> None:
    """Delete what killed writers of `path` left behind."""
    for partial in Path(path).parent.glob(f".{glob.escape(Path(path).name)}.*.{suffix}"):
        partial.unlink(missing_ok=True)
