"""Tiny networks with random weights, saved as a user's folder would be."""

from pathlib import Path

_TRANSFORMER = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
_VISION = _TRANSFORMER | {"image_size": 32, "patch_size": 16}
ARCHITECTURES = {
    "vit": _VISION,
    "deit": _VISION,
    "dinov2_with_registers": _VISION,
    "dinov3_vit": _VISION,
    "clip": {"vision_config": _VISION, "text_config": _TRANSFORMER | {"vocab_size": 10}},
    "siglip": {"vision_config": _VISION, "text_config": _TRANSFORMER | {"vocab_size": 10}},
    "swin": {"embed_dim": 16, "depths": [1, 1], "num_heads": [1, 2], "window_size": 2, "image_size": 64},
    "resnet": {"embedding_size": 8, "hidden_sizes": [16, 32], "depths": [1, 1]},
    "convnext": {"hidden_sizes": [16, 32], "depths": [1, 1], "num_stages": 2},
}


def tiny_network(folder, architecture="vit", seed=0, **saving):
    import torch
    from transformers import AutoConfig, AutoModel

    torch.manual_seed(seed)
    config = AutoConfig.for_model(architecture, **ARCHITECTURES.get(architecture, _TRANSFORMER))
    AutoModel.from_config(config).save_pretrained(folder, **saving)
    return Path(folder).absolute()
