"""A model file that several programs read and teach at the same time."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import NamedTuple

from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import digest, file_stamp
from lvqflow.inference.image_model import ImageModel
from lvqflow.storage.atomic import lock_of
from lvqflow.storage.keeping import TAUGHT, is_workflow_model, remove_unfinished, twin_of


class Revision(NamedTuple):
    name: str  # it changes whenever the file does
    model: ImageModel  # which must not be taught


class ModelFile:
    """It is read again only after it has changed. Several threads may use it at once."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._latest: Revision | None = None

    def current(self) -> Revision:
        name, latest = self._revision_name(), self._latest  # before reading, so that a later change is seen
        if latest is None or latest.name != name:
            self._latest = latest = Revision(name, ImageModel.load(self.path))
        return latest

    @contextmanager
    def changed(self) -> Iterator[ImageModel]:
        """Yield an object model to teach. It is on disk when the block has ended, and no sooner in use."""
        self.current().model._predictor.object_model()  # before a lock file appears beside something that is no model
        # Held from reading to saving, so that a simultaneous lesson builds on this one.
        with lock_of(self.path):
            model = copy(self.current().model)
            yield model
            remove_unfinished(Path(self.path))
            model.save(self.path)
            self._latest = Revision(self._revision_name(), model)

    def notes(self) -> list[str]:
        """For whoever has just taught it."""
        path = Path(self.path)
        if not is_workflow_model(path):
            return []
        twin = twin_of(path.resolve(), TAUGHT) or path.with_suffix(f".{TAUGHT}-*.h5")  # if it was rebuilt just now
        return [f"The workflow rebuilds its models, so the taught one is also in {twin}, which no run touches."]

    def _revision_name(self) -> str:
        try:
            return digest(file_stamp(self.path))
        except OSError as error:
            if self._latest:
                raise InputError(f"{self.path} was moved or deleted while in use. Put it back.") from error
            return ""  # loading will say why
