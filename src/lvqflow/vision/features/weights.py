"""Finding a network's files by name or folder, and knowing them by their digest. It needs no torch."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path

from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import digest, file_stamp
from lvqflow.storage.digests import file_digest

VARIABLE = "LVQFLOW_WEIGHTS"
_LIBRARIES = ("torch", "transformers")
_CONFIG, _PREPROCESSOR = "config.json", "preprocessor_config.json"
_PROCESSOR, _NESTED = "processor_config.json", "image_processor"
_WHOLE, _INDEX = "model.safetensors", "model.safetensors.index.json"
_DOWNLOADED = [_CONFIG, _PREPROCESSOR, _PROCESSOR, _WHOLE, _INDEX, "model-*.safetensors"]
_LOADING_KEYS = ("transformers_weights", "quantization_config", "checkpoint_path", "pretrained_cfg_overlay")
_WIDEST = 4096  # assumed where a config does not say
INSTALL_DEEP = 'Run `pip install ".[deep]"` in the clone of lvqflow.'


@dataclass(frozen=True)
class Weights:
    """Equal digests mean equal networks, wherever they lie."""

    digest: str
    name: str = field(compare=False)  # on the hub, or the absolute path of the user's folder
    revision: str | None = field(compare=False)  # the hub's commit
    folder: Path = field(compare=False)
    earlier: bool = False  # for a model of format 2, which knew no processor_config.json

    def require_unchanged(self) -> None:
        if _checked_digest(self.folder, self.name, self.earlier) != self.digest:
            raise InputError(f"{self.name} has other weights than it had when this program started. Start it again.")

    def files(self) -> list[Path]:
        return _weight_files(self.folder)

    def megabytes(self) -> float:
        return sum(file.stat().st_size for file in self.files()) / 1e6

    def config(self) -> dict:
        return _read_json(self.folder / _CONFIG)

    def is_of_timm(self) -> bool:
        return "pretrained_cfg" in self.config()

    def timm_size(self) -> list[int] | None:
        """The width and height that a model of timm was trained on."""
        shape = self.config().get("pretrained_cfg", {}).get("input_size")
        return [shape[2], shape[1]] if shape else None

    def libraries(self) -> tuple[str, ...]:
        """Those that run it."""
        return (*_LIBRARIES, "timm") if self.is_of_timm() else _LIBRARIES

    def most_channels(self) -> int:
        """Of any layer's output."""
        if self.config().get("pretrained_cfg", {}).get("fixed_input_size"):  # timm's others may widen in their heads
            return self.config().get("num_features") or _WIDEST
        config = self.config().get("vision_config", self.config())
        stages = [*(config.get("hidden_sizes") or [_WIDEST]), *config.get("neck_hidden_sizes", [])]
        return config.get("hidden_size") or max(stages)

    def processor_settings(self) -> dict:
        """Of its image processor. They are empty if it has none."""
        file = _processor_file(self.folder, self.earlier)
        stated = _read_json(file) if file.is_file() else {}
        return stated[_NESTED] if file.name == _PROCESSOR else stated


def has_libraries() -> bool:
    return all(find_spec(name) for name in _LIBRARIES)


def find_weights(model: str, revision: str | None, expected: str | None, earlier: bool = False) -> Weights:
    """For a network that its own library runs. `expected` is the digest that they need."""
    _require_libraries(model)
    if expected and (elsewhere := os.environ.get(VARIABLE)):
        found = _in_folder(elsewhere, earlier)
        if found.digest == expected:
            return found
    found = weights_named(model, revision, earlier)
    if found.is_of_timm() and not any(distributions(name="timm")):
        raise InputError(
            f'The network {model} needs timm. Install it with `pip install ".[timm]"` in the clone of lvqflow.'
        )
    if expected and found.digest != expected:
        raise InputError(
            f"{model} has other weights than those that are needed: their digest is {found.digest}, not {expected}. "
            f"Name a folder with the right ones in {VARIABLE}, or train anew."
        )
    return found


def weights_named(model: str, revision: str | None, earlier: bool = False) -> Weights:
    """A folder comes before the hub's cache, and that before a download."""
    _require_libraries(model)
    if model.endswith(".h5"):
        raise InputError(f"{model} is no pretrained network. For features, write {{preset: deep_lvq, model: {model}}}.")
    if Path(model).expanduser().is_dir() or model.startswith((".", "/", "~")):
        return _in_folder(model, earlier)
    folder = _from_hub(model, revision, earlier)
    return Weights(_checked_digest(folder, model, earlier), model, folder.name, folder, earlier)


def _require_libraries(model: str) -> None:
    if not has_libraries():
        raise InputError(f"The network {model} needs torch and transformers. {INSTALL_DEEP}")


def _in_folder(name: str, earlier: bool) -> Weights:
    folder = Path(name).expanduser().absolute()
    if not folder.is_dir():
        raise InputError(
            f"There is no folder {name} with a network. Check the path. "
            f"If a stored model's network has moved, name its new folder in {VARIABLE}."
        )
    return Weights(_checked_digest(folder, name, earlier), str(folder), None, folder, earlier)


def _from_hub(model: str, revision: str | None, earlier: bool) -> Path:
    from huggingface_hub import snapshot_download

    def snapshot(offline: bool) -> Path:
        return Path(snapshot_download(model, revision=revision, allow_patterns=_DOWNLOADED, local_files_only=offline))

    try:
        cached = snapshot(offline=True)
        is_whole = all(file.is_file() for file in [cached / _CONFIG, *_weight_files(cached)])
        if is_whole and (earlier or _states_its_processor(cached)):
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


def _checked_digest(folder: Path, name: str, earlier: bool) -> str:
    if not (folder / _CONFIG).is_file():
        raise InputError(f"{name} has no {_CONFIG}. Name a model in the format of transformers.")
    is_of_timm = "pretrained_cfg" in _read_json(folder / _CONFIG)  # without this very file, it would take a pickle
    files = [folder / _WHOLE] if is_of_timm else _weight_files(folder)
    if missing := [file.name for file in files if not file.is_file() or file.suffix != ".safetensors"]:
        raise InputError(
            f"{name} has no {missing[0]} in the safetensors format. Other formats can run code, so they are not "
            "loaded. If you trust the model, convert it: call `save_pretrained` on it, and on its image processor."
        )
    risky = list(_risky_keys(_read_json(folder / _CONFIG)))
    if (folder / "adapter_config.json").exists():
        risky.append("adapter_config.json")
    if risky:
        raise InputError(f"{name} has {risky[0]}, which can load other files or code. Use a model without it.")
    files += [file for file in (folder / _CONFIG, _processor_file(folder, earlier)) if file.is_file()]
    return digest([_remembered_digest(str(file), file_stamp(file)) for file in files])


def _processor_file(folder: Path, earlier: bool) -> Path:
    """The one that transformers reads."""
    is_nested = not earlier and (folder / _PROCESSOR).is_file() and _NESTED in _read_json(folder / _PROCESSOR)
    return folder / (_PROCESSOR if is_nested else _PREPROCESSOR)


def _states_its_processor(folder: Path) -> bool:
    return _processor_file(folder, earlier=False).is_file() or "pretrained_cfg" in _read_json(folder / _CONFIG)


def _weight_files(folder: Path) -> list[Path]:
    if (folder / _WHOLE).is_file() or not (folder / _INDEX).is_file():
        return [folder / _WHOLE]
    return [folder / name for name in sorted(set(_read_json(folder / _INDEX).get("weight_map", {}).values()))]


def _risky_keys(config: dict) -> Iterator[str]:
    """transformers and timm follow these without `trust_remote_code`: to other files, or to the hub's kernels."""
    for key, value in config.items():
        names_a_kernel = "_implementation" in key and value not in (None, "eager", "sdpa")
        names_a_source = key == "architecture" and ":" in str(value)
        if names_a_kernel or names_a_source or (value and key in _LOADING_KEYS):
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


def best_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def device_name() -> str:
    """Each kind of device rounds in its own way."""
    import torch

    device = best_device()
    return torch.cuda.get_device_name() if device == "cuda" else device
