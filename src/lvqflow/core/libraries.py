"""What tells one state of an installed library from another, without importing it."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import metadata
from importlib.machinery import all_suffixes
from importlib.util import find_spec
from pathlib import Path

import xxhash

_INSTALLED = {"site-packages", "dist-packages"}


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
