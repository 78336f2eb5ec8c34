"""Write images and masks."""

import io
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from skinrepro.support.files import atomic


def write_image(path: Path, pixels: np.ndarray, tag: str = "") -> None:
    """Write an image, or a bool mask as 8-bit 0/255. A PNG's only metadata is `tag`."""
    text = PngImagePlugin.PngInfo()
    text.add_text("skinrepro", tag)
    with atomic(path) as temporary:
        eight_bit = pixels.astype(np.uint8) * 255 if pixels.dtype == bool else pixels
        Image.fromarray(eight_bit).save(temporary, quality=92, compress_level=1, pnginfo=text if tag else None)


def encoded(pixels: np.ndarray, kind: str = "jpeg") -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, kind, quality=88)
    return buffer.getvalue()
