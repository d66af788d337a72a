"""Configs that are right: those that lvqflow ships, and one that names every preset in every spelling; their schema."""

import jsonschema
import yaml

from lvqflow.config.files import read_config
from lvqflow.config.resolve import resolve
from tests.support.data import ROOT

_EVERY_PRESET = """
dask: {scheduler: processes, jobqueue: {queue: short}}
expression:
  datasets:
    2024: {path: a.csv, no_subjects: true, note: "{text}"}
    a/b c: {layout: ckplus, path: b, last_frames: 1, contempt: true, cropped: false}
  registration: {cropped: true, left_eye: [20.5, 40]}
  features: [lbp, lbp_overlap, hog, best, {name: wide, preset: lbp, radius: [1, 2], grid: [3, 3]}]
  classifiers:
    - {name: own grid, preset: rslvq, learning_rate: 1e-3, tune: {softness: [1, 0.5], epochs: [5]}, inner_folds: 2}
    - {name: rslvq, tune: true}
    - {preset: lvq21, tune: true}
    - {preset: lvq1, tune: true}
    - {preset: lfm, tune: true}
    - {preset: glvq, tune: true}
    - {preset: grlvq, tune: true}
    - {preset: gmlvq, tune: true}
    - {preset: svm, tune: true, scale: true}
  folds: "4"
  sweeps: {softness: []}
lifelong:
  features: {colour_bins: 4}
  learners: [clvq, clvq_star, clvq_plus, slp, streaming_lda, offline, {name: raw, preset: slp, transform: raw}]
theory:
  scenarios: {plain: null, small eta: {eta: 0}}
  rules: [rslvq]
"""
CONFIGS = {file.stem: yaml.safe_load(file.read_text()) for file in sorted((ROOT / "config").rglob("*.yaml"))} | {
    "empty": {},
    "studies without settings": {"expression": None, "lifelong": {}},
    "sweeps off": {"expression": {"sweeps": False}},
    "sweeps on": {"expression": {"sweeps": True}},
    "every preset": yaml.safe_load(_EVERY_PRESET),
}


_SCHEMA_FILE = ROOT / "workflow/schemas/config.schema.yaml"


SCHEMA = jsonschema.Draft202012Validator(yaml.safe_load(_SCHEMA_FILE.read_text()))


def example(name):
    """The data set of a shipped example config."""
    config = resolve(read_config(ROOT / f"config/examples/{name}.yaml"))
    [dataset] = (config.expression or config.lifelong).datasets.values()
    return dataset
