"""Digests of settings and source code, which tell a current result from a stale one."""

import ast
import json
from functools import cache
from pathlib import Path

import xxhash

_PACKAGE = Path(__file__).parents[1]
NUMERICAL_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "scikit-image", "pillow", "dlib-bin")


def digest(*values: object) -> str:
    """A digest of values that JSON can hold."""
    return bytes_digest(json.dumps(values, sort_keys=True).encode())


def bytes_digest(content: bytes) -> str:
    return xxhash.xxh3_128_hexdigest(content)


@cache
def source_digest(file: str | Path) -> str:
    """A digest of a Python file, of the modules that it imports, directly or not, and of their templates.

    Those are lvqflow's, and for a plugin also the modules beside it.
    """
    found, waiting = set(), [Path(file)]
    while waiting:
        current = waiting.pop()
        if current not in found:
            found.add(current)
            waiting += _imported_files(current)
    for folder in {source.parent for source in found if source.is_relative_to(_PACKAGE)}:
        found.update(folder.glob("templates/*.html"))
    return digest(sorted(bytes_digest(source.read_bytes()) for source in found))


def module_file(name: str, root: Path = _PACKAGE.parent) -> Path | None:
    """The source of a module, found without importing it."""
    stem = root.joinpath(*name.split("."))
    for file in (stem.with_suffix(".py"), stem / "__init__.py"):
        if file.is_file():
            return file
    return None


@cache
def library_versions() -> dict[str, str]:
    from importlib.metadata import version

    return {name: version(name) for name in NUMERICAL_LIBRARIES}


@cache
def _imported_files(file: Path) -> list[Path]:
    modules = []
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):  # ruff forbids relative imports
            modules.append(f"{node.module}")
            modules += [f"{node.module}.{alias.name}" for alias in node.names]
    files = [module_file(name) for name in modules if name.startswith("lvqflow.")]
    if not file.is_relative_to(_PACKAGE):
        files += [module_file(name, file.parent) for name in modules]
    return [found for found in files if found]
