"""Lessons for a model of the workflow. Snakemake may delete that file at any moment, so they go to another first."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from lvqflow.core.errors import InputError
from lvqflow.store.atomic import StrPath, lock_of, remove_partials, replacing
from lvqflow.store.keeping import KEPT, TAUGHT, are_alike, new_name, twin_of

_UNFINISHED = "lesson"  # not the suffix of a job's partial files, which the next job removes


def is_workflow_model(path: Path) -> bool:
    """By its place, with or without links followed."""
    is_numbered = any(path.resolve().match(f"*.{tag}-*.h5") for tag in (KEPT, TAUGHT))
    return not is_numbered and any(each.match("lifelong/*/models/*.h5") for each in (path.absolute(), path.resolve()))


def holds_lessons(path: Path) -> bool:
    """Of a model of the workflow that can be read."""
    if path.suffix != ".h5" or not is_workflow_model(path):
        return False
    from lvqflow.store import hdf5  # too slow an import for planning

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
        return
    with TemporaryDirectory() as folder:
        yield (new := Path(folder, Path(path).name))
        _copy_beside(Path(path).resolve(), new)
        _copy(new, Path(path))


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
