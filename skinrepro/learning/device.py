"""Choose the device and the precision, move numbers there, and seed its random numbers."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

CPU = torch.device("cpu")
_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_DEVIATION = (0.229, 0.224, 0.225)
_log = logging.getLogger(__name__)


def _try_a_kernel(card: torch.device) -> None:
    pixel = torch.ones(1, 1, 1, 1, device=card)
    F.conv2d(pixel, pixel).item()


def _card_or_cpu(card: torch.device) -> torch.device:
    """torch calls CUDA available even on a card that its build has no kernels for, such as a V100 or a GTX 1080."""
    try:
        _try_a_kernel(card)
    except RuntimeError as error:
        _log.warning(
            "torch %s cannot compute on this graphics card (%s), so the CPU is used. For an older card, install a "
            "build of torch that supports it: see https://pytorch.org/get-started/locally/",
            torch.__version__,
            str(error).partition("\n")[0],
        )
        return CPU
    return card


@cache
def best_device() -> torch.device:
    """CUDA, else Apple's MPS, else the CPU. `SKINREPRO_DEVICE` overrides it."""
    if name := os.environ.get("SKINREPRO_DEVICE"):
        return torch.device(name)
    if torch.cuda.is_available():
        index = int(os.environ.get("LOCAL_RANK", 0))  # torchrun gives each process a card
        return _card_or_cpu(torch.device("cuda", index))
    if torch.backends.mps.is_available():
        return torch.device("mps")
    return CPU


def device_for_threads() -> torch.device:
    """The device for networks that many threads call at once, which MPS does not allow."""
    return CPU if best_device().type == "mps" else best_device()


def _cpu_has_bf16() -> bool:
    """bf16 instructions are an extension of AVX-512. Without them, bf16 is slower than float32."""
    if torch.backends.cpu.get_cpu_capability() != "AVX512":
        return False
    from llvmlite.binding import get_host_cpu_features

    return get_host_cpu_features().get("avx512bf16", False)


@cache
def precision(device: torch.device) -> torch.dtype:
    """The type that convolutions are fastest in: bf16 where the hardware has it."""
    if device.type == "cuda":
        has_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if has_bf16 else torch.float16
    if device.type == "cpu" and _cpu_has_bf16():
        return torch.bfloat16
    return torch.float32


def autocast(device: torch.device, dtype: torch.dtype | None = None) -> torch.autocast:
    """A context in which layers compute in `dtype`, by default the device's fastest."""
    dtype = dtype or precision(device)
    if dtype == torch.float32:
        return torch.autocast("cpu", enabled=False)
    return torch.autocast(device.type, dtype)


@contextmanager
def seeded(seed: int, device: torch.device = CPU) -> Iterator[None]:
    """Draw random numbers from `seed`, on the CPU and on `device`. Afterwards torch's state is as it was."""
    accelerators = [] if device.type == "cpu" else [device]
    with torch.random.fork_rng(accelerators, device_type=device.type):
        torch.default_generator.manual_seed(seed)
        for accelerator in accelerators:
            state = torch.Generator(accelerator).manual_seed(seed).get_state()
            torch.get_device_module(accelerator).set_rng_state(state, accelerator)
        yield


def _sent(tensor: Tensor, device: torch.device) -> Tensor:
    """An ordinary copy to a CUDA card would first wait for all the work that is queued there."""
    if device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def constant(values: Sequence[float], beside: Tensor) -> Tensor:
    """A few numbers as a float32 tensor on the device of another."""
    if beside.is_cuda:  # made on the card, because a CUDA graph cannot record a copy from Python's memory
        return torch.stack([beside.new_full((), value, dtype=torch.float32) for value in values])
    return torch.tensor(values, dtype=torch.float32, device=beside.device)


def as_batch(pictures: np.ndarray, device: torch.device) -> Tensor:
    """uint8 images (N, H, W, 3) or bool masks (N, H, W) as floats from 0 to 1, shaped (N, C, H, W)."""
    batch = _sent(torch.tensor(np.ascontiguousarray(pictures)), device)
    if batch.ndim == 3:
        return batch[:, None].float()
    return batch.permute(0, 3, 1, 2) / 255


def normalised(images: Tensor) -> Tensor:
    """Standardise images (N, 3, H, W) with ImageNet's statistics, in the memory order that convolutions prefer."""
    mean = constant(_IMAGENET_MEAN, images).view(3, 1, 1)
    deviation = constant(_IMAGENET_DEVIATION, images).view(3, 1, 1)
    return ((images - mean) / deviation).contiguous(memory_format=torch.channels_last)
