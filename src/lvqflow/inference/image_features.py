"""The workflow's way from images to features, as a step of a Pipeline."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from pydantic import ValidationError
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from lvqflow.config.comparison import ClassificationStudy, ComparisonStudy, ExpressionStudy
from lvqflow.core.errors import InputError, listed, problem_list, problems_in
from lvqflow.core.preprocessing import Cropping, Preprocessing, Whites, shared_white
from lvqflow.data.columns import EYE_COLUMNS, eyes_problem
from lvqflow.inference.cropping import Cropper, batch_size, with_features
from lvqflow.inference.inputs import Given, Images, Options, in_order, numbered
from lvqflow.vision.features import EXTRACTORS
from lvqflow.vision.features.base import Extractor
from lvqflow.vision.reading import own_white

_HEADERS_AT_ONCE = 32


class ImageFeatures(TransformerMixin, BaseEstimator):
    """Turn images into the very features that the workflow gives them.

    `fit` only finds the one white level for images of more than 8 bits. Without it, each call finds that of its images.

    X is a sequence of paths, Pillow images or arrays. It may also be a DataFrame with the column `path`, and perhaps
    a manifest's four columns of eyes. An unusable image raises a ValueError that names it.

    Parameters
    ----------
    preset : str or dict
        As an entry of `features` in a config.
    faces : bool, optional
        True registers the largest face, as the study `expression` does. False only resizes, in colour, as
        `classification` does. By default it is true, unless the features need colour.
    cropped : bool
        Whether faces are crops already, and are only resized.
    size : pair of int, optional
        The crops' width and height; by default that of the study.
    left_eye : pair of float, optional
        Where the image's left eye goes in the crop; by default (26, 49).
    right_eye : pair of float, optional
        And its right eye; by default (81, 49).
    cores : int, optional
        How many images are worked on at once; by default one for each core.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.pipeline import make_pipeline
    >>> from lvqflow import LVQ1, ImageFeatures
    >>> red, blue = np.full((2, 32, 32, 3), [[[[200, 0, 0]]], [[[0, 0, 200]]]], np.uint8)
    >>> model = make_pipeline(ImageFeatures("colour"), LVQ1()).fit([red, blue], ["red", "blue"])
    >>> model.predict([blue]).tolist()
    ['blue']
    """

    def __init__(
        self,
        preset: str | Mapping[str, object] = "lbp",
        *,
        faces: bool | None = None,
        cropped: bool = False,
        size: Sequence[int] | None = None,
        left_eye: Sequence[float] | None = None,
        right_eye: Sequence[float] | None = None,
        cores: int | None = None,
    ) -> None:
        self.preset = preset
        self.faces = faces
        self.cropped = cropped
        self.size = size
        self.left_eye = left_eye
        self.right_eye = right_eye
        self.cores = cores

    def fit(self, X: Images, y: object = None) -> Self:
        """Check the parameters, and find the white level."""
        self._steps()
        self.whites_ = self._white_of(_given(X))
        return self

    def fit_transform(self, X: Images, y: object = None) -> np.ndarray:
        """It goes through X only once, so that may be a generator."""
        images = _given(X)
        self.whites_ = self._white_of(images)
        return self._features(images, self.whites_)

    def transform(self, X: Images) -> np.ndarray:
        """The features in float32, with a row for each image."""
        images = _given(X)
        return self._features(images, self.whites_ if hasattr(self, "whites_") else self._white_of(images))

    def _white_of(self, images: list[Given]) -> Whites:
        def levels(batch: Sequence[Given]) -> list[int]:
            return [own_white(given.image) for given in batch]

        return shared_white(in_order(levels, images, _HEADERS_AT_ONCE, Options(cores=self.cores).cores))

    def _features(self, images: list[Given], whites: Whites) -> np.ndarray:
        (cropping, extractor), options = self._steps(), Options(cores=self.cores)
        cropper = Cropper("ImageFeatures", Preprocessing(cropping, False, extractor.preset, {}, whites))
        cropper.prepare(images, options)
        work = partial(with_features, cropper, extractor, options)
        features, doubtful = np.empty((0, 0), np.float32), []
        for row, crops in enumerate(in_order(work, images, batch_size(extractor), self.cores)):
            if isinstance(crops, str):
                raise InputError(f"{images[row].name}: {crops}. Leave it out, or see the parameters faces and cropped.")
            [(crop, vector)] = crops
            if row == 0:
                features = np.empty((len(images), len(vector)), np.float32)
            features[row] = vector
            if crop.found.get("doubtful"):
                doubtful.append(images[row].name)
        for note in listed("Images that may show no face, but are used", doubtful):
            warnings.warn(note, stacklevel=2)
        return features

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        cropping, extractor = self._steps()
        width, height = cropping.size
        count = len(extractor.checked_features(np.zeros((height, width, 3), np.uint8)))
        return np.array([f"{extractor.name}{number}" for number in range(count)], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.input_tags.two_d_array, tags.input_tags.string = False, False, True
        return tags

    def _steps(self) -> tuple[Cropping, Extractor]:
        try:
            study = self._as_study()
        except ValidationError as error:
            raise problem_list([f"ImageFeatures: {problem.text}" for problem in problems_in(error.errors())]) from None
        return study.cropping(study.image_layouts()[0]), study.features[0]

    def _as_study(self) -> ComparisonStudy:
        """So that the defaults and the checks are the workflow's own."""
        study = {"datasets": {"images": {"path": "."}}, "features": [self.preset]}
        pairs = {"size": self.size, "left_eye": self.left_eye, "right_eye": self.right_eye}
        given = {name: np.asarray(pair).tolist() for name, pair in pairs.items() if pair is not None}
        faces = not EXTRACTORS.read(self.preset).needs_colour() if self.faces is None else self.faces
        if faces:
            return ExpressionStudy.model_validate(study | {"registration": given | {"cropped": self.cropped}})
        if given.keys() - {"size"}:
            raise InputError("ImageFeatures: left_eye and right_eye are only for faces. Leave them out.")
        return ClassificationStudy.model_validate(study | given)


def _given(X: Images) -> list[Given]:
    if isinstance(X, np.ndarray) and X.dtype.kind in "OU" and X.shape[1:] == (1,):  # as a ColumnTransformer gives it
        X = X[:, 0]
    if not isinstance(X, pd.DataFrame):
        return numbered(X)
    if X.shape[1] == 1:
        return numbered(X.iloc[:, 0])
    if "path" not in X or 0 < len(set(EYE_COLUMNS) & set(X)) < len(EYE_COLUMNS):
        raise InputError(f"A DataFrame of images needs the column path, and all or none of {', '.join(EYE_COLUMNS)}.")
    images = numbered(X["path"])
    if EYE_COLUMNS[0] in X:
        for row, eyes in enumerate(X[list(EYE_COLUMNS)].to_numpy(float, na_value=np.nan).tolist()):
            if np.isnan(eyes).any():
                raise InputError(
                    f"{images[row].name} has no eyes. Give them for all images or drop their columns: "
                    "two sources place them differently, which could give the label away."
                )
            if problem := eyes_problem(images[row].name, eyes):
                raise InputError(problem)
            images[row] = replace(images[row], eyes=eyes)
    return images
