"""The one rule for what a picture is: a photograph, a mask, or a by-product. Every command follows it."""

import re
from collections.abc import Iterable
from pathlib import Path

_MASK_ENDING = re.compile(r"[_ -](segmentation|seg|mask|gt)$", re.IGNORECASE)
_LESION_ENDING = re.compile(r"[_-]lesion$", re.IGNORECASE)  # PH2's masks end so, but so may a photograph
_OF_A_SPLIT = r"((train|val|test)[a-z]*[_ -]?)?"
_MASK_FOLDER = re.compile(
    _OF_A_SPLIT + r"masks?|(train|test)y|(is(ic|bi).*)?ground.?truth(_v\d)?|ham10000_segmentations.*|imd\d+_lesion",
    re.IGNORECASE,
)
# People also keep photographs in folders of these names, so a JPEG there is no mask, nor is the folder that they name.
_MAYBE_MASK_FOLDER = re.compile(
    _OF_A_SPLIT + r"(gt|labels?(tr|ts)?|annotations?|segmentations?|segmentationclass)", re.IGNORECASE
)
_IMAGE_FOLDER = re.compile(
    _OF_A_SPLIT + r"(images?(tr|ts)?|imgs?|jpegimages)|(train|test)x"
    r"|is(ic|bi).*_(data|input|images)|ham10000_images.*|imd\d+_dermoscopic_image",
    re.IGNORECASE,
)
_BY_PRODUCT = re.compile(
    r".*_(superpixels|overlay(\.kept-\d+)?)|isic_\d+_(attribute_\w+|globules|streaks)|imd\d+_r\d.*", re.IGNORECASE
)
_ISIC_ID = re.compile(r"ISIC_\d{7}(?!\d)", re.IGNORECASE)
JPEG_SUFFIXES = (".jpg", ".jpeg", ".jpe", ".jfif")


def is_by_product(path: Path) -> bool:
    """ISIC's superpixel and attribute maps, PH2's colour regions and the kit's overlays."""
    return bool(_BY_PRODUCT.fullmatch(path.stem)) or path.parent.name.lower().endswith("_roi")


def folder_says(path: Path, root: Path) -> str:
    """What the nearest telling folder between `root` and the file is named for: "mask", "image" or nothing."""
    below_root = path.relative_to(root).parts[:-1]
    is_jpeg = path.suffix.lower() in JPEG_SUFFIXES
    for name in reversed([root.absolute().name, *below_root]):
        if _MASK_FOLDER.fullmatch(name) or (_MAYBE_MASK_FOLDER.fullmatch(name) and name in below_root and not is_jpeg):
            return "mask"
        if _IMAGE_FOLDER.fullmatch(name):
            return "image"
    return ""


def place_in_dataset(path: Path, root: Path) -> tuple[str, ...]:
    """The folders that an image shares with its mask: ("train",) for train/images/1.jpg and for masks/train/1.png."""
    kinds = _MASK_FOLDER, _MAYBE_MASK_FOLDER, _IMAGE_FOLDER
    folders = path.relative_to(root).parts[:-1]
    return tuple(name for name in folders if not any(kind.fullmatch(name) for kind in kinds))


def is_public_id(name: str) -> bool:
    """Whether a name is of ISIC's or PH2's kind."""
    return bool(_ISIC_ID.search(name) or re.fullmatch(r"IMD\d{3}", name))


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
    """The name of the image that a mask belongs to: its own, without an ending such as _segmentation or _mask."""
    return _MASK_ENDING.sub("", path.stem)


def bare_id(name: str) -> str:
    """A name without any ending that a mask may have, _lesion included."""
    return _LESION_ENDING.sub("", _MASK_ENDING.sub("", name))


def original_id(name: str) -> str:
    """The id by which an image is known, though a tool has renamed it, as to ISIC_0000000_jpg.rf.51f0."""
    found = _ISIC_ID.search(name)
    return found[0].upper() if found else name
