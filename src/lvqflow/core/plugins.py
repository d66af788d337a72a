"""Users' Python files that register components of their own."""

import os
import sys
import threading
import traceback
from collections.abc import Callable, Collection, Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import bytes_digest, module_file

# False on Dask's workers. They need only a plugin's classes, and may serve several versions of it in their life.
registering = ContextVar("registering", default=True)
_loaded: dict[Path, "Plugin"] = {}
_withdrawals: list[Callable[[], object]] = []
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Plugin:
    path: Path
    source: bytes

    @property
    def module_name(self) -> str:
        return f"lvqflow_plugin_{bytes_digest(bytes(self.path) + self.source)}"

    def run(self) -> None:
        """Not by importing it: Python's cached bytecode misses an edit that keeps the file's size and second."""
        module = ModuleType(self.module_name)
        module.__file__ = str(self.path)
        sys.modules[self.module_name] = module
        if str(self.path.parent) not in sys.path:  # for the modules beside it
            sys.path.append(str(self.path.parent))
        try:
            exec(compile(self.source, self.path, "exec"), vars(module))
        except Exception as error:
            del sys.modules[self.module_name]
            place = place_of(error, [self.path]) or self.path.name
            raise InputError(f"The plugin {place} cannot be loaded. {_cause(error)}") from error

    def define(self) -> None:
        """Make its classes known in this process, without registering them."""
        with _one_at_a_time:
            if self.module_name not in sys.modules:
                token = registering.set(False)
                try:
                    self.run()
                finally:
                    registering.reset(token)


def load_plugins(files: Iterable[str]) -> None:
    """Run each file, once in a process."""
    for file in files:
        path = Path(os.path.expanduser(file)).resolve()  # noqa: PTH111 - never raises
        if not path.is_file():
            raise InputError(f"The plugin {file} is not a file. Its path is relative to the working directory.")
        if path not in _loaded:
            plugin = Plugin(path, path.read_bytes())
            plugin.run()
            _loaded[path] = plugin


def on_unload(withdraw: Callable[[], object]) -> None:
    _withdrawals.append(withdraw)


def unload_plugins() -> None:
    """Forget the plugins, their components and the modules beside them, so that the next load starts afresh."""
    while _withdrawals:
        _withdrawals.pop()()
    for plugin in _loaded.values():
        del sys.modules[plugin.module_name]
        for name, module in list(sys.modules.items()):
            beside = module_file(name, plugin.path.parent)
            if beside and not name.startswith("lvqflow") and getattr(module, "__file__", None) == str(beside):
                del sys.modules[name]
    _loaded.clear()


def loaded_plugins() -> list[Plugin]:
    return list(_loaded.values())


def plugin_classes(kind: type) -> list[type]:
    """Those of a kind that the plugins define, whether or not they register them."""
    values = [value for plugin in _loaded.values() for value in vars(sys.modules[plugin.module_name]).values()]
    own = {plugin.module_name for plugin in _loaded.values()}
    return [each for each in values if isinstance(each, type) and issubclass(each, kind) and each.__module__ in own]


def place_of(error: BaseException, plugins: Collection[Path]) -> str:
    """The last line of these files on the way to an error, or else an empty string."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).resolve() in plugins]
    return f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}" if frames else ""


def fault_in_words(error: Exception) -> str:
    where = f" It arose in {place}." if (place := place_of(error, _loaded)) else ""
    return f"{_cause(error).rstrip('.')}.{where} Mend the plugin, or what it is given."


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
