"""A process loads a network once, for all its threads and jobs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import transformers

from lvqflow.networks.earlier import EarlierNetwork
from lvqflow.networks.network import Network
from lvqflow.networks.weights import Weights

_loading = threading.Lock()


def loaded(weights: Weights) -> Network:
    with _loading:
        return _loaded(weights)


@lru_cache(maxsize=2)
def _loaded(weights: Weights) -> Network:
    weights.require_unchanged()
    with _quietly():
        return EarlierNetwork(weights) if weights.earlier else Network(weights)


@contextmanager
def _quietly() -> Iterator[None]:
    """transformers would draw a progress bar, and list the unused weights of each classifier's head."""
    verbosity, had_bars = transformers.logging.get_verbosity(), transformers.logging.is_progress_bar_enabled()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)
        if had_bars:
            transformers.logging.enable_progress_bar()
