"""The one rule for what a picture is: a photograph, a mask, or a by-product. Every command follows it."""

import re
from collections.abc import Iterable
from pathlib import Path

_MASK_ENDING = re.compile(r"[_ -](segmentation|mask)$", re.IGNORECASE)
_LESION_ENDING = re.compile(r"[_-]lesion$", re.IGNORECASE)  # PH2's masks end so, but so may a photograph
_MASK_FOLDER = re.compile(
    r"((train|val|test)\w*_)?(masks?|labels|annotations|segmentations?)|trainy|(is(ic|bi).*)?ground.?truth(_v\d)?|ham10000_segmentations.*"
    r"|imd\d+_lesion",
    re.IGNORECASE,
)
_IMAGE_FOLDER = re.compile(
    r"((train|val|test)\w*_)?images?|trainx|is(ic|bi).*_(data|input|images)|ham10000_images.*|imd\d+_dermoscopic_image",
    re.IGNORECASE,
)
_BY_PRODUCT = re.compile(
    r".*_(superpixels|overlay)|isic_\d+_(attribute_\w+|globules|streaks)|imd\d+_r\d.*", re.IGNORECASE
)
_ISIC_ID = re.compile(r"ISIC_\d{7}(?!\d)", re.IGNORECASE)
JPEG_SUFFIXES = (".jpg", ".jpeg", ".jpe", ".jfif")


def is_by_product(path: Path) -> bool:
    """ISIC's superpixel and attribute maps, PH2's colour regions and the kit's overlays."""
    return bool(_BY_PRODUCT.fullmatch(path.stem)) or path.parent.name.lower().endswith("_roi")


def folder_says(path: Path, root: Path) -> str:
    """What the nearest telling folder between `root` and the file is named for: "mask", "image" or nothing."""
    folders = [root.absolute().name, *path.relative_to(root).parts[:-1]]
    for name in reversed(folders):
        if _MASK_FOLDER.fullmatch(name):
            return "mask"
        if _IMAGE_FOLDER.fullmatch(name):
            return "image"
    return ""


def masks_among(pictures: Iterable[Path], root: Path) -> set[Path]:
    """The pictures that their names or folders mark as masks.

    Args:
        pictures: Files below `root`, without by-products.
        root: The folder that the user named.
    """
    pictures = list(pictures)
    stems = {path.stem.casefold() for path in pictures}
    masks = set()
    for path in pictures:
        folder = folder_says(path, root)
        is_jpeg = path.suffix.lower() in JPEG_SUFFIXES
        has_photograph = bare_id(path.stem).casefold() in stems
        if folder == "mask":
            masks.add(path)
        elif _MASK_ENDING.search(path.stem):
            if folder != "image" or has_photograph or mask_id(path).casefold() in stems:
                masks.add(path)
        elif _LESION_ENDING.search(path.stem) and not is_jpeg and has_photograph and folder != "image":
            masks.add(path)
    return masks


def mask_id(path: Path) -> str:
    """The name of the image that a mask belongs to: its own, without _segmentation or _mask."""
    return _MASK_ENDING.sub("", path.stem)


def bare_id(name: str) -> str:
    """A name without any ending that a mask may have, _lesion included."""
    return _LESION_ENDING.sub("", _MASK_ENDING.sub("", name))


def original_id(name: str) -> str:
    """The id by which an image is known, though a tool has renamed it, as to ISIC_0000000_jpg.rf.51f0."""
    found = _ISIC_ID.search(name)
    return found[0].upper() if found else name
