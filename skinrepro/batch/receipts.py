"""What `segment` stores inside each mask: where the mask came from, and enough to tell whether it was edited."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from skinrepro.imaging.decoding import read_tag
from skinrepro.support.errors import InputError


def pixels_digest(mask: np.ndarray) -> str:
    return hashlib.sha256(np.packbits(mask).data).hexdigest()[:16]


@dataclass(frozen=True)
class Receipt:
    """It holds digests and measurements, but no name or path. Masks of format 1 have only the first field.

    Attributes:
        photograph: A digest of the photograph's file.
        pixels: A digest of the mask. An image editor may keep the receipt, but then this no longer fits.
        recipe: A digest of the method, its code, its weights and the scale.
        seen_in_training: Whether the weights were trained on an image of the photograph's id.
        row: The measurements, so that an interrupted call can go on from its masks.
    """

    photograph: str
    pixels: str = ""
    recipe: str = ""
    seen_in_training: bool = False
    row: dict[str, Any] = field(default_factory=dict)

    def as_tag(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def in_file(cls, mask: Path) -> Receipt | None:
        """The receipt in a mask file, or None if the kit did not write that file."""
        try:
            tag = read_tag(mask)
            if tag.startswith("{"):
                return cls(**json.loads(tag))
        except InputError, ValueError, TypeError:
            return None
        return cls(tag) if tag else None
