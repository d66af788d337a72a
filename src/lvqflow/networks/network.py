"""Running a network up to one of its layers, and pooling what that layer gives."""

import inspect
import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional

from lvqflow.core.errors import InputError
from lvqflow.networks.weights import Weights

_BATCH_PIXELS = 16 * 224 * 224  # it bounds a thread's memory
_MOST_EXTRA_TOKENS = 8  # the class token, and any for distillation or as registers
_loading = threading.Lock()
_running = threading.local()  # its `last_block` is where this thread's pass ends


class _Reached(Exception):
    """Carries a block's output out of the network, past the blocks that follow."""


class Network:
    """Several threads may use it at once."""

    def __init__(self, weights: Weights) -> None:
        self._name, self.device = weights.name, best_device()
        self._model = _image_model(weights).to(self.device)
        self._mean, self._deviation = (
            torch.tensor(values, device=self.device).reshape(-1, 1, 1) for values in weights.normalisation()
        )
        self._parameters = inspect.signature(self._model.forward).parameters
        self._blocks = _main_blocks(self._model)
        norms = [module for module in self._model.children() if isinstance(module, nn.LayerNorm)]
        self._final_norm = norms[-1] if norms else None
        for block in self._blocks:
            block.register_forward_hook(_stop_if_last)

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
                output = self._output(images[start : start + count], layer)
                rows.append(self._pooled(output, height, width, grid).cpu().numpy())
        return np.concatenate(rows)

    def _output(self, images: np.ndarray, layer: int | None) -> Tensor:
        pixels = torch.tensor(images, device=self.device).permute(0, 3, 1, 2).contiguous()
        options: dict[str, object] = {"pixel_values": (pixels / 255 - self._mean) / self._deviation}
        if "interpolate_pos_encoding" in self._parameters:
            options["interpolate_pos_encoding"] = True
        _running.last_block = None if layer is None else self._blocks[layer - 1]
        try:
            return self._model(**options)[0]
        except _Reached as reached:
            output = reached.args[0]
        except (RuntimeError, TypeError, ValueError, IndexError) as error:
            raise InputError(
                f"{self._name} fails on images of {images.shape[2]}x{images.shape[1]} ({error}). "
                "Check that it is a model of images, and set `size` to what it was trained on."
            ) from error
        output = output[0] if isinstance(output, tuple | list) else output
        return self._normalised(output) if output.ndim == 3 else output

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
        patch = getattr(self._model.config, "patch_size", 1)
        for halvings in range(6):  # by a network that merges its patches from stage to stage
            stride = int(np.max(patch)) * 2**halvings
            for rounded in (math.floor, math.ceil):
                rows, columns = rounded(height / stride), rounded(width / stride)
                if rows * columns > 0 and 0 <= tokens - rows * columns <= _MOST_EXTRA_TOKENS:
                    return rows, columns
        raise InputError(f"The {tokens} tokens of {self._name} do not form a grid over the image. Use another model.")


def loaded(weights: Weights) -> Network:
    """A process loads a network once, for all its threads and jobs."""
    with _loading:
        return _loaded(weights)


@lru_cache(maxsize=2)
def _loaded(weights: Weights) -> Network:
    weights.require_unchanged()
    with _quietly():
        return Network(weights)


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


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def _image_model(weights: Weights) -> nn.Module:
    """Of a model that also reads or writes text, the part that sees."""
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
    # They would be left random. A classifier's file has no pooler, whose output is not used.
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise InputError(f"{weights.name} lacks weights, such as {missing[0]}. Use a complete model.")
    model = getattr(model, "vision_model", model)
    if "pixel_values" not in inspect.signature(model.forward).parameters:
        raise InputError(f"{weights.name} is a {config.model_type} model, which takes no images. Name an image model.")
    if getattr(config, "mask_ratio", 0):
        raise InputError(f"{weights.name} hides random patches of each image. Use a model that was tuned from it.")
    return model.eval()


def _main_blocks(model: nn.Module) -> list[nn.Module]:
    """The list of modules that holds most weights: a transformer's layers, or a convolutional network's stages."""
    lists = [module for module in model.modules() if isinstance(module, nn.ModuleList)]
    return list(max(lists, key=lambda blocks: sum(each.numel() for each in blocks.parameters()), default=[]))


def _stop_if_last(block: nn.Module, inputs: object, output: object) -> None:
    if block is _running.last_block:
        raise _Reached(output)
