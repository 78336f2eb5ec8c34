"""Where a weights file lies, and what it holds. This module does not import torch."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from safetensors import SafetensorError, safe_open

from skinrepro.support.errors import InputError
from skinrepro.support.files import PACKAGE

if TYPE_CHECKING:
    import numpy as np


FORMAT = 1  # the tensors are stored as the network holds them
FORMAT_8_BIT = 2  # large tensors are integers with scales, which a reader of format 1 would take for the weights
RECORD_FIELD = "skinrepro"  # of the safetensors metadata
SCALE = ":scale"  # ends the name of the tensor that holds an 8-bit tensor's scales
SHIPPED_WEIGHTS = PACKAGE / "weights"


def read_weights_record(path: Path) -> dict[str, Any]:
    """What a weights file or checkpoint says of itself.

    Returns:
        `kind` and `settings` describe the network, `about` its data, `machine` the device and `history` the
        learning curves. `key` is a digest of the settings and the pixels, and `code` one of the code that trained
        it. Older files have no `code`.
    """
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
        record = json.loads(metadata[RECORD_FIELD])
    except (OSError, SafetensorError, KeyError) as error:
        raise InputError(f"{path}: not a whole weights file of this kit ({error}). Train it again.") from error
    if record["format"] > FORMAT_8_BIT:
        raise InputError(
            f"{path} has format {record['format']}; this release reads up to {FORMAT_8_BIT}. Upgrade the kit."
        )
    return record


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    """A file's tensors as NumPy arrays, with those that are stored in 8 bits turned back into floats."""
    from safetensors.numpy import load_file

    stored = load_file(path)
    arrays = {}
    for name, array in stored.items():
        if name + SCALE in stored:
            arrays[name] = array * stored[name + SCALE]
        elif not name.endswith(SCALE):
            arrays[name] = array
    return arrays


def weights_file(run: Path, network: str, fold: int = 0) -> Path:
    """Where a run folder keeps one fold of a network, which is named as in its profile."""
    return run / "weights" / f"{network}-fold{fold}.safetensors"
