"""What the Snakefile needs before any job starts: the checked config, and each job's call and resources."""

import inspect
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from snakemake.utils import update_config

from lvqflow.config.files import default_config_files, read_config
from lvqflow.config.resolve import Config, resolve
from lvqflow.core.component import Component
from lvqflow.core.cost import Cost
from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import SourceStamps, digest, library_versions, module_file, source_digest, source_files
from lvqflow.core.settings import Settings
from lvqflow.runtime.call import Call, Setup

Wildcards = Any  # Snakemake's
_BASE_COST = Cost(megabytes=700, minutes=10)
_JOB_RUNNER = "lvqflow.runtime.job"


def load_config(workflow: Any) -> Config:
    """As a module of another workflow, lvqflow has only the config that it is given."""
    with shown_without_traceback():
        as_typed: dict[str, object] = {}
        if workflow.modifier.is_main_snakefile():
            for file in workflow.overwrite_configfiles or default_config_files():
                # Snakemake's own reader lets a repeated key pass, takes 2:00:00 for 7200, and refuses an empty file.
                content = read_config(file)
                update_config(as_typed, content)
                if content and not workflow.overwrite_configfiles:
                    workflow.configfile(file)
            update_config(as_typed, workflow.config_settings.config or {})
        return resolve(workflow.config | as_typed)


def job_setup(workflow: Any, config: Config) -> Setup:
    results = workflow.modifier.path_modifier.replace_prefix("results/")  # a module's `prefix:`
    return Setup(Path(results), config.plugins, config.dask, config.cache_gigabytes)


def call(job: str, /, libraries: object = "", **arguments: object) -> Callable[[Wildcards], Call]:
    """A rule's call of the function "module:name" in lvqflow.studies.

    The function also gets the rule's named inputs and outputs. An argument may be a function of the wildcards.
    So may `libraries`: the versions of those that only this job depends on.
    """
    function = f"lvqflow.studies.{job}"
    modules = [_source_of(function.partition(":")[0]), _source_of(_JOB_RUNNER)]

    def param(wildcards: Wildcards) -> Call:
        values = {name: _for_job(argument, wildcards) for name, argument in arguments.items()}
        plain = {name: _plain(value) for name, value in values.items()}
        components = list(_components(list(values.values())))
        with shown_without_traceback():
            fingerprints = [component.fingerprint() for component in components]
        recipe = digest(
            function,
            json.dumps(plain),  # as text, since the order of keys can matter, as in a tuning grid
            [source_digest(file) for file in modules],
            fingerprints,
            library_versions(),
            _for_job(libraries, wildcards),
        )
        files = modules + [Path(inspect.getfile(type(component))) for component in components]
        sources = SourceStamps.of(source for file in files for source in source_files(file))
        return Call(function, plain, recipe, sources)

    return param


def needs(cost: Cost | Callable[[Wildcards], Cost]) -> dict[str, Callable[..., int]]:
    """A rule's resources: what every job gets, and its own cost. Each retry gets as much again."""

    def own(wildcards: Wildcards) -> Cost:
        with shown_without_traceback():
            return cost if isinstance(cost, Cost) else cost(wildcards)

    def megabytes(wildcards: Wildcards, attempt: int, threads: int) -> int:
        needed = own(wildcards)
        return attempt * int(_BASE_COST.megabytes + needed.megabytes + threads * needed.megabytes_per_thread)

    def minutes(wildcards: Wildcards, attempt: int) -> int:
        return attempt * int(_BASE_COST.minutes + own(wildcards).minutes)

    return {"mem_mb": megabytes, "runtime": minutes}


@contextmanager
def shown_without_traceback() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")  # Snakemake would print the stack of any exception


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
