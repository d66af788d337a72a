"""`lvqflow init` and `lvqflow run`: the packaged workflow, in a folder of the user's."""

import os
import re
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from lvqflow.config.files import WORKFLOW_ROOT, read_config
from lvqflow.core.errors import InputError
from lvqflow.storage.atomic import write_text

_EXAMPLES = "config/examples"
_PRACTICE_TABLE = "tumours.csv"


def write_starter(directory: Path, example: str) -> Path:
    config = directory / "config.yaml"
    if config.exists():
        raise InputError(f"{config} exists already, and is left as it is. Name another folder.")
    text = (WORKFLOW_ROOT / _EXAMPLES / f"{example}.yaml").read_text(encoding="utf-8")
    for companion in ["profiles/slurm/config.yaml", *re.findall(rf"{_EXAMPLES}/\w+\.csv", text)]:
        if not (directory / companion).exists():
            write_text(directory / companion, (WORKFLOW_ROOT / companion).read_text(encoding="utf-8"))
    if _PRACTICE_TABLE in text and not (directory / _PRACTICE_TABLE).exists():
        write_text(directory / _PRACTICE_TABLE, _practice_table())
    write_text(config, text)
    return config


def _practice_table() -> str:
    from sklearn.datasets import load_breast_cancer

    tumours = load_breast_cancer(as_frame=True)
    tumours.data.insert(0, "label", tumours.target_names[tumours.target])
    return str(tumours.data.to_csv(index=False, lineterminator="\n"))


def run_snakemake(options: Sequence[str]) -> None:
    """Become Snakemake, so that signals and the exit code are its own."""
    for option, value in pairwise(options):
        if option in ("--configfile", "--configfiles"):
            read_config(_packaged(value))  # Snakemake would not say where the YAML is wrong
    _provide_a_cache_folder()
    snakefile = f"--snakefile={WORKFLOW_ROOT / 'Snakefile'}"
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", snakefile, *map(_packaged, options)])


def _provide_a_cache_folder() -> None:
    """Snakemake does not start without one, and a container's home is often read-only."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111 - never raises
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        os.environ["XDG_CACHE_HOME"] = tempfile.mkdtemp(prefix="lvqflow-")


def _packaged(option: str) -> str:
    """The configs and the profile that the manual names work in any folder."""
    ours = option in ("config/tiny.yaml", "config/paper.yaml", "profiles/slurm") and not Path(option).exists()
    return str(WORKFLOW_ROOT / option) if ours else option
