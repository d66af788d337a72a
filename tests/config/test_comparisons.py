"""The settings of protocols, tests across data sets, joins and robustness."""

import pytest
import yaml

from lvqflow.config.resolve import resolve
from lvqflow.core.errors import InputError
from tests.support.configs import SCHEMA
from tests.support.numbers import study_of

EVERYTHING = """
classification:
  datasets:
    leaves: {layout: folders, path: leaves, no_subjects: true}
    units: {layout: table, path: units.csv, protocol: loso, breakdown: [sex]}
  robustness: true
expression:
  datasets:
    fer: {layout: fer2013, path: fer2013, protocol: holdout}
    london: {path: london/manifest.csv, rename: {smiling: happy, sad: null}, test_on: [yale], repeats: 3}
    yale: {path: yale/manifest.csv, rename: {normal: neutral}}
  features: [best, {name: wide, preset: lbp, radius: 3}, {name: both, join: [best, wide]}, {join: [lbp, hog]}]
  classifiers:
    - rslvq
    - {preset: lmrslvq, reduce: 400}
    - {name: rbf, sklearn: sklearn.svm.SVC, params: {C: 10}}
    - {sklearn: sklearn.svm.SVC, tune: {C: [1, 2], reduce: [5, null]}}
  robustness: {jitter: [0.05]}
"""


def test_complete_settings_give_themselves_again():
    given = yaml.safe_load(EVERYTHING)
    config = resolve(given)
    assert resolve(config.as_config()).as_config() == config.as_config()
    SCHEMA.validate(given)
    SCHEMA.validate(config.as_config())
    study = config.expression
    assert [each.name for each in (*study.features[2:], *study.classifiers[2:])] == ["both", "lbp_hog", "rbf", "SVC"]
    assert [part.radius for part in study.features[2].join] == [2, 3]
    assert study.datasets["london"].protocol.repeats == 3
    assert (config.lifelong, config.classification.robustness.jitter) == (None, [])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("test_on: [yale]", "test_on: [yael]", "'yael'.*'yale'"),
        ("test_on: [yale]", "test_on: [london]", "on itself"),
        ("test_on: [yale]", "test_on: [fer]", r"\[108, 147\].*fer.*\[80, 80\]"),
        ("protocol: loso", "test_on: [leaves]", "table.*images"),
        ("protocol: loso", "protocol: loso, repeats: 2", "loso.*no repeats"),
        ("repeats: 3", "repeats: 3, protocol: {preset: folds, repeats: 2}", "repeats.*once"),
        ("protocol: holdout", "protocol: hold-out", "Did you mean 'holdout'"),
        ("sad: null", "sad: 1", "quotes"),
        ("sad: null", "sad: ' '", "`old: null`"),
        ("[best, wide]", "[best, wid]", "preset 'wid'"),
        ("[best, wide]", "[best]", "at least two"),
        ("[best, wide]", "[best, colour]", "grey"),
        ("name: rbf, ", "", "two.*'SVC'"),
        ("reduce: 400", "reduce: 0", "reduce.*from 1"),
        ("robustness: true", "robustness: {jitter: [0.1]}", "only `expression`"),
        ("jitter: [0.05]", "resolution: [24]", "below 1"),
        ("layout: folders", "layout: kdef", "layout 'kdef'"),
        ("  robustness: true", "  size: [8, 8]", "8x8 is too small"),
    ],
)
def test_mistakes_are_told_their_remedy(old, new, message):
    with pytest.raises(InputError, match=message):
        resolve(yaml.safe_load(EVERYTHING.replace(old, new)))


def test_inner_folds_need_tuning():
    with pytest.raises(InputError, match="inner_folds"):
        study_of(
            datasets={"t": {"layout": "table", "path": "t.csv"}}, classifiers=[{"preset": "svm", "inner_folds": 4}]
        )


def test_only_a_tables_columns_are_standardised_unasked():
    datasets = {
        "columns": {"layout": "table", "path": "t.csv"},
        "embeddings": {"layout": "table", "path": "t.csv", "features": "t.npy"},
        "pictures": {"layout": "folders", "path": "p", "no_subjects": True},
    }
    study = study_of(datasets=datasets, classifiers=["rslvq", "lvq21", "svm", {"preset": "lvq1", "scale": False}])
    scales = {name: [each.scale for each in study.classifiers_for(own)] for name, own in study.datasets.items()}
    assert scales == {"columns": [True, True, True, False], "embeddings": [False] * 4, "pictures": [False] * 4}
