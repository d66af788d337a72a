"""What the rules need before any job starts: each job's call, with its recipe."""

import inspect
import json
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from lvqflow.config.dask import Dask
from lvqflow.core.component import Component
from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import SourceStamps, digest, library_versions, module_file, source_digest, source_files
from lvqflow.core.settings import Settings

Files = Mapping[str, str | list[str]]  # a rule's named inputs or outputs

Wildcards = Any  # Snakemake's
_JOB_RUNNER = "lvqflow.workflow.job"


@dataclass(frozen=True)
class Call:
    function: str  # "module:name"
    arguments: dict[str, object]  # as a config would give them
    recipe: str  # a digest of the arguments, the code and the libraries
    sources: SourceStamps = field(repr=False)
    refusal: str = ""  # why it cannot run, if it is due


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


def call(
    job: str, /, libraries: object = "", refusal: object = "", no_part: Collection[str] = (), **arguments: object
) -> Callable[[Wildcards], Call]:
    """A rule's call of the function "module:name" in lvqflow.workflow.

    The function also gets the rule's named inputs and outputs. An argument may be a function of the wildcards.
    So may `libraries`: the versions of those that only this job depends on, and `refusal`: why it cannot run.
    The arguments that `no_part` names are no part of the recipe, since the others say all that follows from them.
    """
    function = f"lvqflow.workflow.{job}"
    modules = [_source_of(function.partition(":")[0]), _source_of(_JOB_RUNNER)]

    def param(wildcards: Wildcards) -> Call:
        values = {name: _for_job(argument, wildcards) for name, argument in arguments.items()}
        plain = {name: _plain(value) for name, value in values.items()}
        components = list(_components(list(values.values())))
        with shown_without_traceback():
            fingerprints = [component.fingerprint() for component in components]
        recipe = digest(
            function,
            # As text, since the order of keys can matter, as in a tuning grid.
            json.dumps({name: value for name, value in plain.items() if name not in no_part}),
            [source_digest(file) for file in modules],
            fingerprints,
            library_versions(),
            _for_job(libraries, wildcards),
        )
        files = modules + [Path(inspect.getfile(type(component))) for component in components]
        return Call(function, plain, recipe, _stamps(*files), str(_for_job(refusal, wildcards)))

    return param


def any_of(folders: Iterable[str]) -> str:
    """A wildcard's constraint. Without a folder, it matches nothing."""
    return "|".join(map(re.escape, folders)) or "(?!)"


@contextmanager
def shown_without_traceback() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")  # Snakemake would print the stack of any exception


@cache  # a study's many folds share them
def _stamps(*files: Path) -> SourceStamps:
    return SourceStamps.of(source for file in files for source in source_files(file))


def _source_of(module: str) -> Path:
    file = module_file(module)
    if file is None:
        raise ValueError(f"There is no module {module}.")
    return file


def _for_job(argument: object, wildcards: Wildcards) -> object:
    return argument(wildcards) if callable(argument) else argument


def _plain(value: object) -> object:
    """The job makes typed values of them again, with its own copy of any plugin."""
    if isinstance(value, Settings):
        return value.as_config()
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value


def _components(value: object) -> Iterator[Component]:
    if isinstance(value, Component):
        yield value
    if isinstance(value, Settings):
        yield from _components(list(dict(value).values()))
    elif isinstance(value, list):
        for item in value:
            yield from _components(item)
