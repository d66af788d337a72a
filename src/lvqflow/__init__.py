"""Prototype-based image learning. Names are imported on first use, so that workflow jobs start quickly."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lvqflow import theory
    from lvqflow.estimators.clvq import CLVQ
    from lvqflow.estimators.displays.curves import RejectionDisplay, TrainingCurveDisplay
    from lvqflow.estimators.displays.discriminant import DiscriminantDisplay
    from lvqflow.estimators.displays.prototypes import PrototypeDisplay
    from lvqflow.estimators.displays.relevances import RelevanceDisplay
    from lvqflow.estimators.files import load, save
    from lvqflow.estimators.glvq import GLVQ
    from lvqflow.estimators.gmlvq import GMLVQ
    from lvqflow.estimators.grlvq import GRLVQ
    from lvqflow.estimators.image_features import ImageFeatures
    from lvqflow.estimators.lfm import LFM
    from lvqflow.estimators.lgmlvq import LGMLVQ
    from lvqflow.estimators.lmrslvq import LMRSLVQ
    from lvqflow.estimators.lvq1 import LVQ1
    from lvqflow.estimators.lvq21 import LVQ21
    from lvqflow.estimators.mrslvq import MRSLVQ
    from lvqflow.estimators.rejection import accuracy_rejection_curve
    from lvqflow.estimators.rslvq import RSLVQ
    from lvqflow.features.lbp import lbp_histograms
    from lvqflow.images.model import ImageModel

__all__ = [
    "CLVQ",
    "GLVQ",
    "GMLVQ",
    "GRLVQ",
    "LFM",
    "LGMLVQ",
    "LMRSLVQ",
    "LVQ1",
    "LVQ21",
    "MRSLVQ",
    "RSLVQ",
    "DiscriminantDisplay",
    "ImageFeatures",
    "ImageModel",
    "PrototypeDisplay",
    "RejectionDisplay",
    "RelevanceDisplay",
    "TrainingCurveDisplay",
    "accuracy_rejection_curve",
    "lbp_histograms",
    "load",
    "save",
    "theory",
]
_PLACES = {
    "DiscriminantDisplay": "lvqflow.estimators.displays.discriminant:DiscriminantDisplay",
    "ImageFeatures": "lvqflow.estimators.image_features:ImageFeatures",
    "ImageModel": "lvqflow.images.model:ImageModel",
    "PrototypeDisplay": "lvqflow.estimators.displays.prototypes:PrototypeDisplay",
    "RejectionDisplay": "lvqflow.estimators.displays.curves:RejectionDisplay",
    "RelevanceDisplay": "lvqflow.estimators.displays.relevances:RelevanceDisplay",
    "TrainingCurveDisplay": "lvqflow.estimators.displays.curves:TrainingCurveDisplay",
    "accuracy_rejection_curve": "lvqflow.estimators.rejection:accuracy_rejection_curve",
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
