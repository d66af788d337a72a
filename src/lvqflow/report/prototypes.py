"""Where in the image each class's prototype stands out."""

import math

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from lvqflow.extractors.base import Extractor
from lvqflow.models.classifier import TrainedClassifier
from lvqflow.report import plots
from lvqflow.report.content import Plot
from lvqflow.report.pictures import in_grey

_PER_ROW, _MOST_CLASSES = 4, 12
_LABEL_HEIGHT = 0.2  # inches


def prototype_plot(
    trained: TrainedClassifier, extractor: Extractor, mean_image: np.ndarray | None, name: str
) -> Plot | None:
    """None if the features have no place. Stronger is darker, and the image is pale, so it reads in grey too."""
    centres = trained.model.class_centres()
    if centres is None or trained.preprocessing is None:
        return None
    size = trained.preprocessing.cropping.size
    coverage = extractor.pixel_map(np.ones(centres.shape[1]), size)
    if coverage is None:
        return None
    shown = list(zip(trained.classes, centres - centres.mean(axis=0), strict=True))[:_MOST_CLASSES]
    rows, cell_width = math.ceil(len(shown) / _PER_ROW), plots.WIDTH / _PER_ROW
    cell_height = min(cell_width * size[1] / size[0], 2 * cell_width) + _LABEL_HEIGHT
    figure = Figure((plots.WIDTH, rows * cell_height))
    label_share = _LABEL_HEIGHT / cell_height
    for number, (label, deviation) in enumerate(shown):
        values = extractor.pixel_map(deviation**2, size)
        assert values is not None
        row, column = divmod(number, _PER_ROW)
        left, bottom = column / _PER_ROW, (rows - row - 1) / rows
        axes = figure.add_axes(
            (left + 0.005, bottom + label_share / rows, 1 / _PER_ROW - 0.01, (1 - label_share) / rows)
        )
        axes.imshow(_overlay(values / np.maximum(coverage, 1e-9), mean_image))
        axes.set_axis_off()
        text = plots.shortened(str(label), 0.95 * cell_width)
        figure.text(left + 0.5 / _PER_ROW, bottom + 0.3 * label_share / rows, text, ha="center")
    caption = f"Prototypes on {extractor.name}"
    if len(shown) < len(trained.classes):
        caption += f", for the first {len(shown)} of {len(trained.classes)} classes"
    return plots.finished(figure, name, caption)


def _overlay(values: np.ndarray, mean_image: np.ndarray | None) -> np.ndarray:
    colours = colormaps["Reds"](0.85 * (values - values.min()) / (np.ptp(values) or 1))[..., :3]
    return colours if mean_image is None else colours * (0.5 + 0.5 * in_grey(mean_image))
