"""What a pretrained network's own image processor makes of the pixels, without its resizing and cropping."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
import transformers
from PIL import Image
from torch import Tensor

from lvqflow.core.errors import InputError
from lvqflow.vision.features.weights import Weights

IMAGENET_MEAN, IMAGENET_DEVIATION = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
_WHOLE_IMAGE = {"do_resize": False, "do_center_crop": False, "do_pad": False}


@dataclass(frozen=True)
class Normalising:
    """A processor that only scales and normalises."""

    mean: Sequence[float]
    deviation: Sequence[float]
    resampling: int = Image.Resampling.BICUBIC
    white: float = 255

    def __call__(self, images: np.ndarray) -> Tensor:
        pixels = torch.tensor(images).permute(0, 3, 1, 2).contiguous()
        mean, deviation = (torch.tensor(values).reshape(-1, 1, 1) for values in (self.mean, self.deviation))
        return (pixels / self.white - mean) / deviation


class OfTransformers:
    def __init__(self, weights: Weights) -> None:
        self._name = weights.name
        try:
            self._processor = transformers.AutoImageProcessor.from_pretrained(
                weights.folder, backend="pil", local_files_only=True, trust_remote_code=False, **_WHOLE_IMAGE
            )
        except Exception as error:  # each processor fails in a way of its own
            cause = " ".join(str(error).split())
            raise InputError(f"transformers cannot load the image processor of {weights.name}. {cause}") from error
        resampling = getattr(self._processor, "resample", None)
        self.resampling = Image.Resampling.BICUBIC if resampling is None else int(resampling)

    def __call__(self, images: np.ndarray) -> Tensor:
        pictures = [Image.fromarray(image) for image in images]
        pixels = self._processor(pictures, return_tensors="pt")["pixel_values"]
        if pixels.ndim != 4 or pixels.shape[2:] != images.shape[1:3]:
            raise InputError(f"The image processor of {self._name} cuts up or resizes each image. Use another model.")
        return pixels.float()


Processor = Normalising | OfTransformers
FROM_0_TO_1 = Normalising([0.0], [1.0])


def own_processor(weights: Weights) -> Processor:
    stated, of_timm = weights.processor_settings(), weights.config().get("pretrained_cfg", {})
    if {"mean", "std"} <= of_timm.keys():  # its processor cannot be kept from cropping
        resampling = Image.Resampling.__members__.get(of_timm.get("interpolation", "").upper())
        return Normalising(of_timm["mean"], of_timm["std"], resampling or Image.Resampling.BICUBIC)
    if not stated:
        raise InputError(
            f"{weights.name} does not say how its pixels are normalised. Save its image processor beside it: "
            "`AutoImageProcessor.from_pretrained(ORIGINAL).save_pretrained(FOLDER)`."
        )
    if stated.get("image_processor_type", "").startswith("DINOv3ViTImageProcessor"):  # it would need torchvision
        mean, deviation = stated.get("image_mean", IMAGENET_MEAN), stated.get("image_std", IMAGENET_DEVIATION)
        if not stated.get("do_normalize", True):
            mean, deviation = [0.0], [1.0]
        white = 1 / stated.get("rescale_factor", 1 / 255) if stated.get("do_rescale", True) else 1
        return Normalising(mean, deviation, stated.get("resample", Image.Resampling.BILINEAR), white)
    return OfTransformers(weights)
