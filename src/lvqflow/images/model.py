"""ImageModel: a model that stays loaded, and takes images."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

from threadpoolctl import ThreadpoolController

from lvqflow.core.errors import InputError
from lvqflow.core.objects import category_names
from lvqflow.core.progress import progress
from lvqflow.extractors.object_table import Detectors
from lvqflow.formats.categoriser import CATEGORISER
from lvqflow.formats.classifier import CLASSIFIER
from lvqflow.formats.model import load_model
from lvqflow.images.advice import after_lesson
from lvqflow.images.categorising import object_rows, read_lesson
from lvqflow.images.classifying import ImageClassifier
from lvqflow.images.describing import described, lesson_in_words
from lvqflow.images.empty import Entry, Exclusive, empty_model
from lvqflow.images.inputs import Images, Options, Row, numbered
from lvqflow.models.categoriser import Categoriser
from lvqflow.models.classifier import TrainedClassifier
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

    _model: TrainedClassifier | Categoriser
    _name = "This model"
    _classifier: ImageClassifier | None = None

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
        with _one_blas_thread():
            model._model = empty_model(features, learner, exclusive)
        return model

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """A model that `save` or the workflow wrote: of objects, faces or other images."""
        model = object.__new__(cls)
        model._model, model._name = load_model(path), str(path)
        if isinstance(model._model, Categoriser):
            reads_images = model._model.detectors is not None
        else:
            reads_images = model._model.preprocessing is not None
        if not reads_images:
            raise InputError(f"{path} was fitted on arrays, so it cannot read images. Use it through lvqflow.load.")
        return model

    def save(self, path: StrPath) -> None:
        """Write it all at once or not at all, with its lessons."""
        if isinstance(self._model, Categoriser):
            CATEGORISER.write(path, self._model)
        else:
            CLASSIFIER.write(path, self._model)

    def predict(
        self,
        images: Images,
        *,
        masks: Images | None = None,
        eyes: Sequence[float] | None = None,
        abstain_below: float | None = None,
        explain: StrPath | None = None,
        features: bool = False,
    ) -> "pd.DataFrame":
        """A row for each image, with the keys of `lvqflow predict --json`. An unusable image gets an `error`.

        The options are those of the command. `masks` has one image for all, or one for each.
        """
        import pandas as pd

        rows = self._rows(images, masks, Options(eyes, abstain_below, None if explain is None else Path(explain)))
        if not features:
            for row in rows:
                row.pop("features", None)
        return pd.DataFrame(rows)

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
        (before, detectors), is_, is_not = self._object_model(), category_names(yes), category_names(no)
        check_names(before, is_, is_not)
        with _one_blas_thread():
            lesson, whole = read_lesson(detectors, numbered(images, masks), is_, is_not)
            after = with_lesson(before, lesson)
            notes = after_lesson(before, after)
        if whole and detectors.extractor.isolate:
            notes.append(f"{whole} view(s) have no plain ground, so its colours count as the object's. Give masks.")
        self._model = after
        return notes

    def undo(self, lesson: int | None = None) -> str:
        """Become exactly the model that never had this lesson, by default the last. Returns which one that was."""
        before, _ = self._object_model()
        with _one_blas_thread():
            self._model, number = without_lesson(before, lesson)
        return f"Took back lesson {number}: {lesson_in_words(open_lessons(before)[number])}."

    def show(self) -> str:
        """The text of `lvqflow show`: the categories, what each still lacks, and the lessons."""
        return described(self._model)

    def _rows(self, images: Images, masks: Images | None, options: Options) -> list[Row]:
        given = numbered(images, masks)
        if isinstance(self._model, Categoriser):
            rows = object_rows(*self._object_model(), given, options)
        else:
            assert self._model.preprocessing
            self._classifier = self._classifier or ImageClassifier(self._name, self._model, self._model.preprocessing)
            rows = self._classifier.rows(given, options)
        with _one_blas_thread():
            return list(progress("predicting", len(given), rows))

    def _object_model(self) -> tuple[Categoriser, Detectors]:
        if not isinstance(self._model, Categoriser) or not self._model.detectors:
            raise InputError(
                f"{self._name} is not an object model of the workflow. Use one from results/lifelong/*/models."
            )
        return self._model, self._model.detectors


def _one_blas_thread() -> AbstractContextManager[object]:
    """As in the workflow, so that features and lessons come out the very same. A network still uses all cores."""
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding them takes too long to do for each frame."""
    return ThreadpoolController()
