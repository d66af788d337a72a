"""Users' Python files that register components of their own."""

import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

from lvqflow.core.errors import InputError

_loaded: dict[Path, ModuleType] = {}


def load_plugins(files: Iterable[str]) -> None:
    """Run each file, once in a process."""
    for file in files:
        path = Path(file).resolve()
        if path not in _loaded:
            _loaded[path] = _run(file, path)


def loaded_plugins() -> list[ModuleType]:
    return list(_loaded.values())


def _run(file: str, path: Path) -> ModuleType:
    if not path.is_file():
        raise InputError(f"The plugin {file} is not a file. Its path is relative to the working directory.")
    module = ModuleType(f"lvqflow_plugin_{len(_loaded)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    try:
        # Not imported: Python's cached bytecode misses an edit that keeps the file's size and second.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except Exception as error:
        place = file
        for frame in traceback.extract_tb(error.__traceback__):
            if frame.filename == str(path):
                place = f"{file}, line {frame.lineno}"
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"The plugin {place} cannot be loaded. {cause}") from error
    return module
