"""Pretrained extractors against transformers used directly: the real DINOv2, and tiny networks of other kinds."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lvqflow.core.errors import InputError
from lvqflow.vision.features import EXTRACTORS, restored_extractor
from lvqflow.vision.features.weights import VARIABLE
from tests.support.networks import ARCHITECTURES, tiny_network
from tests.support.scenes import views_of

pytestmark = pytest.mark.deep
IMAGES = [views_of(number, 1)[0] for number in range(3)]


def pretrained(model, **settings):
    return EXTRACTORS.read({"preset": "pretrained", "model": str(model), "size": 64} | settings)


def test_dinov2_equals_the_library_used_by_hand():
    import torch
    from transformers import AutoModel

    network = AutoModel.from_pretrained("facebook/dinov2-small")
    pixels = np.asarray(Image.fromarray(IMAGES[0]).resize((56, 84), Image.Resampling.BICUBIC)) / 255
    pixels = (pixels - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    with torch.no_grad():
        output = network(torch.tensor(pixels.transpose(2, 0, 1)[None], dtype=torch.float32), output_hidden_states=True)
        patches = network.layernorm(output.hidden_states[8])[0, 1:].numpy()
    whole = EXTRACTORS.read({"preset": "dinov2", "size": [56, 84]})
    np.testing.assert_allclose(whole.checked_batch(IMAGES)[0], output.pooler_output[0], atol=1e-3)
    regions = patches.reshape(3, 2, 2, 2, 384).mean(axis=(1, 3))
    np.testing.assert_allclose(whole.as_used_on_faces().checked_batch(IMAGES)[0], regions.ravel(), atol=1e-3)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_change_in_one_corner_shows_in_that_region(architecture):
    extractor = pretrained(tiny_network("net", architecture), layer=1, grid=[2, 2], size=[128, 64])
    changed = IMAGES[0].copy()
    changed[96:, :32] = 255
    before, after = extractor.checked_batch([IMAGES[0], changed])
    heat = extractor.pixel_map((after - before) ** 2, (10, 10))
    assert np.unravel_index(heat.argmax(), heat.shape) == (5, 0)
    assert heat.sum() == pytest.approx(((after - before) ** 2).sum(), rel=1e-4)
    assert len(before) <= extractor.length((128, 128))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_an_embedding_depends_on_its_own_image_alone(architecture):
    extractor = pretrained(tiny_network("net", architecture))
    together = np.array(extractor.checked_batch(IMAGES))
    np.testing.assert_allclose(together, [extractor.checked_features(image) for image in IMAGES], atol=1e-4)
    assert np.abs(together[0] - together[1]).max() > 1e-4
    assert extractor.pixel_map(together[0], (10, 10)) is None


def test_it_loads_once_and_each_thread_stops_at_its_own_layer(monkeypatch):
    from lvqflow.vision.features import network

    folder, loads, passes, load = tiny_network("net", seed=5), [], [], network._image_model

    def counted(weights):
        loads.append(load(weights))
        network._main_blocks(loads[0][0])[1].register_forward_pre_hook(lambda *_: passes.append(1))
        return loads[0]

    monkeypatch.setattr(network, "_image_model", counted)
    extractors = [pretrained(folder, layer=1 + number % 2) for number in range(12)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda extractor: extractor.checked_features(IMAGES[0]), extractors))
    assert (len(loads), len(passes)) == (1, 6)
    np.testing.assert_array_equal(found, found[:2] * 6)
    assert not np.allclose(found[0], found[1])


def test_weights_are_known_by_content_and_others_are_refused(monkeypatch):
    extractor = pretrained(tiny_network("net"))
    fingerprint, stored, features = extractor.fingerprint(), extractor.settings(), extractor.extract(IMAGES[0])
    shutil.copytree("net", "moved")
    assert pretrained("moved").fingerprint() == fingerprint
    tiny_network("net", seed=1)
    assert extractor.fingerprint() != fingerprint
    with pytest.raises(InputError, match=f"other weights.*{VARIABLE}"):
        restored_extractor("pretrained", stored).extract(IMAGES[0])
    monkeypatch.setenv(VARIABLE, "moved")
    np.testing.assert_array_equal(restored_extractor("pretrained", stored).extract(IMAGES[0]), features)


def test_a_sharded_network_is_the_same_network():
    whole, sharded = tiny_network("whole"), tiny_network("sharded", max_shard_size="20KB")
    assert len(list(sharded.glob("*.safetensors"))) > 1
    np.testing.assert_array_equal(pretrained(sharded).extract(IMAGES[0]), pretrained(whole).extract(IMAGES[0]))


def edit_config(**changes):
    config = Path("net/config.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | changes))


def with_own_code():
    Path("net/own.py").write_text("open('ran', 'w')")
    edit_config(model_type="own", auto_map={"AutoConfig": "own.Config", "AutoModel": "own.Model"})


@pytest.mark.parametrize(
    ("damage", "settings", "message"),
    [
        (lambda: Path("net/model.safetensors").rename("net/pytorch_model.bin"), {}, "safetensors format"),
        (with_own_code, {}, "runs no code that comes with a model"),
        (lambda: edit_config(transformers_weights="adapter_model.bin"), {}, "can load other files or code"),
        (lambda: edit_config(attn_implementation="some/kernel"), {}, "can load other files or code"),
        (lambda: edit_config(num_hidden_layers=3), {}, "lacks weights"),
        (lambda: Path("net/model.safetensors").write_text("cut short"), {}, "files are whole"),
        (lambda: Path("net/config.json").write_text("{"), {}, "config.json is damaged"),
        (lambda: shutil.rmtree("net"), {}, "no folder"),
        (lambda: tiny_network("net", "bert"), {}, "takes no images"),
        (lambda: Path("net/preprocessor_config.json").unlink(), {}, "Save its image processor"),
        (lambda: None, {"layer": 3}, "has 2 layers"),
        (lambda: None, {"grid": [9, 9]}, "sees 4x4 places"),
    ],
)
def test_what_cannot_be_run_safely_is_refused(damage, settings, message):
    tiny_network("net")
    damage()
    with pytest.raises(InputError, match=message):
        pretrained("./net", **settings).extract(IMAGES[0])
    assert not Path("ran").exists()


def test_a_failed_download_names_the_way_for_a_node_without_a_network(monkeypatch):
    import huggingface_hub

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", "empty")
    with pytest.raises(InputError, match=r"compute node, run `hf download facebook/dinov2-small`"):
        EXTRACTORS.read("dinov2").fingerprint()
