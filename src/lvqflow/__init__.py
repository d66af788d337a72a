"""Prototype-based image learning. Names are imported on first use, so that workflow jobs start quickly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lvqflow import theory
    from lvqflow.estimators.clvq import CLVQ
    from lvqflow.estimators.files import load, save
    from lvqflow.estimators.glvq import GLVQ
    from lvqflow.estimators.gmlvq import GMLVQ
    from lvqflow.estimators.grlvq import GRLVQ
    from lvqflow.estimators.lfm import LFM
    from lvqflow.estimators.lvq1 import LVQ1
    from lvqflow.estimators.lvq21 import LVQ21
    from lvqflow.estimators.rslvq import RSLVQ
    from lvqflow.features.lbp import lbp_histograms

__all__ = [
    "CLVQ",
    "GLVQ",
    "GMLVQ",
    "GRLVQ",
    "LFM",
    "LVQ1",
    "LVQ21",
    "RSLVQ",
    "lbp_histograms",
    "load",
    "save",
    "theory",
]
_MODULES = {"lbp_histograms": "features.lbp", "load": "estimators.files", "save": "estimators.files"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'lvqflow' has no attribute {name!r}")
    if name == "theory":
        return import_module("lvqflow.theory")
    return getattr(import_module("lvqflow." + _MODULES.get(name, f"estimators.{name.lower()}")), name)


def __dir__() -> list[str]:
    return list(__all__)
