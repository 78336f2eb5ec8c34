"""Weights on disk: one safetensors file that carries its own JSON record. Loading one runs no code."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors.torch import load_file
from safetensors.torch import save as to_bytes
from torch import Tensor

from skinrepro.learning.device import best_device
from skinrepro.learning.network import Network
from skinrepro.learning.records import FORMAT, read_weights_record
from skinrepro.learning.settings import NetworkSettings, Schedule
from skinrepro.support.errors import UsageError
from skinrepro.support.files import write_bytes

Settings = TypeVar("Settings", bound=NetworkSettings)


def build(settings: NetworkSettings) -> Network:
    """An untrained network on the best device."""
    return settings.build().to(best_device()).to(memory_format=torch.channels_last)


def write_tensors(path: Path, tensors: dict[str, Tensor], record: dict[str, Any]) -> None:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    write_bytes(path, to_bytes(plain, {"skinrepro": json.dumps({"format": FORMAT, **record})}))


def save(path: Path, network: Network, record: dict[str, Any], half: bool = False) -> None:
    """`half` stores fp16, which halves the file."""
    tensors = {k: v.half() if half and v.is_floating_point() else v for k, v in network.state_dict().items()}
    write_tensors(path, tensors, record | {"kind": network.settings.kind, "settings": asdict(network.settings)})


def settings_in(path: Path, expected: type[Settings]) -> Settings:
    """The settings in a weights file, which must be of the `expected` kind."""
    record = read_weights_record(path)
    if record.get("kind") != expected.kind:
        raise UsageError(f"{path} holds a {record.get('kind')} network; this method needs a {expected.kind}.")
    values: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in record["settings"].items()}
    values["schedule"] = Schedule(**record["settings"]["schedule"])
    return expected(**values)


def load(path: Path, expected: type[NetworkSettings]) -> Network:
    """A trained network, ready to predict."""
    network = build(settings_in(path, expected))
    network.load_state_dict(load_file(path))
    return network.eval()
