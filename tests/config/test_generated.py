import runpy

import pytest
import yaml

from lvqflow.config.reference import reference_text
from lvqflow.config.resolve import resolve
from tests.support.configs import CONFIGS, SCHEMA
from tests.support.data import ROOT


def test_generated_files_are_current():
    generated = runpy.run_path(ROOT / "scripts/generate-config-docs")["generated"]()
    outdated = [file for file, text in generated.items() if (ROOT / file).read_text() != text]
    assert outdated == [], "Run ./run scripts/generate-config-docs"


def keys_of(node):
    if isinstance(node, dict):
        for key, branch in node.items():
            yield key
            yield from keys_of(branch)
    elif isinstance(node, list):
        for branch in node:
            yield from keys_of(branch)


def test_reference_explains_every_key():
    page = reference_text()
    assert "| None |" not in page
    assert [key for key in keys_of(resolve({}).as_config()) if key not in page] == []


@pytest.mark.parametrize("name", CONFIGS)
def test_schema_takes_configs_and_their_complete_settings(name):
    given = CONFIGS[name]
    SCHEMA.validate(resolve(given).as_config())
    if name != "every preset":  # which has numbers in quotes
        SCHEMA.validate(given)


@pytest.mark.parametrize(
    "text",
    [
        "sed: 1",
        "expression: {folds: 1}",
        "expression: {classifiers: [{preset: svm, softness: 1}]}",
        "expression: {classifiers: [{preset: rslvq, learning_rate: 2}]}",
        "expression: {datasets: {a: {layout: kdef}}}",
        "expression: {datasets: {a: {path: b, last_frames: 1}}}",
        "lifelong: {learners: [lvq]}",
        "theory: {runs: 1}",
    ],
)
def test_schema_refuses_mistakes(text):
    assert not SCHEMA.is_valid(yaml.safe_load(text))
