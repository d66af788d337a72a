"""Users' names as folder names."""

import re
from collections.abc import Iterable

from lvqflow.core.fingerprint import digest


def folder_name(name: str) -> str:
    """The name itself if it is safe in paths and commands. Else its safe part, and a digest to keep it unique."""
    if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,59}", name):
        return name
    return "-".join([*re.findall(r"[A-Za-z0-9_]+", name[:40]), digest(name)[:8]])


def clashing(names: Iterable[str]) -> list[str]:
    """The names whose folder an earlier name has taken. Some file systems ignore case."""
    taken, clashes = set(), []
    for name in names:
        folder = folder_name(name).lower()
        if folder in taken:
            clashes.append(name)
        taken.add(folder)
    return clashes
