"""Sizes of pictures, and resizing."""

import cv2
import numpy as np

Size = tuple[int, int]
MIN_SIDE = 16


def size_of(pixels: np.ndarray) -> Size:
    return pixels.shape[1], pixels.shape[0]


def resize(pixels: np.ndarray, size: Size) -> np.ndarray:
    """Resize an image, a float map or a bool mask: by area when shrinking, bilinearly when enlarging."""
    if size_of(pixels) == tuple(size):
        return pixels
    if pixels.dtype == bool:
        return resize(pixels.astype(np.uint8) * 255, size) > 127
    if pixels.ndim == 3 and pixels.shape[2] > 4:  # the most channels that OpenCV averages
        return np.dstack([resize(pixels[..., :4], size), resize(pixels[..., 4:], size)])
    while pixels.shape[1] >= 4 * size[0] and pixels.shape[0] >= 4 * size[1]:  # halving has a fast path
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2))
    shrinking = size[0] * size[1] < pixels.shape[0] * pixels.shape[1]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR)


def with_long_side(size: Size, long_side: int) -> Size:
    """The size of the same shape whose longer side is `long_side`."""
    factor = long_side / max(size)
    return max(round(size[0] * factor), MIN_SIDE), max(round(size[1] * factor), MIN_SIDE)


def shrink(pixels: np.ndarray, long_side: int) -> np.ndarray:
    """Reduce to `long_side`, keeping the shape. Smaller pictures stay as they are."""
    size = size_of(pixels)
    return resize(pixels, with_long_side(size, long_side)) if max(size) > long_side else pixels
