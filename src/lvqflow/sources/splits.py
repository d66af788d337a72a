"""A data set's own split into training and test rows."""

import re
from collections import defaultdict

from lvqflow.core.errors import suggest
from lvqflow.core.samples import TEST, TRAIN, VALIDATION
from lvqflow.sources.listing import Entry, Listing

_SPELLINGS = {
    TRAIN: re.compile(r"train(ing)?([ _-]?set)?", re.I),
    VALIDATION: re.compile(r"(val|valid|validation|dev)([ _-]?set)?", re.I),
    TEST: re.compile(r"test(ing)?([ _-]?set)?", re.I),
}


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
    for subject, by_split in first_entries.items():
        if TRAIN in by_split and TEST in by_split:
            problems.append(
                f"The subject {subject!r} is on both sides of the split: in train ({by_split[TRAIN].place}) and in "
                f"test ({by_split[TEST].place}). That inflates the scores. Keep each subject on one side."
            )
    return problems
