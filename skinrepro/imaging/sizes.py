"""Sizes of pictures, and resizing."""

from collections.abc import Iterable

import cv2
import numpy as np

Size = tuple[int, int]  # width, height

MIN_SIDE = 16
_MOST_CHANNELS = 4  # OpenCV averages no more at once


def size_of(pixels: np.ndarray) -> Size:
    return pixels.shape[1], pixels.shape[0]


def resize(pixels: np.ndarray, size: Size) -> np.ndarray:
    """Resize an image, a float map or a bool mask: by area when shrinking, bilinearly when enlarging."""
    width, height = size
    if size_of(pixels) == (width, height):
        return pixels
    if pixels.dtype == bool:
        return resize(pixels.astype(np.uint8) * 255, size) > 127
    if pixels.ndim == 3 and pixels.shape[2] > _MOST_CHANNELS:
        first = resize(pixels[..., :_MOST_CHANNELS], size)
        rest = resize(pixels[..., _MOST_CHANNELS:], size)
        return np.dstack([first, rest])

    while pixels.shape[1] >= 4 * width and pixels.shape[0] >= 4 * height:  # halving has a fast path
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2))
    shrinking = width * height < pixels.shape[0] * pixels.shape[1]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR)


def with_long_side(size: Size, long_side: int) -> Size:
    """The size of the same shape whose longer side is `long_side`. Neither side falls below `MIN_SIDE`."""
    factor = long_side / max(size)
    width = round(size[0] * factor)
    height = round(size[1] * factor)
    return max(width, MIN_SIDE), max(height, MIN_SIDE)


def shrink(pixels: np.ndarray, long_side: int) -> np.ndarray:
    """Reduce to `long_side`, keeping the shape. Smaller pictures stay as they are."""
    size = size_of(pixels)
    if max(size) <= long_side:
        return pixels
    return resize(pixels, with_long_side(size, long_side))


def span_of(sizes: Iterable[Size]) -> str:
    """Some sizes in words, such as "256×192" or "767×576 to 4288×2848"."""
    in_order = sorted(sizes)
    ends = dict.fromkeys(f"{width}×{height}" for width, height in (in_order[0], in_order[-1]))
    return " to ".join(ends)
