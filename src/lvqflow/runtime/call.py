"""What a rule's params tell its job."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from lvqflow.config.dask import Dask
from lvqflow.core.fingerprint import SourceStamps

Files = Mapping[str, str | list[str]]  # a rule's named inputs or outputs


@dataclass(frozen=True)
class Call:
    function: str  # "module:name"
    arguments: dict[str, object]  # as a config would give them
    recipe: str  # a digest of the arguments, the code and the libraries
    sources: SourceStamps = field(repr=False)


@dataclass(frozen=True)
class Setup:
    """What all jobs of a config share. It is no part of a recipe."""

    results: Path
    plugins: list[str]
    dask: Dask
    cache_gigabytes: float

    @property
    def receipts(self) -> Path:
        return self.results / "work/receipts"
