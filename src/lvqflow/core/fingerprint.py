"""Digests of settings, source code and libraries, which tell a current result from a stale one."""

import ast
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from importlib.machinery import all_suffixes
from importlib.util import cache_from_source, find_spec
from pathlib import Path

import xxhash

_PACKAGE = Path(__file__).parents[1]
NUMERICAL_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "pillow", "pi-heif")
_INSTALLED = {"site-packages", "dist-packages"}


def digest(*values: object) -> str:
    """A digest of values that JSON can hold."""
    return bytes_digest(json.dumps(values, sort_keys=True).encode())


def bytes_digest(content: bytes) -> str:
    return xxhash.xxh3_128_hexdigest(content)


def file_stamp(file: str | Path) -> str:
    """Changes with every write. Unlike the modification time, ctime cannot be set back by `cp -p` or unzip."""
    status = os.stat(file)  # noqa: PTH116 - a Path would double the time, for each image
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


@cache
def source_digest(file: str | Path) -> str:
    """A digest of the code of a Python file and of its `source_files`. Comments, docstrings and layout do not count.

    For a plugin, it also covers the libraries that those import.
    """
    sources = [_read(source) for source in source_files(file)]
    libraries = {name: library_state(name) for source in sources for name in source.libraries}
    return digest(sorted(source.digest for source in sources), libraries)


@cache
def source_files(file: str | Path) -> frozenset[Path]:
    """A Python file, the modules that it imports, directly or not, and their templates.

    Those are lvqflow's, and for a plugin also the modules beside it.
    """
    found, waiting = set(), [Path(file)]
    while waiting:
        current = waiting.pop()
        if current not in found:
            found.add(current)
            waiting += _read(current).imports
    for folder in {source.parent for source in found}:
        found.update(_templates(folder))
    return frozenset(found)


@dataclass(frozen=True)
class SourceStamps:
    """Source files as they were when this process took their digests."""

    stamps: dict[Path, str]

    @classmethod
    def of(cls, files: Iterable[Path]) -> "SourceStamps":
        return cls({file: _read(file).stamp for file in files})

    def edited_since(self) -> list[Path]:
        return [file for file, stamp in self.stamps.items() if not file.exists() or file_stamp(file) != stamp]


@cache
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


@dataclass(frozen=True)
class _Source:
    stamp: str
    digest: str
    imports: list[Path]
    libraries: set[str]  # the top-level modules that a file from outside the package imports


@cache
def _read(file: Path) -> _Source:
    stamp, content = file_stamp(file), file.read_bytes()
    if file.suffix == ".html":
        return _Source(stamp, bytes_digest(content), [], set())
    if file.is_relative_to(_PACKAGE):
        code, modules = _remembered(file, content)
        return _Source(stamp, code, _existing(modules, _PACKAGE.parent), set())
    tree = ast.parse(content)
    imports = [found for node in _imports(tree) for found in _imported_files(node, file)]
    return _Source(stamp, _code_of(tree), imports, _libraries(tree, file))


def _remembered(file: Path, content: bytes) -> tuple[str, list[str]]:
    """Its code's digest and the modules that it imports, kept beside its bytecode. Parsing all files takes 0.6 s."""
    memo, key = Path(cache_from_source(str(file))).with_suffix(".digest"), bytes_digest(content + _own_source())
    with suppress(OSError, ValueError):
        stored_key, code, modules = json.loads(memo.read_bytes())
        if stored_key == key:
            return code, modules
    tree = ast.parse(content)
    code, modules = _code_of(tree), [name for node in _imports(tree) for name in _named_by(node) if _is_ours(name)]
    with suppress(OSError):  # half a file is no JSON, and so counts as none
        memo.write_text(json.dumps([key, code, modules]))
    return code, modules


@cache
def _own_source() -> bytes:
    return Path(__file__).read_bytes()


def _is_ours(module: str) -> bool:
    return module.startswith("lvqflow.")


def _imports(tree: ast.AST) -> list[ast.Import | ast.ImportFrom]:
    return [node for node in _statements(tree) if isinstance(node, ast.Import | ast.ImportFrom)]


def _code_of(tree: ast.AST) -> str:
    """A digest. It takes the docstrings out of the tree."""
    for node in _statements(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            node.body = [statement for statement in node.body if not _is_docstring(statement)]
    return bytes_digest(ast.dump(tree).encode())


def _libraries(tree: ast.AST, file: Path) -> set[str]:
    modules = list[str]()
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                modules += [alias.name for alias in names]
            case ast.ImportFrom(str(module), level=0):
                modules.append(module)
            case ast.Call(ast.Name(function) | ast.Attribute(attr=function), [ast.Constant(str(module)), *_]):
                if function in ("import_module", "__import__"):
                    modules.append(module)
    foreign = [name for name in modules if not any(module_file(name, root) for root in _import_roots(file))]
    return {name.partition(".")[0] for name in foreign} - sys.stdlib_module_names - {"lvqflow", ""}


def _named_by(statement: ast.Import | ast.ImportFrom) -> list[str]:
    """All that may be modules."""
    names = [alias.name for alias in statement.names]
    if isinstance(statement, ast.Import):
        return names
    parent = statement.module or "__init__"
    return [parent, *(f"{parent}.{name}" if statement.module else name for name in names)]


def _imported_files(statement: ast.Import | ast.ImportFrom, file: Path) -> list[Path]:
    """By a file from outside the package."""
    modules = _named_by(statement)
    if isinstance(statement, ast.ImportFrom) and statement.level:
        return _existing(modules, file.parents[statement.level - 1])
    files = _existing(list(filter(_is_ours, modules)), _PACKAGE.parent)
    packages = [name.rpartition(".")[0] for name in modules if "." in name]
    for root in _import_roots(file):
        files += _existing(modules + packages, root)
    return files


def _existing(modules: list[str], root: Path) -> list[Path]:
    return [file for name in modules if (file := module_file(name, root))]


def _import_roots(file: Path) -> Iterator[Path]:
    """Where a plugin or its helper may find what it imports: beside itself, or beside a package that holds it."""
    for folder in file.parents:
        yield folder
        if not (folder / "__init__.py").is_file():
            return


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """As `ast.walk`, without the expressions, which are most of a tree."""
    yield node
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, block, ()):
            yield from _statements(child)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


@cache
def _templates(folder: Path) -> list[Path]:
    return list(folder.glob("templates/*.html")) if folder.is_relative_to(_PACKAGE) else []


@cache
def library_state(module: str) -> dict[str, str]:
    """Of a top-level module: the versions of its distribution and of all that this requires.

    An editable install or a folder on PYTHONPATH changes without a new version, so there its code counts too.
    """
    try:
        spec = find_spec(module)
    except ValueError:  # it is loaded, and comes from no file
        return {}
    if spec is None:  # an optional import
        return {}
    places = [Path(place) for place in spec.submodule_search_locations or filter(None, [spec.origin])]
    state = _versions(_distributions().get(module, ()))
    if not state or not all(_INSTALLED.intersection(place.parts) for place in places):
        state[f"code of {module}"] = _code_digest(places)
    return state


@cache
def _distributions() -> Mapping[str, list[str]]:
    return metadata.packages_distributions()


def _versions(names: Iterable[str]) -> dict[str, str]:
    versions, waiting = dict[str, str](), list(names)
    while waiting:
        name = re.sub(r"[-_.]+", "-", waiting.pop()).lower()
        if name in versions:
            continue
        try:
            found = metadata.distribution(name)
        except metadata.PackageNotFoundError:  # required on other platforms only
            continue
        origin = found.read_text("direct_url.json") or ""
        versions[name] = found.version + "".join(re.findall(r'"commit_id": *"(\w+)"', origin))
        waiting += [re.split(r"[^\w.-]", line)[0] for line in found.requires or () if not re.search(r"extra *==", line)]
    return versions


def _code_digest(places: list[Path]) -> str:
    hasher = xxhash.xxh3_128()
    for place in places:
        for file in sorted(place.rglob("*")) if place.is_dir() else [place]:
            if file.is_file() and file.name.endswith(tuple(all_suffixes())) and file.suffix != ".pyc":
                hasher.update(file.read_bytes())
    return hasher.hexdigest()
