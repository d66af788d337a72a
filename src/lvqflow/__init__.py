"""Prototype-based image learning. Names are imported on first use, so that workflow jobs start quickly."""

from pkgutil import resolve_name

_MODULES = {
    "DiscriminantDisplay": "inference.displays",
    "ImageFeatures": "inference.image_features",
    "ImageModel": "inference.image_model",
    "PrototypeDisplay": "inference.displays",
    "RejectionDisplay": "inference.displays",
    "RelevanceDisplay": "inference.displays",
    "TableModel": "inference.tables.model",
    "TrainingCurveDisplay": "inference.displays",
    "accuracy_rejection_curve": "evaluation.scores",
    "lbp_histograms": "vision.features.lbp",
    "load": "inference.saving",
    "save": "inference.saving",
}
_LEARNERS = {"CLVQ": "clvq", "CLVQPlus": "clvq_plus", "StreamingLDA": "linear"}


def __getattr__(name: str) -> object:
    if name == "__all__":
        return [*sorted(_variants()), "AutoLVQ", "SubspaceLVQ", *_LEARNERS, *_MODULES, "theory"]
    if name in _MODULES:
        return resolve_name(f"lvqflow.{_MODULES[name]}:{name}")
    if name == "theory":
        return resolve_name("lvqflow.theory:")
    if name == "AutoLVQ":
        from lvqflow.classifiers.auto import AutoLVQ
        from lvqflow.classifiers.estimators import estimator_class
        from lvqflow.classifiers.estimators.auto import AutoEstimator

        return estimator_class(AutoLVQ, AutoEstimator)
    if name == "SubspaceLVQ":
        from lvqflow.classifiers.estimators.subspace import subspace_estimator

        return subspace_estimator()
    if name in _LEARNERS:
        from lvqflow.lifelong.estimator import lifelong_estimator

        return lifelong_estimator(resolve_name(f"lvqflow.lifelong.{_LEARNERS[name]}:{name}"))
    if name[:1].isupper() and name in _variants():
        from lvqflow.classifiers.estimators import lvq_estimator

        return lvq_estimator(_variants()[name])
    raise AttributeError(f"module 'lvqflow' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __getattr__("__all__")  # type: ignore[return-value]


def _variants() -> dict[str, type]:
    """Each LVQ variant that a config can name is also an estimator."""
    from lvqflow.classifiers import CLASSIFIERS
    from lvqflow.classifiers.lvq import LVQ

    return {each.__name__: each for each in CLASSIFIERS if issubclass(each, LVQ)}
