"""An object model's answers on images, and the lesson that some images make."""

from collections.abc import Iterator, Sequence

import numpy as np

from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import bytes_digest
from lvqflow.core.progress import progress
from lvqflow.extractors.object_table import Detectors
from lvqflow.images.inputs import Given, Options, Row
from lvqflow.imaging.masks import read_picture
from lvqflow.imaging.reading import UnusableImage
from lvqflow.imaging.views import View
from lvqflow.models.categoriser import Answer, Categoriser
from lvqflow.models.lessons import Lesson

_BATCH_VIEWS = 16
_NO_OBJECT = "no object: the picture shows nothing but a plain or dark ground"


def object_rows(model: Categoriser, detectors: Detectors, images: Sequence[Given], options: Options) -> Iterator[Row]:
    if options.eyes is not None:
        raise InputError("An object model takes no --eyes. Leave them out.")
    for batch in _batches(images):
        rows, views = dict[int, Row](), dict[int, View]()
        for place, given in enumerate(batch):
            try:
                views[place] = _read_view(detectors, given)
                rows[place] = {"path": given.path}
            except UnusableImage as error:
                nothing = np.full(len(model.categories), -1.0)
                answer = _answer(model.categories, nothing, nothing, None if options.abstain_below is None else 0)
                rows[place] = {"path": given.path, **answer, "error": str(error)}
        if views:
            X = detectors.features(list(views.values()))
            for place, features, scores, margins in zip(views, X, *model.answer(X), strict=True):
                rows[place] |= _answer(model.categories, scores, margins, options.abstain_below)
                rows[place] |= {"isolated": views[place].isolated, "features": features}
                if options.explain:
                    from lvqflow.images.explaining import explained  # it loads matplotlib

                    picture = batch[place].explanation(options.explain)
                    rows[place] |= explained(model, detectors, views[place], features, Answer(scores, margins), picture)
        yield from rows.values()


def read_lesson(detectors: Detectors, images: Sequence[Given], yes: list[str], no: list[str]) -> tuple[Lesson, int]:
    """With the number of views whose ground was not told from the object. It stops at an image that it cannot use."""
    if not images:
        raise InputError("A lesson needs at least one image.")
    blocks, digests, whole = [], [], 0
    with progress("reading", len(images)) as bar:
        for batch in _batches(images):
            views = []
            for given in batch:
                try:
                    views.append(_read_view(detectors, given))
                except UnusableImage as error:
                    raise InputError(f"{given.name}: {error}. Replace the view, or leave it out.") from error
            blocks.append(detectors.features(views))
            digests += [bytes_digest(view.pixels.tobytes()) for view in views]
            whole += sum(not view.isolated for view in views)
            bar.update(len(batch))
    return Lesson(np.vstack(blocks), digests, yes, no, first_file=images[0].path or ""), whole


def _batches(images: Sequence[Given]) -> Iterator[Sequence[Given]]:
    for start in range(0, len(images), _BATCH_VIEWS):
        yield images[start : start + _BATCH_VIEWS]


def _read_view(detectors: Detectors, given: Given) -> View:
    view = detectors.extractor.view(read_picture(given.image, given.mask))
    if view.blank:
        raise UnusableImage(_NO_OBJECT)
    return view


def _answer(names: list[str], scores: np.ndarray, margins: np.ndarray, abstain_below: float | None) -> Row:
    margin_of = dict(zip(names, margins.tolist(), strict=True))
    granted = [name for name, score in zip(names, scores, strict=True) if score > 0]
    row: Row = {"categories": granted}
    if abstain_below is not None:
        unsure = [name for name in names if abs(margin_of[name]) < abstain_below]
        sure = [name for name in granted if name not in unsure]
        row = {"categories": sure, "abstained": bool(unsure), "unsure": unsure}
    return row | {"scores": dict(zip(names, scores.tolist(), strict=True)), "margins": margin_of}
