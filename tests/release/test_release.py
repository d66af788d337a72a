"""Release 0.1.0 as its users saw it. Later releases may add keys, columns and parameters, and change nothing.

The one exception is the defaults of GRLVQ and GMLVQ, whose relevances were wrong.

The run of the tiny config is compared in workflow/test_whole_run.py, which builds it anyway.
"""

from functools import partial

import pytest
from sklearn.datasets import load_iris

import lvqflow
from tests.release import observations
from tests.release.comparing import RECORD, assert_kept, recorded


@pytest.mark.parametrize(
    "changed", [{"a": [1.0]}, {"a": [1.1], "b": 1}, {"a": [1.0, 2.0], "b": 1}, {"a": [1.0], "b": 1.0}]
)
def test_the_comparison_can_fail(changed):
    with pytest.raises(AssertionError):
        assert_kept({"a": [1.0], "b": 1}, changed, 0.01)


@pytest.mark.parametrize("name", recorded("configs"))
def test_config_resolves_to_the_same_settings(name):
    config = recorded("configs")[name]
    settings = observations.resolved(config["given"])
    for entry in config["resolved"].get("expression", {}).get("classifiers", {}).values():
        if entry["preset"].upper() in observations.AS_RELEASED:
            entry |= dict.fromkeys(observations.ONLINE_DEFAULTS)
            del entry["tune"]["learning_rate"]
    assert_kept(config["resolved"], settings)
    for study in ("expression", "lifelong", "theory"):
        assert (study in settings) == (study in config["resolved"])


def test_signatures():
    signatures = observations.signatures()
    for name, parameters in recorded("signatures").items():
        now = signatures[name]
        for parameter in parameters:
            if name in observations.AS_RELEASED and parameter["name"] in observations.ONLINE_DEFAULTS:
                parameter["default"] = "None"
        by_position = [parameter for parameter in parameters if parameter["kind"] != "KEYWORD_ONLY"]
        assert now[: len(by_position)] == by_position, name
        assert [parameter for parameter in parameters if parameter not in now] == [], name
        assert all("_empty" not in parameter["default"] for parameter in now if parameter not in parameters), name


def test_flags():
    assert_kept(recorded("flags"), observations.flags())


def test_command_output():
    expected, found = recorded("commands"), observations.command_outputs()
    for old, new in zip(expected, found, strict=True):
        if "is an object model. Leave out" in old["output"][0]:  # what was refused is now offered
            old |= {"code": 0, "output": new["output"]}
        if old["output"][0].startswith("Learned object"):  # advice may follow
            new["output"][0] = new["output"][0][: len(old["output"][0])]
    assert_kept(expected, found, 1e-3)


def test_estimators_learn_and_store_the_same():
    assert_kept(recorded("estimator_files"), observations.estimator_files(), 1e-6)


@pytest.mark.parametrize("name", observations.AS_RELEASED)
def test_on_line_settings_that_are_left_out_have_their_released_values(name):
    X, y = load_iris(return_X_y=True)
    kind = partial(getattr(lvqflow, name), scale=False, random_state=0)
    expected = kind(solver="online", **observations.ONLINE_DEFAULTS).fit(X, y).prototypes_.tolist()
    for setting, value in observations.ONLINE_DEFAULTS.items():
        assert kind(**{setting: value}).fit(X, y).prototypes_.tolist() == expected


@pytest.mark.parametrize(
    "file", [*sorted(observations.FORMAT_1.glob("models/*.h5")), *sorted(RECORD.glob("*.h5"))], ids=lambda f: f.stem
)
def test_format_1_model_opens_whole(file):
    lvqflow.save(lvqflow.load(file), "again.h5")
    assert_kept(observations.file_content(file, True), observations.file_content("again.h5", True))
