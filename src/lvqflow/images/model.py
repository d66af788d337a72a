"""ImageModel: a model that stays loaded, and takes images."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from lvqflow.core.objects import category_names
from lvqflow.core.progress import progress
from lvqflow.core.whites import ANY_WHITE
from lvqflow.formats.categoriser import CATEGORISER
from lvqflow.formats.classifier import CLASSIFIER
from lvqflow.formats.taught import replacing_model
from lvqflow.images.advice import after_lesson
from lvqflow.images.categorising import read_lesson, with_white_of
from lvqflow.images.describing import described, lesson_in_words
from lvqflow.images.empty import Entry, Exclusive, empty_model
from lvqflow.images.inputs import DEFAULT_EVERY, Images, Options, numbered
from lvqflow.images.predicting import Predictor, inputs_of
from lvqflow.images.streaming import one_blas_thread
from lvqflow.models.categoriser import Categoriser
from lvqflow.models.teaching import check_names, open_lessons, with_lesson, without_lesson
from lvqflow.store.atomic import StrPath

if TYPE_CHECKING:
    import pandas as pd


class ImageModel:
    """A model together with its preprocessing. Make one with `new` or `load`.

    An image is a path, a Pillow image, or an array of shape (height, width) or (height, width, 3 or 4) in RGB order.
    Wherever images are asked for, one may be given, or several.

    Examples
    --------
    >>> import numpy as np
    >>> from lvqflow import ImageModel
    >>> def block(colour):
    ...     frame = np.full((120, 160, 3), 255, np.uint8)
    ...     frame[40:80, 50:110] = colour
    ...     return frame
    >>> model = ImageModel.new("colour_and_parts", exclusive=True)
    >>> notes = model.teach(block((200, 30, 30)), yes="red")
    >>> notes = model.teach(block((30, 30, 200)), yes="blue")
    >>> model.predict(block((205, 20, 35))).categories.tolist()
    [['red']]
    """

    _predictor: Predictor

    def __init__(self) -> None:
        raise TypeError("Make an ImageModel with ImageModel.new(...) or ImageModel.load(path).")

    @classmethod
    def new(cls, features: Entry = None, *, learner: Entry = None, exclusive: Exclusive = False) -> Self:
        """An object model that has learned nothing yet.

        Parameters
        ----------
        features : str or dict, optional
            As `lifelong.features` in a config. By default "dinov2", or without the extra `deep`, "colour_and_parts".
        learner : str or dict, optional
            As an entry of `lifelong.learners`. By default "clvq_plus".
        exclusive : bool, list of str, or list of such lists
            Categories that rule each other out: all of them, one group, or several groups.
        """
        model = object.__new__(cls)
        with one_blas_thread():
            model._predictor = Predictor(empty_model(features, learner, exclusive))
        return model

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """A model that `save` or the workflow wrote: of objects, faces or other images."""
        model = object.__new__(cls)
        model._predictor = Predictor.load(path)
        return model

    def save(self, path: StrPath) -> None:
        """Write it all at once or not at all, with its lessons.

        In place of a model of the workflow, it is also written beside it, as in clvq.taught-1.h5, which no run removes.
        """
        if isinstance(self._predictor.model, Categoriser):
            with replacing_model(path) as file:
                CATEGORISER.write(file, self._predictor.model)
        else:
            CLASSIFIER.write(path, self._predictor.model)

    def predict(
        self,
        images: Images,
        *,
        masks: Images | None = None,
        eyes: Sequence[float] | None = None,
        abstain_below: float | None = None,
        explain: StrPath | None = None,
        features: bool = False,
        all_faces: bool = False,
        detect: bool = False,
        every: float = DEFAULT_EVERY,
        cores: int | None = None,
    ) -> "pd.DataFrame":
        """The rows of `lvqflow predict --json`, whose options these are. An unusable image gets an `error`.

        A path may also name a folder, a manifest or a video. `masks` has one image for all, or one for each.
        """
        import pandas as pd

        folder = None if explain is None else Path(explain)
        options = Options(eyes, abstain_below, folder, all_faces, detect, every, cores)
        inputs, rows = inputs_of(images, masks, options), []
        answers = self._predictor.answers(inputs, options)
        for row in progress("predicting", inputs.row_count(options), answers.rows):
            if not features:
                row.pop("features", None)
            rows.append(row)
        table = pd.DataFrame(rows, columns=answers.columns)
        for column in table.columns[table.isna().any()]:
            values = [row.get(column) for row in rows]
            if {type(value) for value in values} - {type(None)} in ({bool}, {int}):
                table[column] = pd.array(values)  # else one unusable image makes floats and objects of them
        return table.drop(columns=[key for key in ("features", "error") if not any(key in row for row in rows)])

    def teach(
        self,
        images: Images,
        yes: str | Iterable[str] | None = None,
        no: str | Iterable[str] | None = None,
        *,
        masks: Images | None = None,
    ) -> list[str]:
        """Learn one object from views of it. Categories may be new, and those that are not named count as unknown.

        Returns the sentences that `lvqflow teach` prints, such as what a category still needs.
        """
        (before, detectors), is_, is_not = self._predictor.object_model(), category_names(yes), category_names(no)
        check_names(before, is_, is_not)
        with one_blas_thread():
            views = numbered(images, masks)
            detectors = with_white_of(detectors, views)
            lesson, whole = read_lesson(detectors, views, is_, is_not)
            after = with_lesson(before, lesson)
            after.detectors = detectors
            notes = after_lesson(before, after)
        if whole and detectors.extractor.isolate:
            notes.append(f"{whole} view(s) have no plain ground, so its colours count as the object's. Give masks.")
        self._predictor = Predictor(after, self._predictor.name)
        return notes

    def undo(self, lesson: int | None = None) -> str:
        """Become exactly the model that never had this lesson, by default the last. Returns which one that was."""
        before, detectors = self._predictor.object_model()
        with one_blas_thread():
            after, number = without_lesson(before, lesson)
        if not after.learner.epoch and len(detectors.whites) == 1:  # its white level came from a lesson
            after.detectors = replace(detectors, whites=ANY_WHITE)
        self._predictor = Predictor(after, self._predictor.name)
        return f"Took back lesson {number}: {lesson_in_words(open_lessons(before)[number])}."

    def show(self) -> str:
        """The text of `lvqflow show`: the categories, what each still lacks, and the lessons."""
        return described(self._predictor.model)
