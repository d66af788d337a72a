"""`lvqflow predict`: a model's own preprocessing, then its answer."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from lvqflow.core.errors import InputError
from lvqflow.core.model import StorableModel
from lvqflow.core.preprocessing import Preprocessing, Resizing
from lvqflow.core.progress import progress
from lvqflow.extractors.base import Extractor
from lvqflow.extractors.object_table import Detectors
from lvqflow.extractors.restoring import AS_IT_WAS, restored_extractor
from lvqflow.formats.model import load_model
from lvqflow.imaging.landmark_model import landmark_model
from lvqflow.imaging.reading import UnusableImage
from lvqflow.imaging.registration import crop_face
from lvqflow.imaging.resizing import read_in_colour
from lvqflow.imaging.views import square_view
from lvqflow.models.categoriser import Categoriser
from lvqflow.models.classifier import TrainedClassifier
from lvqflow.store.atomic import replacing
from lvqflow.store.tsv import format_tsv

Row = dict[str, object]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FaceOptions:
    eyes: Sequence[float] | None = None
    abstain_below: float | None = None
    explain: Path | None = None  # the folder for the pictures


def predict_images(path: str, images: Sequence[str], options: FaceOptions) -> list[Row]:
    answer, rows = _answerer(path, options, len(images)), list[Row]()
    with threadpool_limits(1):  # as in the workflow, so that the features are the very same
        for number, image in enumerate(progress("predicting", len(images), images), 1):
            try:
                rows.append({"path": image, **answer(image, number)})
            except UnusableImage as error:
                rows.append({"path": image, "error": str(error)})
    return rows


def as_json(rows: Sequence[Row], with_features: bool) -> str:
    lines = []
    for row in rows:
        shown = {key: value for key, value in row.items() if with_features or key != "features"}
        lines.append(json.dumps(shown, default=np.ndarray.tolist))
    return "[\n" + ",\n".join(lines) + "\n]\n"


def as_table(rows: Sequence[Row]) -> str:
    errors_last = sorted(rows, key=lambda row: "error" in row)
    columns = dict.fromkeys(key for row in errors_last for key in row if key not in ("scores", "features"))
    cells = [
        {key: ", ".join(value) if isinstance(value, list) else value for key, value in row.items()} for row in rows
    ]
    return format_tsv(cells, list(columns))


def _answerer(path: str, options: FaceOptions, count: int) -> Callable[[str, int], Row]:
    """From an image, and its number among the arguments, to its row."""
    model = load_model(path)
    if isinstance(model, TrainedClassifier) and model.preprocessing:
        return _ImageReader(path, model, model.preprocessing, options, count).classify
    if isinstance(model, Categoriser) and model.detectors:
        if options != FaceOptions():
            raise InputError(f"{path} is an object model. Leave out --eyes, --abstain-below and --explain.")
        detectors = model.detectors
        return lambda image, number: _categorise(model, detectors, image)
    raise InputError(f"{path} was fitted on arrays, so it cannot read images. Use it through lvqflow.load.")


class _ImageReader:
    def __init__(
        self, path: str, trained: TrainedClassifier, preprocessing: Preprocessing, options: FaceOptions, count: int
    ) -> None:
        self._trained, self._cropping, self._options = trained, preprocessing.cropping, options
        self._path = path
        self._extractor = _extractor(path, preprocessing)
        self._landmarks = _prepare_eyes(preprocessing, options.eyes, count)

    def classify(self, image: str, number: int) -> Row:
        model, classes, options = self._trained.model, self._trained.classes, self._options
        assert isinstance(model, StorableModel)
        crop, found = self._crop(image)
        features = self._extractor.checked_features(crop)
        if len(features) != len(model.mean):
            raise InputError(
                f"{self._path} takes {len(model.mean)} features, but {self._extractor.preset} now gives "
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
            picture = options.explain / f"{number}-{Path(image).stem}.png"
            self._draw(model.evidence(X[0], winner, rival), crop, picture)
            row |= {"runner_up": classes[rival].item(), "explanation": str(picture)}
        return row

    def _crop(self, image: str) -> tuple[np.ndarray, Row]:
        """With what was found on the way."""
        if isinstance(self._cropping, Resizing):
            return read_in_colour(image, self._cropping.size), {}
        face = crop_face(image, self._cropping, self._options.eyes, self._landmarks)
        return face.crop, {"faces": face.faces}

    def _draw(self, evidence: np.ndarray, crop: np.ndarray, picture: Path) -> None:
        from lvqflow.report.pictures import heat_map

        values = self._extractor.pixel_map(evidence, self._cropping.size)
        if values is None:
            raise InputError(f"The features of {self._extractor.preset} have no place to draw. Leave out --explain.")
        with replacing(picture) as partial:
            heat_map(values, crop).save(partial, "PNG")


def _extractor(path: str, preprocessing: Preprocessing) -> Extractor:
    try:
        return restored_extractor(preprocessing.extractor, preprocessing.extractor_settings)
    except InputError as error:
        raise InputError(f"{path} {error}") from error


def _prepare_eyes(preprocessing: Preprocessing, eyes: Sequence[float] | None, count: int) -> str:
    """Check the given eyes, or else find the landmark model."""
    cropped = isinstance(preprocessing.cropping, Resizing) or preprocessing.cropping.cropped
    if eyes and (cropped or count > 1 or not (np.isfinite(eyes).all() and eyes[0] + 1 <= eyes[2])):
        raise InputError(
            "--eyes takes the image's left eye first, for one image, and not for a model of cropped faces."
        )
    if eyes or cropped:
        return ""
    if preprocessing.eyes_given:
        log.warning("Note: this model was trained on given eyes. Detected ones may lie elsewhere; see --eyes.")
    return landmark_model()


def _categorise(model: Categoriser, detectors: Detectors, image: str) -> Row:
    features = detectors.features(square_view(image, detectors.extractor.size))
    scores = dict(zip(model.categories, model.scores(features[None])[0].tolist(), strict=True))
    return {"categories": [name for name in scores if scores[name] > 0], "scores": scores, "features": features}
