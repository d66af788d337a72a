"""Finding the extractor again that a stored file names."""

from collections.abc import Mapping

from lvqflow.core.errors import InputError
from lvqflow.extractors import EXTRACTORS
from lvqflow.extractors.base import Extractor

UNNAMED = "lbp"  # formats 1 and 2 give no name to LBP and HOG, whose presets differ in their defaults alone
AS_IT_WAS = "Use the plugin as it was, or train the model again."


def restored_extractor(preset: str, settings: Mapping[str, object]) -> Extractor:
    """An error's message follows the file's name."""
    if preset not in EXTRACTORS:
        raise InputError(
            f"needs the extractor {preset!r}, which is not part of lvqflow. "
            "Name the file that registers it with --plugin."
        )
    kind = EXTRACTORS[preset]
    if unknown := sorted(settings.keys() - kind.model_fields.keys()):
        raise InputError(f"was made with the setting {unknown[0]!r}, which {kind.preset} no longer has. {AS_IT_WAS}")
    return kind.restored(settings)
