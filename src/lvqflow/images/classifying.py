"""A classifier's answers on images: its own preprocessing, then one class for each."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from lvqflow.core.errors import InputError
from lvqflow.core.model import StorableModel
from lvqflow.core.preprocessing import Preprocessing, Resizing
from lvqflow.extractors.restoring import AS_IT_WAS, restored_extractor
from lvqflow.images.inputs import Given, Options, Row
from lvqflow.imaging.landmark_model import landmark_model
from lvqflow.imaging.reading import ImageLike, UnusableImage
from lvqflow.imaging.registration import crop_face
from lvqflow.imaging.resizing import read_in_colour
from lvqflow.models.classifier import TrainedClassifier
from lvqflow.store.atomic import replacing

log = logging.getLogger(__name__)


class ImageClassifier:
    """`name` is what messages call the model."""

    def __init__(self, name: str, trained: TrainedClassifier, preprocessing: Preprocessing) -> None:
        self._name, self._trained, self._preprocessing = name, trained, preprocessing
        self._cropping, self._landmarks = preprocessing.cropping, ""
        try:
            self._extractor = restored_extractor(preprocessing.extractor, preprocessing.extractor_settings)
        except InputError as error:
            raise InputError(f"{name} {error}") from error

    def rows(self, images: Sequence[Given], options: Options) -> Iterator[Row]:
        if any(given.mask is not None for given in images):
            raise InputError(f"{self._name} is no object model, so it takes no masks. Leave them out.")
        self._prepare_eyes(options.eyes, len(images))
        for given in images:
            try:
                yield {"path": given.path, **self._classify(given, options)}
            except UnusableImage as error:
                yield {"path": given.path, "error": str(error)}

    def _classify(self, given: Given, options: Options) -> Row:
        model, classes = self._trained.model, self._trained.classes
        assert isinstance(model, StorableModel)
        crop, found = self._crop(given.image, options.eyes)
        features = self._extractor.checked_features(crop)
        if len(features) != len(model.mean):
            raise InputError(
                f"{self._name} takes {len(model.mean)} features, but {self._extractor.preset} now gives "
                f"{len(features)}. {AS_IT_WAS}"
            )
        X = features[None].astype(np.float32)
        winner, rival, *_ = np.argsort(-model.scores(X)[0], kind="stable")
        scores = model.confidences(X)[0]
        abstained = options.abstain_below is not None and bool(scores[winner] < options.abstain_below)
        row: Row = {
            "predicted": None if abstained else classes[winner].item(),
            self._trained.method.confidence.replace(" ", "_"): float(scores[winner]),
            "abstained": abstained,
            **found,
            "scores": dict(zip(map(str, classes), scores.tolist(), strict=True)),
            "features": features,
        }
        if options.explain:
            picture = given.explanation(options.explain)
            self._draw(model.evidence(X[0], winner, rival), crop, picture)
            row |= {"runner_up": classes[rival].item(), "explanation": str(picture)}
        return row

    def _crop(self, image: ImageLike, eyes: Sequence[float] | None) -> tuple[np.ndarray, Row]:
        """With what was found on the way."""
        if isinstance(self._cropping, Resizing):
            return read_in_colour(image, self._cropping.size), {}
        face = crop_face(image, self._cropping, eyes, self._landmarks)
        return face.crop, {"faces": face.faces}

    def _draw(self, evidence: np.ndarray, crop: np.ndarray, picture: Path) -> None:
        from lvqflow.report.pictures import heat_map

        values = self._extractor.pixel_map(evidence, self._cropping.size)
        if values is None:
            raise InputError(f"The features of {self._extractor.preset} have no place to draw. Leave out --explain.")
        with replacing(picture) as partial:
            heat_map(values, crop).save(partial, "PNG")

    def _prepare_eyes(self, eyes: Sequence[float] | None, count: int) -> None:
        """Check the given eyes, or else find the landmark model."""
        cropped = isinstance(self._cropping, Resizing) or self._cropping.cropped
        if eyes is not None:
            in_order = len(eyes) == 4 and np.isfinite(eyes).all() and eyes[0] + 1 <= eyes[2]
            if cropped or count > 1 or not in_order:
                raise InputError(
                    "--eyes takes the image's left eye first, for one image, and not for a model of cropped faces."
                )
        elif not cropped and not self._landmarks:
            if self._preprocessing.eyes_given:
                log.warning("Note: this model was trained on given eyes. Detected ones may lie elsewhere; see --eyes.")
            self._landmarks = landmark_model()
