"""An output that stands for files whose names only the job knows.

Snakemake would have to own their whole folder, and would delete the user's own files in it.
"""

from collections.abc import Mapping
from pathlib import Path

from lvqflow.store.atomic import replacing, write_text

SUFFIX = ".listing"
_WRITTEN = ("figures/*.svg", "figures/*.pdf", "tables/*.tex")


def signature(name: str) -> str:
    """Marks a file as ours even if its listing is lost. A copy under another name is the user's."""
    return f"lvqflow wrote {name};"


def write_listed(listing: str, contents: Mapping[str, bytes]) -> None:
    """The listing lies in results/work, and the names are relative to results. Our earlier files are removed."""
    results = Path(listing).parents[1]
    for pattern in _WRITTEN:
        for file in results.glob(pattern):
            if file.is_file() and signature(file.stem).encode(errors="replace") in file.read_bytes():
                file.unlink()
    for name, content in contents.items():
        with replacing(results / name) as partial:
            partial.write_bytes(content)
    write_text(listing, "\n".join(contents))


def files_in(listing: str) -> list[Path]:
    names = Path(listing).read_text(encoding="utf-8", errors="replace").splitlines()
    return [Path(listing).parents[1] / name for name in names if name.isprintable()]
