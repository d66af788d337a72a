import math
import re
from pathlib import Path

import pytest

from lvqflow.config import presets
from lvqflow.config.files import read_config
from lvqflow.config.resolve import folder_name, resolve
from lvqflow.config.schema import checked
from lvqflow.core.errors import InputError
from tests.support.data import ROOT


def resolved(text):
    Path("config.yaml").write_bytes(text.encode())
    return resolve(read_config("config.yaml"))


@pytest.mark.parametrize("file", sorted((ROOT / "config").rglob("*.yaml")), ids=lambda file: file.stem)
def test_shipped_configs_are_valid(file):
    assert resolve(read_config(file)).keys() & presets.STUDIES.keys()


def test_defaults_fit_the_schema_and_are_documented():
    config = presets.TOP_LEVEL | {study: dict(defaults) for study, defaults in presets.STUDIES.items()}
    config["expression"] |= {
        "features": list(presets.FEATURES.values()),
        "classifiers": list(presets.CLASSIFIERS.values()),
    }
    config["lifelong"]["learners"] = list(presets.LEARNERS.values())
    assert checked(config) == config
    keys = set(re.findall(r"'(\w+)':", str([config, presets.FACE_LAYOUTS, presets.OBJECT_LAYOUTS, presets.SCENARIO])))
    assert keys - set(re.findall(r"\w+", (ROOT / "config/README.md").read_text())) == set()


def test_only_what_is_named_runs():
    assert resolved("").keys() >= presets.STUDIES.keys()
    settings = resolved("expression:\n  datasets:\n    2024: {path: faces.csv}\n")
    assert (settings.keys() & presets.STUDIES.keys(), list(settings["expression"]["datasets"])) == (
        {"expression"},
        ["2024"],
    )


def test_entry_overrides_its_preset():
    text = "\ufeff# title\r\n\r\nexpression:  \r\n  classifiers: [{name: soft, preset: rslvq, softness: 1e-3}]\r\n"
    soft = resolved(text)["expression"]["classifiers"]["soft"]
    assert (soft["softness"], soft["epochs"]) == (0.001, presets.CLASSIFIERS["rslvq"]["epochs"])


def test_every_classifier_gets_the_same_tuning_budget():
    for name in presets.CLASSIFIERS:
        grid = resolve({"expression": {"classifiers": [{"preset": name, "tune": True}]}})["expression"]["classifiers"][
            name
        ]["tune"]
        assert math.prod(map(len, grid.values())) == 6


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("expresion: {}", "Did you mean 'expression'"),
        ("SEED: 1", "Did you mean 'seed'"),
        ("expression: {classifiers: [{preset: rslvq, softnes: 1}]}", "Did you mean 'softness'"),
        ("expression: {classifiers: [{preset: svm, softness: 1}]}", "svm has no setting 'softness'"),
        ("expression: {classifiers: [RSLVQ]}", "Did you mean 'rslvq'"),
        ("expression: {classifiers: [svm, {name: SVM, preset: svm}]}", "two entries"),
        ("expression: {classifiers: rslvq; svm}", "Write a list"),
        ("expression: {classifiers: [{preset: svm, tune: {epochs: [1]}}]}", "no setting 'epochs'"),
        ("expression: {datasets: {a: {layout: kdef}}}", "needs the key 'path'"),
        ("expression: {folds: 2.0, max_rejected: .nan}", "(?s)max_rejected.*folds"),
        ("expression:\n  max_rejected: 0,2", "'0,2' is not of type 'number'"),
        ("expression: {registration: {size: [48, 48]}}", "left_eye must lie"),
        ("theory: {scenarios: {a: {eta: 0}}}", "LFM has no small-eta limit"),
        ("seed: 1\nseed: 2", "'seed' stands twice"),
        ("My study\nseed: 1", "start titles and comments with #"),
    ],
)
def test_mistakes_name_their_cause(text, message):
    with pytest.raises(InputError, match=message):
        resolved(text)


def test_any_name_gets_its_own_safe_folder():
    names = ["<script>", "=1+1", "../x", "x", "a b;c", "a b,c", "..", "-rf", "{x}", "顔", "x" * 300]
    assert all(re.fullmatch(r"\w[\w.-]{0,59}", folder_name(name), re.ASCII) for name in names)
    assert len(set(map(folder_name, names))) == len(names)
