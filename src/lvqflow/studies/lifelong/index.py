"""From a source to checked views."""

import logging

from lvqflow.core.errors import refuse
from lvqflow.core.objects import category_name
from lvqflow.runtime.cache import Cache
from lvqflow.runtime.workers import Workers
from lvqflow.sources import AnyObjectSource
from lvqflow.sources.base import require_planned
from lvqflow.store import work_files
from lvqflow.studies.lifelong.copies import keep_copies_together

log = logging.getLogger(__name__)


def index_objects(
    views: str,
    source: AnyObjectSource,
    content: str,
    colours: list[str],
    seed: int,
    workers: Workers,
    cache: Cache,
    rendered: str = "",
) -> None:
    """`content` is the digest that the plan found, and `rendered` the folder of a synthetic set."""
    objects = source.on_disk(rendered).read(seed)
    refuse(objects.problems)
    require_planned(objects.content(), content)
    if not source.synthetic:  # two rendered objects of one colour and shape may be all but the same
        keep_copies_together(objects, workers, cache)
    colours = [category_name(colour) for colour in colours]
    if absent := [colour for colour in colours if colour not in objects.categories]:
        objects.notes.append(f"lifelong.colours names {', '.join(absent)}, which the labels table does not have.")
    for note in objects.notes:
        log.warning(note)
    work_files.write(views, objects.as_views(colours))
