"""Opening a model file of either type."""

from lvqflow.formats import categoriser, classifier
from lvqflow.models.categoriser import Categoriser
from lvqflow.models.classifier import TrainedClassifier
from lvqflow.store import hdf5
from lvqflow.store.atomic import StrPath
from lvqflow.store.codec import Format

_FORMATS: dict[str, Format[TrainedClassifier] | Format[Categoriser]] = {
    classifier.TYPE: classifier.CLASSIFIER,
    categoriser.TYPE: categoriser.CATEGORISER,
}


def load_model(path: StrPath) -> TrainedClassifier | Categoriser:
    with hdf5.opened(path, "model", newest=max(each.version for each in _FORMATS.values())) as file:
        its_format = _FORMATS[file.metadata()["type"]]
    return its_format.read(path)
