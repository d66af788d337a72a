"""Checks against scores that are inflated, or split, by mistakes in the data."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from lvqflow.core.samples import Rows

_MOST_EXAMPLES = 5


def spelling_variants(what: str, values: Iterable[tuple[str, str]]) -> list[str]:
    """Problems for values, each given with its place, that differ only in case or spaces."""
    spellings: dict[str, dict[str, str]] = defaultdict(dict)
    for value, place in values:
        plain = "".join(filter(str.isprintable, unicodedata.normalize("NFKC", value).casefold())).replace(" ", "")
        spellings[plain].setdefault(value, place)
    problems = []
    for variants in spellings.values():
        if len(variants) > 1:
            found = " and ".join(f"{value!r} ({place})" for value, place in variants.items())
            problems.append(
                f"{found} differ only in case, spaces or unseen characters. "
                f"Spell the {what} one way, or set them further apart."
            )
    return problems


def copies(
    digests: Sequence[str], owners: Sequence[str], places: Sequence[str], what: str
) -> tuple[list[str], list[str]]:
    """Problems for images that several subjects or objects share, and a note on other exact duplicates."""
    rows_by_digest = defaultdict(list)
    for row, digest in enumerate(digests):
        rows_by_digest[digest].append(row)
    problems, duplicates = [], []
    for first, *others in rows_by_digest.values():
        for other in others:
            if owners[other] == owners[first]:
                duplicates.append(f"{places[first]} = {places[other]}")
            else:
                problems.append(
                    f"The same image stands under two {what}s: {owners[first]!r} ({places[first]}) and "
                    f"{owners[other]!r} ({places[other]}). It could be both trained and tested on. Remove one."
                )
    return problems, listed("Exact duplicates, which are kept and so count twice", duplicates)


def listed(title: str, items: Sequence[str]) -> list[str]:
    """A note with the number of items and the first few, or no note if there are none."""
    if not items:
        return []
    more = "; ..." if len(items) > _MOST_EXAMPLES else "."
    return [f"{title} ({len(items)}): {'; '.join(items[:_MOST_EXAMPLES])}{more}"]


def rare_class_notes(rows: Rows) -> list[str]:
    subjects_by_label = defaultdict(set)
    for subject, label in zip(rows.subject.tolist(), rows.label.tolist(), strict=True):
        subjects_by_label[label].add(subject)
    return [
        f"Warning: the class {label!r} has only one subject, so no model that is tested on it has learned it."
        for label, subjects in subjects_by_label.items()
        if len(subjects) == 1
    ]
