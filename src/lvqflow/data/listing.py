"""A data set as its layout finds it, with its own split and all that is wrong with it."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import xxhash

from lvqflow.core.errors import InputError, suggest
from lvqflow.core.fingerprint import digest
from lvqflow.core.objects import COLOUR, SHAPE, ViewRows, Views
from lvqflow.core.samples import TEST, TRAIN, VALIDATION, Placement, Rows, Samples, tested_side

_ALWAYS_ALLOWED_LENGTH, _MOST_CHARACTERS = 300, 10_000_000
_SPELLINGS = {
    TRAIN: re.compile(r"train(ing)?([ _-]?set)?", re.I),
    VALIDATION: re.compile(r"(val|valid|validation|dev)([ _-]?set)?", re.I),
    TEST: re.compile(r"test(ing)?([ _-]?set)?", re.I),
}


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
    placed: Placement | None = None  # by the user's corrections


@dataclass
class Listing:
    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # for the report
    problems: list[str] = field(default_factory=list)  # these stop the run
    has_subjects: bool = True
    unused: list[str] = field(default_factory=list)  # notes on columns, which a breakdown changes
    excluded: int = 0  # by the user's corrections

    def rows(self) -> Rows:
        entries, places = self.entries, [entry.place for entry in self.entries]
        splits, columns = [entry.split for entry in entries], entries[0].groups if entries else {}
        return Rows(
            path=_texts("path or id", [entry.path for entry in entries], places),
            subject=_texts("subject", [entry.subject for entry in entries], places),
            label=_texts("label", [entry.label for entry in entries], places),
            split=_texts("split", splits, places) if any(splits) else None,
            groups={column: _texts(column, [entry.groups[column] for entry in entries], places) for column in columns},
            has_subjects=self.has_subjects,
        )

    def content(self) -> str:
        """A digest of the table and of every file, but for the breakdown."""
        hasher = xxhash.xxh3_128()
        for entry in self.entries:
            hasher.update(repr([value for name, value in vars(entry).items() if name != "groups"]).encode())
        return digest(hasher.hexdigest(), self.notes, self.has_subjects)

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
            placed={entry.path: entry.placed for entry in self.entries if entry.placed},
            excluded=self.excluded,
        )


@dataclass
class ViewEntry:
    path: str
    file: str
    object: str
    place: str
    digest: str = ""
    mask: str = ""
    mask_digest: str = ""


@dataclass
class ObjectSet:
    views: list[ViewEntry] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)  # sorted
    targets: dict[str, list[int]] = field(default_factory=dict)  # per object, one per category
    training: dict[str, bool] = field(default_factory=dict)  # per object
    split_is_drawn: bool = False
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def content(self) -> str:
        """A digest of the tables and of every file."""
        views = [(view.path, view.file, view.object, view.digest, view.mask, view.mask_digest) for view in self.views]
        return digest(views, self.categories, self.targets, self.training, self.notes)

    def as_views(self, colours: Collection[str]) -> Views:
        """Once it is checked. Every category but the colours counts as shape."""
        rows = ViewRows(
            path=np.array([view.path for view in self.views]),
            object=_texts("object", [view.object for view in self.views], [view.place for view in self.views]),
            training=np.array([self.training[view.object] for view in self.views]),
            T=np.array([self.targets[view.object] for view in self.views], np.int8),
            categories=self.categories,
            groups=[COLOUR if category in colours else SHAPE for category in self.categories],
            notes=self.notes,
        )
        files = [(view.file, view.digest, view.mask, view.mask_digest) for view in self.views]
        return Views(rows, *(np.array(column) for column in zip(*files, strict=True)))


def _texts(what: str, texts: list[str], places: list[str]) -> np.ndarray:
    """In an array, each takes the room of the longest."""
    limit = max(_ALWAYS_ALLOWED_LENGTH, _MOST_CHARACTERS // max(len(texts), 1))
    if max(map(len, texts), default=0) > limit:
        text, place = next(pair for pair in zip(texts, places, strict=True) if len(pair[0]) > limit)
        raise InputError(
            f"{place}: the {what} has {len(text):,} characters, past the limit of {limit:,} for {len(texts):,} rows. "
            "Shorten it, or check the quotation marks."
        )
    return np.array(texts)


def split_named(text: str) -> str:
    """The split that a cell or a folder's name stands for, or else an empty string."""
    for split, spellings in _SPELLINGS.items():
        if spellings.fullmatch(text.strip()):
            return split
    return ""


def split_problems(listing: Listing) -> list[str]:
    """They matter only to a protocol that follows the split."""
    if not any(entry.split for entry in listing.entries):
        return []
    problems = []
    first_entries: dict[str, dict[str, Entry]] = defaultdict(dict)  # by subject and split
    for entry in listing.entries:
        if entry.split not in _SPELLINGS:
            problems.append(f"{entry.place}: the split is {entry.split!r}. {suggest(entry.split, _SPELLINGS)}")
        elif listing.has_subjects:
            first_entries[entry.subject].setdefault(entry.split, entry)
    tested = tested_side({entry.split for entry in listing.entries})
    for subject, by_split in first_entries.items():
        if TRAIN in by_split and tested in by_split:
            problems.append(
                f"The subject {subject!r} is on both sides of the split: in train ({by_split[TRAIN].place}) and in "
                f"{tested} ({by_split[tested].place}). That inflates the scores. Keep each subject on one side."
            )
    return problems
