"""Listing the files of a data set."""

import os
import re
from pathlib import Path

from lvqflow.core.errors import InputError
from lvqflow.sources.listing import Entry
from lvqflow.sources.text_files import MAX_ROWS

_LITTER = (
    r"\..*|__MACOSX|Icon\r|Network Trash Folder|Temporary Items|lost\+found",  # macOS and Linux
    r"(eh)?Thumbs(_vista)?\.db|desktop\.ini|\$RECYCLE\.BIN|RECYCLER|System Volume Information|~\$.*",  # Windows
    r"@eaDir|@Recycle|@Recently-Snapshot|#recycle|#snapshot|~snapshot|.*@Syno(EAStream|Resource)",  # file servers
    r".*[:\uf03a](Zone\.Identifier|encryptable|com\.(apple|dropbox)\..*|AFP_\w+|\$DATA)",  # NTFS's further streams
)
_SYSTEM_FILES = re.compile("|".join(_LITTER), re.DOTALL | re.I)
NOT_AN_IMAGE = re.compile(
    r"(readme.*|licen[cs]e.*|.*\.(txt|md|csv|tsv|json|xml|ya?ml|zip|pdf|html?|docx?|xlsx?|xmp|aae))", re.I
)


def files_under(root: Path) -> list[Path]:
    """All files, in natural order and without those that systems and file servers scatter."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder. Paths in the config are relative to the working directory.")

    def fail(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. Check its permissions.")

    files = []
    for folder, subfolders, names in os.walk(root, onerror=fail, followlinks=True):
        above = {parent.resolve() for parent in Path(folder, "x").parents}  # a link to one of these is a loop
        subfolders[:] = [
            n for n in subfolders if not _SYSTEM_FILES.fullmatch(n) and Path(folder, n).resolve() not in above
        ]
        files += [Path(folder, name) for name in names if not _SYSTEM_FILES.fullmatch(name)]
        if len(files) > MAX_ROWS:
            raise InputError(f"{root} holds more than the limit of {MAX_ROWS:,} files. Name a smaller folder.")
    return sorted(files, key=_natural_order)


def _natural_order(file: Path) -> tuple[str, Path]:
    """With numbers padded, so that 2 comes before 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), file.as_posix()), file


def entry_at(file: Path, root: Path, subject: str, label: str) -> Entry:
    return Entry(file.relative_to(root).as_posix(), str(file), subject, label, str(file))
