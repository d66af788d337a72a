"""Where networks run."""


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
