"""An output that stands for files whose names only the job knows.

Snakemake would have to own their whole folder, and would delete the user's own files in it.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from lvqflow.store.atomic import replacing, write_text

SUFFIX = ".listing"
_FOLDERS = ("figures", "tables")


def write_listed(listing: str, contents: Mapping[str, bytes]) -> None:
    """The listing lies in results/work, and the names are relative to results."""
    for name, content in contents.items():
        with replacing(Path(listing).parents[1] / name) as partial:
            partial.write_bytes(content)
    write_text(listing, "\n".join(contents))


def files_in(listing: str) -> list[Path]:
    """A damaged listing can name no file outside the folders that listings are for."""
    names = map(Path, Path(listing).read_text(encoding="utf-8", errors="replace").splitlines())
    return [Path(listing).parents[1] / name for name in names if str(name.parent) in _FOLDERS]


def remove_listed(outputs: Mapping[str, str | list[str]], untouched: Mapping[str, bool | None]) -> str:
    """For a rule's `rescue`: the files go when Snakemake deletes their listing."""
    with suppress(OSError):
        for file in files_in(str(outputs["listing"])):
            file.unlink(missing_ok=True)
    return ""
