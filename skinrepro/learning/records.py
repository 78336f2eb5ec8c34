"""Where a weights file lies, and the record that it carries. This module does not import torch."""

import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from skinrepro.support.errors import InputError
from skinrepro.support.files import PACKAGE

FORMAT = 1
SHIPPED_WEIGHTS = PACKAGE / "weights"


def read_weights_record(path: Path) -> dict[str, Any]:
    """The settings, data, learning curves and scores stored with the weights."""
    try:
        with safe_open(path, "numpy") as file:
            record = json.loads((file.metadata() or {})["skinrepro"])
    except (OSError, SafetensorError, KeyError) as error:
        raise InputError(f"{path}: not a whole weights file of this kit ({error}). Train it again.") from error
    if record["format"] > FORMAT:
        raise InputError(f"{path} has format {record['format']}; this release reads {FORMAT}. Upgrade the kit.")
    return record


def weights_file(run: Path, network: str, fold: int = 0) -> Path:
    return run / "weights" / f"{network}-fold{fold}.safetensors"
