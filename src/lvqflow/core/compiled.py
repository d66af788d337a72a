"""Decorators for Numba kernels that are cached on disk and release the GIL."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba

from lvqflow.core.fingerprint import source_digest

Compiled = Any  # a kernel or callback, whose types Numba checks
_SIMD = {"reassoc", "contract", "nsz"}


def kernel(function: Callable[..., Any]) -> Compiled:
    """Compile with exact IEEE arithmetic, in the order written."""
    return _cached(numba.njit, function, nogil=True)


def simd_kernel(function: Callable[..., Any]) -> Compiled:
    """Compile with sums free to be reordered, which lets them use vector instructions."""
    return _cached(numba.njit, function, nogil=True, fastmath=_SIMD)


def inlined(function: Callable[..., Any]) -> Compiled:
    """As `kernel`, for a helper that runs once per sample. A call would count references to each of its arrays."""
    return _cached(numba.njit, function, nogil=True, forceinline=True)


def simd_inlined(function: Callable[..., Any]) -> Compiled:
    return _cached(numba.njit, function, nogil=True, fastmath=_SIMD, forceinline=True)


def callback(signature: str) -> Callable[[Callable[..., Any]], Compiled]:
    """Compile a function that kernels take as an argument, without spoiling their own cache."""

    def compile_callback(function: Callable[..., Any]) -> Compiled:
        compiled = _cached(partial(numba.cfunc, signature), function)
        compiled._numba_type_ = numba.typeof(compiled)  # else each call of a kernel works it out, in 50 microseconds
        return compiled

    return compile_callback


def _cached(compiler: Callable[..., Any], function: Callable[..., Any], **options: object) -> Compiled:
    # Numba misses edits to a callee in another file. It names its cache files after __qualname__.
    function.__qualname__ += "_" + source_digest(function.__code__.co_filename)[:8]
    try:
        return compiler(cache=True, error_model="numpy", **options)(function)
    except RuntimeError:  # neither the package nor home is writable, so each process compiles for itself
        return compiler(error_model="numpy", **options)(function)
