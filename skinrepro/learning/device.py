"""Choose the device and the precision, and move pictures there."""

import os
from functools import cache

import numpy as np
import torch
from torch import Tensor


@cache
def best_device() -> torch.device:
    """CUDA, else Apple's MPS (complete from torch 2.13), else the CPU. `SKINREPRO_DEVICE` overrides it."""
    if name := os.environ.get("SKINREPRO_DEVICE"):
        return torch.device(name)
    if torch.cuda.is_available():
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
    return torch.device("mps" if torch.backends.mps.is_available() and torch.__version__ >= "2.13" else "cpu")


def device_for_threads() -> torch.device:
    """The device for networks that many threads call at once, which MPS does not allow."""
    return torch.device("cpu") if best_device().type == "mps" else best_device()


@cache
def precision(device: torch.device) -> torch.dtype:
    """The type that convolutions are fastest in: bf16 where the hardware has it."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return torch.bfloat16 if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported() else torch.float32


def autocast(device: torch.device) -> torch.autocast:
    dtype = precision(device)
    if dtype == torch.float32:
        return torch.autocast("cpu", enabled=False)
    return torch.autocast(device.type, dtype)


def as_batch(pictures: np.ndarray, device: torch.device) -> Tensor:
    """Images (N, H, W, 3) or masks (N, H, W) as floats from 0 to 1, shaped (N, C, H, W)."""
    batch = torch.tensor(np.ascontiguousarray(pictures), device=device)
    return batch[:, None].float() if batch.ndim == 3 else batch.permute(0, 3, 1, 2) / 255


def normalised(images: Tensor) -> Tensor:
    """Standardise with ImageNet's statistics, in the memory order that convolutions prefer."""
    mean, deviation = images.new_tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    return ((images - mean) / deviation).contiguous(memory_format=torch.channels_last)
