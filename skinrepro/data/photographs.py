"""A user's photographs: which files are they, and each read at the size that the methods work from."""

import re
from collections.abc import Iterable
from pathlib import Path

from skinrepro.data.folders import find_pictures
from skinrepro.support.errors import InputError
from skinrepro.support.files import at_home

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
