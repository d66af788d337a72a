"""Listing the files of a data set, and reading text files line by line."""

import logging
import math
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lvqflow.core.errors import InputError
from lvqflow.data.listing import Entry

MAX_ROWS = 500_000
MOST_TITLE_LINES = 50
SAVE_AS_UTF_8 = 'Save the table as "CSV UTF-8".'
_UTF_8 = "utf-8"
_MOST_BYTES_IN_ANY_ENCODING = 50_000_000  # finding the encoding holds the whole file in memory

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # our own error names the file and the row
_LITTER = (
    r"\..*|__MACOSX|Icon\r|Network Trash Folder|Temporary Items|lost\+found",  # macOS and Linux
    r"(eh)?Thumbs(_vista)?\.db|desktop\.ini|\$RECYCLE\.BIN|RECYCLER|System Volume Information|~\$.*",  # Windows
    r"@eaDir|@Recycle|@Recently-Snapshot|#recycle|#snapshot|~snapshot|.*@Syno(EAStream|Resource)",  # file servers
    r".*[:\uf03a](Zone\.Identifier|encryptable|com\.(apple|dropbox)\..*|AFP_\w+|\$DATA)",  # NTFS's further streams
)
_SYSTEM_FILES = re.compile("|".join(_LITTER), re.DOTALL | re.I)
VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi"),
    *(".mpg", ".mpeg", ".ts", ".mts", ".m2ts", ".wmv", ".ogv", ".flv"),
)
NOT_AN_IMAGE = re.compile(
    r"(readme.*|licen[cs]e.*|.*\.(txt|md|csv|tsv|json|xml|ya?ml|zip|pdf|html?|docx?|xlsx?|xmp|aae))", re.I
)


class Limits(NamedTuple):
    """Of a table's file."""

    bytes: float
    rows: float = MAX_ROWS


OF_A_LIST, OF_FEATURES, UNLIMITED = Limits(100_000_000), Limits(1_000_000_000), Limits(math.inf, math.inf)


def is_file(path: Path | str) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 - it also takes a name that is too long to be a file's


def require_file(file: Path) -> None:
    if not is_file(file):
        raise InputError(f"{file} is not a file. Paths in the config are relative to the working directory.")


def require_within(file: Path, limits: Limits) -> None:
    require_file(file)
    if file.stat().st_size > limits.bytes:
        raise InputError(f"{file} is larger than the limit of {limits.bytes // 10**6} MB. Split the data set.")


def require_few_rows(file: Path, count: int, limits: Limits) -> None:
    if count > limits.rows:
        raise InputError(f"{file} has more rows than the limit of {limits.rows:,}. Split the data set.")


def text_lines(file: Path, notes: list[str]) -> Iterator[str]:
    """An encoding that the file does not declare is a guess, so `notes` is told of it, once."""
    count = 0
    try:
        encoding = _encoding(file)
        is_guess = not encoding.startswith("utf")
        with file.open(encoding=encoding) as text:
            for count, line in enumerate(text, 1):  # noqa: B007 - the error names it
                if is_guess and not line.isascii():
                    example, is_guess = line.strip()[:80], False
                    note = f'{file} is read as {encoding}, as in {example!r}. If that is wrong, save it as "CSV UTF-8".'
                    notes += [note] * (note not in notes)
                yield line.removeprefix("\N{BYTE ORDER MARK}")
    except UnicodeDecodeError as error:
        row = count + error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{file}, row {row}: this is not {error.encoding} text. {SAVE_AS_UTF_8}") from error
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check its permissions.") from error


def _encoding(file: Path) -> str:
    """Detectors that go by statistics misread short tables, and even some UTF-8. This one takes the first that fits."""
    from bs4.dammit import UnicodeDammit

    if file.stat().st_size > _MOST_BYTES_IN_ANY_ENCODING:
        return _UTF_8
    return UnicodeDammit(file.read_bytes(), user_encodings=[_UTF_8, "windows-1252"]).original_encoding or _UTF_8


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
    return sorted(files, key=natural_order)


def images_under(root: Path) -> list[Path]:
    """Those of `files_under` that may be images."""
    return [file for file in files_under(root) if not NOT_AN_IMAGE.fullmatch(file.name)]


def natural_order(file: Path) -> tuple[str, Path]:
    """With numbers padded, so that 2 comes before 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), file.as_posix()), file


def entry_at(file: Path, root: Path, subject: str, label: str) -> Entry:
    return Entry(file.relative_to(root).as_posix(), str(file), subject, label, str(file))
