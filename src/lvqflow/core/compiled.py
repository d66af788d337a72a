"""Decorators for Numba kernels that are cached on disk and release the GIL."""

from collections.abc import Callable
from typing import Any

import numba

from lvqflow.core.fingerprint import source_digest

Compiled = Any  # a kernel or callback, whose types Numba checks


def kernel(function: Callable[..., Any]) -> Compiled:
    """Compile with exact IEEE arithmetic, in the order written."""
    return numba.njit(cache=True, nogil=True, error_model="numpy")(_versioned(function))


def simd_kernel(function: Callable[..., Any]) -> Compiled:
    """Compile with sums free to be reordered, which lets them use vector instructions."""
    flags = {"reassoc", "contract", "nsz"}
    return numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=flags)(_versioned(function))


def callback(signature: str) -> Callable[[Callable[..., Any]], Compiled]:
    """Compile a function that kernels take as an argument, without spoiling their own cache."""
    return lambda function: numba.cfunc(signature, cache=True, error_model="numpy")(_versioned(function))


def _versioned(function: Callable[..., Any]) -> Callable[..., Any]:
    # Numba misses edits to a callee in another file. It names its cache files after __qualname__.
    function.__qualname__ += "_" + source_digest(function.__code__.co_filename)[:8]
    return function
