"""From a data set's layout to checked views. Objects with copies of one another's views stay on one side."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from lvqflow.core.errors import listed, refuse
from lvqflow.core.fingerprint import bytes_digest, source_digest
from lvqflow.core.objects import Views, category_name
from lvqflow.core.samples import Rows
from lvqflow.data.layouts import AnyObjectLayout
from lvqflow.data.layouts.base import require_planned
from lvqflow.data.layouts.embeddings import Embeddings
from lvqflow.data.leaks import copies_across_subjects
from lvqflow.data.leaks.pictures import ALL_BUT_THE_SAME, SIDE, picture_families, thumbnail
from lvqflow.data.listing import ObjectSet
from lvqflow.storage import work_files
from lvqflow.storage.digests import require_unchanged
from lvqflow.vision.objects.base import ObjectTable
from lvqflow.vision.objects.files import OBJECT_TABLE
from lvqflow.vision.reading import UnusableImage, read_image
from lvqflow.workflow.cache import Cache, Record
from lvqflow.workflow.extraction import cached_blocks
from lvqflow.workflow.workers import Workers, one_by_one

log = logging.getLogger(__name__)


def render_objects(folder: str, layout: AnyObjectLayout, seed: int, threads: int) -> None:
    layout.render(folder, seed, threads)


def index_objects(
    views: str,
    layout: AnyObjectLayout,
    content: str,
    colours: list[str],
    seed: int,
    workers: Workers,
    cache: Cache,
    rendered: str = "",
) -> None:
    """`content` is the digest that the plan found, and `rendered` the folder of a synthetic set."""
    objects = layout.on_disk(rendered).read(seed)
    refuse(objects.problems)
    require_planned(objects.content(), content)
    if not layout.synthetic:  # two rendered objects of one colour and shape may be all but the same
        keep_copies_together(objects, workers, cache)
    work_files.write(views, _as_views(objects, colours))


def read_embeddings(table: str, layout: AnyObjectLayout, content: str, colours: list[str], seed: int) -> None:
    assert isinstance(layout, Embeddings)
    objects, X, names = layout.read(seed, content)
    OBJECT_TABLE.write(table, ObjectTable(X, _as_views(objects, colours).rows, None, names))


def _as_views(objects: ObjectSet, colours: list[str]) -> Views:
    colours = [category_name(colour) for colour in colours]
    if absent := [colour for colour in colours if colour not in objects.categories]:
        objects.notes.append(f"lifelong.colours names {', '.join(absent)}, which the labels table does not have.")
    for note in objects.notes:
        log.warning(note)
    return objects.as_views(colours)


def keep_copies_together(objects: ObjectSet, workers: Workers, cache: Cache) -> None:
    """A drawn split is mended, and a given one is refused. Objects of one make look alike, so the test is strict."""
    rows = _with_families(objects, workers, cache)
    if objects.split_is_drawn:
        first_of = dict(zip(rows.subject.tolist(), rows.with_copies_joined().subject.tolist(), strict=True))
        objects.training = {name: objects.training[first_of[name]] for name in objects.training}
    assert rows.family is not None
    is_training = np.array([objects.training[name] for name in rows.subject.tolist()])
    across = np.where(is_training != is_training[rows.family], rows.family, np.arange(len(rows)))
    remedy = "The same picture would be both trained and tested on. Remove one, or put both on one side."
    refuse(
        [f"The objects {pair} are copies. {remedy}" for pair in copies_across_subjects(replace(rows, family=across))]
    )
    notes = listed("Objects that share copies of views, and stay on one side", copies_across_subjects(rows))
    if is_training.all() or not is_training.any():
        refuse(["With copies on one side, the split lacks training or test objects. Remove the copies.", *notes])
    objects.notes += notes


def _with_families(objects: ObjectSet, workers: Workers, cache: Cache) -> Rows:
    views = objects.views

    def tasks(rows: list[int]) -> list[tuple[str, str]]:
        return [(str(Path(views[row].file).absolute()), views[row].digest) for row in rows]

    shelf = cache.shelf("thumbnails", source_digest(__file__))
    blocks = list(cached_blocks(shelf, workers, one_by_one(_record), [view.digest for view in views], tasks))
    thumbnails, digests = (np.concatenate([block[name] for block in blocks]) for name in ("thumbnail", "digest"))
    paths, owners = np.array([view.path for view in views]), np.array([view.object for view in views])
    unlabelled = np.zeros(len(views), int)
    return Rows(
        paths, owners, unlabelled, family=picture_families(thumbnails, digests, unlabelled, paths, ALL_BUT_THE_SAME)
    )


def _record(task: tuple[str, str]) -> Record:
    file, digest = task
    try:
        pixels = np.asarray(read_image(file, "RGB"))
    except UnusableImage:  # extraction says what is wrong with it
        return {"thumbnail": np.zeros((SIDE, SIDE, 3), np.uint8), "digest": digest}
    require_unchanged(file, digest)
    is_blank = pixels.min() == pixels.max()
    return {"thumbnail": thumbnail(pixels), "digest": digest if is_blank else bytes_digest(pixels.tobytes())}
