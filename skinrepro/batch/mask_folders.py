"""The masks in a folder of predictions or truths, by the id of their image."""

from collections import defaultdict
from pathlib import Path

from skinrepro.data.folders import Listing, list_pictures
from skinrepro.data.names import JPEG_SUFFIXES, bare_id, folder_says, is_by_product, mask_id, masks_among
from skinrepro.imaging.mask_files import read_mask
from skinrepro.support.errors import InputError

MasksById = dict[str, list[Path]]  # by case-folded id; several under one id are a clash


def _reads_as_mask(path: Path) -> bool:
    try:
        read_mask(path, may_be_inverted=True)
    except InputError:
        return False
    return True


def _photographs_in(listing: Listing, folder: Path) -> list[Path]:
    """The pictures that are not named as masks, and that lie in a folder of images or beside a mask of theirs."""
    named = masks_among(listing.pictures, folder)
    with_mask = {name.casefold() for path in named for name in (mask_id(path), bare_id(path.stem))}
    photographs = []
    for path in listing.pictures:
        if path in named or not named:
            continue
        is_jpeg = path.suffix.lower() in JPEG_SUFFIXES
        has_mask = path.stem.casefold() in with_mask
        is_surely = folder_says(path, folder) == "image" or (is_jpeg and has_mask)
        if is_surely or ((is_jpeg or has_mask) and not _reads_as_mask(path)):
            photographs.append(path)
    return photographs


def masks_in(place: Path) -> tuple[MasksById, Listing]:
    """The masks in a folder, or the one file; and the account of what else is there."""
    if not place.exists():
        raise InputError(f"{place}: no such file or folder.")
    listing = Listing([place])
    if place.is_dir():
        listing = list_pictures(place)
        listing.pass_over([path for path in listing.pictures if is_by_product(path)], "overlays or maps")
        listing.pass_over(_photographs_in(listing, place), "photographs")
    by_id = defaultdict(list)
    for path in listing.pictures:
        by_id[mask_id(path).casefold()].append(path)
    return dict(by_id), listing


def under_true_ids(predicted: MasksById, true: MasksById) -> MasksById:
    """The predictions under the ids of their truths, where only one side ends in _lesion or the like."""
    spellings = defaultdict(list)
    for key in true:
        spellings[bare_id(key)].append(key)
    matched: MasksById = defaultdict(list)
    for key, paths in predicted.items():
        alike = spellings[bare_id(key)]
        is_respelt = key not in true and len(alike) == 1 and alike[0] not in predicted
        matched[alike[0] if is_respelt else key] += paths
    return dict(matched)
