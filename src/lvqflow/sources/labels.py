"""What all labelled data sets go through, whether images or numbers: renaming, and the checks of their text."""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping

from lvqflow.core.errors import InputError, suggest
from lvqflow.sources.guards import listed, number_variants, spelling_variants, with_places
from lvqflow.sources.listing import Listing
from lvqflow.sources.records import CALCULATE, UNCALCULATED

MAX_GROUPS = 100
_FAILED_FORMULAS = {"#N/A", "#NV", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!"}
_UNKNOWN = {"NA", "N/A", "n/a", "NaN", "nan", "<NA>", "NULL", "null", "?"}
NO_SUBJECTS = (
    "This set names no subjects, so each sample counts as one, together with its copies. "
    "If one subject gave several, say which: else the scores may be too high."
)


def apply_renaming(listing: Listing, rename: Mapping[str, str | None], source: str) -> None:
    """Each label is looked up once, so two can be swapped. None drops its rows."""
    if not rename:
        return
    new_names = {_as_in_a_cell(old): new and _as_in_a_cell(new) for old, new in rename.items()}
    counts = Counter(_as_in_a_cell(entry.label) for entry in listing.entries)
    for old, new in new_names.items():
        if old not in counts:
            advice = suggest(old, sorted(counts))
            listing.problems.append(f"{source}: `rename` names the label {old!r}, which no row has. {advice}")
        elif new is None:
            listing.notes.append(f"The label {old!r} is left out by `rename`, with its {counts[old]} row(s).")
    kept = []
    for entry in listing.entries:
        label = new_names.get(_as_in_a_cell(entry.label), entry.label)
        if label is not None:
            entry.label = label
            kept.append(entry)
    if not kept:
        raise InputError(f"{source}: `rename` leaves out every row. Keep at least two labels.")
    listing.entries = kept


def _as_in_a_cell(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def check_text(listing: Listing, rename: Mapping[str, str | None], source: str) -> None:
    """Add the notes and problems that follow from the subjects, labels and groups."""
    entries = listing.entries
    if listing.has_subjects:
        listing.problems += spelling_variants("subject", ((entry.subject, entry.place) for entry in entries))
        _join_number_variants(listing)
    else:
        listing.notes.append(NO_SUBJECTS)
    listing.problems += spelling_variants("label", ((entry.label, entry.place) for entry in entries))
    listing.problems += _doubtful_names(listing, meant={_as_in_a_cell(new) for new in rename.values() if new})
    for column in entries[0].groups if entries else ():
        count = len({entry.groups[column] for entry in entries})
        if count > MAX_GROUPS:
            listing.problems.append(
                f"{source}: the column {column!r} has {count} different values, past a breakdown's limit of "
                f"{MAX_GROUPS}. Put them into groups, such as 20-29."
            )
        else:
            listing.problems += spelling_variants(column, ((entry.groups[column], entry.place) for entry in entries))


def _join_number_variants(listing: Listing) -> None:
    """If they are two subjects after all, keeping them on one side does no harm."""
    alike = number_variants((entry.subject, entry.place) for entry in listing.entries)
    first_spelling = {subject: next(iter(variants)) for variants in alike for subject in variants}
    for entry in listing.entries:
        entry.subject = first_spelling.get(entry.subject, entry.subject)
    listing.notes += listed("Subjects that differ only in zeros, and count as one", list(map(with_places, alike)))


def _doubtful_names(listing: Listing, meant: set[str]) -> Iterator[str]:
    """A label that `rename` gives is meant."""
    labels = {entry.label: entry.place for entry in reversed(listing.entries) if entry.label not in meant}
    subjects = {entry.subject: entry.place for entry in reversed(listing.entries) if listing.has_subjects}
    for name, place in [*labels.items(), *subjects.items()]:
        if name == UNCALCULATED:
            yield f"{place}: it has a formula without a value. {CALCULATE}"
    for subject in sorted(_FAILED_FORMULAS & subjects.keys()):
        yield f"{subjects[subject]}: the subject {subject!r} is a formula that failed. Fill it in, or remove the row."
    for label in sorted((_FAILED_FORMULAS | _UNKNOWN) & labels.keys()):
        quoted = json.dumps(label)
        yield (
            f"{labels[label]}: the label {label!r} seems to mean unknown. To leave such rows out, set "
            f"`rename: {{{quoted}: null}}` for the data set. If it is a class, set `rename: {{{quoted}: {quoted}}}`."
        )
    for variants in number_variants(reversed(labels.items())):
        first, second, *_ = map(json.dumps, variants)
        yield (
            f"The labels {with_places(variants)} differ only in zeros. If they are one class, set "
            f"`rename: {{{second}: {first}}}` for the data set. If not, set `rename: {{{second}: {second}}}`."
        )
