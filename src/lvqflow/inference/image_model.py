"""ImageModel: a model that stays loaded, and takes images."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pydantic import ValidationError

from lvqflow.classifiers.files import CLASSIFIER
from lvqflow.core.errors import InputError, problem_list, problems_in
from lvqflow.core.objects import MAX_CATEGORIES, category_names
from lvqflow.core.preprocessing import ANY_WHITE
from lvqflow.core.progress import progress
from lvqflow.core.settings import Settings
from lvqflow.inference.categorising import read_lesson, with_white_of
from lvqflow.inference.describing import described, lesson_in_words
from lvqflow.inference.inputs import DEFAULT_EVERY, Images, Options, numbered, one_blas_thread
from lvqflow.inference.predicting import Predictor, inputs_of
from lvqflow.lifelong import AnyLearner
from lvqflow.lifelong.base import StreamSettings
from lvqflow.lifelong.categoriser import Categoriser, Exclusion, Lesson
from lvqflow.lifelong.clvq_plus import CLVQPlus
from lvqflow.lifelong.files import CATEGORISER
from lvqflow.lifelong.state import Stream
from lvqflow.lifelong.teaching import after_lesson, check_names, open_lessons, still_needed, with_lesson, without_lesson
from lvqflow.storage.atomic import StrPath
from lvqflow.storage.keeping import replacing_model
from lvqflow.vision.features.weights import has_libraries
from lvqflow.vision.objects import AnyViewExtractor
from lvqflow.vision.objects.base import Detectors
from lvqflow.vision.objects.parts import ColourAndParts
from lvqflow.vision.objects.pretrained import ColourAndDinov2, ColourAndNetwork

if TYPE_CHECKING:
    import pandas as pd


Entry = str | Mapping[str, object] | None  # as in a config
Exclusive = bool | Iterable[str] | Iterable[Iterable[str]]
MAX_FEATURES = 2500  # the model holds their covariance, and each lesson writes it anew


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
        notes = [*self._learn(lesson, detectors), *still_needed(self._predictor.object_model()[0])]
        if whole and detectors.extractor.isolate:
            notes.append(f"{whole} view(s) have no plain ground, so its colours count as the object's. Give masks.")
        return notes

    def _learn(self, lesson: Lesson, detectors: Detectors) -> list[str]:
        before, _ = self._predictor.object_model()
        with one_blas_thread():
            after = replace(with_lesson(before, lesson), detectors=detectors)
            notes = after_lesson(before, after)
        self._predictor = Predictor(after, self._predictor.name)
        return notes

    def undo(self, lesson: int | None = None) -> str:
        """Become exactly the model that never had this lesson, by default the last. Returns which one that was."""
        before, detectors = self._predictor.object_model()
        with one_blas_thread():
            after, number = without_lesson(before, lesson)
        if not after.state.epoch and len(detectors.whites) == 1:  # its white level came from a lesson
            after.detectors = replace(detectors, whites=ANY_WHITE)
        self._predictor = Predictor(after, self._predictor.name)
        return f"Took back lesson {number}: {lesson_in_words(open_lessons(before)[number])}."

    def show(self) -> str:
        """The text of `lvqflow show`: the categories, what each still lacks, and the lessons."""
        return described(self._predictor.model)


class _Choices(Settings):
    features: AnyViewExtractor
    learner: AnyLearner


def empty_model(features: Entry, learner: Entry, exclusive: Exclusive) -> Categoriser:
    exclusion = _exclusion(exclusive)
    if features is None:
        features = ColourAndDinov2.preset if has_libraries() else ColourAndParts.preset
    if isinstance(features, str) and "/" in features:
        features = {"preset": ColourAndNetwork.preset, "model": features}
    try:
        chosen = _Choices.model_validate({"features": features, "learner": learner or CLVQPlus.preset})
    except ValidationError as error:
        raise problem_list(
            [f"{problem.place[-1]}: {problem.text}" for problem in problems_in(error.errors())]
        ) from None
    suited = chosen.learner.for_few_objects()
    if not suited.storable:
        raise InputError(f"{suited.preset} keeps what a model file cannot hold. Choose another learner.")
    if not suited.incremental:
        raise InputError(f"{suited.preset} learns from all its data at once. Choose another learner.")
    detectors = Detectors.ready(chosen.features)
    if detectors.n_features > MAX_FEATURES:
        raise InputError(
            f"That makes {detectors.n_features} features, and the limit for a new model is {MAX_FEATURES}. "
            "Lower `grid` or `colour_bins`, or use a smaller network."
        )
    stream = Stream(detectors.n_features, n_categories=0, window=StreamSettings().window, seed=0)
    return Categoriser(suited, suited.checked_begin(stream), [], detectors, exclusion=exclusion)


def _exclusion(exclusive: Exclusive) -> Exclusion:
    if isinstance(exclusive, bool):
        return Exclusion(of_all=exclusive)
    entries = [exclusive] if isinstance(exclusive, str) else list(exclusive)
    names = [entry for entry in entries if isinstance(entry, str) and "," not in entry]
    groups = [category_names(names)] if names and names == entries else [category_names(entry) for entry in entries]
    counts = Counter(name for group in groups for name in group)
    if any(len(group) < 2 for group in groups):
        raise InputError("A group of exclusive categories needs at least two names, as in cup,can.")
    if twice := [name for name, count in counts.items() if count > 1]:
        raise InputError(f"{twice[0]} is in two groups of exclusive categories. Keep it in one.")
    if len(counts) > MAX_CATEGORIES:
        raise InputError(f"The groups name {len(counts)} categories, and the limit is {MAX_CATEGORIES}. Name fewer.")
    return Exclusion(named_groups=groups)
