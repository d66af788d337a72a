"""Running a pretrained network, of transformers or of timm, up to one of its layers."""

import copy
import inspect
import math
import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional

from lvqflow.core.errors import InputError
from lvqflow.vision.features.processors import (
    FROM_0_TO_1,
    IMAGENET_DEVIATION,
    IMAGENET_MEAN,
    Normalising,
    Processor,
    own_processor,
)
from lvqflow.vision.features.weights import Weights, best_device

_BATCH_PIXELS = 16 * 224 * 224  # it bounds a thread's memory
_EXTRA_TOKENS = re.compile(r"(cls|class|dist|distillation|reg|register|storage)_(tokens?|embedding)$")
_running = threading.local()  # its `last_block` is where this thread's pass ends; see also `_note_tokens`
_MOST_EXTRA_TOKENS = 8
_MOST_OF_A_CAUSE = 200  # characters; it may list every weight
_loading = threading.Lock()


class _Reached(Exception):
    """Carries a block's output out of the network, past the blocks that follow."""


class Network(ABC):
    """Several threads may use it at once."""

    def __init__(self, weights: Weights) -> None:
        self._name, self.device, self.processor = weights.name, best_device(), self._processor_of(weights)

    def _processor_of(self, weights: Weights) -> Processor:
        return own_processor(weights)

    @abstractmethod
    def _layers(self) -> int:
        """How many there are to stop after."""

    @abstractmethod
    def _output(self, pixels: Tensor, layer: int | None, whole: bool) -> Tensor:
        """Of that layer, or its own. `whole` asks for an embedding of the whole image, if there is one."""

    def embed(self, images: np.ndarray, layer: int | None, grid: Sequence[int] | None, normalise: bool) -> np.ndarray:
        """For uint8 pixels of shape (images, height, width, 3), one row for each image.

        With a grid, a row holds all channels of each region in turn, and the regions run row by row.
        """
        if layer is not None and layer > self._layers():
            raise InputError(f"{self._name} has {self._layers()} layers to choose from. Lower `layer`, or use null.")
        processor = self.processor if normalise else FROM_0_TO_1
        _, height, width, _ = images.shape
        count, rows = max(1, _BATCH_PIXELS // (height * width)), []
        with torch.inference_mode():
            for start in range(0, len(images), count):
                pixels = processor(images[start : start + count]).to(self.device)
                try:
                    output = self._output(pixels, layer, whole=grid is None)
                except InputError:
                    raise
                except (AssertionError, RuntimeError, TypeError, ValueError, IndexError) as error:
                    raise InputError(
                        f"{self._name} fails on images of {width}x{height} ({error}). "
                        "Check that it is a model of images, and set `size` to what it was trained on."
                    ) from error
                rows.append(self._pooled(output, height, width, grid).cpu().numpy())
        return np.concatenate(rows)

    def _pooled(self, output: Tensor, height: int, width: int, grid: Sequence[int] | None) -> Tensor:
        if output.ndim == 2 and grid is None:
            return output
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


class TransformersNetwork(Network):
    def __init__(self, weights: Weights) -> None:
        model, self._has_own_pooling = _image_model(weights)
        super().__init__(weights)
        self._model = model.to(self.device)
        self._extra_tokens = _extra_tokens(model)
        self._parameters = inspect.signature(self._model.forward).parameters
        self._blocks = _main_blocks(self._model)
        norms = [module for module in self._model.children() if isinstance(module, nn.LayerNorm)]
        self._final_norm = norms[-1] if norms else None
        for block in self._blocks:
            block.register_forward_hook(_stop_if_last)
        if self._final_norm is not None:
            self._final_norm.register_forward_hook(_note_tokens)

    def _layers(self) -> int:
        return len(self._blocks)

    def _output(self, pixels: Tensor, layer: int | None, whole: bool) -> Tensor:
        options: dict[str, object] = {"pixel_values": pixels}
        if "interpolate_pos_encoding" in self._parameters:
            options["interpolate_pos_encoding"] = True
        _running.last_block = None if layer is None else self._blocks[layer - 1]
        _running.tokens_are_normalised = False
        try:
            return self._own_output(self._model(**options), whole)
        except _Reached as reached:
            output = reached.args[0]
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
        if output.ndim == 3:
            rows, columns = self._token_grid(output.shape[1], height, width)
            if grid is None and output.shape[1] > rows * columns:
                return output[:, 0].clone()  # a view would keep all tokens in memory
            output = output[:, -rows * columns :].transpose(1, 2).unflatten(2, (rows, columns))
        return super()._pooled(output, height, width, grid)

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


class TimmNetwork(Network):
    """timm's models share one way to their inner layers, which gives maps whatever the architecture."""

    def __init__(self, weights: Weights) -> None:
        super().__init__(weights)
        import timm

        try:  # not through transformers, which fails on the `model_args` that timm saves
            model = timm.create_model(f"local-dir:{weights.folder}", pretrained=True, num_classes=0)
        except Exception as error:  # each architecture, and safetensors, fails in a way of its own
            cause = " ".join(str(error).split())[:_MOST_OF_A_CAUSE]
            raise InputError(
                f"timm cannot load {weights.name} ({cause}). Check that its files are whole, and that timm is recent."
            ) from error
        self._own = model.eval().to(self.device)
        self._by_size: dict[tuple[int, ...], nn.Module] = {}
        self._fixed_size = weights.timm_size() if self._own.pretrained_cfg.get("fixed_input_size") else None

    def _layers(self) -> int:
        return len(self._own.feature_info) if hasattr(self._own, "forward_intermediates") else 0

    def _output(self, pixels: Tensor, layer: int | None, whole: bool) -> Tensor:
        model = self._for_size(*pixels.shape[2:])
        if layer is None and whole:
            return model(pixels).clone()  # it has no head; a view would keep all tokens in memory
        if not self._layers():
            raise InputError(f"timm gives no map of the image for {self._name}. Set `grid` to null.")
        options = {"return_prefix_tokens": True} if whole and getattr(model, "cls_token", None) is not None else {}
        [output] = model.forward_intermediates(
            pixels, indices=[layer - 1] if layer else 1, norm=True, stop_early=True, intermediates_only=True, **options
        )
        return output[1][:, 0].clone() if options else output

    def _for_size(self, height: int, width: int) -> nn.Module:
        """A transformer's positions are resampled, in a copy, since other threads may be using the model."""
        if self._fixed_size in (None, [width, height]) or not hasattr(self._own, "set_input_size"):
            return self._own
        with _loading:
            if (height, width) not in self._by_size:
                resized = copy.deepcopy(self._own)
                resized.set_input_size(img_size=(height, width))
                self._by_size[height, width] = resized
            return self._by_size[height, width]


class EarlierNetwork(TransformersNetwork):
    def _processor_of(self, weights: Weights) -> Normalising:
        stated, of_timm = weights.processor_settings(), weights.config().get("pretrained_cfg", {})
        if not stated.get("do_normalize", True):
            return FROM_0_TO_1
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
        if weights.earlier:
            return EarlierNetwork(weights)
        return TimmNetwork(weights) if weights.is_of_timm() else TransformersNetwork(weights)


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
