"""An object model's answers on images, and the lesson that some images make."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from lvqflow.core.errors import InputError
from lvqflow.core.preprocessing import ANY_WHITE, shared_white
from lvqflow.core.progress import progress
from lvqflow.inference.gathering import Gathered
from lvqflow.inference.inputs import (
    NETWORK_BATCH,
    AnswerRows,
    Given,
    Options,
    Row,
    batched,
    in_order,
    turn_at_the_network,
)
from lvqflow.lifelong.categoriser import Categoriser, Lesson
from lvqflow.vision.features.pretrained import WithNetwork
from lvqflow.vision.objects.base import Detectors
from lvqflow.vision.objects.views import View, read_picture
from lvqflow.vision.reading import UnusableImage, own_white

_NO_OBJECT = "no object: the picture shows nothing but a plain or dark ground"


def object_answers(model: Categoriser, detectors: Detectors, inputs: Gathered, options: Options) -> AnswerRows:
    if options.eyes is not None or options.all_faces or options.detect:
        raise InputError("An object model takes no --eyes, --all-faces or --detect. Leave them out.")
    columns = [*inputs.columns(), "categories"]
    if options.abstain_below is not None:
        columns += ["abstained", "unsure"]
    columns += ["scores", "margins"]
    if model.knows_its_limits:
        columns += ["unfamiliar", "unfamiliar_in"]
    columns += ["isolated", "features"]
    if options.explain:
        columns += ["because", "deciding_colours", "explanation"]
    work = partial(_rows, model, detectors, options)
    return AnswerRows([*columns, "error"], in_order(work, inputs.images(options.every), NETWORK_BATCH, options.cores))


def _rows(model: Categoriser, detectors: Detectors, options: Options, batch: Sequence[Given]) -> list[Row]:
    return [row for row, _ in rows_and_views(model, detectors, options, batch)]


def rows_and_views(
    model: Categoriser, detectors: Detectors, options: Options, batch: Sequence[Given]
) -> list[tuple[Row, View | None]]:
    """An image that cannot be used has no view."""
    rows, views = list[Row](), dict[int, View]()
    for place, given in enumerate(batch):
        try:
            views[place] = _read_view(detectors, given)
            rows.append(given.row({}))
        except UnusableImage as error:
            nothing = np.full(len(model.categories), -1.0)
            answer = _answer(model.categories, nothing, nothing, None if options.abstain_below is None else 0)
            rows.append(given.row(answer | {"error": str(error)}))
    if not views:
        return [(row, None) for row in rows]
    with turn_at_the_network(isinstance(detectors.extractor, WithNetwork)):
        X = detectors.features(list(views.values()))
        for place, features, judgement in zip(views, X, model.judged(X).of_each_view(), strict=True):
            rows[place] |= _answer(model.categories, *judgement.answer, options.abstain_below)
            if model.knows_its_limits:
                rows[place]["unfamiliar"], rows[place]["unfamiliar_in"] = model.unfamiliar(judgement)
            rows[place] |= {"isolated": views[place].isolated, "features": features}
            if options.explain:
                from lvqflow.inference.explaining import explained  # it loads matplotlib

                picture = batch[place].explanation(options.explain)
                rows[place] |= explained(model, detectors, views[place], features, judgement, picture)
    return [(row, views.get(place)) for place, row in enumerate(rows)]


def with_white_of(detectors: Detectors, images: Sequence[Given]) -> Detectors:
    """A model that has seen no deep image takes its white level from the first lesson that has some."""
    if detectors.whites != ANY_WHITE:
        return detectors
    return replace(detectors, whites=shared_white(own_white(given.image) for given in images))


def read_lesson(detectors: Detectors, images: Sequence[Given], yes: list[str], no: list[str]) -> tuple[Lesson, int]:
    """With the number of views whose ground was not told from the object. It stops at an image that it cannot use."""
    if not images:
        raise InputError("A lesson needs at least one image.")
    blocks, digests, whole = [], [], 0
    with progress("reading", len(images)) as bar:
        for batch in batched(images, NETWORK_BATCH):
            views = []
            for given in batch:
                try:
                    views.append(_read_view(detectors, given))
                except UnusableImage as error:
                    raise InputError(f"{given.name}: {error}. Replace the view, or leave it out.") from error
            blocks.append(detectors.features(views))
            digests += [view.digest for view in views]
            whole += sum(not view.isolated for view in views)
            bar.update(len(batch))
    return Lesson(np.vstack(blocks), digests, yes, no, first_file=images[0].path or ""), whole


def _read_view(detectors: Detectors, given: Given) -> View:
    view = detectors.extractor.view(read_picture(given.usable_image(), given.mask, detectors.whites))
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
