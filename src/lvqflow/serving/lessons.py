"""The served model's lessons: listing them, adding one from held views, and taking one back."""

from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import digest
from lvqflow.core.objects import MAX_CATEGORIES, category_names
from lvqflow.inference.inputs import Row
from lvqflow.inference.model_file import ModelFile
from lvqflow.lifelong.categoriser import Categoriser, Lesson, object_counts
from lvqflow.lifelong.teaching import check_names, distinct_views, lacks, open_lessons
from lvqflow.serving.desk import Desk, Gone, detectors_digest, is_of_faces
from lvqflow.vision.features.pretrained import WithNetwork

MOST_VIEWS, LONGEST_NAME = 500, 100
_Names = Annotated[list[str], Field(max_length=MAX_CATEGORIES)]


class NewLesson(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    views: Annotated[list[str], Field(min_length=1, max_length=MOST_VIEWS)]
    yes: _Names = []
    no: _Names = []
    thumbnail: bool = False


def summary(file: ModelFile) -> Row:
    revision, model = file.current()
    stored, found = model._predictor.model, {"name": Path(file.path).name, "revision": revision}
    if not isinstance(stored, Categoriser):
        return found | {"kind": "faces" if is_of_faces(stored) else "images", "classes": model._predictor.labels}
    extractor = model._predictor.object_model()[1].extractor
    counts, lacking = object_counts(stored.lessons, stored.labels), lacks(stored)
    categories = [
        {
            "name": name,
            "yes": counts[name, 1],
            "no": counts[name, -1],
            "about": stored.about(name),
            "lacks": lacking[name],
        }
        for name in stored.categories
    ]
    return found | {
        "kind": "objects",
        "features": extractor.preset,
        "network": isinstance(extractor, WithNetwork),
        "exclusive": stored.exclusion.of_all or stored.exclusion.named_groups,
        "tells_unfamiliar": stored.knows_its_limits,
        "categories": categories,
        "lessons": [_listed(number, lesson) for number, lesson in open_lessons(stored).items()],
        "thumbnails": sum(bool(lesson.thumbnail) for lesson in stored.lessons),
        "most_views": MOST_VIEWS,
    }


def teach(desk: Desk, new: NewLesson) -> Row:
    """It returns when the lesson is on disk."""
    views, yes, no = [desk.views[name] for name in new.views], category_names(new.yes), category_names(new.no)
    if long := [name for name in (*yes, *no) if len(name) > LONGEST_NAME]:
        raise InputError(f"A name may have {LONGEST_NAME} characters. Shorten the one that begins {long[0][:20]!r}.")
    with desk.file.changed() as model:
        before, detectors = model._predictor.object_model()
        check_names(before, yes, no)
        if {view.made_by for view in views} != {detectors_digest(detectors)}:
            raise Gone("The file now holds a model with other features. Record these views again.")
        X = np.array([view.features for view in views])
        places = distinct_views(X, detectors.extractor)
        kept = [views[place] for place in places]
        picture = kept[0].thumbnail if new.thumbnail else b""
        lesson = Lesson(X[places], [view.digest for view in kept], yes, no, first_file="", thumbnail=picture)
        notes = model._learn(lesson, detectors)
    if len(kept) < len(views):
        notes.insert(0, f"Kept {len(kept)} of {len(views)} views. The others were nearly the same as these.")
    if detectors.extractor.isolate and (whole := sum(not view.isolated for view in kept)):
        notes.append(
            f"In {whole} view(s) the ground counts as part of the object. An empty scene or a close frame helps."
        )
    number = model._predictor.object_model()[0].state.epoch
    return {"lesson": _listed(number, lesson), "notes": [*notes, *desk.file.notes()]}


def undo(file: ModelFile, lesson_id: str) -> Row:
    with file.changed() as model:
        number, _ = _found(model._predictor.object_model()[0], lesson_id)
        return {"notes": [model.undo(number)]}


def thumbnail(file: ModelFile, lesson_id: str) -> bytes:
    _, lesson = _found(file.current().model._predictor.object_model()[0], lesson_id)
    if not lesson.thumbnail:
        raise Gone("This lesson has no thumbnail.")
    return lesson.thumbnail


def _listed(number: int, lesson: Lesson) -> Row:
    said = {"yes": lesson.yes, "no": lesson.no, "views": len(lesson.X), "thumbnail": bool(lesson.thumbnail)}
    return {"id": _id(number, lesson), "number": number, **said}


def _id(number: int, lesson: Lesson) -> str:
    """A number alone would name another lesson, once someone else has taken one back."""
    return f"{number}-{digest(lesson.digests, lesson.yes, lesson.no)[:12]}"


def _found(model: Categoriser, lesson_id: str) -> tuple[int, Lesson]:
    for number, lesson in open_lessons(model).items():
        if _id(number, lesson) == lesson_id:
            return number, lesson
    raise Gone("The model's lessons have changed, or it never had this one. Look at the list again.")
