"""Digests of settings and source code, which tell a current result from a stale one."""

import ast
import json
from functools import cache
from pathlib import Path

import xxhash

_SOURCE_ROOT = Path(__file__).parents[2]
NUMERICAL_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "scikit-image", "pillow", "dlib-bin")


def digest(*values: object) -> str:
    """A digest of values that JSON can hold."""
    return bytes_digest(json.dumps(values, sort_keys=True).encode())


def bytes_digest(content: bytes) -> str:
    return xxhash.xxh3_128_hexdigest(content)


@cache
def source_digest(file: str | Path) -> str:
    """A digest of a Python file and of every lvqflow module that it imports, directly or not."""
    found, waiting = set(), [Path(file)]
    while waiting:
        if (current := waiting.pop()) not in found:
            found.add(current)
            waiting += _imported_files(current)
    return digest(sorted(bytes_digest(source.read_bytes()) for source in found))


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
            modules += [f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)]
    stems = [_SOURCE_ROOT.joinpath(*name.split(".")) for name in modules if name.startswith("lvqflow.")]
    return [path for stem in stems for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()]
