"""An output that stands for files whose names only the job knows.

Snakemake would have to own their whole folder, and would delete the user's own files in it.
"""

import logging
from collections.abc import Mapping
from pathlib import Path

from lvqflow.store.atomic import replacing, write_text
from lvqflow.store.keeping import kept_message, set_aside

log = logging.getLogger("lvqflow")
SUFFIX = ".listing"
_WRITTEN = ("figures/*.svg", "figures/*.pdf", "tables/*.tex")


def signature(name: str) -> str:
    """Marks a file as from an earlier run even if its listing is lost. A copy under another name is the user's."""
    return f"lvqflow wrote {name};"


def write_listed(listing: str, contents: Mapping[str, bytes]) -> None:
    """The listing lies in results/work, and the names are relative to results.

    The files of the last listing have been cleared away. So any that is in the way, or outdated, may be the user's.
    """
    results = Path(listing).parents[1]
    for file in [file for pattern in _WRITTEN for file in results.glob(pattern) if file.is_file()]:
        found, new = file.read_bytes(), contents.get(file.relative_to(results).as_posix())
        if found != new and (new is not None or signature(file.stem).encode(errors="replace") in found):
            log.warning(kept_message(file, set_aside(file)))
    for name, content in contents.items():
        with replacing(results / name) as partial:
            partial.write_bytes(content)
    write_text(listing, "\n".join(contents))


def files_in(listing: str) -> list[Path]:
    names = Path(listing).read_text(encoding="utf-8", errors="replace").splitlines()
    return [Path(listing).parents[1] / name for name in names if name.isprintable()]
