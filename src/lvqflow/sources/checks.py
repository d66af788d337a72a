"""The checks that all layouts of labelled images share."""

from collections.abc import Sequence

from lvqflow.sources.eye_columns import eyes_problem
from lvqflow.sources.guards import contradictions, copies
from lvqflow.sources.listing import Entry, Listing
from lvqflow.sources.text_files import is_file
from lvqflow.store.digests import content_digests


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
        if entry.eyes and (problem := eyes_problem(entry.place, entry.eyes)):
            listing.problems.append(problem)


def _check_copies(listing: Listing, entries: list[Entry]) -> None:
    def find(among: list[Entry]) -> tuple[list[str], list[str]]:
        digests, places = [entry.digest for entry in among], [entry.place for entry in among]
        problems, notes = copies(digests, [entry.subject for entry in among], places, "subject")
        return problems, notes + contradictions(digests, [entry.label for entry in among], places)

    problems, notes = find(entries)
    if problems:  # broken files are often alike, and are rejected later
        from lvqflow.imaging.reading import header_problem

        problems, notes = find([entry for entry in entries if not header_problem(entry.file)])
    listing.problems += problems
    listing.notes += notes


def header_problems(entries: Sequence[Entry], allow_small: bool = False) -> tuple[list[str], list[str]]:
    """From the files' headers: given eyes outside their image, and the images that will be rejected."""
    from lvqflow.imaging.reading import MIN_SIDE, UnusableImage, upright_size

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
