import copy
import math
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lvqflow.classifiers import CLASSIFIERS
from lvqflow.config.files import read_config
from lvqflow.config.resolve import STUDIES, resolve
from lvqflow.core.component import folder_name
from lvqflow.core.errors import InputError
from tests.support.configs import CONFIGS
from tests.support.data import ROOT


def resolved(text):
    Path("config.yaml").write_bytes(text.encode())
    return resolve(read_config("config.yaml"))


@pytest.mark.parametrize("file", sorted((ROOT / "config").rglob("*.yaml")), ids=lambda file: file.stem)
def test_shipped_configs_are_valid(file):
    assert resolve(read_config(file)).as_config().keys() & set(STUDIES)


def test_only_what_is_named_runs():
    assert resolved("").as_config().keys() & set(STUDIES) == {"expression", "lifelong", "theory"}
    config = resolved("expression:\n  datasets:\n    2024: {path: faces.csv}\n")
    assert (config.as_config().keys() & set(STUDIES), list(config.expression.datasets)) == ({"expression"}, ["2024"])


def test_entry_overrides_its_preset():
    text = "\ufeff# title\r\n\r\nexpression:  \r\n  classifiers: [{name: soft, preset: rslvq, softness: 1e-3}]\r\n"
    [soft] = resolved(text).expression.classifiers
    assert (soft.name, soft.softness, soft.epochs) == ("soft", 0.001, CLASSIFIERS.read("rslvq").epochs)


@pytest.mark.parametrize("kind", [kind for kind in CLASSIFIERS if kind.storable and kind.preset != "auto_lvq"])
def test_every_classifier_gets_the_same_tuning_budget(kind):
    assert math.prod(map(len, kind(tune=True).grid.values())) == 6


def test_a_data_set_takes_the_studys_values_unless_it_has_its_own():
    study = resolved(
        "expression: {folds: 4, registration: {cropped: true}, datasets: "
        "{a: {path: a}, b: {path: b, cropped: false, protocol: {preset: folds, folds: 3}}}}"
    ).expression
    assert [(each.layout.cropped, each.protocol.folds) for each in study.datasets.values()] == [(True, 4), (False, 3)]


@pytest.mark.parametrize("name", CONFIGS)
def test_complete_settings_are_a_config_that_gives_them_again(name):
    config = resolve(CONFIGS[name])
    assert resolve(config.as_config()).as_config() == config.as_config()


def test_settings_cannot_be_changed():
    with pytest.raises(ValueError, match="frozen"):
        CLASSIFIERS.read("rslvq").softness = 1


def test_all_problems_come_at_once():
    text = """
    sed: 1
    plugins: [absent.py]
    dask: {scheduler: thread}
    expression:
      datasets: {a: {layout: kdef, nte: x, protocol: fold}, b: {layout: demo, images: 3}}
      features: [{preset: hog, hog_cell: null}]
      classifiers: [svm, SVM, {preset: rslvq, softness: 0, epoks: 1, tune: {softness: [1, -1], rate: [1]}}]
    lifelong: {parts: {detectors: 10, candidates: 5}, learners: [{preset: slp, transform: spars}]}
    theory: {scenarios: {a: {eta: 0}}}
    """
    with pytest.raises(InputError) as refusal:
        resolved(text)
    expected = [  # each line's place, and what it has to name
        ("dask.scheduler", "'thread'.*threads"),
        ("expression.classifiers.entry 2", "'SVM'.*'svm'"),
        ("expression.classifiers.entry 3.softness", "0 .*above 0"),
        ("expression.classifiers.entry 3.tune.softness", "-1 .*above 0"),
        ("expression.classifiers.entry 3.tune", "'rate'.*learning_rate"),
        ("expression.classifiers.entry 3", "'epoks'.*'epochs'"),
        ("expression.classifiers", "'SVM'.*`name`"),
        ("expression.datasets.a.protocol", "'fold'.*'folds'"),
        ("expression.datasets.a", "'nte'.*'note'"),
        ("expression.datasets.a", "kdef.*'path'"),
        ("expression.datasets.b", "images.*subjects"),
        ("expression.features.entry 1", "radius.*hog_cell"),
        ("lifelong.learners.entry 1.transform", "'spars'.*'sparse'"),
        ("lifelong.parts", "detectors.*candidates"),
        ("plugins", r"absent\.py"),
        ("theory.scenarios.a", "LFM.*eta > 0"),
        ("Config", "'sed'.*'seed'"),
    ]
    lines = str(refusal.value).splitlines()
    assert len(lines) == len(expected)
    for place, named in expected:
        assert any(re.search(f"{re.escape(place)}: .*{named}", line) for line in lines), (place, lines)


def places(node, place=()):
    """Of every value in a config."""
    branches = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    for key, branch in branches:
        yield (*place, key)
        yield from places(branch, (*place, key))


COMPLETE = resolve(CONFIGS["every preset"]).as_config()
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 3) | st.floats() | st.sampled_from(["", "2", "1e999", "{x}", "svm"]),
    lambda values: st.lists(values, max_size=2) | st.dictionaries(st.sampled_from(["name", "preset", "x"]), values),
    max_leaves=3,
)


@settings(max_examples=400)
@given(st.sampled_from(list(places(COMPLETE))), VALUES)
def test_any_value_anywhere_is_taken_or_explained_in_our_words(place, value):
    config = holder = copy.deepcopy(COMPLETE)
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = value
    try:
        assert resolve(resolve(config).as_config())
    except InputError as error:
        for line in str(error).splitlines():
            assert line.startswith(f"Config, {place[0]}")
            assert not re.search("Input should|function-|another value|Value error", line)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("expresion: {}", "Did you mean 'expression'"),
        ("SEED: 1", "Did you mean 'seed'"),
        ("expression: {classifiers: [{preset: svm, softness: 1}]}", "svm has no setting 'softness'"),
        ("expression: {classifiers: [svm, {name: SVM, preset: svm}]}", "two entries"),
        ("expression: {classifiers: rslvq; svm}", "Write a list"),
        ("expression: {folds: 2.0, max_rejected: .nan}", "(?s)folds.*max_rejected"),
        ("expression:\n  max_rejected: 0,2", "'0,2'.*number"),
        ("expression: {registration: {size: [48, 48]}}", "left_eye must lie"),
        ("seed: 1\nseed: 2", "'seed' stands twice"),
        ("My study\nseed: 1", "comments.*#"),
    ],
)
def test_mistakes_name_their_cause(text, message):
    with pytest.raises(InputError, match=message):
        resolved(text)


def test_any_name_gets_its_own_safe_folder():
    names = ["<script>", "=1+1", "../x", "x", "a b;c", "a b,c", "..", "-rf", "{x}", "顔", "x" * 300]
    assert all(re.fullmatch(r"\w[\w.-]{0,59}", folder_name(name), re.ASCII) for name in names)
    assert len(set(map(folder_name, names))) == len(names)
