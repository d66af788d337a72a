"""Keeping users' files and lessons safe from Snakemake, which deletes an output before it is rebuilt.

They go to numbered files beside it, as in references.kept-1.bib, which no rule names.

A listing is an output that stands for files whose names only the job knows. Without it Snakemake would have to own
their whole folder, and would delete the user's own files in it.
"""

import glob
import logging
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from lvqflow.core.errors import InputError
from lvqflow.storage.atomic import StrPath, lock_of, remove_partials, replacing, sync_folder, write_text
from lvqflow.storage.digests import file_digest

KEPT, TAUGHT = "kept", "taught"
_UNFINISHED = "lesson"  # not the suffix of a job's partial files, which the next job removes

log = logging.getLogger("lvqflow")
LISTING_SUFFIX = ".listing"
_WRITTEN = ("figures/*.svg", "figures/*.pdf", "tables/*.tex")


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


def is_workflow_model(path: Path) -> bool:
    """By its place, with or without links followed."""
    is_numbered = any(path.resolve().match(f"*.{tag}-*.h5") for tag in (KEPT, TAUGHT))
    return not is_numbered and any(each.match("lifelong/*/models/*.h5") for each in (path.absolute(), path.resolve()))


def holds_lessons(path: Path) -> bool:
    """Of a model of the workflow that can be read."""
    if path.suffix != ".h5" or not is_workflow_model(path):
        return False
    from lvqflow.storage import hdf5  # too slow an import for planning

    try:
        with hdf5.opened(path, "model", newest=sys.maxsize) as file:
            return bool(file.metadata().get("lessons"))
    except InputError:
        return False


@contextmanager
def replacing_model(path: StrPath) -> Iterator[StrPath]:
    """Yield the path to which a user's life-long model is to be written, for it to end up at `path`."""
    if not is_workflow_model(Path(path)):
        yield path
    else:
        with TemporaryDirectory() as folder:
            yield (new := Path(folder, Path(path).name))
            _copy_beside(Path(path).resolve(), new)
            _copy(new, Path(path))
    sync_folder(Path(path).resolve().parent)


def remove_unfinished(path: Path) -> None:
    """What killed lessons left behind. A job that rebuilds the model may be writing it too."""
    if is_workflow_model(path):
        remove_partials(path.resolve(), _UNFINISHED)
    else:
        remove_partials(path.resolve())


def _copy_beside(model: Path, new: Path) -> None:
    """The copy that equals the model goes on with it. One that a rebuild has left behind is never written again."""
    if twin := twin_of(model, TAUGHT):
        with lock_of(twin):
            if are_alike(twin, model):  # it may have had a lesson of its own meanwhile
                _copy(new, twin)
                return
    with new_name(model, TAUGHT) as name:
        _copy(new, name)


def _copy(source: Path, target: Path) -> None:
    with replacing(target, _UNFINISHED) as partial:
        shutil.copyfile(source, partial)


def signature(name: str) -> str:
    """Marks a file as from an earlier run even if its listing is lost. A copy under another name is the user's."""
    return f"lvqflow wrote {name};"


def write_listed(listing: str, contents: Mapping[str, bytes]) -> None:
    """The listing lies in results/work, and the names are relative to results.

    The files of the last listing have been cleared away. So any that is in the way, or outdated, may be the user's.
    """
    results = Path(listing).parents[1]
    for file in [file for pattern in _WRITTEN for file in results.glob(pattern) if file.is_file()]:
        found, new = file.read_bytes(), contents.get(file.relative_to(results).as_posix())
        if found != new and (new is not None or signature(file.stem).encode(errors="replace") in found):
            log.warning(kept_message(file, set_aside(file)))
    for name, content in contents.items():
        with replacing(results / name) as partial:
            partial.write_bytes(content)
    write_text(listing, "\n".join(contents))


def files_in(listing: str) -> list[Path]:
    names = Path(listing).read_text(encoding="utf-8", errors="replace").splitlines()
    return [Path(listing).parents[1] / name for name in names if name.isprintable()]
