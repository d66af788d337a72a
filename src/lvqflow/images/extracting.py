"""From a batch of images to the features of their crops. A bad image spoils nothing but its own result."""

from collections.abc import Sequence

import numpy as np

from lvqflow.core.errors import InputError
from lvqflow.extractors.base import Extractor, NotFinite
from lvqflow.extractors.join import Join
from lvqflow.images.cropping import Crop, Cropper
from lvqflow.images.inputs import Given, Options
from lvqflow.images.streaming import NETWORK_BATCH, turn_at_the_network
from lvqflow.imaging.reading import UnusableImage

Extracted = list[tuple[Crop, np.ndarray]] | str  # or why the image is unusable


def batch_size(extractor: Extractor) -> int:
    return NETWORK_BATCH if extractor.network_input_size() else 1


def with_features(cropper: Cropper, extractor: Extractor, options: Options, images: Sequence[Given]) -> list[Extracted]:
    cropped, scalings = list[list[Crop] | str](), extractor.own_scalings()
    for given in images:
        try:
            cropped.append(cropper.crops(given, options, scalings))
        except UnusableImage as error:
            cropped.append(str(error))
    return _extracted(extractor, cropped)


def _extracted(extractor: Extractor, cropped: Sequence[list[Crop] | str]) -> list[Extracted]:
    usable = [crop for crops in cropped if not isinstance(crops, str) for crop in crops]
    try:
        with turn_at_the_network(extractor.network_input_size() is not None):
            X = iter(_features(extractor, usable) if usable else ())
    except Exception as error:  # a plugin may fail on one image, such as a blank one
        if isinstance(error, InputError) and not isinstance(error, NotFinite):
            raise
        if len(cropped) > 1:
            return [_extracted(extractor, [crops])[0] for crops in cropped]
        return [str(error) if isinstance(error, NotFinite) else f"the extractor {extractor.preset} failed: {error!r}"]
    return [crops if isinstance(crops, str) else [(crop, next(X)) for crop in crops] for crops in cropped]


def _features(extractor: Extractor, crops: Sequence[Crop]) -> list[np.ndarray]:
    """Each part of a join gets what it would get alone."""
    if isinstance(extractor, Join):
        parts = [_features(part, crops) for part in extractor.join]
        return [extractor.joined(own) for own in zip(*parts, strict=True)]
    if scalings := extractor.own_scalings():
        [scaling] = scalings
        return extractor.checked_batch([crop.for_networks.get(scaling, crop.pixels) for crop in crops])
    return extractor.checked_batch([crop.pixels for crop in crops])
