"""Where a weights file lies, and the record that it carries. This module does not import torch."""

import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from skinrepro.support.errors import InputError
from skinrepro.support.files import PACKAGE

FORMAT = 1  # the tensors are stored as the network holds them
FORMAT_8_BIT = 2  # large tensors are integers with scales, which a reader of format 1 would take for the weights
RECORD_FIELD = "skinrepro"  # of the safetensors metadata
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


def weights_file(run: Path, network: str, fold: int = 0) -> Path:
    """Where a run folder keeps one fold of a network, which is named as in its profile."""
    return run / "weights" / f"{network}-fold{fold}.safetensors"
