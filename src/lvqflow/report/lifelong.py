"""The report's section on one data set of objects."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lvqflow.evaluation.metrics import mean_of_scored
from lvqflow.report import plots
from lvqflow.report.html import save_section
from lvqflow.report.lifelong_claims import verdicts
from lvqflow.report.pictures import embedded
from lvqflow.store import hdf5
from lvqflow.studies.lifelong.aggregate import GROUPS, read_runs

_FEATURES_SHOWN = 14
_WITH_NODES, _SELECTING = ("clvq", "clvq_star", "clvq_plus"), ("clvq", "clvq_plus")


def write_section(
    views: str,
    detectors: str,
    scores: str,
    streams: Sequence[str],
    section: str,
    dataset: Mapping[str, Any],
    entries: Sequence[Mapping[str, Any]],
    photographs: bool,
) -> None:
    table, made = hdf5.read(views, "views", ("object", "training"))
    parts, made_with = hdf5.read(detectors, "detectors", ("patches",))
    results, presets = hdf5.read(scores, "scores")[1], {entry["name"]: entry["preset"] for entry in entries}
    runs, bins = read_runs(streams, list(presets)), made_with["features"]["colour_bins"]
    count, n_features = len(streams) // len(entries), bins**3 + len(parts["patches"])
    chosen = {
        name: hdf5.read(first_run, "stream", ())[1]["chosen"]
        for name, first_run in zip(presets, streams[::count], strict=True)
        if presets[name] in _SELECTING
    }
    shown = {f for lists in chosen.values() for features in lists for f in features[:_FEATURES_SHOWN]}
    save_section(
        section,
        f"Life-long learning: {dataset['name']}" + " (synthetic)" * (dataset["layout"] == "demo"),
        "lifelong",
        **results,
        dataset=dataset,
        notes=made["notes"],
        names=made["categories"],
        learners=list(presets),
        runs=count,
        size=(len(table["object"]), *(len(set(table["object"][table["training"] == side])) for side in (True, False))),
        feature_counts=(bins**3, len(parts["patches"])),
        plot_source=_figure_3(runs, presets, np.array(made["groups"])),
        verdicts=list(verdicts(results["summary"], presets, n_features)),
        chosen=chosen,
        most_shown=_FEATURES_SHOWN,
        swatches={f: _bin_colour(f, bins) for f in shown if f < bins**3},
        patches={f: embedded(parts["patches"][f - bins**3]) for f in shown if f >= bins**3 and photographs},
    )


def _bin_colour(feature: int, bins: int) -> str:
    return "#" + "".join(f"{int((level + 0.5) * 256 / bins):02x}" for level in np.unravel_index(feature, (bins,) * 3))


def _figure_3(runs: Mapping[str, hdf5.Arrays], presets: Mapping[str, str], groups: np.ndarray) -> str:
    figure, (colour, shape, features, nodes) = plots.panels(4, 2)
    for number, (name, run) in enumerate(runs.items()):
        curves = [
            (axes, mean_of_scored(run["accuracy"][..., groups == group]))
            for axes, group in zip((colour, shape), GROUPS, strict=True)
        ]
        if presets[name] in _SELECTING:
            curves.append((features, mean_of_scored(np.where(run["introduced"], run["features"], np.nan))))
        if presets[name] in _WITH_NODES:
            curves.append((nodes, run["nodes"]))
        for axes, values in curves:
            epochs, style = run["epoch"][0], {"color": plots.colour(number)}
            if presets[name] == "offline":
                axes.plot([1, epochs[-1]], [values.mean()] * 2, "--", label=name, **style)
            else:
                axes.plot(epochs, values.mean(axis=0), label=name, **style)
                axes.fill_between(epochs, values.min(axis=0), values.max(axis=0), alpha=0.15, lw=0, **style)
    for axes, title, unit in (
        (colour, "a) Colour categories", "balanced accuracy"),
        (shape, "b) Shape categories", "balanced accuracy"),
        (features, "c) Selected features", "features per category"),
        (nodes, "d) Nodes", "nodes"),
    ):
        axes.set(title=title, xlabel="objects seen", ylabel=unit)
    return plots.finished(figure)
