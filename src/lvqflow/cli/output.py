"""Writing answers as they come: as TSV, CSV or JSON, to the standard output or into a file."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np

from lvqflow.core.errors import InputError
from lvqflow.data.files import is_file
from lvqflow.inference.inputs import Row
from lvqflow.storage.atomic import replacing
from lvqflow.storage.tsv import table_lines

_SEPARATORS = {"tsv": "\t", "csv": ","}
_SUFFIXES = {".json": "json", ".csv": "csv", ".tsv": "tsv", ".txt": "tsv", "": "tsv"}
_ONLY_IN_JSON = ("scores", "margins", "isolated", "deciding_colours", "features")


@dataclass(frozen=True)
class Output:
    file: Path | None
    format: str

    @classmethod
    def checked(cls, file: Path | None, format: str | None, inputs: Sequence[str]) -> "Output":
        """Without a format, the file's suffix tells it."""
        if file is None:
            return cls(None, format or "tsv")
        if is_file(file) and any(is_file(each) and file.samefile(each) for each in inputs):
            raise InputError(f"{file} is also an input, and would be overwritten. Name another file.")
        if not format and file.suffix.lower() not in _SUFFIXES:
            raise InputError(f"lvqflow does not write {file.suffix} files. Let the name end in .csv, .tsv or .json.")
        return cls(file, format or _SUFFIXES[file.suffix.lower()])

    def write(self, pieces: Iterable[Sequence[Row]], columns: Sequence[str] | None = None) -> None:
        """By default the columns are those of the first row. A file appears whole or not at all."""
        texts = _json(pieces) if self.format == "json" else _table(pieces, columns, _SEPARATORS[self.format])
        encoded = (text.encode(errors="surrogateescape") for text in texts)  # a file's name need not be UTF-8
        if self.file is None:
            for text in encoded:
                click.echo(text, nl=False)
            return
        with replacing(self.file) as partial, partial.open("wb") as file:
            file.writelines(encoded)


def _json(pieces: Iterable[Sequence[Row]]) -> Iterator[str]:
    opening, encode = "[\n", json.JSONEncoder(default=np.ndarray.tolist).encode
    for rows in pieces:
        yield opening + ",\n".join(map(encode, rows))
        opening = ",\n"
    yield "\n]\n"


def _table(pieces: Iterable[Sequence[Row]], columns: Sequence[str] | None, separator: str) -> Iterator[str]:
    """The header waits for the first row, so that a model that cannot answer prints nothing."""
    shown = None
    for rows in pieces:
        header = []
        if shown is None:
            shown = [column for column in columns if column not in _ONLY_IN_JSON] if columns else list(rows[0])
            header = [shown]
        lines = ([", ".join(v) if isinstance(v, list) else v for v in map(row.get, shown)] for row in rows)
        yield table_lines([*header, *lines], separator)
