"""The Pipeline in which a model with `reduce` or with categories is loaded."""

from collections.abc import Callable
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import check_array

from lvqflow.classifiers.estimators.inputs import FLOATS, FrameReader, by_name, lazy_blocks
from lvqflow.classifiers.trained import TrainedClassifier
from lvqflow.lvq.encoding import Encoding


class BlockwisePipeline(Pipeline):
    """It answers a memory map or a Dask array block by block, which scikit-learn's steps would read whole."""

    _frame_reader: FrameReader | None = None
    _loaded: TrainedClassifier | None = None  # what its file held, until it is fitted afresh

    def predict(self, X: ArrayLike, **params: object) -> np.ndarray:
        return self._in_blocks(partial(super().predict, **params), X)

    def predict_proba(self, X: ArrayLike, **params: object) -> np.ndarray:
        return self._in_blocks(partial(super().predict_proba, **params), X)

    def decision_function(self, X: ArrayLike, **params: object) -> np.ndarray:
        return self._in_blocks(partial(super().decision_function, **params), X)

    def score(self, X: ArrayLike, *args: object, **params: object) -> float:
        return super().score(by_name(self._frame_reader, X), *args, **params)

    def fit(self, X: ArrayLike, y: ArrayLike | None = None, **params: object) -> Self:
        self._frame_reader = self._loaded = None  # these rows may have other columns
        return super().fit(X, y, **params)

    def partial_fit(self, X: ArrayLike, y: ArrayLike, **params: object) -> Self:
        """The last step goes on learning. The categories and the projection stay as they are."""
        self[-1].partial_fit(self[:-1].transform(by_name(self._frame_reader, X)), y, **params)
        return self

    def _in_blocks(self, answer: Callable[[ArrayLike], np.ndarray], X: ArrayLike) -> np.ndarray:
        if (blocks := lazy_blocks(X)) is None:
            return answer(by_name(self._frame_reader, X))
        return np.concatenate([answer(block) for block in blocks.stream()])


class CategoryEncoder(TransformerMixin, BaseEstimator):
    """A stored model's categories. It takes a DataFrame as it is typed, or an array with the categories' numbers."""

    def __init__(
        self, encoding: Encoding, frame_reader: FrameReader, names: list[str], encoded_names: list[str]
    ) -> None:
        self.encoding, self.frame_reader, self.names, self.encoded_names = encoding, frame_reader, names, encoded_names

    @property
    def feature_names_in_(self) -> np.ndarray:
        return np.array(self.names, object)

    @property
    def n_features_in_(self) -> int:
        return len(self.names)

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """It keeps the categories that it has."""
        return self

    def transform(self, X: ArrayLike) -> pd.DataFrame:
        numbers = check_array(by_name(self.frame_reader, X), dtype=FLOATS, ensure_all_finite="allow-nan")
        if numbers.shape[1] != len(self.names):
            raise ValueError(f"X has {numbers.shape[1]} features, but the model takes {len(self.names)}.")
        return pd.DataFrame(
            self.encoding.apply(numbers), getattr(X, "index", None) if hasattr(X, "iloc") else None, self.encoded_names
        )

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        return np.array(self.encoded_names, object)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return "CategoryEncoder()"
