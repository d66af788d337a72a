"""What `dinov2` stands for in each study. Reading a config needs neither torch nor the weights."""

import pytest

from lvqflow.config.resolve import resolve

TABLE = {"datasets": {"own": {"path": "manifest.csv"}}}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, (8, [168, 224], [6, 8])),
        ({"size": 112, "layer": 10}, (10, 112, [4, 4])),
        ({"layer": None, "grid": None}, (None, [168, 224], None)),
    ],
)
def test_faces_get_an_inner_layer_and_regions_also_within_a_join(given, expected):
    features = [{"preset": "dinov2"} | given, {"join": ["hog", "dinov2"]}]
    config = resolve({"expression": {"features": features}})
    for study in (config.expression, resolve(config.as_config()).expression):
        alone, joined = study.features
        assert {repr((each.layer, each.size, each.grid)) for each in (alone, joined.join[1])} == {repr(expected)}


@pytest.mark.parametrize("features", [["hog"], ["hog", "dinov2"], ["hog", {"join": ["colour", "dinov2"]}]])
def test_a_network_leaves_the_studys_size_alone(features):
    assert resolve({"classification": TABLE | {"features": features}}).classification.size == [64, 64]


@pytest.mark.parametrize(
    ("features", "preset"),
    [
        ({"size": 64}, "colour_and_parts"),
        ("dinov2", "dinov2"),
        ({"preset": "pretrained", "model": "a/b"}, "pretrained"),
    ],
)
def test_objects_keep_the_papers_features_unless_a_preset_is_named(features, preset):
    assert resolve({"lifelong": {"features": features}}).as_config()["lifelong"]["features"]["preset"] == preset
