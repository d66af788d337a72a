"""How feature files and models record the way from an image to its features."""

from lvqflow.core.preprocessing import Cropping, Preprocessing, Registration, Resizing
from lvqflow.extractors.restoring import UNNAMED
from lvqflow.store import hdf5


def encode_preprocessing(preprocessing: Preprocessing | None) -> dict[str, object]:
    if preprocessing is None:
        return {}
    step = "resizing" if isinstance(preprocessing.cropping, Resizing) else "registration"
    return {
        step: preprocessing.cropping.as_config(),
        "eyes_given": preprocessing.eyes_given,
        "extractor": preprocessing.extractor,
        "features": preprocessing.extractor_settings,
    }


def decode_preprocessing(stored: hdf5.Metadata) -> Preprocessing | None:
    """Of versions 1 and 2. The first has no resizing."""
    cropping: Cropping
    if "registration" in stored:
        cropping = Registration.restored(stored["registration"])
    elif "resizing" in stored:
        cropping = Resizing.restored(stored["resizing"])
    else:
        return None
    return Preprocessing(cropping, stored["eyes_given"], stored.get("extractor", UNNAMED), stored["features"])
