"""Where the workflow's own files and the user's config are, and reading the latter."""

import re
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from typing import Any

import yaml

from lvqflow.core.errors import InputError

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the workflow inside the package. A checkout has it beside src/.
WORKFLOW_ROOT = _PACKAGE / "_workflow" if (_PACKAGE / "_workflow").is_dir() else _PACKAGE.parent.parent
_DEFAULT_FILES = ("config.yaml", "config.yml", "config/config.yaml")
_IN_ANOTHER_BASE = re.compile(r".*:.*|[-+]?0[0-9]+")
_MOST_LEVELS, _MOST_VALUES = 50, 200_000


def default_config_files() -> list[str]:
    """The working directory's config, if it has one."""
    return [file for file in _DEFAULT_FILES if Path(file).is_file()][:1]


class _TooLarge(Exception):
    pass


def _children(node: yaml.Node) -> Iterable[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        return chain.from_iterable(node.value)
    return node.value if isinstance(node, yaml.SequenceNode) else ()


class _Loader(yaml.SafeLoader):
    """It refuses a repeated key, and keeps as text what YAML 1.1 reads in another base: 2:00:00 as 7200, 010 as 8."""

    _level = 0

    def compose_node(self, parent: yaml.Node | None, index: Any) -> Any:
        self._level += 1
        if self._level > _MOST_LEVELS:
            raise _TooLarge
        try:
            return super().compose_node(parent, index)
        finally:
            self._level -= 1

    def construct_document(self, node: yaml.Node) -> object:
        """Aliases of aliases can make a few lines stand for billions of values."""
        level, values = [node], 0
        for _ in range(_MOST_LEVELS):
            level = list(islice((child for each in level for child in _children(each)), _MOST_VALUES + 1))
            values += len(level)
            if values > _MOST_VALUES:
                break
        if level:
            raise _TooLarge
        return super().construct_document(node)

    def resolve(self, kind: type[yaml.Node], value: str, implicit: tuple[bool, bool]) -> str:
        tag = super().resolve(kind, value, implicit)
        is_number = tag.endswith((":int", ":float"))
        return self.DEFAULT_SCALAR_TAG if is_number and _IN_ANOTHER_BASE.fullmatch(value) else tag

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys, seen = [key for key, _ in node.value if isinstance(key, yaml.ScalarNode)], set()
        for key in keys:
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"the key {key.value!r} stands twice", problem_mark=key.start_mark)
            seen.add(key.value)
        for key, value in node.value:
            if key.value == "walltime" and value.tag.endswith(":int"):  # minutes; `Dask` takes no number for them
                value.tag = self.DEFAULT_SCALAR_TAG
        return super().construct_mapping(node, deep)


def read_config(file: str | Path) -> dict[str, object]:
    try:
        content = yaml.load(Path(file).read_bytes(), _Loader)
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check the path.") from error
    except _TooLarge:
        raise InputError(
            f"{file} is past the limits of a config: {_MOST_LEVELS} levels, and {_MOST_VALUES:,} values with its "
            "aliases written out. Check its brackets, and its aliases such as *name."
        ) from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(
            f"{file} is not valid YAML: {error}\n"
            "Save it as UTF-8, indent with spaces, write each key once, and start titles and comments with #."
        ) from error
    if not isinstance(content, dict | None):
        raise InputError(f"{file} must consist of `key: value` lines. `lvqflow init` writes an example.")
    return content or {}
