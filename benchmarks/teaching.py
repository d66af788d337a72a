"""DINOv2 on COIL-100, whose categories are model-labelled: the life-long study, other grounds, and empty models."""

import csv
from unittest.mock import patch

import numpy as np
from PIL import Image

from benchmarks.common import WORK, has_deep_extra, has_real_data, show
from benchmarks.objects import COMPARED, TABLES, show_summary
from lvqflow import ImageModel
from lvqflow.lifelong.state import category_accuracies
from lvqflow.vision.objects.base import Detectors
from lvqflow.vision.objects.files import read_view_rows
from tests.support.data import REAL_DATA
from tests.support.project import Project
from tests.support.scenes import clutter, framed, pasted

SHAPES = ("car", "cup", "can", "box")
ALL_SHAPES = (*SHAPES, "animal", "block", "boat", "bottle", "fruit", "pot", "tub")
COLOURS = ("red", "green", "blue", "yellow")
GROUNDS = {
    "as they are": lambda pixels, seed: pixels,
    "on white": lambda pixels, seed: pasted(pixels),
    "on blue, in a 640x480 frame": lambda pixels, seed: framed(pasted(pixels, (60, 90, 200)), (60, 90, 200)),
    "on coloured blocks": lambda pixels, seed: pasted(pixels, clutter(seed)),
}


def on_grounds():
    """The study's own models, on every third test view after it is pasted on another ground."""
    if not (has_real_data() and has_deep_extra()):
        return
    for features in ("dinov2", "colour_and_parts"):
        study = {"datasets": {"coil": TABLES}, "features": features, "learners": COMPARED}
        project = Project(WORK / ("coil-dinov2" if features == "dinov2" else "coil"), {"lifelong": study})
        project.run()
        show(features)
        show_summary(project)
        results = project.folder / "results/lifelong/coil"
        rows, model = read_view_rows(results / "features.h5"), ImageModel.load(results / "models/clvq_plus.h5")
        tested = np.flatnonzero(~rows.training)[::3]
        views = [np.asarray(Image.open(REAL_DATA / "coil100" / path).convert("RGB")) for path in rows.path[tested]]
        for name, ground in GROUNDS.items():
            found = model.predict([ground(pixels, seed) for seed, pixels in enumerate(views)]).categories
            yes = np.array([[category in granted for category in rows.categories] for granted in found])
            scores = category_accuracies(rows.T[tested], yes)
            show(name, *(f"{np.nanmean(scores[rows.in_group(group)]):.3f}" for group in ("colour", "shape")))


def from_empty():
    """Three objects of each shape are taught from 12 views, and 12 other views of each other object are tested."""
    if not (has_real_data() and has_deep_extra()):
        return
    objects = {shape: [row for row in coil_labels() if row[shape] == "+1"] for shape in SHAPES}
    first = {shape: [row for row in rows if row["split"] == "train"][:3] for shape, rows in objects.items()}
    draws = [first]
    for rng in map(np.random.default_rng, range(10)):
        draws.append({shape: list(rng.choice(rows, 3, replace=False)) for shape, rows in objects.items()})
    for features, exclusive in (("dinov2", True), ("dinov2", False), ("colour_and_parts", True)):
        with _extracting_each_view_once():
            shares = [_share_right(features, exclusive, objects, taught) for taught in draws]
        drawn = f"ten draws {np.mean(shares[1:]):.3f}, from {min(shares[1:]):.3f} to {max(shares[1:]):.3f}"
        show(features, f"exclusive {exclusive}", f"the first training objects {shares[0]:.3f}", drawn)


def _share_right(features, exclusive, objects, taught):
    model, right = ImageModel.new(features, exclusive=exclusive), []
    for shape, rows in taught.items():
        for row in rows:
            model.teach(coil_views(row, start=0), yes=shape, no=() if exclusive else set(SHAPES) - {shape})
    for shape, rows in objects.items():
        for row in rows:
            if row not in taught[shape]:
                right += [found == [shape] for found in model.predict(coil_views(row, start=10)).categories]
    return float(np.mean(right))


def unknown_objects():
    """Three objects each of four shapes, or of two colours. Every other object is tested, from 12 other views."""
    if not (has_real_data() and has_deep_extra()):
        return
    for features in ("dinov2", "colour_and_parts"):
        with _extracting_each_view_once():
            for names, count, exclusive in ((ALL_SHAPES, 4, True), (ALL_SHAPES, 4, False), (COLOURS, 2, False)):
                draws = [_named_and_refused(features, exclusive, names, count, seed) for seed in range(100, 130)]
                shares = (f"{each.mean():.3f} ({each.min():.3f} to {each.max():.3f})" for each in np.transpose(draws))
                show(features, f"{count} of {len(names)}", f"exclusive {exclusive}", *shares)


def _named_and_refused(features, exclusive, names, count, seed):
    rng, model, rest = np.random.default_rng(seed), ImageModel.new(features, exclusive=exclusive), coil_labels()
    chosen = rng.choice(names, count, replace=False).tolist()

    def of_only(name):
        return [row for row in rest if [each for each in chosen if row[each] == "+1"] == [name]]

    for name in chosen:
        for row in rng.choice(of_only(name), 3, replace=False):
            model.teach(coil_views(row, start=0), yes=name, no=() if exclusive else set(chosen) - {name})
            rest.remove(row)

    def answers(rows):
        return [found for row in rows for found in model.predict(coil_views(row, start=10)).categories]

    named = [found == [name] for name in chosen for found in answers(of_only(name))]
    unknown = [row for row in rest if all(row[name] == "-1" for name in chosen)]
    return np.mean(named), np.mean([not found for found in answers(unknown)])


def coil_labels():
    return list(csv.DictReader((REAL_DATA / "coil100/labels.csv").read_text().splitlines()))


def coil_views(row, start):
    return [REAL_DATA / f"coil100/{row['object']}__{angle}.png" for angle in range(start, 360, 30)]


def _extracting_each_view_once():
    """The draws show the same views again and again."""
    extract, known = Detectors.features, {}

    def remembering(detectors, views):
        key = b"".join(view.pixels.tobytes() for view in views)
        if key not in known:
            known[key] = extract(detectors, views)
        return known[key]

    return patch.object(Detectors, "features", remembering)
