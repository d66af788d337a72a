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
_FOUR_STAGES = {"embed_dim": 8, "depths": [1, 1, 1, 1]}
_WINDOWS = _FOUR_STAGES | {"num_heads": [1, 1, 1, 1], "window_size": 4, "image_size": 224}
_OTHERS = {
    "resnet to train": {"embedding_size": 16, "hidden_sizes": [16, 32], "depths": [1, 1], "layer_type": "basic"},
    "swin in four stages": _WINDOWS,
    "swinv2": _WINDOWS,
    "focalnet": _FOUR_STAGES | {"hidden_sizes": [8, 16, 32, 64]},
    "beit": _VISION | {"use_mean_pooling": True},
    "mobilevit": {"hidden_sizes": [8, 8, 8], "neck_hidden_sizes": [8, 8, 8, 8, 8, 8, 24], "num_attention_heads": 1},
    "efficientnet": {"width_coefficient": 0.25, "depth_coefficient": 0.25, "hidden_dim": 320},
}


def tiny_network(folder, architecture="vit", seed=0, processor="SegformerImageProcessorPil", **saving):
    """That processor normalises as for ImageNet."""
    import torch
    import transformers
    from transformers import AutoConfig, AutoModel

    torch.manual_seed(seed)
    config = AutoConfig.for_model(architecture.split()[0], **(ARCHITECTURES | _OTHERS).get(architecture, _TRANSFORMER))
    AutoModel.from_config(config).save_pretrained(folder, **saving)
    if processor:
        getattr(transformers, processor)().save_pretrained(folder)
    return Path(folder).absolute()
