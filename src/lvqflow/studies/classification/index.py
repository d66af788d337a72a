"""From a source of images to checked samples."""

import logging

from lvqflow.core.errors import refuse
from lvqflow.sources import AnySource
from lvqflow.sources.base import ImageSource, require_planned
from lvqflow.sources.checks import header_problems
from lvqflow.store import work_files

log = logging.getLogger(__name__)


def index_images(samples: str, source: AnySource, content: str, rendered: str = "") -> None:
    """`content` is the digest that the plan found, and `rendered` the folder of a synthetic set."""
    assert isinstance(source, ImageSource)
    files = source.on_disk(rendered)
    listing = files.read()
    refuse(listing.problems)
    require_planned(listing.content(), content)
    eyes_outside, _ = header_problems([entry for entry in listing.entries if entry.eyes])
    refuse(eyes_outside)
    for note in listing.notes:
        log.warning(note)
    work_files.write(samples, listing.samples(files.pixels(listing)))
