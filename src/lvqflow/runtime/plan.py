"""What the Snakefile needs before any job starts: the checked config, and each job's call and resources.

Snakemake misses changes in imported modules, in files that a table lists, and in files with an old time stamp.
It does rerun a job whose `params` differ, so the fingerprints go there.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lvqflow.config.files import default_config_files, read_config
from lvqflow.config.resolve import Config, resolve
from lvqflow.core.component import Component
from lvqflow.core.cost import Cost
from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import digest, library_versions, module_file, source_digest
from lvqflow.core.settings import Settings
from lvqflow.store.atomic import write_text

Wildcards = Any  # Snakemake's
# Snakemake's records of params lie beside this input of the first jobs. If they are lost, it is new, and all reruns.
RECORDS_BEGUN = Path(".snakemake/lvqflow-records-begun")
_BASE_COST = Cost(megabytes=700, minutes=10)
_JOB_RUNNER = "lvqflow.runtime.job"


def load_config(workflow: Any) -> Config:
    with shown_without_traceback():
        for file in workflow.overwrite_configfiles or default_config_files():
            # Snakemake's own reader lets a repeated key pass, and refuses a file of comments alone.
            if read_config(file) and not workflow.overwrite_configfiles:
                workflow.configfile(file)
        config = resolve(workflow.config)
        if workflow.is_main_process and not RECORDS_BEGUN.exists():
            write_text(RECORDS_BEGUN, "")
    # Jobs read these from Snakemake's config. As params they would rerun jobs whose results stay the same.
    workflow.config.update(dask=config.dask.as_config(), plugins=config.plugins)
    return config


def call(job: str, /, content: object = "", **arguments: object) -> Callable[[Wildcards], dict[str, object]]:
    """A rule's one param: the function "module:name" in lvqflow.studies, its arguments, and their fingerprint.

    The function also gets the rule's named inputs and outputs. An argument may be a function of the wildcards.
    So may `content`, a digest of the user's files that the job reads.
    """
    function = f"lvqflow.studies.{job}"
    code = [_module_digest(function.partition(":")[0]), _module_digest(_JOB_RUNNER), library_versions()]

    def param(wildcards: Wildcards) -> dict[str, object]:
        values = {name: _for_job(argument, wildcards) for name, argument in arguments.items()}
        components = [component.fingerprint() for component in _components(list(values.values()))]
        return {
            "function": function,
            "arguments": {name: _plain(value) for name, value in values.items()},
            "fingerprint": digest(code, components, _for_job(content, wildcards)),
        }

    return param


def needs(cost: Cost | Callable[[Wildcards], Cost]) -> dict[str, Callable[[Wildcards, int], int]]:
    """A rule's resources: what every job gets, and its own cost. Each retry gets as much again."""

    def own(wildcards: Wildcards) -> Cost:
        return cost if isinstance(cost, Cost) else cost(wildcards)

    return {
        "mem_mb": lambda wildcards, attempt: attempt * int(_BASE_COST.megabytes + own(wildcards).megabytes),
        "runtime": lambda wildcards, attempt: attempt * int(_BASE_COST.minutes + own(wildcards).minutes),
    }


@contextmanager
def shown_without_traceback() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")  # Snakemake would print the stack of any exception


def _module_digest(name: str) -> str:
    file = module_file(name)
    if file is None:
        raise ValueError(f"There is no module {name}.")
    return source_digest(file)


def _for_job(argument: object, wildcards: Wildcards) -> object:
    return argument(wildcards) if callable(argument) else argument


def _plain(value: object) -> object:
    """Snakemake can compare only plain values. The job makes typed ones of them again."""
    if isinstance(value, Settings):
        return value.as_config()
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value


def _components(value: object) -> Iterator[Component]:
    if isinstance(value, Component):
        yield value
    elif isinstance(value, Settings):
        yield from _components(list(dict(value).values()))
    elif isinstance(value, list):
        for item in value:
            yield from _components(item)
