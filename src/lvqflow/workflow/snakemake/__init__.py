"""All that lvqflow asks of Snakemake beyond its documented rule language. The rules call only the functions here.

This file imports no internals, so that it can refuse a Snakemake in which they have moved. These are in use:

dag.py. Snakemake judges jobs by time stamps and by its own records, which copying or restoring a folder defeats. No
setting or plugin interface takes another judge, and `onstart` comes after the choice of jobs.
- `snakemake.workflow.DAG` is replaced by a subclass of `DAG`, and `_prepare_dag` is wrapped to prove that it is used.
- `update_needrun`, `finished`, `_reason`, `Reason`, `forcerules` and `forcefiles` let receipts decide what is due.
- `incomplete_files` passes over our jobs alone. `--rerun-incomplete` would also rerun those of a host workflow.
- `postprocess`, `register_running`, `cleanup_workdir` and `clean` set users' files aside before outputs are deleted.
  No hook runs at those moments. They read `Job`, `Rule`, `is_flagged` and `dag`, and fail by a `WorkflowError`.
- `update_groups`, `group_settings` and `parent_groupids` give a job with a GPU an allocation of its own, and tell an
  allocation of its members. A profile's `groups` can depend neither on resources nor on what is due.
- `resource_settings`, `register_resource`, `execution_settings` and `scheduling_settings` give defaults to the
  supported settings `cores`, `resources`, `force-use-threads`, `max-jobs-per-timespan` and `scheduler-subsample`. In
  the workflow's profile, these would overrule the user's own profile, and reach neither a module nor a cluster's job.
- `touch`, `dryrun`, `local_exec`, `remote_exec`, `is_main_process`, `cores`, `nodes` and `global_resources` tell what
  kind of run this is.

console.py filters the records of `logger` by their `LogEvent`, and reads `output_settings` with its `Quietness`,
`logger_manager` and `main_snakefile`. A logger plugin replaces the console in place of filtering it, so it would have
to print dry runs and cluster jobs itself. It also needs a profile's `logger`, which would overrule the user's own.

dispatch.py raises a `SpawnedJobError`, the one kind that Snakemake prints without a stack. It measures with
`BenchmarkRecord`, `BenchmarkTimer` and `write_benchmark_records`: `benchmark:` would measure Snakemake's own process.

Here, `overwrite_configfiles` and `config_settings` name the config, which Snakemake's reader would misread without a
word. `modifier` tells a module and its prefix, `current_basedir` where the rules lie, and `storage_settings` whether
files are remote. No function gives any of these.
"""

import math
import sys
from importlib import import_module
from importlib.metadata import requires
from pathlib import Path
from typing import Any, NoReturn

import snakemake
from packaging.requirements import Requirement
from snakemake.utils import update_config

from lvqflow.config.files import default_config_files, read_config
from lvqflow.config.resolve import Config, resolve
from lvqflow.workflow.plan import Setup, shown_without_traceback
from lvqflow.workflow.resources import Machine, megabytes_here


def require_supported(workflow: Any) -> None:
    """Before the first rule, whose paths would already go to a storage provider."""
    if not _declared().specifier.contains(snakemake.__version__, prereleases=True):
        refuse_snakemake("it is outside the tested range")
    try:
        for module in ("dag", "dispatch"):
            import_module(f"{__name__}.{module}")
    except ImportError as error:
        if not (error.name or "").startswith("snakemake"):
            raise
        refuse_snakemake(str(error))
    if workflow.storage_settings.default_storage_provider:
        sys.exit(
            "Error: lvqflow's jobs need a shared file system, since they read your data and each other's results in "
            "place. Run without --default-storage-provider and --shared-fs-usage, in a folder that all nodes see."
        )


def take_over_jobs(workflow: Any) -> None:
    """From here on, receipts decide which of lvqflow's jobs are due, and Ctrl-C reaches their processes."""
    from lvqflow.workflow.snakemake import dag, dispatch

    dag.adapt(workflow)
    dispatch.pass_ctrl_c_on()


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


def machine_of(workflow: Any) -> Machine:
    """Only a cluster has a number of nodes. Its memory is unknown here, unless `--resources` gives it."""
    is_cluster = workflow.remote_exec or workflow.nodes is not None
    given = workflow.global_resources.get("mem_mb").value
    usual = math.inf if is_cluster else megabytes_here()
    return Machine(usual if given is None else given, workflow.cores or 1, is_cluster)


def is_main_process(workflow: Any) -> bool:
    """False within a cluster's job."""
    return bool(workflow.is_main_process)


def start_a_process(workflow: Any, setup: Setup) -> None:
    """While a first run is planned, on a core that would else be idle. A later run may have nothing to do."""
    from lvqflow.workflow.snakemake import dispatch

    is_real = not workflow.output_settings.dryrun and workflow.modifier.is_main_snakefile()
    if is_real and workflow.cores > 1 and not machine_of(workflow).is_cluster and not setup.receipts.exists():
        dispatch.expect_jobs(["lvqflow.workflow.classification.registration"], 1)


def run_job(rule: str, input: Any, output: Any, params: Any, log: Any, threads: int, resources: Any) -> None:
    """A rule's `run:`."""
    from lvqflow.workflow.snakemake import dispatch

    dispatch.run_job(rule, input, output, params, log, threads, resources)


def tidy_console(workflow: Any, report: Path, headline: Path) -> None:
    """Print progress, warnings and results in place of Snakemake's account of each job."""
    from lvqflow.workflow.snakemake import console

    console.attach(workflow, Path(str(workflow.current_basedir)).with_name("Snakefile"), report, headline)


def refuse_snakemake(cause: str) -> NoReturn:
    sys.exit(
        f"Error: lvqflow cannot keep its results current with this Snakemake {snakemake.__version__}: {cause}. "
        f"Install one that it was tested with: pip install '{_declared()}'"
    )


def _declared() -> Requirement:
    return next(each for each in map(Requirement, requires("lvqflow") or []) if each.name == "snakemake")
