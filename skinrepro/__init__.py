"""Reproduce two papers on skin-lesion segmentation and change. Not a diagnostic device.

    analyse(image)              the lesion's mask, confidence and measurements
    segment(image, method)      only its mask, by any method or a function of your own
    compare(before, after)      what changed between two visits
    read_image, read_mask       files as arrays
    superpixels.slic            SLIC from any seeds

These names load on first use, so importing the package costs nothing, and the methods that need no network never
import torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # what editors and type checkers see
    from skinrepro import superpixels
    from skinrepro.batch.analysis import analyse
    from skinrepro.change.comparison import compare
    from skinrepro.imaging.decoding import read_image
    from skinrepro.imaging.mask_files import read_mask
    from skinrepro.methods import segment
    from skinrepro.support.errors import InputError

__all__ = ["InputError", "analyse", "compare", "read_image", "read_mask", "segment", "superpixels"]

_HOMES = {
    "InputError": "support.errors",
    "analyse": "batch.analysis",
    "compare": "change.comparison",
    "read_image": "imaging.decoding",
    "read_mask": "imaging.mask_files",
    "segment": "methods",
}


def __getattr__(name: str) -> Any:
    if name == "superpixels":
        return import_module("skinrepro.superpixels")
    if name not in _HOMES:
        raise AttributeError(f"module 'skinrepro' has no attribute {name!r}")
    return getattr(import_module(f"skinrepro.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
