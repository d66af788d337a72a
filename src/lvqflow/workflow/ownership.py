"""What may be removed from a folder of results: what a receipt shows to be ours and unchanged, and internal files.

Anything else at the path of an output is the user's. A job's start sets it aside, and deleting all output leaves it.
"""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lvqflow.core.progress import progress_file
from lvqflow.storage.atomic import remove_partials
from lvqflow.storage.digests import CACHE_FOLDER
from lvqflow.storage.keeping import TAUGHT, are_alike, holds_lessons, kept_message, outdated, set_aside, twin_of
from lvqflow.workflow.plan import Setup
from lvqflow.workflow.receipts import Written, all_written, content_of, listed_by


class JobFiles(NamedTuple):
    outputs: list[Path]
    internal: set[Path]  # those of them that lie in a folder `work`
    log: str
    receipt: Path


def usage_file(log: str) -> Path:
    return Path(log).with_suffix(".benchmark.tsv")


class ResultsFolder:
    def __init__(self, setup: Setup) -> None:
        self._setup, self._report = setup, setup.results / "report.html"
        self._kept: list[tuple[Path, Path]] = []  # a path, and where this run has put what lay there
        self._messages: list[str] = []

    def outdate_report(self) -> None:
        """Any job outdates it. A run that fails, or stops at an earlier target, must not leave it looking current."""
        waiting = outdated(self._report)
        if waiting.exists() and not self._is_ours(waiting, written_as=self._report):
            self._keep(waiting)
        if self._is_ours(self._report):
            self._report.replace(waiting)
        elif self._report.exists():
            self._keep(self._report)

    def make_way(self, job: JobFiles) -> None:
        """Before Snakemake deletes the job's outputs and its log."""
        for file, is_ours in self._listed(job.outputs).items():
            if is_ours:
                file.unlink()
            else:
                self._keep(file)
        for path in job.outputs:
            if path not in job.internal and path.exists() and not self._is_ours(path):
                self._keep(path)
        if Path(job.log).exists() and not usage_file(job.log).exists():
            self._keep(Path(job.log))

    def settle(self) -> list[str]:
        """Drop what was kept but has come out the same again, and tell of the rest."""
        for path, kept in self._kept:
            if are_alike(path, kept) and not kept.is_symlink():
                _remove(kept)
            else:
                self._messages.append(kept_message(path, kept))
        return self._messages

    def clean(self, jobs: Sequence[JobFiles], dryrun: bool) -> Iterator[str]:
        """If the report is among their outputs, then also what earlier configs have left, and the cache."""
        outputs = [path for job in jobs for path in job.outputs]
        internal = {path for job in jobs for path in job.internal}
        logs, records = [job.log for job in jobs], [job.receipt for job in jobs]
        if is_all := self._report in outputs:
            outputs += [Path(path) for written in self._written for path in written.outputs]
            logs += [written.log for written in self._written if written.log]
            records += [written.receipt for written in self._written]
        ours = {path: path in internal or self._is_ours(path) for path in outputs} | self._listed(outputs)
        for log in logs:
            ours |= dict.fromkeys([Path(log), progress_file(log), usage_file(log)], usage_file(log).exists())
        if is_all:
            ours[outdated(self._report)] = self._is_ours(outdated(self._report), written_as=self._report)
            ours[CACHE_FOLDER] = not CACHE_FOLDER.is_symlink()  # a link is the user's, and so may be what it leads to
        ours |= dict.fromkeys(records, True)  # last, so that an interrupted deletion can go on

        for path in filter(Path.exists, ours):
            if not ours[path]:
                yield f"Leaving {path}, which is not known to be as the workflow wrote it."
            elif not os.access(path, os.W_OK):
                yield f"Leaving {path}, which is write-protected."
            else:
                yield f"Would delete {path}" if dryrun else f"Deleting {path}"
                if not dryrun:
                    _remove(path)
        if not dryrun:
            _remove_remains(ours)

    @cached_property
    def _written(self) -> list[Written]:
        return list(all_written(self._setup.receipts))

    @cached_property
    def _contents(self) -> set[tuple[Path, str]]:
        return {(Path(path), content) for each in self._written for path, content in each.outputs.items() if content}

    def _is_ours(self, path: Path, written_as: Path | None = None) -> bool:
        if not path.exists():
            return False
        return (written_as or path, content_of(str(path))) in self._contents and not holds_lessons(path)

    def _listed(self, outputs: Iterable[Path]) -> dict[Path, bool]:
        """The files that listings stand for, and whether each is ours. A listing's content includes theirs."""
        found = dict[Path, bool]()
        for output in outputs:
            if files := list(filter(Path.is_file, listed_by(str(output)))):
                are_all_ours = self._is_ours(output)
                found |= {file: are_all_ours or self._is_ours(file) for file in files}
        return found

    def _keep(self, path: Path) -> None:
        if holds_lessons(path) or twin_of(path, TAUGHT):
            self._messages.append(
                f"{path} was taught. It is rebuilt, and the lessons are in {set_aside(path, TAUGHT)}."
            )
        else:
            self._kept.append((path, set_aside(path)))


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink()


def _remove_remains(paths: Iterable[Path]) -> None:
    """What killed jobs had half written, and the folders that are empty."""
    folders = set[Path]()
    for path in paths:
        remove_partials(path)
        folders.update(path.parents)
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()
