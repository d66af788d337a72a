"""The picture that explains an object's categories."""

from collections.abc import Sequence
from textwrap import shorten
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from lvqflow.report.pictures import heat_map


class Evidence(NamedTuple):
    category: str
    granted: bool
    margin: float
    colours: np.ndarray  # per pixel, what its colour adds to the margin
    regions: np.ndarray  # and what its surroundings add


def evidence_figure(pixels: np.ndarray, categories: Sequence[Evidence]) -> Figure:
    """A row for each category. Its two maps share one scale, so the stronger one is what decided."""
    rows = max(len(categories), 1)
    figure = Figure((10, 3.3 * rows + 0.4), layout="constrained")
    panels = figure.subplots(rows, 3).ravel()
    for axes in panels:
        axes.set_axis_off()
    for row, evidence in enumerate(categories):
        view, colours, regions = panels[3 * row : 3 * row + 3]
        answer = "" if evidence.granted else "not "
        view.imshow(pixels)
        view.set_title(f"{answer}{shorten(evidence.category, 40)}: margin {evidence.margin:+.2f}", parse_math=False)
        largest = max(np.abs(evidence.colours).max(), np.abs(evidence.regions).max())
        for axes, title, values in ((colours, "colours", evidence.colours), (regions, "regions", evidence.regions)):
            axes.imshow(heat_map(values, pixels, largest))
            axes.set_title(f"{title}: {values.min():+.2f} to {values.max():+.2f}")
    figure.supxlabel("Red speaks for the category, and blue against it.", fontsize="medium")
    return figure
