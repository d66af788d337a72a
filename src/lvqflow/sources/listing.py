"""A data set as its reader finds it, with all that is wrong with it."""

from dataclasses import dataclass, field

import numpy as np

from lvqflow.core.fingerprint import digest
from lvqflow.core.samples import Rows, Samples


@dataclass
class Entry:
    path: str  # as results show it: relative to the table or the data set's folder
    file: str  # relative to the working directory; empty if a table holds the sample itself
    subject: str
    label: str
    place: str  # where to look, in a message
    eyes: list[float] | None = None  # left x, left y, right x, right y
    digest: str = ""
    split: str = ""
    groups: dict[str, str] = field(default_factory=dict)  # its cells in the columns of the breakdown
    position: int = 0  # among the rows of the table that holds it


@dataclass
class Listing:
    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # for the report
    problems: list[str] = field(default_factory=list)  # these stop the run
    has_subjects: bool = True

    def rows(self) -> Rows:
        splits = [entry.split for entry in self.entries]
        columns = self.entries[0].groups if self.entries else {}
        return Rows(
            path=np.array([entry.path for entry in self.entries]),
            subject=np.array([entry.subject for entry in self.entries]),
            label=np.array([entry.label for entry in self.entries]),
            split=np.array(splits) if any(splits) else None,
            groups={column: np.array([entry.groups[column] for entry in self.entries]) for column in columns},
            has_subjects=self.has_subjects,
        )

    def content(self) -> str:
        """A digest of the table and of every file."""
        return digest([list(vars(entry).values()) for entry in self.entries], self.notes)

    def samples(self, pixels: np.ndarray | None = None) -> Samples:
        """Once it is checked, so that all entries have eyes or none."""
        eyes = [entry.eyes for entry in self.entries if entry.eyes]
        return Samples(
            self.rows(),
            file=np.array([entry.file for entry in self.entries]),
            digest=np.array([entry.digest for entry in self.entries]),
            eyes=np.array(eyes) if eyes else None,
            notes=self.notes,
            pixels=pixels,
        )
