"""Finding a network's files by name or folder, and knowing them by their digest. It needs no torch."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import digest, file_stamp
from lvqflow.store.digests import file_digest

VARIABLE = "LVQFLOW_WEIGHTS"
LIBRARIES = ("torch", "transformers")
_CONFIG, _PREPROCESSOR = "config.json", "preprocessor_config.json"
_WHOLE, _INDEX = "model.safetensors", "model.safetensors.index.json"
_DOWNLOADED = [_CONFIG, _PREPROCESSOR, _WHOLE, _INDEX, "model-*.safetensors"]
_IMAGENET_MEAN, _IMAGENET_DEVIATION = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
_WIDEST = 4096  # assumed where a config does not say


@dataclass(frozen=True)
class Weights:
    """Equal digests mean equal networks, wherever they lie."""

    digest: str
    name: str = field(compare=False)  # on the hub, or the absolute path of the user's folder
    revision: str | None = field(compare=False)  # the hub's commit
    folder: Path = field(compare=False)

    def require_unchanged(self) -> None:
        if _checked_digest(self.folder, self.name) != self.digest:
            raise InputError(f"{self.name} has other weights than it had when this program started. Start it again.")

    def megabytes(self) -> float:
        return sum(file.stat().st_size for file in _weight_files(self.folder)) / 1e6

    def most_channels(self) -> int:
        """Of any layer's output."""
        config = _read_json(self.folder / _CONFIG)
        config = config.get("vision_config", config)
        return config.get("hidden_size") or max(config.get("hidden_sizes") or [_WIDEST])

    def normalisation(self) -> tuple[list[float], list[float]]:
        """The mean and deviation of each channel, for pixels from 0 to 1. Without a word on them, ImageNet's."""
        file = self.folder / _PREPROCESSOR
        stated = _read_json(file) if file.is_file() else {}
        if not stated.get("do_normalize", True):
            return [0.0], [1.0]
        if "image_mean" in stated and "image_std" in stated:
            return stated["image_mean"], stated["image_std"]
        of_timm = _read_json(self.folder / _CONFIG).get("pretrained_cfg", {})
        return of_timm.get("mean", _IMAGENET_MEAN), of_timm.get("std", _IMAGENET_DEVIATION)


def has_libraries() -> bool:
    return all(find_spec(name) for name in LIBRARIES)


def find_weights(model: str, revision: str | None, expected: str | None) -> Weights:
    """A folder comes before the hub's cache, and that before a download. `expected` is the digest that they need."""
    if not has_libraries():
        raise InputError(
            f"The network {model} needs torch and transformers. "
            'Install them with `pip install ".[deep]"` in the clone of lvqflow.'
        )
    if expected and (elsewhere := os.environ.get(VARIABLE)):
        found = _in_folder(elsewhere)
        if found.digest == expected:
            return found
    if Path(model).expanduser().is_dir() or model.startswith((".", "/", "~")):
        found = _in_folder(model)
    else:
        folder = _from_hub(model, revision)
        found = Weights(_checked_digest(folder, model), model, folder.name, folder)
    if expected and found.digest != expected:
        raise InputError(
            f"{model} has other weights than those that are needed: their digest is {found.digest}, not {expected}. "
            f"Name a folder with the right ones in {VARIABLE}, or train anew."
        )
    return found


def _in_folder(name: str) -> Weights:
    folder = Path(name).expanduser().absolute()
    if not folder.is_dir():
        raise InputError(
            f"There is no folder {name} with a network. Check the path. "
            f"If a stored model's network has moved, name its new folder in {VARIABLE}."
        )
    return Weights(_checked_digest(folder, name), str(folder), None, folder)


def _from_hub(model: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    def snapshot(offline: bool) -> Path:
        return Path(snapshot_download(model, revision=revision, allow_patterns=_DOWNLOADED, local_files_only=offline))

    try:
        cached = snapshot(offline=True)
        if (cached / _CONFIG).is_file() and all(file.is_file() for file in _weight_files(cached)):
            return cached
    except (OSError, ValueError):
        pass
    try:
        return snapshot(offline=False)
    except Exception as error:  # the hub's client lets its HTTP library's own errors through
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"{model} is no folder, and cannot be downloaded from Hugging Face ({cause}). Check the name. "
            f"For a machine without a network, such as a compute node, run `hf download {model}` on one that has a "
            "network and shares its HF_HOME. Or add `--local-dir FOLDER` to that, copy the folder, and name it as "
            f"`model`, or for a stored model in {VARIABLE}."
        ) from error


def _checked_digest(folder: Path, name: str) -> str:
    if not (folder / _CONFIG).is_file():
        raise InputError(f"{name} has no {_CONFIG}. Name a model in the format of transformers.")
    files = _weight_files(folder)
    if missing := [file.name for file in files if not file.is_file() or file.suffix != ".safetensors"]:
        raise InputError(
            f"{name} has no {missing[0]} in the safetensors format. Other formats can run code, so they are not "
            "loaded. If you trust the model, convert it with `save_pretrained`."
        )
    risky = list(_risky_keys(_read_json(folder / _CONFIG)))
    if (folder / "adapter_config.json").exists():
        risky.append("adapter_config.json")
    if risky:
        raise InputError(f"{name} has {risky[0]}, which can load other files or code. Use a model without it.")
    files += [file for file in (folder / _CONFIG, folder / _PREPROCESSOR) if file.is_file()]
    return digest([_remembered_digest(str(file), file_stamp(file)) for file in files])


def _weight_files(folder: Path) -> list[Path]:
    if (folder / _WHOLE).is_file() or not (folder / _INDEX).is_file():
        return [folder / _WHOLE]
    return [folder / name for name in sorted(set(_read_json(folder / _INDEX).get("weight_map", {}).values()))]


def _risky_keys(config: dict) -> Iterator[str]:
    """transformers follows these even without `trust_remote_code`: to another weights file, or to the hub's kernels."""
    for key, value in config.items():
        names_a_kernel = "_implementation" in key and value not in (None, "eager", "sdpa")
        if names_a_kernel or (value and key in ("transformers_weights", "quantization_config")):
            yield f"the setting {key!r} in its {_CONFIG}"
        elif isinstance(value, dict):
            yield from _risky_keys(value)


@lru_cache(maxsize=64)
def _remembered_digest(file: str, stamp: str) -> str:
    return file_digest(file)


def _read_json(file: Path) -> dict:
    try:
        return dict(json.loads(file.read_bytes()))
    except (TypeError, ValueError) as error:
        raise InputError(f"{file} is damaged ({error}). Fetch it again.") from error
