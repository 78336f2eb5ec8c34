"""Weights on disk: one safetensors file that carries its own JSON record. Loading one runs no code."""

import json
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file
from safetensors.torch import save as to_bytes
from torch import Tensor

from skinrepro.errors import InputError
from skinrepro.files import write_bytes
from skinrepro.nets import settings as kinds
from skinrepro.nets.device import best_device
from skinrepro.nets.network import Network

FORMAT = 1
_KINDS = ("Detector", "SkinNet", "Compact")


def _kind(settings: kinds.NetworkSettings) -> str:
    return type(settings).__name__.removesuffix("Settings")


def build(settings: kinds.NetworkSettings) -> Network:
    """An untrained network on the best device. Only its own module is imported."""
    kind = _kind(settings)
    network = getattr(import_module(f"skinrepro.nets.{kind.lower()}"), kind)(settings)
    return network.to(best_device(), memory_format=torch.channels_last)


def write_tensors(path: Path, tensors: dict[str, Tensor], record: dict[str, Any]) -> None:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    write_bytes(path, to_bytes(plain, {"skinrepro": json.dumps({"format": FORMAT, **record})}))


def read_record(path: Path) -> dict[str, Any]:
    """The settings, data, learning curves and scores stored with the weights."""
    try:
        with safe_open(path, "numpy") as file:
            record = json.loads((file.metadata() or {})["skinrepro"])
    except (OSError, SafetensorError, KeyError) as error:
        raise InputError(f"{path}: not a whole weights file of this kit ({error}). Train it again.") from error
    if record["format"] > FORMAT:
        raise InputError(f"{path} has format {record['format']}; this release reads {FORMAT}. Upgrade the kit.")
    return record


def save(path: Path, network: Network, record: dict[str, Any], half: bool = False) -> None:
    """`half` stores fp16, which halves the file."""
    tensors = {k: v.half() if half and v.is_floating_point() else v for k, v in network.state_dict().items()}
    write_tensors(path, tensors, record | {"kind": _kind(network.settings), "settings": asdict(network.settings)})


def settings_of(record: dict[str, Any]) -> kinds.NetworkSettings:
    if record.get("kind") not in _KINDS:
        raise InputError(f"These weights are of kind {record.get('kind')!r}; expected one of {_KINDS}.")
    values = {name: tuple(v) if isinstance(v, list) else v for name, v in record["settings"].items()}
    values["schedule"] = kinds.Schedule(**record["settings"]["schedule"])
    return getattr(kinds, f"{record['kind']}Settings")(**values)


def load(path: Path) -> Network:
    """A trained network, ready to predict."""
    network = build(settings_of(read_record(path)))
    network.load_state_dict(load_file(path))
    return network.eval()
