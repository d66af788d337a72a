"""A table's stored model on new rows: wrong units, its probabilities, its export, and a million rows."""

import subprocess
import sys
import time
import warnings

import numpy as np
import onnxruntime
import pandas as pd
import psutil
from sklearn.model_selection import StratifiedKFold

import lvqflow
from benchmarks.common import fresh, has_real_data, show
from lvqflow.classifiers import CLASSIFIERS
from lvqflow.classifiers.files import CLASSIFIER
from lvqflow.classifiers.lvq import LVQ
from lvqflow.classifiers.trained import Vectors
from lvqflow.inference.exporting import as_onnx
from tests.support.tables import EIGHT, read_table

MODEL = "results/classification/{}/models/table/auto_lvq.h5"
LVQFLOW = "from lvqflow.cli import main; main()"
WITH_PANDAS = """
import sys, lvqflow, pandas as pd
model = lvqflow.load(sys.argv[1])
for number, rows in enumerate(pd.read_csv(sys.argv[2], chunksize=10_000)):
    answers = pd.DataFrame(model.predict_proba(rows), rows.id).assign(predicted=model.predict(rows))
    answers.to_csv(sys.argv[3], sep="\\t", mode="a" if number else "w", header=not number)
"""


def _as_frame(name, most_rows=None):
    X, y = read_table(name)
    return pd.DataFrame(X).add_prefix("x").assign(label=y)[:most_rows]


def _studied(name, tables):
    """The stored models of a study on each table."""
    datasets = {key: {"layout": "table", "path": f"{key}.csv", "no_subjects": True} for key in tables}
    project = fresh(name, {"classification": {"datasets": datasets, "classifiers": ["auto_lvq"], "folds": 2}})
    for key, table in tables.items():
        table.to_csv(project.folder / f"{key}.csv", index=False)
    project.run(*map(MODEL.format, tables))
    return [project.folder / MODEL.format(key) for key in tables]


def _models_and_test_rows(name):
    table = _as_frame(name, 3000)
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(table, table.label))
    models = _studied("table-models", {f"fold{n}": table.iloc[train] for n, (train, _) in enumerate(folds)})
    return [(model, table.iloc[test]) for model, (_, test) in zip(models, folds, strict=True)]


def wrong_units():
    if not has_real_data():
        return
    show("", "untouched", "divided by 18", "times 18", "the second column divided by 18")
    for name in ("pima_missing", "wine", "cancer", "tecator", "satimage", "segmentation", "ionosphere"):
        untouched, changed = [], {1 / 18: [], 18: []}
        for file, rows in _models_and_test_rows(name):
            model = lvqflow.TableModel.load(file)
            untouched += model.predict(rows).unfamiliar.tolist()
            for factor, found in changed.items():
                for column in rows.columns[:-1]:
                    have_it = rows[rows[column].fillna(0) != 0]
                    if len(have_it):
                        flags = model.predict(have_it.assign(**{column: factor * have_it[column]})).unfamiliar
                        found += [(column, flag) for flag in flags]
        smaller, larger = (pd.DataFrame(found, columns=["column", "flag"]) for found in changed.values())
        second = smaller.flag[smaller.column == "x1"].mean()
        show(
            name,
            *(f"{100 * share:.1f}" for share in (np.mean(untouched), smaller.flag.mean(), larger.flag.mean(), second)),
        )


def calibration():
    if not has_real_data():
        return
    show("pima, the answer", "rows", "right", "its own probability", "calibrated")
    parts = []
    for file, rows in _models_and_test_rows("pima_missing"):
        own = 1 / (1 + np.exp(-np.abs(lvqflow.load(file).decision_function(rows))))
        parts.append(lvqflow.TableModel.load(file).predict(rows).assign(own=own))
    for label, answers in pd.concat(parts).groupby("predicted"):
        shares = (answers.label == label).mean(), answers.own.mean(), answers.probability.mean()
        show(["no diabetes", "diabetes"][label], len(answers), *(f"{100 * share:.1f}" for share in shares))


def onnx():
    """The largest difference over every variant, with and without gaps and a projection."""
    if not has_real_data():
        return
    file, variants = fresh("onnx").folder / "model.h5", [each.preset for each in CLASSIFIERS if issubclass(each, LVQ)]
    for name in (*EIGHT, "pima_missing", "shuttle"):
        X, y = (each[:1500] for each in read_table(name))
        gapped = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
        rows, worst, others = np.vstack([X, gapped]).astype(np.float32), (0.0, ""), 0
        for preset in variants:
            for reduce in (None, 5):
                entry = {"preset": preset, "reduce": reduce, "scale": True}
                trained = Vectors(X).fit(CLASSIFIERS.read(entry), y.astype(str), 0)
                CLASSIFIER.write(file, trained)
                session = onnxruntime.InferenceSession(as_onnx(trained).SerializeToString())
                (labels, probabilities), model = session.run(None, {"X": rows}), lvqflow.load(file)
                with warnings.catch_warnings(action="ignore"):
                    worst = max(worst, (np.abs(probabilities - model.predict_proba(rows.astype(float))).max(), preset))
                    others += np.count_nonzero(labels != model.predict(rows.astype(float)))
        show(name, f"{worst[0]:.1e}", worst[1], f"{others} of {len(rows) * len(variants) * 2} labels differ")


def many_rows():
    if not has_real_data():
        return
    table = _as_frame("pima_missing").assign(ward=np.resize(["east", "north", "west"], 768))
    [model] = _studied("many-rows", {"pima": table})
    new, out = model.parent / "new.csv", model.parent / "answers.tsv"
    for count in (100_000, 1_000_000):
        table.sample(count, replace=True, random_state=0).assign(id=range(count)).to_csv(new, index=False)
        commands = {
            "pandas and lvqflow.load": [WITH_PANDAS, model, new, out],
            "predict": [LVQFLOW, "predict", model, new, "-o", out],
            "predict --explain": [LVQFLOW, "predict", model, new, "-o", out, "--explain"],
        }
        for name, command in commands.items():
            seconds, megabytes = _usage([sys.executable, "-c", *command])
            show(f"{count:,} rows", name, f"{count / seconds:,.0f} rows a second", f"{megabytes:.0f} MB")


def _usage(command):
    started, peak = time.perf_counter(), 0
    with psutil.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
    assert process.returncode == 0
    return time.perf_counter() - started, peak / 1e6
