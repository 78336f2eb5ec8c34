"""A user's photographs: which files are they, and each read at the size that the methods work from."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from skinrepro.errors import InputError
from skinrepro.files import at_home
from skinrepro.images import MIN_SIDE, Size, as_image, find_pictures, read_with_size, shrink, size_of

LONG_SIDE = 768  # no segmentation method looks closer than this
_NOT_A_PHOTOGRAPH = re.compile(r"(_(segmentation|superpixels|overlay)|^IMD\d+_(lesion|R\d+_Label\d+))$", re.IGNORECASE)


def photographs(paths: Iterable[str | Path]) -> list[Path]:
    """The files named, and the photographs in the folders named: not their masks, nor the kit's own outputs."""
    found: dict[Path, None] = {}
    for path in (at_home(path).absolute() for path in paths):
        inside = [
            picture
            for picture in (find_pictures(path) if path.is_dir() else [])
            if not _NOT_A_PHOTOGRAPH.search(picture.stem) and picture.parent.name.lower() not in ("masks", "trainy")
        ]
        if path.is_dir() and not inside:
            raise InputError(f"{path}: found no photographs. Expected JPEG, PNG, BMP, TIFF or WebP files.")
        found |= dict.fromkeys(inside or [path])
    return list(found)


def reduced(picture: np.ndarray | str | Path, long_side: int = LONG_SIDE) -> tuple[np.ndarray, Size]:
    """An array or a file as an image of at most `long_side`, and its full size."""
    if not isinstance(picture, str | Path):
        image = as_image(picture)
        return shrink(image, long_side), size_of(image)
    image, size = read_with_size(picture, at_least=long_side // 3)
    if min(size) < MIN_SIDE:
        raise InputError(f"{picture}: only {size[0]}×{size[1]} pixels; each side needs {MIN_SIDE}.")
    return shrink(image, long_side), size
