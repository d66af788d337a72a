"""What users can see of lvqflow, as plain values. `record.py` stores them, and `test_release.py` compares."""

import inspect
import json
import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import yaml
from click.testing import CliRunner
from sklearn.datasets import load_iris

import lvqflow
from lvqflow.cli import main
from lvqflow.config.resolve import resolve
from lvqflow.core.names import folder_name
from tests.support.data import ROOT, object_stream
from tests.support.project import Project, read_tsv

FORMAT_1 = ROOT / "tests/fixtures/format-1"
CLASSIFIERS = ("RSLVQ", "LVQ21", "LVQ1", "LFM", "GLVQ", "GRLVQ", "GMLVQ")
# GRLVQ's and GMLVQ's defaults were corrected. These settings give the release's training again.
AS_RELEASED = {name: {"solver": "online", "scale": False} for name in ("GRLVQ", "GMLVQ")}
ONLINE_DEFAULTS = {"epochs": 20, "learning_rate": 0.02, "metric_learning_rate": 0.2}
EVERY_PRESET = """
dask: {scheduler: processes, jobqueue: {queue: short}}
expression:
  datasets:
    2024: {path: a.csv, no_subjects: true, note: "{text}"}
    a/b c: {layout: ckplus, path: b, last_frames: 1, contempt: true, cropped: false}
  registration: {cropped: true, left_eye: [20.5, 40]}
  features: [lbp, lbp_overlap, hog, best, {name: wide, preset: lbp, radius: [1, 2], grid: [3, 3]}]
  classifiers:
    - {name: own grid, preset: rslvq, softness: 1e-3, tune: {softness: [1, 0.5], epochs: [5]}, inner_folds: 2}
    - {name: rslvq, tune: true}
    - {preset: lvq21, tune: true}
    - {preset: lvq1, tune: true}
    - {preset: lfm, tune: true}
    - {preset: glvq, tune: true}
    - {preset: grlvq, tune: true}
    - {preset: gmlvq, tune: true}
    - {preset: svm, tune: true, C: 3}
  folds: "4"
  sweeps: {softness: []}
lifelong:
  features: {colour_bins: 4}
  learners: [clvq, clvq_star, clvq_plus, slp, streaming_lda, offline, {name: raw, preset: slp, transform: raw}]
theory:
  scenarios: {plain: null, small eta: {eta: 0}}
  rules: [rslvq]
"""
CONFIGS = {
    "empty": "{}",
    "studies without settings": "{expression: null, lifelong: {}}",
    "sweeps off": "expression: {sweeps: false}",
    "sweeps on": "expression: {sweeps: true}",
    "every preset": EVERY_PRESET,
}
_NAMED = {
    "expression": ("datasets", "features", "classifiers"),
    "lifelong": ("datasets", "learners"),
    "theory": ("scenarios",),
}


def resolved(config):
    """In the record's shape: data sets, scenarios and entries by folder name, each with its `name`."""
    settings = resolve(config).as_config()
    for study, keys in _NAMED.items():
        for key in keys if study in settings else ():
            entries = settings[study][key]
            if isinstance(entries, dict):
                entries = [entry | {"name": name} for name, entry in entries.items()]
            settings[study][key] = {folder_name(entry["name"]): entry for entry in entries}
    return settings


def configs():
    """Each config with its settings, so that a later edit of a shipped config changes nothing here."""
    texts = dict(CONFIGS)
    for file in sorted((ROOT / "config").rglob("*.yaml")):
        texts[file.stem] = file.read_text()
    given = {name: json.loads(json.dumps(yaml.safe_load(text))) for name, text in texts.items()}
    return {name: {"given": config, "resolved": resolved(config)} for name, config in given.items()}


def parameters(function):
    return [
        {"name": parameter.name, "kind": parameter.kind.name, "default": repr(parameter.default)}
        for parameter in inspect.signature(function).parameters.values()
    ]


def signatures():
    """The parameters of all public functions, classes and methods, and the names of the classes' properties."""
    found = {name: parameters(getattr(lvqflow, name)) for name in ("lbp_histograms", "load", "save")}
    for name in ("learning_curve", "best_linear_error"):
        found[f"theory.{name}"] = parameters(getattr(lvqflow.theory, name))
    for name in (*CLASSIFIERS, "CLVQ"):
        estimator = getattr(lvqflow, name)
        found[name] = parameters(estimator)
        for member, value in inspect.getmembers(estimator):
            if member.startswith("_"):
                continue
            if isinstance(value, property):
                found[f"{name}.{member}"] = []
            elif inspect.isfunction(value) and value.__module__.startswith("lvqflow"):
                found[f"{name}.{member}"] = parameters(value)
    return found


def flags():
    found = {}
    for name, command in main.commands.items():
        found[name] = {
            " ".join(parameter.opts): {
                "values": parameter.nargs,
                "repeats": parameter.multiple,
                "required": parameter.required,
            }
            for parameter in command.params
        }
    return found


def fitted_estimators():
    """One of each, with every kind of parameter that a model file has to hold."""
    X, y = load_iris(return_X_y=True, as_frame=True)
    labels = np.array(["é", "=1", "NA"])[y]
    estimators = {}
    for name in CLASSIFIERS:
        estimator = getattr(lvqflow, name)(prototypes_per_class={"é": 1, "=1": 2, "NA": 1}, random_state=3)
        if name in AS_RELEASED:
            estimator.set_params(**AS_RELEASED[name], **ONLINE_DEFAULTS)
        estimators[name] = estimator.fit(X, labels).partial_fit(X[::3], labels[::3])
    given = {"initial_prototypes": X[::50].to_numpy(), "class_weight": {0: 2.0}, "prototypes_per_class": [1, 1, 1]}
    given |= {"scale": False, "learning_rate": 0.02, "metric_learning_rate": 0.2}
    estimators["GMLVQ-given"] = lvqflow.GMLVQ(rank=2, epochs=3, random_state=0, **given).fit(X.to_numpy(), y)
    estimators["CLVQ"] = lvqflow.CLVQ(window=2, epsilon=0.02, random_state=1)
    for views, targets in object_stream(0):
        estimators["CLVQ"].partial_fit(views, pd.DataFrame(targets, columns=list("dcba")))
    return estimators


def estimator_files():
    found = {}
    for name, estimator in fitted_estimators().items():
        lvqflow.save(estimator, f"{name}.h5")
        found[name] = file_content(f"{name}.h5", with_values=True)
    return found


def file_content(path, with_values=False):
    """Read by h5py alone."""
    with h5py.File(path) as file:
        arrays = {}
        for name, array in file.items():
            arrays[name] = {"type": array.dtype.str, "axes": array.ndim}
            if with_values:
                arrays[name]["values"] = array[()].tolist()
        return {
            "format": file.attrs["format"].decode(),
            "version": int(file.attrs["format_version"]),
            "metadata": json.loads(file.attrs["metadata"]),
            "arrays": arrays,
        }


def run_results(project):
    """The tables, and the layout of the documented HDF5 files."""
    root, found = project.folder / "results", {}
    for file in sorted(root.rglob("*")):
        name = file.relative_to(root)
        if {"work", "images"} & set(name.parts):
            continue
        if file.suffix == ".tsv":
            found[name.as_posix()] = _columns(file)
        elif file.suffix == ".h5":
            found[name.as_posix()] = file_content(file)
    return found


def _columns(file):
    header, rows = file.read_text().splitlines()[0].split("\t"), read_tsv(file)
    columns = {column: [_number_or_text(row[column]) for row in rows] for column in header if column != "train_seconds"}
    return {"header": " ".join(header), "columns": columns}


def _number_or_text(cell):
    try:
        return float(cell)
    except ValueError:
        return cell


def command_outputs():
    """Exit code, output and errors of the commands, on synthetic images and the models of format 1."""
    project = Project(".").with_faces().with_objects()
    Path("config.yaml").write_text(yaml.safe_dump(project.config))
    Path("bad.yaml").write_text("expression: {datasets: {a: {path: absent.csv}}}")
    Path("broken.png").write_text("no image")
    for name in ("rslvq", "svm", "gmlvq", "clvq", "clvq_plus", "offline"):
        shutil.copy(FORMAT_1 / f"models/{name}.h5", ".")
    path, _, _, *eyes = read_tsv("data/manifest.tsv")[0].values()
    face, views = f"data/{path} --eyes {' '.join(eyes)}", "data/test001__000.png data/test001__001.png"
    commands = [
        "init new",
        "init new",
        "check",
        "check bad.yaml",
        f"predict rslvq.h5 {face}",
        f"predict svm.h5 {face} --json",
        f"predict gmlvq.h5 {face} --abstain-below 2 --explain why",
        f"predict clvq.h5 {views} broken.png",
        f"predict clvq_plus.h5 {views} --json",
        f"predict clvq.h5 {views} --explain why",
        f"teach clvq.h5 {views} --is Zebra,red --is-not blue",
        f"predict clvq.h5 {views}",
        f"teach offline.h5 {views} --is red",
        f"teach rslvq.h5 {views} --is red",
        f"teach clvq.h5 {views}",
    ]
    found = []
    for command in commands:
        result = CliRunner().invoke(main, command.split(), catch_exceptions=False, prog_name="lvqflow")
        errors = re.sub(r"\r.*\n", "", result.stderr)  # a slow machine shows a progress bar
        output = _words_and_numbers(_without_additions(result.stdout + errors, failed=result.exit_code != 0))
        found.append({"command": command, "code": result.exit_code, "output": output})
    return found


def _without_additions(text, failed):
    """JSON may gain keys, and a table columns at its end. More kinds of image may be read."""
    text = re.sub(r', "margins": \{.*?\}, "isolated": \w+|, "left": .*?"doubtful": \w+', "", text)
    text = text.replace("BMP, WebP, AVIF or HEIC", "BMP or WebP")
    if not text.startswith("path\t"):
        return text
    width = text.partition("\n")[0].split("\t").index("error") + failed
    return "".join("\t".join(line.split("\t")[:width]) + "\n" for line in text.splitlines())


def _words_and_numbers(text):
    """Split at each decimal number, so that those can be compared within a tolerance."""
    parts = re.split(r"(-?\d+\.\d+(?:e-\d+)?)", text)
    parts[1::2] = map(float, parts[1::2])
    return parts
