"""Refusing a Snakemake or a storage that lvqflow cannot work with. It imports no internals, which may have moved."""

import sys
from importlib import import_module
from importlib.metadata import requires
from typing import Any, NoReturn

import snakemake
from packaging.requirements import Requirement


def check_snakemake() -> None:
    if not _declared().specifier.contains(snakemake.__version__, prereleases=True):
        refuse_snakemake("it is outside the tested range")
    try:
        for module in ("dag", "dispatch"):
            import_module(f"lvqflow.runtime.{module}")
    except ImportError as error:
        if not (error.name or "").startswith("snakemake"):
            raise
        refuse_snakemake(str(error))


def check_storage(workflow: Any) -> None:
    """Before the first rule, whose paths would already go to the provider."""
    if workflow.storage_settings.default_storage_provider:
        sys.exit(
            "Error: lvqflow's jobs need a shared file system, since they read your data and each other's results in "
            "place. Run without --default-storage-provider and --shared-fs-usage, in a folder that all nodes see."
        )


def refuse_snakemake(cause: str) -> NoReturn:
    sys.exit(
        f"Error: lvqflow cannot keep its results current with this Snakemake {snakemake.__version__}: {cause}. "
        f"Install one that it was tested with: pip install '{_declared()}'"
    )


def _declared() -> Requirement:
    return next(each for each in map(Requirement, requires("lvqflow") or []) if each.name == "snakemake")
