"""From a source to checked samples."""

import logging

from lvqflow.core.errors import refuse
from lvqflow.sources import AnySource
from lvqflow.sources.checks import header_problems
from lvqflow.store import work_files

log = logging.getLogger(__name__)


def index_faces(samples: str, source: AnySource, rendered: str = "") -> None:
    """`rendered` is the folder of a synthetic set."""
    listing = source.on_disk(rendered).read()
    refuse(listing.problems)
    eyes_outside, _ = header_problems([entry for entry in listing.entries if entry.eyes])
    refuse(eyes_outside)
    for note in listing.notes:
        log.warning(note)
    work_files.write(samples, listing.samples())
