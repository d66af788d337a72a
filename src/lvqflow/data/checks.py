"""Renaming labels, and the checks against scores that are inflated, or split, by mistakes in the data."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from lvqflow.core.errors import InputError, listed, suggest
from lvqflow.core.samples import Rows
from lvqflow.data.columns import eyes_problem
from lvqflow.data.files import is_file
from lvqflow.data.formats.workbooks import CALCULATE, UNCALCULATED
from lvqflow.data.listing import Entry, Listing
from lvqflow.storage.digests import content_digests

MAX_GROUPS = 100
_MOST_NAMED = 5
_FAILED_FORMULAS = {"#N/A", "#NV", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!"}
_UNKNOWN = {"NA", "N/A", "n/a", "NaN", "nan", "<NA>", "NULL", "null", "?"}
NO_SUBJECTS = (
    "This set names no subjects, so each sample counts as one, together with its copies. "
    "If one subject gave several, say which: else the scores may be too high."
)

DUPLICATES = "Exact duplicates, which are kept"
SEVERAL_LABELS = "Warning: images that stand under several labels, and are kept under each"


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
            which = f"The label {old!r}" if old else "The empty label"
            listing.notes.append(f"{which} is left out by `rename`, with its {counts[old]} row(s).")
    kept = []
    for entry in listing.entries:
        label = new_names.get(_as_in_a_cell(entry.label), entry.label)
        if label is not None:
            entry.label = label
            kept.append(entry)
    if not kept:
        raise InputError(f"{source}: `rename` leaves out every row. Keep at least two labels.")
    listing.entries = kept


def labels_left_out(rename: Mapping[str, str | None]) -> set[str]:
    return {_as_in_a_cell(old) for old, new in rename.items() if new is None}


def empty_labels(listing: Listing) -> list[str]:
    """The first few, and a count."""
    empty = [entry.place for entry in listing.entries if not entry.label]
    remedy = 'Fill it in. To leave out all that have none, set `rename: {"": null}` for the data set.'
    problems = [f"{place}: label is empty. {remedy}" for place in empty[:_MOST_NAMED]]
    if len(empty) > _MOST_NAMED:
        problems.append(f"In all, {len(empty):,} of {len(listing.entries):,} have no label.")
    return problems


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
        elif name.startswith('"') and name.count('"') == 1:
            yield f"{place}: {name!r} cannot be read, as its quotation mark is not closed. Remove that."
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


def check_images(listing: Listing, source: str, cropped: bool) -> None:
    """Add each file's digest, and the notes and problems that follow from the images."""
    present = [entry for entry in listing.entries if is_file(entry.file)]
    for entry, digest in zip(present, content_digests([entry.file for entry in present], source), strict=True):
        entry.digest = digest
    if not listing.has_subjects:
        first_copy: dict[str, str] = {}
        for entry in listing.entries:  # copies at least stay in one fold
            entry.subject = first_copy.setdefault(entry.digest, entry.path)
    _keep_all_eyes_or_none(listing, cropped)
    _check_eyes(listing)
    _check_copies(listing, present)


def _keep_all_eyes_or_none(listing: Listing, cropped: bool) -> None:
    given, total = sum(entry.eyes is not None for entry in listing.entries), len(listing.entries)
    if given == 0 or (given == total and not cropped):
        return
    if cropped:
        listing.notes.append("The given eyes are not used, since the images count as cropped.")
    else:
        listing.notes.append(
            f"Only {given} of {total} images come with eyes, so eyes are detected on all. "
            "Two sources place them differently, which could give the label away."
        )
    for entry in listing.entries:
        entry.eyes = None


def _check_eyes(listing: Listing) -> None:
    for entry in listing.entries:
        if entry.eyes and not entry.placed and (problem := eyes_problem(entry.place, entry.eyes)):
            listing.problems.append(problem)


def _check_copies(listing: Listing, entries: list[Entry]) -> None:
    def find(among: list[Entry]) -> tuple[list[str], list[str]]:
        digests, places = [entry.digest for entry in among], [entry.place for entry in among]
        problems, notes = copies(digests, [entry.subject for entry in among], places, "subject")
        return problems, notes + contradictions(digests, [entry.label for entry in among], places)

    problems, notes = find(entries)
    if problems:  # broken files are often alike, and are rejected later
        from lvqflow.vision.reading import header_problem

        problems, notes = find([entry for entry in entries if not header_problem(entry.file)])
    listing.problems += problems
    listing.notes += notes


def header_problems(entries: Sequence[Entry], allow_small: bool = False) -> tuple[list[str], list[str]]:
    """From the files' headers: given eyes outside their image, and the images that will be rejected."""
    from lvqflow.vision.reading import MIN_SIDE, UnusableImage, upright_size

    outside, unusable = [], []
    for entry in entries:
        if not entry.file:
            continue
        try:
            width, height = upright_size(entry.file, 1 if allow_small else MIN_SIDE)
        except UnusableImage as error:
            unusable.append(f"{entry.file}: {error}")
            continue
        if entry.eyes and (max(entry.eyes[::2]) > width - 1 or max(entry.eyes[1::2]) > height - 1):
            outside.append(
                f"{entry.place}: an eye lies outside the image of {width}x{height}. "
                "Give zero-based pixels, after EXIF rotation."
            )
    return outside, unusable


def spelling_variants(what: str, values: Iterable[tuple[str, str]]) -> list[str]:
    """Problems for values, each given with its place, that differ only in case or spaces."""
    spellings: dict[str, dict[str, str]] = defaultdict(dict)
    for value, place in values:
        plain = "".join(filter(str.isprintable, unicodedata.normalize("NFKC", value).casefold())).replace(" ", "")
        spellings[plain.removesuffix(".")].setdefault(value, place)
    problems = []
    for variants in spellings.values():
        if len(variants) > 1:
            problems.append(
                f"{with_places(variants)} differ only in case, spaces, a full stop or unseen characters. "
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


def rare_class_notes(rows: Rows) -> list[str]:
    subjects_by_label = defaultdict(set)
    for subject, label in zip(rows.subject.tolist(), rows.label.tolist(), strict=True):
        subjects_by_label[label].add(subject)
    return [
        f"Warning: the class {label!r} has only one subject, so no model that is tested on it has learned it."
        for label, subjects in subjects_by_label.items()
        if len(subjects) == 1
    ]
