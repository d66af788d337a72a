"""What a rule's params tell its job."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from lvqflow.config.dask import Dask
from lvqflow.core.fingerprint import SourceStamps

Files = Mapping[str, str | list[str]]  # a rule's named inputs or outputs
# Gets the outputs that are about to be replaced, and whether each still is as its job wrote it (None: unknown).
# Returns what to tell the user, if anything.
Rescue = Callable[[Files, Mapping[str, bool | None]], str]


@dataclass(frozen=True)
class Call:
    function: str  # "module:name"
    arguments: dict[str, object]  # as a config would give them
    recipe: str  # a digest of the arguments, the code and the libraries
    sources: SourceStamps = field(repr=False)
    rescue: Rescue | None = None


@dataclass(frozen=True)
class Setup:
    """What all jobs of a config share. It is no part of a recipe."""

    receipts: Path
    plugins: list[str]
    dask: Dask
    cache_gigabytes: float
