"""Opening a model file of either type."""

from typing import TYPE_CHECKING

from lvqflow.store import hdf5
from lvqflow.store.atomic import StrPath

if TYPE_CHECKING:
    from lvqflow.models.categoriser import Categoriser
    from lvqflow.models.classifier import Classifier


def load_model(path: StrPath) -> "Classifier | Categoriser":
    arrays, metadata = hdf5.read(path, "model")
    try:
        if metadata["type"] == "classifier":
            from lvqflow.models.classifier import Classifier

            return Classifier.restore(arrays, metadata)
        from lvqflow.models.categoriser import Categoriser

        return Categoriser.restore(arrays, metadata)
    except (KeyError, TypeError, ValueError) as error:
        raise hdf5.damaged(path, f"a part is missing or unknown: {error}") from error
