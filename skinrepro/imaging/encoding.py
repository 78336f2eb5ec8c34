"""Write images and masks. Nothing of a photograph's metadata is written."""

import io
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from skinrepro.imaging.decoding import TAG_NAME
from skinrepro.support.files import atomic


def write_image(path: Path, pixels: np.ndarray, tag: str = "") -> None:
    """Write a picture whole, in the format that its suffix names.

    Args:
        path: The file to write.
        pixels: An RGB or grey uint8 image, or a bool mask, which is written as 8-bit 0 and 255.
        tag: Text to store in a PNG file, for `read_tag`.
    """
    if pixels.dtype == bool:
        pixels = pixels.astype(np.uint8) * 255
    text = PngImagePlugin.PngInfo()
    if tag:
        text.add_text(TAG_NAME, tag)
    with atomic(path) as temporary:
        Image.fromarray(pixels).save(temporary, quality=92, compress_level=1, pnginfo=text)


def encoded(pixels: np.ndarray, kind: str = "jpeg", quality: int = 88) -> bytes:
    """An image as the bytes of a "jpeg" or "png" file, for a page or a widget."""
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, kind, quality=quality)
    return buffer.getvalue()
