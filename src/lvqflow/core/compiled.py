"""Decorators for Numba kernels that are cached on disk and release the GIL.

Numba is imported on a kernel's first use. So a kernel can stand beside its method's settings, which planning reads.
"""

import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from lvqflow.core.fingerprint import source_digest, source_files

Compiled = Any  # a kernel or callback, whose types Numba checks
_SIMD = {"reassoc", "contract", "nsz"}


def kernel(function: Callable[..., Any]) -> Compiled:
    """Compile with exact IEEE arithmetic, in the order written."""
    return _Deferred(function, nogil=True)


def simd_kernel(function: Callable[..., Any]) -> Compiled:
    """Compile with sums free to be reordered, which lets them use vector instructions."""
    return _Deferred(function, nogil=True, fastmath=_SIMD)


def inlined(function: Callable[..., Any]) -> Compiled:
    """As `kernel`, for a helper that runs once per sample. A call would count references to each of its arrays."""
    return _Deferred(function, nogil=True, forceinline=True)


def simd_inlined(function: Callable[..., Any]) -> Compiled:
    return _Deferred(function, nogil=True, fastmath=_SIMD, forceinline=True)


def callback(signature: str) -> Callable[[Callable[..., Any]], Compiled]:
    """Compile a function that kernels take as an argument, without spoiling their own cache."""
    return partial(_Deferred, signature=signature)


class _Deferred:
    def __init__(self, function: Callable[..., Any], signature: str = "", **options: object) -> None:
        self._function, self._signature, self._options = function, signature, options
        self._name, self._defined_at, self._compiled = function.__qualname__, time.time_ns(), None

    def __call__(self, *arguments: object) -> Any:
        return self.compiled()(*[each.compiled() if type(each) is _Deferred else each for each in arguments])

    @property
    def _numba_type_(self) -> object:
        """By this, Numba calls it from another kernel."""
        return self.compiled()._numba_type_

    def compiled(self) -> Compiled:
        if self._compiled is None:  # without a lock, which could wait for Numba's own; twice does no harm
            file = self._function.__code__.co_filename
            # Numba misses edits to a callee in another file. It names its cache files after __qualname__.
            self._function.__qualname__ = f"{self._name}_{source_digest(file)[:8]}"
            # After an edit since the import, the old code would be cached under the new code's name.
            is_current = all(source.stat().st_mtime_ns < self._defined_at for source in source_files(file))
            try:
                self._compiled = self._compile(cached=is_current)
            except RuntimeError:  # neither the package nor home is writable, so each process compiles for itself
                self._compiled = self._compile(cached=False)
        return self._compiled

    def _compile(self, cached: bool) -> Compiled:
        import numba

        compiler: Compiled = partial(numba.cfunc, self._signature) if self._signature else numba.njit
        compiled = compiler(cache=cached, error_model="numpy", pipeline_class=_pipeline(), **self._options)(
            self._function
        )
        if self._signature:  # else each call of a kernel works it out, in 50 microseconds
            compiled._numba_type_ = numba.typeof(compiled)
        return compiled


@cache
def _pipeline() -> type:
    """Numba compiles `x ** 2` once in a process, with the freedoms of its first user.

    A kernel's last bit would then depend on what was compiled before it, and on-line learning can grow that into other
    answers. So an exact one always goes first. A kernel that comes from the cache pays nothing for this.
    """
    import numba

    exact_square = numba.njit(lambda x: x**2, error_model="numpy", fastmath=False)

    class ExactPowersFirst(numba.core.compiler.Compiler):
        def compile_extra(self, function: Callable[..., Any]) -> object:
            exact_square(1.0)
            return super().compile_extra(function)

    return ExactPowersFirst
