"""Settings that are each valid but do not go together. A problem starts with its place inside the study."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from lvqflow.config import presets
from lvqflow.core.errors import suggest

Study = Mapping[str, Any]


def expression_problems(study: Study) -> Iterator[str]:
    yield from _missing_paths(study)
    registration = study["registration"]
    (width, height), left, right = registration["size"], registration["left_eye"], registration["right_eye"]
    needs_eyes = not all(dataset["cropped"] for dataset in study["datasets"].values())
    if needs_eyes and not (left[0] < right[0] < width and max(left[1], right[1]) < height):
        yield f".registration: left_eye must lie left of right_eye, and both inside the size of {width}x{height}."
    for features in study["features"].values():
        radii = features["radius"] if isinstance(features["radius"], list) else [features["radius"]]
        least = max(2 * max(radii, default=0) + 1, 2 * (features["hog_cell"] or 0))
        if not radii and not features["hog_cell"]:
            yield f".features.{features['name']}: it has no features. Give a radius or a hog_cell."
        if width < max(least, features["grid"][0]) or height < max(least, features["grid"][1]):
            yield f".features.{features['name']}: a crop of {width}x{height} is too small. Raise registration.size."
    for classifier in study["classifiers"].values():
        tunable = sorted(presets.CLASSIFIERS[classifier["preset"]].keys() - {"tune", "inner_folds"})
        for key in set(classifier["tune"] or ()) - set(tunable):
            yield f".classifiers.{classifier['name']}.tune: it has no setting {key!r}. {suggest(key, tunable)}"
    for dataset in study["datasets"].values():
        if dataset["layout"] == "demo" and not dataset["images"] / 2 >= dataset["subjects"] >= study["folds"]:
            yield f".datasets.{dataset['name']}: it needs a subject for each fold, and two images for each subject."
        try:
            re.compile(dataset.get("subject_pattern") or "")
        except re.error as error:
            yield f".datasets.{dataset['name']}.subject_pattern: it is not a regular expression ({error})."


def lifelong_problems(study: Study) -> Iterator[str]:
    yield from _missing_paths(study)
    if study["parts"]["detectors"] > study["parts"]["candidates"]:
        yield ".parts: there are more detectors than candidates to choose them from. Raise candidates."
    if max(study["features"]["step"], study["features"]["cell"]) > study["features"]["size"]:
        yield ".features: step and cell must not exceed size."


def theory_problems(study: Study) -> Iterator[str]:
    for scenario in study["scenarios"].values():
        place = f".scenarios.{scenario['name']}"
        if scenario["eta"] == 0 and "lfm" in study["rules"]:
            yield f"{place}: LFM has no small-eta limit. Use eta > 0, or leave lfm out of theory.rules."
        if study["runs"] and scenario["eta"] > study["dimensions"] * min(1, scenario["v_soft"]):
            yield f"{place}: a simulated step would pass its example. Lower eta, or raise v_soft or dimensions."


def _missing_paths(study: Study) -> Iterator[str]:
    for dataset in study["datasets"].values():
        for key in ("path", "views", "labels"):
            if key in dataset and not dataset[key]:
                yield f".datasets.{dataset['name']}: the layout {dataset['layout']} needs the key {key!r}."
