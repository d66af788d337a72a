"""From a source to checked views."""

import logging

from lvqflow.core.errors import refuse
from lvqflow.core.objects import category_name
from lvqflow.sources import AnyObjectSource
from lvqflow.sources.base import require_planned
from lvqflow.store import work_files

log = logging.getLogger(__name__)


def index_objects(
    views: str, source: AnyObjectSource, content: str, colours: list[str], seed: int, rendered: str = ""
) -> None:
    """`content` is the digest that the plan found, and `rendered` the folder of a synthetic set."""
    objects = source.on_disk(rendered).read(seed)
    refuse(objects.problems)
    require_planned(objects.content(), content)
    colours = [category_name(colour) for colour in colours]
    if absent := [colour for colour in colours if colour not in objects.categories]:
        objects.notes.append(f"lifelong.colours names {', '.join(absent)}, which the labels table does not have.")
    for note in objects.notes:
        log.warning(note)
    work_files.write(views, objects.as_views(colours))
