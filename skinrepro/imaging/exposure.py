"""Pictures that show too little to be segmented."""

from functools import cache

import cv2
import numpy as np

from skinrepro.imaging.sizes import resize


@cache
def _shadings() -> np.ndarray:
    """An orthonormal basis of the quadratic surfaces over 32×32 pixels."""
    x, y = np.indices((32, 32)).reshape(2, -1) / 32
    return np.linalg.qr(np.column_stack([x**0, x, y, x * x, x * y, y * y]))[0]


def is_blank(image: np.ndarray) -> bool:
    """Whether the frame holds nothing but an even or evenly shaded colour. Thresholds would still split it."""
    lab = cv2.cvtColor(resize(image, (32, 32)).astype(np.float32) / 255, cv2.COLOR_RGB2Lab).reshape(-1, 3)
    return bool(np.linalg.norm(lab - _shadings() @ (_shadings().T @ lab), axis=1).max() < 2)
