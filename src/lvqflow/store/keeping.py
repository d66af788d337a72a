"""Numbered files beside a result, as in references.kept-1.bib. No rule names them, so Snakemake never removes them."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from lvqflow.store.digests import file_digest

KEPT, TAUGHT = "kept", "taught"


def set_aside(path: Path, tag: str = KEPT) -> Path:
    """Free the path, and return where its content is."""
    if twin := twin_of(path, tag):
        path.unlink()
        return twin
    with new_name(path, tag) as name:
        if path.is_dir():
            name.unlink()
        return path.replace(name)


def kept_message(path: Path, kept: Path) -> str:
    return f"{path} was not known to be as the workflow wrote it, so it is kept as {kept}."


def outdated(report: Path) -> Path:
    """Where the last report waits for the next."""
    return report.with_suffix(f".outdated{report.suffix}")


def twin_of(path: Path, tag: str) -> Path | None:
    """The numbered file that has the same content."""
    numbered = sorted(path.parent.glob(f"{glob.escape(path.stem)}.{tag}-*{path.suffix}"))
    return next((file for file in numbered if file.is_file() and are_alike(file, path)), None)


@contextmanager
def new_name(path: Path, tag: str) -> Iterator[Path]:
    """An empty file holds the name, so that no other process takes it."""
    for number in count(1):
        name = path.with_name(f"{path.stem}.{tag}-{number}{path.suffix}")
        with suppress(FileExistsError):
            name.touch(exist_ok=False)
            break
    try:
        yield name
    except Exception:
        name.unlink(missing_ok=True)
        raise


def are_alike(one: Path, other: Path) -> bool:
    """Of files or folders. What cannot be read is like nothing."""
    try:
        return _content(one) == _content(other)
    except OSError:
        return False


def _content(path: Path) -> object:
    if path.is_dir():
        return {each.name: _content(each) for each in path.iterdir() if each.name != ".snakemake_timestamp"}
    return file_digest(str(path))
