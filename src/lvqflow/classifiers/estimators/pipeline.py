"""The Pipeline in which a model with `reduce` is loaded."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline

from lvqflow.classifiers.estimators.inputs import lazy_blocks


class BlockwisePipeline(Pipeline):
    """It answers a memory map or a Dask array block by block, which scikit-learn's steps would read whole."""

    def predict(self, X: ArrayLike, **params: object) -> np.ndarray:
        return _in_blocks(partial(super().predict, **params), X)

    def predict_proba(self, X: ArrayLike, **params: object) -> np.ndarray:
        return _in_blocks(partial(super().predict_proba, **params), X)

    def decision_function(self, X: ArrayLike, **params: object) -> np.ndarray:
        return _in_blocks(partial(super().decision_function, **params), X)


def _in_blocks(answer: Callable[[ArrayLike], np.ndarray], X: ArrayLike) -> np.ndarray:
    blocks = lazy_blocks(X)
    return answer(X) if blocks is None else np.concatenate([answer(block) for block in blocks.stream()])
