"""Prototype-based image learning. Names are imported on first use, so that workflow jobs start quickly."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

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
_PLACES = {
    "lbp_histograms": "lvqflow.features.lbp:lbp_histograms",
    "load": "lvqflow.estimators.files:load",
    "save": "lvqflow.estimators.files:save",
    "theory": "lvqflow.theory:",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'lvqflow' has no attribute {name!r}")
    if name in _PLACES:
        return resolve_name(_PLACES[name])
    return resolve_name(f"lvqflow.estimators.{name.lower()}:{name}")


def __dir__() -> list[str]:
    return list(__all__)
