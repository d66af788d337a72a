"""What detection needs: dlib, and its public-domain 5-point landmark model, which is found or else downloaded."""

import bz2
import hashlib
import os
import tempfile
from pathlib import Path

from lvqflow.core.errors import InputError
from lvqflow.storage.atomic import replacing

VARIABLE = "LVQFLOW_LANDMARK_MODEL"
URL = "https://github.com/davisking/dlib-models/raw/master/shape_predictor_5_face_landmarks.dat.bz2"
SHA256 = "c4b1e9804792707d3a405c2c16a80a20269e6675021f64a41d30fffafbc41888"  # of the unpacked file


def detector_version() -> str:
    """dlib's, under whichever name it was installed. It is imported only where faces have to be found."""
    try:
        import dlib
    except ImportError as error:
        raise InputError(
            f"Finding faces needs dlib, which cannot be imported ({error}). Install it with `pip install dlib-bin`, "
            "`pip install dlib` or from conda-forge. Or give the eye positions, or set `cropped: true` for face crops."
        ) from error
    return str(dlib.__version__)


def landmark_model() -> str:
    """The path of the model. Its checksum is checked, so results never depend on where it came from."""
    detector_version()  # without dlib, a download would be in vain
    if named := os.environ.get(VARIABLE):
        if not _is_the_model(Path(named)):
            raise InputError(f"{VARIABLE} names {named}, which is not the unpacked content of {URL}.")
        return str(Path(named).absolute())

    import pooch

    file = Path(pooch.os_cache("lvqflow")) / "shape_predictor_5_face_landmarks.dat"
    if not _is_the_model(file):
        remedy = f"Fetch and unpack it yourself and name the file in {VARIABLE}, or give the eye positions."
        try:
            with tempfile.TemporaryDirectory() as folder:
                packed = Path(folder) / "model.bz2"
                pooch.HTTPDownloader(timeout=30)(URL, str(packed), None)
                content = bz2.decompress(packed.read_bytes())
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot download the landmark model from {URL} ({error}). {remedy}") from error
        if hashlib.sha256(content).hexdigest() != SHA256:
            raise InputError(f"The landmark model from {URL} has the wrong checksum. {remedy}")
        with replacing(file) as partial:
            partial.write_bytes(content)
    return str(file)


def _is_the_model(file: Path) -> bool:
    return file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() == SHA256
