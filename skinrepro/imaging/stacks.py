"""Many images of one size, with their masks."""

import hashlib
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Stack:
    """Images (N, H, W, 3) and bool masks (N, H, W) of one size. Several soft masks are uint8, (N, H, W, C).

    Soft masks that a network drew differ between processors by rounding. So they are known by `masks_made_from`.
    """

    images: np.ndarray
    masks: np.ndarray
    masks_made_from: str = ""

    def __len__(self) -> int:
        return len(self.images)

    def digest(self) -> str:
        of_masks = self.masks_made_from or hashlib.sha256(self.masks.data).hexdigest()
        return hashlib.sha256(self.images.data).hexdigest() + of_masks
