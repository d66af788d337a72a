"""A network's embedding against its own processor and model, as transformers runs them."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lvqflow.vision.features import EXTRACTORS, restored_extractor
from tests.support.networks import tiny_network

pytestmark = pytest.mark.deep
PICTURE = np.asarray(
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (9, 9, 3), np.uint8)).resize((90, 70), 0)
)


def pretrained(size=64, **settings):
    return EXTRACTORS.read({"preset": "pretrained", "model": "./net", "size": size} | settings)


def by_the_library(width=64, height=64, pixels=None):
    """The model that sees, and its outputs."""
    import torch
    from transformers import AutoImageProcessor, AutoModel

    if pixels is None:
        processor = AutoImageProcessor.from_pretrained("net", backend="pil", do_center_crop=False)
        picture = Image.fromarray(PICTURE).resize((width, height), processor.resample)
        pixels = processor(picture, do_resize=False, return_tensors="pt").pixel_values
    model = AutoModel.from_pretrained("net").requires_grad_(False)
    model = getattr(model, "vision_model", model)
    free_size = {"interpolate_pos_encoding": True} if hasattr(model.config, "intermediate_size") else {}
    return model, model(torch.as_tensor(pixels, dtype=torch.float32), **free_size)


def assert_same(found, expected):
    """Relative to the largest entry, since a random network's output may be tiny."""
    expected = np.asarray(expected).ravel()
    assert np.abs(found - expected).max() < 1e-4 * np.abs(expected).max()


def normalised(mean, deviation, size=(64, 64), resampling=Image.Resampling.BICUBIC):
    pixels = np.asarray(Image.fromarray(PICTURE).resize(size, resampling)) / 255
    return ((pixels - mean) / deviation).transpose(2, 0, 1)[None]


def nest_the_processor():
    """As a processor of images and text saves it."""
    file = Path("net/preprocessor_config.json")
    Path("net/processor_config.json").write_text(json.dumps({"image_processor": json.loads(file.read_text())}))
    file.unlink()


@pytest.mark.parametrize(
    ("architecture", "processor"),
    [
        ("clip", "CLIPImageProcessorPil"),
        ("siglip", "SiglipImageProcessorPil"),
        ("beit", "BeitImageProcessorPil"),
        ("convnext", "ConvNextImageProcessorPil"),
        ("resnet", "ConvNextImageProcessorPil"),
        ("vit", "MobileViTImageProcessorPil"),
        ("vit", "EfficientNetImageProcessorPil"),
    ],
)
@pytest.mark.parametrize("nested", [False, True])
def test_the_embedding_is_the_networks_own(architecture, processor, nested):
    tiny_network("net", architecture, processor=processor)
    if nested:
        nest_the_processor()
    _, outputs = by_the_library()
    found = pretrained().extract(PICTURE)
    assert_same(found, outputs.last_hidden_state[0, 0] if architecture == "vit" else outputs.pooler_output)
    assert len(found) <= pretrained().length((64, 64))


@pytest.mark.parametrize("architecture", ["efficientnet", "mobilevit"])
def test_networks_whose_processors_do_more_than_normalise(architecture):
    import torch
    from transformers import AutoModel, EfficientNetImageProcessorPil

    model = AutoModel.from_pretrained(tiny_network("net", architecture, processor="MobileViTImageProcessorPil"))
    for values in model.parameters():  # as it is initialised, its output underflows
        torch.nn.init.normal_(values, *((0, values[0].numel() ** -0.5) if values.ndim > 1 else (0.5, 0.1)))
    for module in model.modules():  # and without true statistics, it forgets the image
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1
    model.train()(torch.nn.functional.interpolate(torch.randn(8, 3, 8, 8), size=64))
    model.save_pretrained("net")
    if architecture == "efficientnet":
        EfficientNetImageProcessorPil(rescale_offset=True, rescale_factor=1 / 127.5, resample=0).save_pretrained("net")
    found = pretrained().extract(PICTURE)
    assert_same(found, by_the_library()[1].pooler_output)
    assert len(found) <= pretrained().length((64, 64))
    assert np.abs(found - pretrained().extract(PICTURE[..., ::-1])).max() > 1e-3 * np.abs(found).max()


def test_dinov3s_processor_needs_no_torchvision():
    tiny_network("net", "dinov3_vit", processor=None)
    stated = {"image_processor_type": "DINOv3ViTImageProcessorFast", "image_mean": [0.2] * 3, "image_std": [0.4] * 3}
    Path("net/preprocessor_config.json").write_text(json.dumps(stated))
    _, outputs = by_the_library(pixels=normalised(0.2, 0.4, resampling=Image.Resampling.BILINEAR))
    assert_same(pretrained().extract(PICTURE), outputs.pooler_output)


def test_another_processor_is_another_network():
    tiny_network("net")
    nest_the_processor()
    before = pretrained().fingerprint()
    Path("net/processor_config.json").write_text(Path("net/processor_config.json").read_text().replace("0.485", "0.4"))
    assert pretrained().fingerprint() != before


@pytest.mark.parametrize("architecture", ["swin in four stages", "swinv2", "focalnet"])
@pytest.mark.parametrize(("size", "grid"), [([168, 224], [6, 7]), ([224, 300], [7, 10]), ([224, 224], [7, 7])])
def test_padded_patches_are_no_class_token(architecture, size, grid):
    tiny_network("net", architecture)
    tokens = by_the_library(*size)[1].last_hidden_state[0]
    assert_same(pretrained(size).extract(PICTURE), tokens.mean(axis=0))
    assert_same(pretrained(size, layer=4).extract(PICTURE), tokens.mean(axis=0))
    assert_same(pretrained(size, grid=grid).extract(PICTURE), tokens)


def test_clips_regions_are_normalised_like_its_embedding():
    tiny_network("net", "clip")
    model, outputs = by_the_library()
    assert_same(pretrained(grid=[4, 4]).extract(PICTURE), model.post_layernorm(outputs.last_hidden_state[0, 1:]))


@pytest.mark.parametrize(("architecture", "size"), [("clip", [64, 64]), ("swinv2", [168, 224])])
def test_a_model_of_format_2_keeps_the_features_that_it_learned_from(architecture, size):
    tiny_network("net", architecture, processor=None)
    stored = pretrained(size).settings()
    del stored["own_processor"]
    Path("net/processor_config.json").write_text('{"image_processor": {"image_mean": 0.5, "image_std": 0.5}}')
    _, outputs = by_the_library(pixels=normalised([0.485, 0.456, 0.406], [0.229, 0.224, 0.225], tuple(size)))
    restored = restored_extractor("pretrained", stored)
    for extractor in (restored, restored_extractor("pretrained", restored.settings())):
        assert_same(extractor.extract(PICTURE), outputs.last_hidden_state[0, 0])
        assert not extractor.own_scalings()  # it saw the study's crops
