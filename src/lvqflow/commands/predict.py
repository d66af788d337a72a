"""`lvqflow predict`: a model's own preprocessing, then its answer."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from lvqflow.core.errors import InputError
from lvqflow.core.progress import progress
from lvqflow.features.faces import face_features, pixel_map
from lvqflow.features.objects import view_features
from lvqflow.imaging.landmark_model import landmark_model
from lvqflow.imaging.reading import UnusableImage
from lvqflow.imaging.registration import crop_face
from lvqflow.imaging.views import square_view
from lvqflow.models.categoriser import Categoriser
from lvqflow.models.classifier import Classifier
from lvqflow.models.loading import load_model
from lvqflow.store.atomic import replacing
from lvqflow.store.tsv import format_tsv

Row = dict[str, Any]
log = logging.getLogger(__name__)


def predict_images(
    path: str, images: Sequence[str], eyes: Sequence[float] | None, abstain_below: float | None, explain: Path | None
) -> list[Row]:
    model = load_model(path)
    if not model.preprocessing:
        raise InputError(f"{path} was fitted on arrays, so it cannot read images. Use it through lvqflow.load.")
    if isinstance(model, Categoriser) and (eyes or explain or abstain_below is not None):
        raise InputError(f"{path} is an object model. Leave out --eyes, --abstain-below and --explain.")
    landmarks = _prepare_eyes(model, eyes, len(images)) if isinstance(model, Classifier) else ""
    rows = []
    with threadpool_limits(1):  # as in the workflow, so that the features are the very same
        for number, image in enumerate(progress("predicting", len(images), images), 1):
            try:
                if isinstance(model, Categoriser):
                    row = _categorise(model, image)
                else:
                    picture = explain / f"{number}-{Path(image).stem}.png" if explain else None
                    row = _classify(model, image, eyes, landmarks, abstain_below, picture)
            except UnusableImage as error:
                row = {"error": str(error)}
            rows.append({"path": image} | row)
    return rows


def formatted(rows: list[Row], as_json: bool, features: bool) -> str:
    rows = [{key: value for key, value in row.items() if features or key != "features"} for row in rows]
    if as_json:
        return "[\n" + ",\n".join(json.dumps(row, default=np.ndarray.tolist) for row in rows) + "\n]\n"
    columns = list(
        dict.fromkeys(key for row in sorted(rows, key=lambda row: "error" in row) for key in row if key != "scores")
    )
    return format_tsv(({**row, "categories": ", ".join(row.get("categories", ()))} for row in rows), columns)


def _prepare_eyes(model: Classifier, eyes: Sequence[float] | None, count: int) -> str:
    """Check the given eyes, or else find the landmark model."""
    cropped = model.preprocessing["registration"]["cropped"]
    if eyes and (cropped or count > 1 or not (np.isfinite(eyes).all() and eyes[0] + 1 <= eyes[2])):
        raise InputError(
            "--eyes takes the image's left eye first, for one image, and not for a model of cropped faces."
        )
    if eyes or cropped:
        return ""
    if model.preprocessing["eyes_given"]:
        log.warning("Note: this model was trained on given eyes. Detected ones may lie elsewhere; see --eyes.")
    return landmark_model()


def _classify(
    model: Classifier,
    image: str,
    eyes: Sequence[float] | None,
    landmarks: str,
    abstain_below: float | None,
    picture: Path | None,
) -> Row:
    registration, settings = model.preprocessing["registration"], model.preprocessing["features"]
    crop, faces = crop_face(image, registration, eyes, landmarks)
    features = face_features(crop, settings)
    X = features[None].astype(np.float32)
    (winner, rival, *_), scores = (np.argsort(-model.model.scores(X)[0], kind="stable"), model.model.confidences(X)[0])
    abstained = bool(abstain_below is not None and scores[winner] < abstain_below)
    row = {
        "predicted": None if abstained else model.classes[winner].item(),
        "uncalibrated_probability" if model.method == "rslvq" else "margin": float(scores[winner]),
        "abstained": abstained,
        "faces": faces,
        "scores": dict(zip(map(str, model.classes), scores.tolist(), strict=True)),
        "features": features,
    }
    if picture:
        from lvqflow.report.pictures import heat_map

        with replacing(picture) as partial:
            evidence = pixel_map(model.model.evidence(X[0], winner, rival), registration["size"], settings)
            heat_map(evidence, crop).save(partial, "PNG")
        row |= {"runner_up": model.classes[rival].item(), "explanation": str(picture)}
    return row


def _categorise(model: Categoriser, image: str) -> Row:
    settings = model.preprocessing["features"]
    features = view_features(square_view(image, settings["size"]), model.detectors, settings)
    scores = dict(zip(model.categories, model.scores(features[None])[0].tolist(), strict=True))
    return {"categories": [name for name in scores if scores[name] > 0], "scores": scores, "features": features}
