"""Whether a job's outputs are current. Its receipt tells its recipe, and the content of all that it read and wrote.

Receipts lie among the results, so that they are copied and restored with them. One that is lost or out of place
matches nothing, and so costs a rerun at most.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from lvqflow.core.fingerprint import digest
from lvqflow.storage.atomic import write_text
from lvqflow.storage.digests import Digests
from lvqflow.storage.keeping import LISTING_SUFFIX, files_in, holds_lessons

Contents = Mapping[str, str | None]  # by path, a digest; None if it cannot be read


class Receipt:
    def __init__(self, folder: Path, recipe: str, inputs: Sequence[str], outputs: Sequence[str]) -> None:
        self._inputs, self._outputs = list(map(str, inputs)), list(map(str, outputs))
        self._recipe = digest(recipe, self._inputs, self._outputs)
        self.file = folder / f"{digest(self._outputs[0])}.json"

    def objection(self) -> str:
        """Why the job has to run, or else an empty string."""
        if missing := [path for path in self._outputs if not Path(path).exists()]:
            return f"Missing output files: {', '.join(missing)}"
        stored = _read(self.file)
        if not stored.get("recipe"):
            return "Nothing shows how its output files were made"
        if stored["recipe"] != self._recipe:
            return "Its settings, data, code or libraries have changed"
        if changed := _differing(self._inputs, stored):
            return f"Changed input files: {', '.join(changed)}"
        if changed := _differing(self._outputs, stored):
            return f"Output files that have changed since it wrote them: {', '.join(changed)}"
        return ""

    def begin(self) -> Contents:
        """Withdraw the receipt, but for its record of what was written, and note what the job is about to read."""
        if stored := _read(self.file):
            write_text(self.file, json.dumps({**stored, "recipe": None}, indent=1))
        return {path: content_of(path) for path in self._inputs}

    def finish(self, inputs: Contents, log: str, is_current: bool = True) -> None:
        outputs = {path: content_of(path) for path in self._outputs}
        outputs |= {str(file): content_of(str(file)) for path in self._outputs for file in listed_by(path)}
        # A lesson can arrive between the job's end and these digests. So look for one after them.
        is_current = is_current and not any(holds_lessons(Path(path)) for path in self._outputs)
        head = {"recipe": self._recipe if is_current else None, "log": log}
        write_text(self.file, json.dumps({**head, **inputs, **outputs}, indent=1))


class Written(NamedTuple):
    """What one job wrote, by its receipt."""

    receipt: Path
    outputs: Contents
    log: str | None


def all_written(folder: Path) -> Iterator[Written]:
    """Also by jobs that the config has ceased to have. A receipt is named after its first output."""
    for file in sorted(folder.glob("*.json")):
        stored = _read(file)
        paths = dropwhile(lambda path: digest(path) != file.stem, stored)  # noqa: B023 - used up at once
        yield Written(file, {path: stored[path] for path in paths}, stored.get("log"))


def listed_by(output: str) -> list[Path]:
    """The further files that an output stands for."""
    return files_in(output) if Path(output).suffix == LISTING_SUFFIX and Path(output).is_file() else []


@cache
def result_digests() -> Digests:
    return Digests("the results")


def content_of(path: str) -> str | None:
    """A folder's content is that of its files. Hidden ones, such as Snakemake's time stamp, do not count.

    A listing's content includes that of the files that it names.
    """
    try:
        if Path(path).suffix == LISTING_SUFFIX:
            return digest([(file.name, result_digests().of(str(file))) for file in files_in(path)])
        if Path(path).is_dir():
            files = sorted(str(file) for file in Path(path).rglob("[!.]*") if not file.is_dir())
            return digest([(file, result_digests().of(file)) for file in files])
        return result_digests().of(path)
    except OSError:
        return None


def _differing(paths: Sequence[str], stored: Contents) -> list[str]:
    return [path for path in paths if content_of(path) != stored.get(path, "")]


def _read(file: Path) -> Contents:
    try:
        stored = json.loads(file.read_bytes())
    except (OSError, ValueError):
        return {}
    return stored if isinstance(stored, dict) else {}
