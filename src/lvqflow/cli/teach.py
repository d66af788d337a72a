"""`lvqflow new`, `teach` and `undo`: the commands that write an object model."""

from collections.abc import Sequence
from pathlib import Path

import yaml

from lvqflow.core.errors import InputError
from lvqflow.inference.image_model import Entry, Exclusive, ImageModel
from lvqflow.inference.model_file import ModelFile
from lvqflow.storage.atomic import lock_of
from lvqflow.vision.features.pretrained import WithNetwork


def new_model(path: str, features: str | None, learner: str | None, exclusive: Exclusive, next_step: str = "") -> str:
    _refuse_to_replace(path)
    model = ImageModel.new(_entry(features), learner=_entry(learner), exclusive=exclusive)
    with lock_of(path):
        _refuse_to_replace(path)  # a download may have taken minutes
        model.save(path)
    categoriser, detectors = model._predictor.object_model()
    made = f"{categoriser.learner.preset} on {detectors.extractor.preset}"
    lines = [f"Wrote {path}: {made}. {next_step}".rstrip()]
    if features is None and not isinstance(detectors.extractor, WithNetwork):
        lines.append("With the extra `deep` installed, a new model gets dinov2, which tells shapes apart far better.")
    return "\n".join(lines)


def teach_object(path: str, images: Sequence[str], yes: str, no: str, masks: Sequence[str] = ()) -> str:
    file = ModelFile(path)
    with file.changed() as model:
        notes = model.teach(images, yes, no, masks=masks or None)
    number = model._predictor.object_model()[0].state.epoch
    return "\n".join([f"Learned object {number} from {len(images)} view(s), and saved {path}.", *notes, *file.notes()])


def undo_lesson(path: str, lesson: int | None) -> str:
    with ModelFile(path).changed() as model:
        return model.undo(lesson)


def _refuse_to_replace(path: str) -> None:
    if Path(path).exists():
        raise InputError(f"{path} exists already. Teach that model, or choose another name.")


def _entry(text: str | None) -> Entry:
    try:
        return None if text is None else yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise InputError(f"Cannot read {text!r}. Write a name, or '{{preset: ..., setting: value}}'.") from error
