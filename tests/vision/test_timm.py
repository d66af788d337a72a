"""Models of timm against what timm itself makes of a picture."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lvqflow.core.errors import InputError
from lvqflow.vision.features import EXTRACTORS, restored_extractor

pytestmark = pytest.mark.timm
PICTURE = np.asarray(
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (9, 9, 3), np.uint8)).resize((90, 70), 0)
)


def saved(architecture):
    """With random weights, as timm publishes a model. It is returned without its head."""
    import timm
    import torch
    from timm.models._hub import save_for_hf

    torch.manual_seed(0)
    model = timm.create_model(architecture).eval().requires_grad_(False)
    save_for_hf(model, "net", safe_serialization=True)
    model.reset_classifier(0)
    return model


def pretrained(model="./net", **settings):
    return EXTRACTORS.read({"preset": "pretrained", "model": model} | settings)


def as_timm_prepares(model, **changes):
    """The whole picture, by the model's own settings."""
    from timm.data import create_transform, resolve_model_data_config

    settings = resolve_model_data_config(model) | {"crop_pct": 1, "crop_mode": "squash"} | changes
    return create_transform(**settings)(Image.fromarray(PICTURE))[None]


def assert_same(found, expected):
    np.testing.assert_allclose(found, np.ravel(expected), atol=1e-4 * float(abs(expected).max()))


@pytest.mark.parametrize(
    "architecture",
    ["test_vit", "test_resnet", "test_convnext", "mobilenetv3_small_050", "deit_tiny_distilled_patch16_224"],
)
def test_the_embedding_is_timms_at_the_models_own_size_and_normalisation(architecture):
    model = saved(architecture)
    found = pretrained().extract(PICTURE)
    assert_same(found, model(as_timm_prepares(model)))
    assert len(found) <= pretrained().length((64, 64))


def test_a_published_model():
    import timm

    name = "timm/resnet18.a1_in1k"
    model = timm.create_model(f"hf-hub:{name}", pretrained=True, num_classes=0).eval().requires_grad_(False)
    assert_same(pretrained(name).extract(PICTURE), model(as_timm_prepares(model)))


def test_without_normalisation_the_pixels_run_from_0_to_1_also_in_a_stored_model():
    model, plain = saved("test_vit"), pretrained(normalise=False)
    expected = model(as_timm_prepares(model, mean=(0, 0, 0), std=(1, 1, 1)))
    assert_same(plain.extract(PICTURE), expected)
    assert_same(restored_extractor("pretrained", plain.settings()).extract(PICTURE), expected)
    assert plain.fingerprint() != pretrained().fingerprint()
    assert plain.settings()["size"] == [160, 160]


def test_a_transformers_inner_layer_gives_its_class_token_or_its_regions():
    model = saved("test_vit")
    model.blocks = model.blocks[:2]
    tokens = model.forward_features(as_timm_prepares(model))[0]
    assert_same(pretrained(layer=2).extract(PICTURE), tokens[0])
    assert_same(pretrained(layer=2, grid=[10, 10]).extract(PICTURE), tokens[1:])
    with pytest.raises(InputError, match="has 6 layers"):
        pretrained(layer=7).extract(PICTURE)


def test_a_convolutional_networks_stage_gives_its_regions():
    model = saved("test_resnet")
    stem = model.maxpool(model.act1(model.bn1(model.conv1(as_timm_prepares(model)))))
    [stage] = model.layer1(stem)
    halves = [stage[:, :, :20].mean((1, 2)), stage[:, :, 20:].mean((1, 2))]
    assert_same(pretrained(layer=2, grid=[2, 1]).extract(PICTURE), np.array(halves))


def test_a_transformer_takes_another_size_and_then_its_own_again():
    model = saved("test_vit")
    own = model(as_timm_prepares(model))
    model.set_input_size(img_size=(64, 96))
    assert_same(pretrained(size=[96, 64]).extract(PICTURE), model(as_timm_prepares(model, input_size=(3, 64, 96))))
    assert_same(pretrained().extract(PICTURE), own)


def test_without_timm_the_extra_is_named(monkeypatch):
    saved("test_resnet")
    monkeypatch.setattr("lvqflow.vision.features.weights.distributions", lambda name: [])
    with pytest.raises(InputError, match=r"\.\[timm\]"):
        pretrained().fingerprint()


@pytest.mark.parametrize("stated", [{"model_args": {"checkpoint_path": "a.pth"}}, {"architecture": "local-dir:a"}])
def test_a_config_that_would_load_another_file_is_refused(stated):
    saved("test_resnet")
    config = Path("net/config.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | stated))
    with pytest.raises(InputError, match="can load other files"):
        pretrained().extract(PICTURE)
