"""The extractors that a config or a stored file can name. Each stands with its mathematics."""

from collections.abc import Mapping
from typing import Annotated

from lvqflow.core.errors import InputError
from lvqflow.core.registry import Registry
from lvqflow.vision.features.base import Extractor
from lvqflow.vision.features.pretrained import OWN_PROCESSOR

EXTRACTORS = Registry(Extractor, __name__, ["lbp", "colour", "pixels", "pretrained", "trained", "join"])
AnyExtractor = Annotated[Extractor, EXTRACTORS]
AS_IT_WAS = "Use the plugin as it was, or train the model again."


def restored_extractor(preset: str, settings: Mapping[str, object]) -> Extractor:
    """An error's message follows the file's name."""
    if preset not in EXTRACTORS:
        raise InputError(
            f"needs the extractor {preset!r}, which is not part of lvqflow. "
            "Name the file that registers it with --plugin."
        )
    kind = EXTRACTORS[preset]
    if unknown := sorted(settings.keys() - kind.model_fields.keys() - {OWN_PROCESSOR}):
        raise InputError(f"was made with the setting {unknown[0]!r}, which {kind.preset} no longer has. {AS_IT_WAS}")
    return kind.restored(settings)
