"""What all labelled data sets go through, whether images or numbers: renaming, and the checks of their text."""

import unicodedata
from collections import Counter
from collections.abc import Mapping

from lvqflow.core.errors import InputError, suggest
from lvqflow.sources.guards import listed, number_variants, spelling_variants
from lvqflow.sources.listing import Listing

MAX_GROUPS = 100
_FAILED_FORMULAS = {"#N/A", "#NV", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!"}
NO_SUBJECTS = (
    "This set has no subjects, so no split can keep them apart. "
    "One subject may be both trained and tested on, which inflates every score."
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


def check_text(listing: Listing, source: str) -> None:
    """Add the notes and problems that follow from the subjects, labels and groups."""
    entries = listing.entries
    if listing.has_subjects:
        listing.problems += spelling_variants("subject", ((entry.subject, entry.place) for entry in entries))
        listing.notes += number_variants("subject", ((entry.subject, entry.place) for entry in entries))
    else:
        listing.notes.append(NO_SUBJECTS)
    listing.problems += spelling_variants("label", ((entry.label, entry.place) for entry in entries))
    listing.notes += number_variants("label", ((entry.label, entry.place) for entry in entries))
    failed = [entry.place for entry in entries if {entry.label, entry.subject} & _FAILED_FORMULAS]
    listing.notes += listed("Warning: a failed formula, such as #N/A, counts as a label or a subject", failed)
    for column in entries[0].groups if entries else ():
        count = len({entry.groups[column] for entry in entries})
        if count > MAX_GROUPS:
            listing.problems.append(
                f"{source}: the column {column!r} has {count} different values, past a breakdown's limit of "
                f"{MAX_GROUPS}. Put them into groups, such as 20-29."
            )
        else:
            listing.problems += spelling_variants(column, ((entry.groups[column], entry.place) for entry in entries))
