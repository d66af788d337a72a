"""Running a pretrained network up to one of its layers, on what its own image processor makes of the pixels."""

import inspect
import math
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
import transformers
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

from lvqflow.core.errors import InputError
from lvqflow.vision.features.weights import Weights, best_device

IMAGENET_MEAN, IMAGENET_DEVIATION = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
_WHOLE_IMAGE = {"do_resize": False, "do_center_crop": False, "do_pad": False}
_BATCH_PIXELS = 16 * 224 * 224  # it bounds a thread's memory
_EXTRA_TOKENS = re.compile(r"(cls|class|dist|distillation|reg|register|storage)_(tokens?|embedding)$")
_running = threading.local()  # its `last_block` is where this thread's pass ends; see also `_note_tokens`
_MOST_EXTRA_TOKENS = 8
_loading = threading.Lock()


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


class _Reached(Exception):
    """Carries a block's output out of the network, past the blocks that follow."""


class Network:
    """Several threads may use it at once."""

    def __init__(self, weights: Weights) -> None:
        self._name, self.device = weights.name, best_device()
        model, self._has_own_pooling = _image_model(weights)
        self._model, self.processor = model.to(self.device), self._processor_of(weights)
        self._extra_tokens = _extra_tokens(model)
        self._parameters = inspect.signature(self._model.forward).parameters
        self._blocks = _main_blocks(self._model)
        norms = [module for module in self._model.children() if isinstance(module, nn.LayerNorm)]
        self._final_norm = norms[-1] if norms else None
        for block in self._blocks:
            block.register_forward_hook(_stop_if_last)
        if self._final_norm is not None:
            self._final_norm.register_forward_hook(_note_tokens)

    def _processor_of(self, weights: Weights) -> Processor:
        return own_processor(weights)

    def embed(self, images: np.ndarray, layer: int | None, grid: Sequence[int] | None) -> np.ndarray:
        """For uint8 pixels of shape (images, height, width, 3), one row for each image.

        With a grid, a row holds all channels of each region in turn, and the regions run row by row.
        """
        if layer is not None and layer > len(self._blocks):
            raise InputError(f"{self._name} has {len(self._blocks)} layers to choose from. Lower `layer`, or use null.")
        _, height, width, _ = images.shape
        count, rows = max(1, _BATCH_PIXELS // (height * width)), []
        with torch.inference_mode():
            for start in range(0, len(images), count):
                output = self._output(images[start : start + count], layer, whole=grid is None)
                rows.append(self._pooled(output, height, width, grid).cpu().numpy())
        return np.concatenate(rows)

    def _output(self, images: np.ndarray, layer: int | None, whole: bool) -> Tensor:
        options: dict[str, object] = {"pixel_values": self.processor(images).to(self.device)}
        if "interpolate_pos_encoding" in self._parameters:
            options["interpolate_pos_encoding"] = True
        _running.last_block = None if layer is None else self._blocks[layer - 1]
        _running.tokens_are_normalised = False
        try:
            return self._own_output(self._model(**options), whole)
        except _Reached as reached:
            output = reached.args[0]
        except (RuntimeError, TypeError, ValueError, IndexError) as error:
            raise InputError(
                f"{self._name} fails on images of {images.shape[2]}x{images.shape[1]} ({error}). "
                "Check that it is a model of images, and set `size` to what it was trained on."
            ) from error
        output = output[0] if isinstance(output, tuple | list) else output
        return self._normalised(output) if output.ndim == 3 else output

    def _own_output(self, outputs: dict[str, Tensor], whole: bool) -> Tensor:
        """Its embedding of the whole image, if that is wanted and it has one. Else its last layer's."""
        last, pooled = next(iter(outputs.values())), outputs.get("pooler_output")
        if whole and self._has_own_pooling and pooled is not None and pooled.shape[2:].numel() == 1:
            return pooled.flatten(1).clone()  # a view would keep all tokens in memory
        if last.ndim == 3 and self._final_norm is not None and not _running.tokens_are_normalised:
            return self._normalised(last)  # CLIP normalises only its class token
        return last

    def _normalised(self, tokens: Tensor) -> Tensor:
        """An inner layer's tokens, as the network normalises those of its last."""
        if self._final_norm is not None and self._final_norm.normalized_shape == tokens.shape[-1:]:
            return self._final_norm(tokens)
        return functional.layer_norm(tokens, tokens.shape[-1:])

    def _pooled(self, output: Tensor, height: int, width: int, grid: Sequence[int] | None) -> Tensor:
        if output.ndim == 2 and grid is None:
            return output
        if output.ndim == 3:
            rows, columns = self._token_grid(output.shape[1], height, width)
            if grid is None and output.shape[1] > rows * columns:
                return output[:, 0].clone()  # a view would keep all tokens in memory
            output = output[:, -rows * columns :].transpose(1, 2).unflatten(2, (rows, columns))
        if output.ndim != 4 or abs(output.shape[2] * width - output.shape[3] * height) > 2 * max(width, height):
            raise InputError(f"What {self._name} gives here is no map of the image. Use another layer or model.")
        across, down = grid or (1, 1)
        if output.shape[2] < down or output.shape[3] < across:
            raise InputError(
                f"At this size and layer, {self._name} sees {output.shape[3]}x{output.shape[2]} places, "
                f"too few for a grid of {across}x{down}. Lower `grid`, or raise `size`."
            )
        # On the CPU, because Apple's GPUs pool only where the grid divides the places.
        return functional.adaptive_avg_pool2d(output.cpu(), (down, across)).permute(0, 2, 3, 1).flatten(1)

    def _token_grid(self, tokens: int, height: int, width: int) -> tuple[int, int]:
        """The rows and columns of the tokens that have a place. They follow the others."""
        patch = np.broadcast_to(getattr(self._model.config, "patch_size", 1), 2).tolist()
        for halvings in range(6):  # by a network that merges its patches from stage to stage
            for rounded in (math.floor, math.ceil):  # it drops a part of a patch, or pads it
                rows, columns = (
                    rounded(side / (step * 2**halvings)) for side, step in zip((height, width), patch, strict=True)
                )
                if rows * columns > 0 and rows * columns + self._extra_tokens == tokens:
                    return rows, columns
        raise InputError(
            f"The {tokens} tokens of {self._name} do not form a grid over an image of {width}x{height}. "
            "Set `size` to what it was trained on, or use another model."
        )


def _image_model(weights: Weights) -> tuple[nn.Module, bool]:
    """Of a model that also reads or writes text, the part that sees. And whether its pooler gives its embedding."""
    safely = {"local_files_only": True, "trust_remote_code": False}
    try:
        config = transformers.AutoConfig.from_pretrained(weights.folder, **safely)
        model, report = transformers.AutoModel.from_pretrained(
            weights.folder, config=config, use_safetensors=True, dtype=torch.float32, output_loading_info=True, **safely
        )
    except ImportError as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{weights.name} needs a further package. {cause}") from error
    except Exception as error:  # each architecture, and safetensors, fails in a way of its own
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"transformers cannot load {weights.name} ({cause}). Check that its files are whole, and that transformers "
            "knows its architecture: lvqflow runs no code that comes with a model."
        ) from error
    # They would be left random. A classifier's file may have no pooler, whose output is then not used.
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise InputError(f"{weights.name} lacks weights, such as {missing[0]}. Use a complete model.")
    model = getattr(model, "vision_model", model)
    if "pixel_values" not in inspect.signature(model.forward).parameters:
        raise InputError(f"{weights.name} is a {config.model_type} model, which takes no images. Name an image model.")
    if getattr(config, "mask_ratio", 0):
        raise InputError(f"{weights.name} hides random patches of each image. Use a model that was tuned from it.")
    is_head = hasattr(getattr(model, "pooler", None), "dense")  # as in ViT, whose embedding is the class token
    return model.eval(), not is_head and not report["missing_keys"]


def _extra_tokens(model: nn.Module) -> int:
    """The class token, and any for distillation or as registers."""
    own = [values for name, values in model.named_parameters() if _EXTRA_TOKENS.search(name)]
    return sum(values.shape[:-1].numel() for values in own)


def _main_blocks(model: nn.Module) -> list[nn.Module]:
    """The list of modules that holds most weights: a transformer's layers, or a convolutional network's stages."""
    lists = [module for module in model.modules() if isinstance(module, nn.ModuleList)]
    return list(max(lists, key=lambda blocks: sum(each.numel() for each in blocks.parameters()), default=[]))


def _note_tokens(final_norm: nn.Module, inputs: object, output: Tensor) -> None:
    _running.tokens_are_normalised |= output.ndim == 3


def _stop_if_last(block: nn.Module, inputs: object, output: object) -> None:
    if block is _running.last_block:
        raise _Reached(output)


class EarlierNetwork(Network):
    def _processor_of(self, weights: Weights) -> Normalising:
        stated, of_timm = weights.processor_settings(), weights.config().get("pretrained_cfg", {})
        if not stated.get("do_normalize", True):
            return Normalising([0.0], [1.0])
        if "image_mean" in stated and "image_std" in stated:
            return Normalising(stated["image_mean"], stated["image_std"])
        return Normalising(of_timm.get("mean", IMAGENET_MEAN), of_timm.get("std", IMAGENET_DEVIATION))

    def _own_output(self, outputs: dict[str, Tensor], whole: bool) -> Tensor:
        return next(iter(outputs.values()))

    def _token_grid(self, tokens: int, height: int, width: int) -> tuple[int, int]:
        for halvings in range(6):
            stride = int(np.max(getattr(self._model.config, "patch_size", 1))) * 2**halvings
            for rounded in (math.floor, math.ceil):
                rows, columns = rounded(height / stride), rounded(width / stride)
                if rows * columns > 0 and 0 <= tokens - rows * columns <= _MOST_EXTRA_TOKENS:
                    return rows, columns
        return super()._token_grid(tokens, height, width)


def loaded(weights: Weights) -> Network:
    with _loading:
        return _loaded(weights)


@lru_cache(maxsize=2)
def _loaded(weights: Weights) -> Network:
    weights.require_unchanged()
    with _quietly():
        return EarlierNetwork(weights) if weights.earlier else Network(weights)


@contextmanager
def _quietly() -> Iterator[None]:
    """transformers would draw a progress bar, and list the unused weights of each classifier's head."""
    verbosity, had_bars = transformers.logging.get_verbosity(), transformers.logging.is_progress_bar_enabled()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)
        if had_bars:
            transformers.logging.enable_progress_bar()
