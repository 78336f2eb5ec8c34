"""Weights on disk: one safetensors file that carries its own JSON record. Loading one runs no code."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

import torch
from safetensors.torch import save as to_bytes
from torch import Tensor

from skinrepro.learning.device import best_device, seeded
from skinrepro.learning.network import Network
from skinrepro.learning.records import (
    FORMAT,
    FORMAT_8_BIT,
    RECORD_FIELD,
    SCALE,
    read_arrays,
    read_weights_record,
)
from skinrepro.learning.settings import NetworkSettings, settings_in
from skinrepro.support.errors import UsageError
from skinrepro.support.files import atomic
from skinrepro.support.ownership import set_aside

Tensors = dict[str, Tensor]

_LARGEST_INTEGER = 127
_SMALL_TENSOR = 16_384  # numbers; smaller tensors, such as the first and last layers, take no room and suffer most


def build(settings: NetworkSettings) -> Network:
    """An untrained network on the best device, in the memory order that convolutions prefer."""
    return settings.build().to(best_device()).to(memory_format=torch.channels_last)


def _in_8_bits(tensors: Tensors) -> Tensors:
    """Round each large weight to integers from -127 to 127, with a scale for each output channel."""
    stored = {}
    for name, tensor in tensors.items():
        if tensor.ndim < 2 or tensor.numel() < _SMALL_TENSOR:  # biases and batch-norm statistics have one axis
            stored[name] = tensor
            continue
        within_channel = tuple(range(1, tensor.ndim))
        largest = tensor.float().abs().amax(within_channel, keepdim=True)
        scale = torch.where(largest > 0, largest / _LARGEST_INTEGER, 1)
        stored[name] = (tensor / scale).round().to(torch.int8)
        stored[name + SCALE] = scale
    return stored


def _in_16_bits(tensors: Tensors) -> Tensors:
    return {name: tensor.half() if tensor.is_floating_point() else tensor for name, tensor in tensors.items()}


def read_tensors(path: Path) -> Tensors:
    """A file's tensors on the CPU."""
    return {name: torch.from_numpy(array) for name, array in read_arrays(path).items()}


def write_tensors(path: Path, tensors: Tensors, record: dict[str, Any], replace: bool = False) -> None:
    """Write tensors with their record, whole or not at all.

    Args:
        path: The file.
        tensors: By name, on any device.
        record: Anything that JSON can hold.
        replace: Whether a file of that name may be lost. If not, it is set aside once the new one is complete.
    """
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    metadata = {RECORD_FIELD: json.dumps({"format": FORMAT, **record})}
    with atomic(path) as temporary:
        temporary.write_bytes(to_bytes(plain, metadata))
        if path.exists() and not replace:
            set_aside(path)


def save(path: Path, network: Network, record: dict[str, Any]) -> None:
    """Store a network with its settings and a record of its training. Earlier weights there are set aside."""
    described = {"kind": network.settings.kind, "settings": asdict(network.settings)}
    write_tensors(path, network.state_dict(), record | described)


def export(source: Path, target: Path, bits: Literal[8, 16]) -> None:
    """Write a smaller copy of a weights file, which `load` and fine-tuning read like any other.

    Args:
        source: A trained network.
        target: The copy. It carries the same record.
        bits: 16 halves the file, and 8 takes it to about a quarter. Either rounds the weights, so score the copy.
    """
    record = read_weights_record(source)
    tensors = read_tensors(source)
    if bits == 8:
        write_tensors(target, _in_8_bits(tensors), record | {"format": FORMAT_8_BIT})
    elif bits == 16:
        write_tensors(target, _in_16_bits(tensors), record | {"format": FORMAT})
    else:
        raise UsageError(f"bits is {bits}; expected 8 or 16.")


def load(path: Path, expected: type[NetworkSettings]) -> Network:
    """A trained network of the `expected` kind, on the best device and ready to predict. Nothing is downloaded."""
    settings = settings_in(path, expected)
    with seeded(0):  # building draws first weights, which must not use up the caller's random numbers
        network = build(settings)
    network.load_state_dict(read_tensors(path))
    return network.eval()
