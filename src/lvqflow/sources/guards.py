"""Checks against scores that are inflated, or split, by mistakes in the data."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from lvqflow.core.samples import Rows

DUPLICATES = "Exact duplicates, which are kept"
SEVERAL_LABELS = "Warning: images that stand under several labels, and are kept under each"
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
            problems.append(
                f"{with_places(variants)} differ only in case, spaces or unseen characters. "
                f"Spell the {what} one way, or set them further apart."
            )
    return problems


def number_variants(values: Iterable[tuple[str, str]]) -> list[dict[str, str]]:
    """Sets of values such as 001, 1 and 1.0, which a spreadsheet makes of one another, with their places."""
    places: dict[str, str] = {}
    for value, place in values:
        places.setdefault(value, place)
    spellings: dict[str, dict[str, str]] = defaultdict(dict)
    for value, place in places.items():
        spellings[re.sub(r"(?<![\d.,])0+(?=\d)|(?<=\d)[.,]0+$", "", value)][value] = place
    return [variants for variants in spellings.values() if len(variants) > 1]


def with_places(places: Mapping[str, str]) -> str:
    return " and ".join(f"{value!r} ({place})" for value, place in places.items())


def contradictions(digests: Sequence[str], labels: Sequence[str], places: Sequence[str]) -> list[str]:
    """A warning for the images that have several labels."""
    labels_by_digest: dict[str, dict[str, str]] = defaultdict(dict)
    for digest, label, place in zip(digests, labels, places, strict=True):
        labels_by_digest[digest].setdefault(label, place)
    return listed(SEVERAL_LABELS, [with_places(own) for own in labels_by_digest.values() if len(own) > 1])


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
    return problems, listed(DUPLICATES, duplicates)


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
