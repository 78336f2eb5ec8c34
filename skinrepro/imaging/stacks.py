"""Many images of one size, with their masks."""

import hashlib
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Stack:
    """Images (N, H, W, 3) and masks (N, H, W) of one size."""

    images: np.ndarray
    masks: np.ndarray

    def __len__(self) -> int:
        return len(self.images)

    def digest(self) -> str:
        return "".join(hashlib.sha256(part.data).hexdigest() for part in (self.images, self.masks))
