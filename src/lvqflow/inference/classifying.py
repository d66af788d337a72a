"""A classifier's answers on images: its own preprocessing, then one class for each crop."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from lvqflow.classifiers.calibration import require_probability
from lvqflow.classifiers.deep.model import DeepModel, prototype_name
from lvqflow.classifiers.trained import TrainedClassifier
from lvqflow.core.errors import InputError
from lvqflow.core.model import StorableModel
from lvqflow.core.preprocessing import Preprocessing
from lvqflow.inference.cropping import Crop, Cropper, batch_size, is_whole_photograph, with_features
from lvqflow.inference.gathering import Gathered
from lvqflow.inference.inputs import AnswerRows, Given, Options, Row, in_order, turn_at_the_network
from lvqflow.storage.atomic import replacing
from lvqflow.vision.features import AS_IT_WAS, restored_extractor
from lvqflow.vision.reading import read_image

_FIRST_LOOKED_AT, _MOST_LOOKED_AT = 3, 20  # for a face that needs cropping; a look takes longer than an answer
log = logging.getLogger(__name__)


class ImageClassifier:
    """`name` is what messages call the model."""

    def __init__(self, name: str, trained: TrainedClassifier, preprocessing: Preprocessing) -> None:
        self._name, self._trained, self._size = name, trained, preprocessing.cropping.size
        self._cropper = Cropper(name, preprocessing, trained.mean_face)
        self._has_network = isinstance(trained.model, DeepModel)
        try:
            self._extractor = restored_extractor(preprocessing.extractor, preprocessing.extractor_settings)
        except InputError as error:
            raise InputError(f"{name} {error}") from error

    def answers(self, inputs: Gathered, options: Options) -> AnswerRows:
        if any(given.mask is not None for given in inputs.files):
            raise InputError(f"{self._name} is no object model, so it takes no masks. Leave them out.")
        require_probability(options.abstain_below)
        self._cropper.prepare(inputs.files, options)
        images = inputs.images(options.every)
        answered = in_order(partial(self._batch, options), images, batch_size(self._extractor), options.cores)
        if self._cropper.takes_crops(options):
            answered = self._watched_for_photographs(answered)
        return AnswerRows([*inputs.columns(), *self._columns(options)], (row for _, row in answered))

    def _columns(self, options: Options) -> list[str]:
        columns = ["predicted", "probability", "unfamiliar"] if self._trained.calibration else ["predicted"]
        columns += ["uncalibrated_probability", "margin", "abstained", *self._cropper.columns(options)]
        if options.explain:
            columns += ["runner_up", *["prototype"] * self._has_network, "explanation"]
        return [*columns, "scores", "features", "error"]

    def _batch(self, options: Options, images: Sequence[Given]) -> list[tuple[Given, Row]]:
        rows = []
        for given, crops in zip(images, with_features(self._cropper, self._extractor, options, images), strict=True):
            if isinstance(crops, str):
                rows.append((given, given.row({"error": crops})))
            else:
                with turn_at_the_network(self._has_network):
                    rows += [(given, given.row(self._classify(given, *each, options))) for each in crops]
        return rows

    def _classify(self, given: Given, crop: Crop, features: np.ndarray, options: Options) -> Row:
        model, classes, calibration = self._trained.model, self._trained.classes, self._trained.calibration
        assert isinstance(model, StorableModel)
        if len(features) != len(model.mean):
            raise InputError(
                f"{self._name} takes {len(model.mean)} features, but {self._extractor.preset} now gives "
                f"{len(features)}. {AS_IT_WAS}"
            )
        X = features[None].astype(np.float32)
        [logs], [scores] = model.scores_and_confidences(X)
        [winner], [rival] = self._trained.first_and_second(logs[None])
        probability = calibration.probability(logs[None], np.array([winner])).item() if calibration else scores[winner]
        abstained = options.abstain_below is not None and bool(probability < options.abstain_below)
        row: Row = {"predicted": None if abstained else classes[winner].item()}
        if calibration:
            row |= {"probability": probability, "unfamiliar": calibration.is_unfamiliar(model, X).item()}
        row |= {
            "uncalibrated_probability": float(scores[winner]),
            "margin": float(logs[winner] - logs[rival]),
            "abstained": abstained,
        }
        row |= crop.found | {"scores": dict(zip(map(str, classes), scores.tolist(), strict=True)), "features": features}
        if options.explain:
            picture = given.explanation(options.explain, crop.face)
            row |= self._explained(model, X[0], winner, rival, crop.pixels, picture) | {"explanation": str(picture)}
        return row

    def _explained(
        self, model: StorableModel, x: np.ndarray, winner: int, rival: int, crop: np.ndarray, picture: Path
    ) -> Row:
        from lvqflow.report.pictures import heat_map, prototype_figure, without_font_warnings

        values, classes = self._extractor.pixel_map(model.evidence(x, winner, rival), self._size), self._trained.classes
        if values is None:
            raise InputError(f"The features of {self._extractor.preset} have no place to draw. Leave out --explain.")
        row: Row = {"runner_up": classes[rival].item()}
        with replacing(picture) as partial_file, without_font_warnings():
            if isinstance(model, DeepModel):
                prototype = model.nearest_prototype(x, winner)
                row["prototype"] = name = prototype_name(classes[winner], prototype)
                title, pictures = f"{name}, rather than {classes[rival]}", model.gallery.pictures(winner, prototype)
                prototype_figure(heat_map(values, crop), title, pictures).savefig(partial_file, format="png")
            else:
                heat_map(values, crop).save(partial_file, "PNG")
        return row

    def _watched_for_photographs(self, answered: Iterator[tuple[Given, Row]]) -> Iterator[tuple[Given, Row]]:
        """It says so, once, if an image that is taken for a crop shows a face with much round it."""
        looks = 0
        for given, row in answered:
            yield given, row
            if "error" in row or looks >= (_MOST_LOOKED_AT if row.get("unfamiliar") else _FIRST_LOOKED_AT):
                continue
            looks += 1
            if is_whole_photograph(read_image(given.image, "L"), self._trained.mean_face):
                looks = _MOST_LOOKED_AT
                log.warning(
                    "Warning: %s is a whole photograph, but %s was trained on face crops, so its answer means little. "
                    "Add --detect (in Python, detect=True) to find and crop the faces.",
                    given.name,
                    self._name,
                )
