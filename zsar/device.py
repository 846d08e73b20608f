"""Choose where torch computes."""

import torch

from zsar.errors import ZsarError


def pick_device(name: str) -> torch.device:
    """Resolve the `device` parameter: `auto` is the GPU when there is one."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise ZsarError(f"device is {name!r}, but torch finds no such GPU. Use 'auto' or 'cpu'.")
    return device
