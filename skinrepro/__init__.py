"""Reproduce two papers on skin-lesion segmentation and change. Not a diagnostic device.

The public names load on first use, so that importing the package costs nothing and the methods
that need no network never import torch.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "read_image": "imaging.decoding",
    "read_mask": "imaging.mask_files",
    "segment": "methods",
    "compare": "change.comparison",
    "InputError": "support.errors",
}


def __getattr__(name: str) -> Any:
    if name == "superpixels":
        return import_module("skinrepro.superpixels")
    if name not in _HOMES:
        raise AttributeError(f"module 'skinrepro' has no attribute {name!r}")
    return getattr(import_module(f"skinrepro.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*_HOMES, "superpixels"]
