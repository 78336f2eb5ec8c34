"""torchvision and timm, imported in one place: beside the wrong torch, they fail with no hint of why."""

import torch

from skinrepro.support.errors import InputError

try:
    import timm
    from torchvision import ops
except (RuntimeError, AttributeError, ImportError) as error:
    raise InputError(
        f"torchvision does not load beside torch {torch.__version__} ({error}). The two must be built for each "
        "other: run `pip install --force-reinstall torch torchvision`, taking both from the same index."
    ) from error

__all__ = ["ops", "timm"]
