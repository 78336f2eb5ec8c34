"""Read a mask as a person or a program saved it."""

from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from skinrepro.imaging.decoding import opened, read_image, to_srgb, upright_size
from skinrepro.imaging.sizes import resize, size_of


def read_mask(path: str | Path, of: Path | None = None) -> np.ndarray:
    """Read a mask saved as 0/1, 0/255, 1-bit, in colour or as a JPEG. Bright is lesion.

    `of` names the mask's image. If an EXIF tag turns that image, the mask may have been drawn on it as
    shown or as stored. The size tells which, or else the way in which the mask stands out from the rest.
    """
    with opened(Path(path)) as picture:
        ImageOps.exif_transpose(picture, in_place=True)
        plain = picture.mode in ("1", "L") and not picture.has_transparency_data
        mask = as_mask(np.asarray(picture) if plain else to_srgb(picture))
    if of is None:
        return mask
    with opened(of) as image:
        orientation, size = image.getexif().get(ExifTags.Base.Orientation, 1), upright_size(image)
    if orientation == 1:
        return mask
    stored = Image.fromarray(mask)
    stored.getexif()[ExifTags.Base.Orientation] = orientation
    turned = np.array(ImageOps.exif_transpose(stored))
    if turned.shape != mask.shape:
        return turned if size_of(turned) == size else mask
    grey = resize(read_image(of, at_least=64), (64, 64)).mean(axis=2)
    standing_out = [abs(((grey - grey.mean()) * resize(option, (64, 64))).sum()) for option in (mask, turned)]
    return turned if standing_out[1] > 1.05 * standing_out[0] else mask


def as_mask(pixels: np.ndarray | Image.Image) -> np.ndarray:
    """A bool mask from one of any depth, in grey or in colour."""
    values = np.asarray(pixels)
    values = values[..., :3].max(axis=2) if values.ndim == 3 else values
    if values.dtype.kind == "f":
        return values > values.max() / 2
    return values > (int(values.max()) + 1) * 128 // 257  # 0 for a 0/1 mask; about 128 for a 0/255 one
