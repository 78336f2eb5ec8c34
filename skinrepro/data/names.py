"""What a picture's name and folder say that it is."""

import re
from pathlib import Path

_MASK_ENDING = re.compile(r"[_-](segmentation|lesion|mask)$", re.IGNORECASE)
_MASK_FOLDERS = {"masks", "trainy"}
_IMAGE_FOLDERS = {"images", "trainx"}


def is_by_product(path: Path) -> bool:
    """ISIC's superpixel maps and PH2's colour regions, which are neither images nor lesion masks."""
    return path.stem.lower().endswith(("_superpixels", "_roi")) or path.parent.name.lower().endswith("_roi")


def is_mask(path: Path) -> bool:
    folder = path.parent.name.lower()
    return folder in _MASK_FOLDERS or (folder not in _IMAGE_FOLDERS and bool(_MASK_ENDING.search(path.stem)))


def mask_id(path: Path) -> str:
    return _MASK_ENDING.sub("", path.stem)
