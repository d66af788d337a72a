"""On-line LVQ on two Gaussian clusters in many dimensions (de Vries & Biehl, section 3)."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lvqflow.theory.curves import best_linear_error, learning_curve


__all__ = ["best_linear_error", "learning_curve"]


def __getattr__(name: str) -> object:
    """Reading a config needs this package's settings, and should not wait for SciPy."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from lvqflow.theory import curves

    return getattr(curves, name)


def __dir__() -> list[str]:
    return list(__all__)
