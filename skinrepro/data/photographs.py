"""Which of a user's files are photographs to work on."""

import logging
from collections.abc import Iterable
from pathlib import Path

from skinrepro.data.folders import Listing, list_pictures
from skinrepro.data.names import is_by_product, masks_among
from skinrepro.imaging.decoding import FORMATS
from skinrepro.support.errors import InputError
from skinrepro.support.files import at_home

_log = logging.getLogger(__name__)


def list_photographs(folder: Path) -> Listing:
    """The photographs below a folder: not their masks, nor the kit's own outputs."""
    listing = list_pictures(folder)
    listing.pass_over([path for path in listing.pictures if is_by_product(path)], "overlays or maps")
    listing.pass_over(sorted(masks_among(listing.pictures, folder)), "masks")
    return listing


def photographs(paths: Iterable[str | Path]) -> list[Path]:
    """The files named, and the photographs in the folders named, each once. What is passed over is logged.

    A folder or link that cannot be opened is in the list too, so that it is reported like an unreadable file.
    """
    found: dict[Path, Path] = {}
    for path in map(at_home, paths):
        inside = [path]
        if path.is_dir():
            listing = list_photographs(path)
            for note in listing.notes():
                _log.warning(note)
            inside = [*listing.pictures, *listing.unreadable]
            if not inside:
                raise InputError(f"{path}: found no photographs. Expected {FORMATS} files.")
        for file in inside:
            found.setdefault(file.absolute(), file)
    return list(found.values())
