"""Whether a job's outputs are current. Its receipt tells its recipe, and the content of all that it read and wrote.

Receipts lie among the results, so that they are copied and restored with them. One that is lost or out of place
matches nothing, and so costs a rerun at most.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from lvqflow.core.fingerprint import digest
from lvqflow.store import listing
from lvqflow.store.atomic import write_text
from lvqflow.store.digests import Digests

Contents = Mapping[str, str | None]  # by path, a digest; None if it cannot be read


class Receipt:
    def __init__(self, folder: Path, recipe: str, inputs: Sequence[str], outputs: Sequence[str]) -> None:
        self._inputs, self._outputs = list(map(str, inputs)), list(map(str, outputs))
        self._recipe = digest(recipe, self._inputs, self._outputs)
        self._file = folder / f"{digest(self._outputs[0])}.json"

    def objection(self) -> str:
        """Why the job has to run, or else an empty string."""
        if missing := [path for path in self._outputs if not Path(path).exists()]:
            return f"Missing output files: {', '.join(missing)}"
        stored = self._stored()
        if not stored:
            return "Nothing shows how its output files were made"
        if stored.get("recipe") != self._recipe:
            return "Its settings, data, code or libraries have changed"
        if changed := _differing(self._inputs, stored):
            return f"Changed input files: {', '.join(changed)}"
        if changed := _differing(self._outputs, stored):
            return f"Output files that have changed since it wrote them: {', '.join(changed)}"
        return ""

    def untouched(self) -> dict[str, bool | None]:
        """Whether each output is as the job last wrote it, or None if that is unknown."""
        stored = self._stored()
        return {path: content_of(path) == stored[path] if path in stored else None for path in self._outputs}

    def begin(self) -> Contents:
        """Withdraw the receipt, and note what the job is about to read."""
        self._file.unlink(missing_ok=True)
        return {path: content_of(path) for path in self._inputs}

    def finish(self, inputs: Contents) -> None:
        outputs = {path: content_of(path) for path in self._outputs}
        write_text(self._file, json.dumps({"recipe": self._recipe, **inputs, **outputs}, indent=1))

    def _stored(self) -> Contents:
        try:
            stored = json.loads(self._file.read_bytes())
        except (OSError, ValueError):
            return {}
        return stored if isinstance(stored, dict) else {}


@cache
def result_digests() -> Digests:
    return Digests("the results")


def content_of(path: str) -> str | None:
    """A folder's content is that of its files. Hidden ones, such as Snakemake's time stamp, do not count.

    A listing's content includes that of the files that it names.
    """
    try:
        if Path(path).suffix == listing.SUFFIX:
            return digest([(file.name, result_digests().of(str(file))) for file in listing.files_in(path)])
        if Path(path).is_dir():
            files = sorted(str(file) for file in Path(path).rglob("[!.]*") if not file.is_dir())
            return digest([(file, result_digests().of(file)) for file in files])
        return result_digests().of(path)
    except OSError:
        return None


def _differing(paths: Sequence[str], stored: Contents) -> list[str]:
    return [path for path in paths if content_of(path) != stored.get(path, "")]
