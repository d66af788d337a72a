"""The report's section on one data set of faces."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from lvqflow.features.faces import pixel_map
from lvqflow.learners.prototypes import PrototypeModel
from lvqflow.models.classifier import Classifier
from lvqflow.report import plots
from lvqflow.report.html import Verdict, percent, save_section
from lvqflow.report.pictures import embedded, heat_map
from lvqflow.sources.faces import rare_class_notes
from lvqflow.store import hdf5

Row = dict[str, Any]
_SMALL_EFFECT = 0.03
_SHEET_CROPS, _ERRORS_SHOWN, _CROPS_IN_MEAN = 24, 8, 500
_CLAIMS = {"softness": "Softness matters little", "prototypes_per_class": "More prototypes per class matter little"}


def write_section(
    crops: str,
    scores: str,
    models: Sequence[str],
    section: str,
    dataset: Mapping[str, Any],
    entries: Sequence[Mapping[str, Any]],
    photographs: bool,
) -> None:
    """`models` is in the order of the summary's rows: feature sets, then classifiers."""
    table, made = hdf5.read(crops, "crops", ("path", "subject", "label", "faces"))
    answers, results = hdf5.read(scores, "scores")
    summary, labels, presets = results["summary"], table["label"], [entry["preset"] for entry in entries]
    classes, rejected = np.unique(labels).tolist(), Counter(reject["label"] for reject in made["rejected"])
    # Prototypes and errors are shown for one classifier: RSLVQ if it ran.
    shown = range(
        min(range(len(presets)), key=lambda i: (presets[i] != "rslvq", presets[i] == "svm")), len(summary), len(entries)
    )
    mean_face = _crops(crops, _spread(np.arange(len(labels)), _CROPS_IN_MEAN)).mean(axis=0) if photographs else None
    save_section(
        section,
        f"Facial expressions: {dataset['name']}" + " (synthetic)" * (dataset["layout"] == "demo"),
        "expression",
        **results,
        dataset=dataset,
        entries=entries,
        size=(len(labels), len(set(table["subject"])), len(classes)),
        notes=made["notes"] + rare_class_notes(table["subject"].tolist(), labels.tolist()),
        per_class=[
            (label, int(np.sum(labels == label)), len(set(table["subject"][labels == label])), rejected[label])
            for label in sorted({*classes, *rejected})
        ],
        rejected=made["rejected"],
        classes=classes,
        shown=shown[0],
        confusions=[_confusion(classes, labels, predicted) for predicted in answers["predicted"]],
        sweep_plot=_sweep_plot(results["sweeps"]) if results["sweeps"] else None,
        verdicts=list(_verdicts(results["sweeps"])),
        sheet=_photos(crops, table, _spread(np.argsort(labels, kind="stable"), _SHEET_CROPS)) if photographs else None,
        errors=[(summary[i], _errors(crops, table, answers, i, photographs)) for i in shown],
        prototypes=[(summary[i], maps) for i in shown if (maps := _prototype_maps(models[i], mean_face))],
    )


def _confusion(classes: list[str], labels: np.ndarray, predicted: np.ndarray) -> list[list[int]]:
    counts = Counter(zip(labels.tolist(), predicted.tolist(), strict=True))
    return [[counts[label, answer] for answer in classes] for label in classes]


def _curves(sweeps: list[Row], setting: str) -> dict[str, np.ndarray]:
    """Per feature set and classifier, the rows value, mean and deviation."""
    curves: dict[str, list[tuple[float, ...]]] = {}
    for row in sweeps:
        if row["setting"] == setting:
            point = row["value"], row["accuracy_mean"], row["accuracy_sd"]
            curves.setdefault(f"{row['classifier']} on {row['features']}", []).append(point)
    return {name: np.transpose(points) for name, points in curves.items()}


def _sweep_plot(sweeps: list[Row]) -> str:
    settings = [setting for setting in _CLAIMS if _curves(sweeps, setting)]
    figure, panels = plots.panels(len(settings), 2)
    for axes, setting in zip(panels, settings, strict=True):
        for number, (name, (values, mean, sd)) in enumerate(_curves(sweeps, setting).items()):
            axes.plot(values, 100 * mean, "o-", color=plots.colour(number), label=name)
            axes.fill_between(
                values, 100 * (mean - sd), 100 * np.minimum(mean + sd, 1), color=plots.colour(number), alpha=0.12, lw=0
            )
        if setting == "softness":
            plots.log_axis(axes, values)
        else:
            axes.set_xticks(values)
        axes.set(xlabel=setting.replace("_", " "), ylabel="accuracy (%)")
    return plots.finished(figure)


def _verdicts(sweeps: list[Row]) -> Iterator[Verdict]:
    for setting, claim in _CLAIMS.items():
        for name, (values, mean, _) in _curves(sweeps, setting).items():
            span = f"{percent(mean.min())} to {percent(mean.max())}%"
            evidence = f"{name}: {span} for values from {values[0]:g} to {values[-1]:g}."
            yield Verdict(claim, bool(np.ptp(mean) <= _SMALL_EFFECT) if len(values) > 1 else None, evidence)


def _spread(rows: np.ndarray, count: int) -> np.ndarray:
    return rows[np.unique(np.linspace(0, len(rows) - 1, count).astype(int))]


def _crops(file: str, rows: np.ndarray) -> np.ndarray:
    return hdf5.read_rows(file, "crops", "crops", np.sort(rows))[np.argsort(np.argsort(rows))]


def _photos(file: str, table: hdf5.Arrays, rows: np.ndarray, photographs: bool = True) -> list[Row]:
    pictures = [embedded(crop) for crop in _crops(file, rows)] if photographs and len(rows) else [None] * len(rows)
    return [
        {"picture": picture, "label": table["label"][row], "path": table["path"][row]}
        for row, picture in zip(rows, pictures, strict=True)
    ]


def _errors(file: str, table: hdf5.Arrays, answers: hdf5.Arrays, number: int, photographs: bool) -> list[Row]:
    predicted, confidence = answers["predicted"][number], answers["confidence"][number]
    wrong = np.flatnonzero(predicted != table["label"])
    rows = wrong[np.argsort(-confidence[wrong], kind="stable")][:_ERRORS_SHOWN]
    photos = _photos(file, table, rows, photographs)
    return [
        photo | {"predicted": predicted[row], "confidence": confidence[row]}
        for row, photo in zip(rows, photos, strict=True)
    ]


def _prototype_maps(file: str, mean_face: np.ndarray | None) -> list[Row]:
    """Where each class's prototype stands out from those of all classes."""
    classifier = Classifier.restore(*hdf5.read(file, "model"))
    if not isinstance(model := classifier.model, PrototypeModel):
        return []
    size, settings = classifier.preprocessing["registration"]["size"], classifier.preprocessing["features"]
    centres = np.array([model.prototypes[model.prototype_classes == c].mean(axis=0) for c in range(model.n_classes)])
    coverage = np.maximum(pixel_map(np.ones(centres.shape[1]), size, settings), 1e-9)
    maps = [pixel_map(deviation**2, size, settings) / coverage for deviation in centres - centres.mean(axis=0)]
    pictures = [embedded(heat_map(values - values.min(), mean_face)) for values in maps]
    return [{"label": label, "picture": picture} for label, picture in zip(classifier.classes, pictures, strict=True)]
