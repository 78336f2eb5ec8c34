"""What every segmentation method returns: a smooth map that can be drawn as a mask of any size."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from skinrepro.imaging import exposure
from skinrepro.imaging.decoding import LONG_SIDE, Picture, read_reduced
from skinrepro.imaging.masks import centrality, draw_at, grow, main_piece
from skinrepro.imaging.sizes import Size, size_of

UNFAMILIAR = "unlike the training images"
_CENTRAL_SPREAD = 0.35  # of several pieces the surest is kept, with a mild preference for the middle
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outline:
    """A lesion as a method found it.

    Attributes:
        level: float32 (h, w) at the method's working size; above 0.5 in the lesion.
        confidence: From 0 to 1, or NaN if the method has none. Low values predict poor masks.
        note: Anything that the user should know about this outline.
        unjudged: Why an empty outline does not mean that there is no lesion, or "".
        is_unfamiliar: Whether the picture is unlike any that the method learnt from.
        edge: Gives the same lesion's tight outline, if the method has one. That takes time, so it is left until asked.
    """

    level: np.ndarray
    confidence: float = math.nan
    note: str = ""
    unjudged: str = ""
    is_unfamiliar: bool = False
    edge: Callable[[], Outline] | None = None

    @property
    def shows_lesion(self) -> bool:
        return bool((self.level > 0.5).any())

    def mask(self, size: Size) -> np.ndarray:
        return draw_at(self.level, size)

    @classmethod
    def of(cls, chance: np.ndarray, threshold: float = 0.5, tidy: bool = True, note: str = "") -> Outline:
        """The outline of a map of chances.

        Args:
            chance: (h, w): each pixel's chance of being lesion.
            threshold: The chance above which a pixel is lesion.
            tidy: Keep one piece, and fill its holes.
            note: Anything that the user should know.
        """
        mask = chance > threshold
        # Stretch the chances on either side of the threshold, so that it comes to lie at 0.5.
        stretch = np.where(mask, np.float32(2 - 2 * threshold), np.float32(2 * threshold))
        level = 0.5 + (chance - threshold) / stretch
        if tidy:
            mask = main_piece(mask, chance**2 * centrality(size_of(chance), _CENTRAL_SPREAD))
            level = _level_of_piece(level, mask)
        return cls(level.astype(np.float32), _expected_jaccard(mask, chance), note)


def _level_of_piece(level: np.ndarray, piece: np.ndarray) -> np.ndarray:
    """A level that shows only this piece. Near its border the values stay, as they place it between pixels."""
    inside = np.where(grow(piece, -1), 1, level.clip(0.51))
    outside = level.clip(0, 0.5) * grow(piece, 2)
    return np.where(piece, inside, outside)


def _expected_jaccard(mask: np.ndarray, chance: np.ndarray) -> float:
    """The Jaccard that the mask would score if the chances were right."""
    inside = chance[mask]
    intersection = inside.sum()
    union = len(inside) + chance.sum() - intersection
    return float(intersection / max(union, 1))


Segmenter = Callable[[np.ndarray], Outline]
NO_LESION = Outline(np.zeros((2, 2), np.float32), 0.0)


def outline_of_mask(mask: np.ndarray, confidence: float = math.nan) -> Outline:
    """The outline of a bool mask, slightly blurred so that it shows no staircase when enlarged."""
    return Outline(cv2.GaussianBlur(mask.astype(np.float32), (3, 3), 0.5), confidence)


def unless_blank(find: Segmenter, image: np.ndarray) -> Outline:
    """What `find` gives, unless the picture is blank or nearly black. An empty outline names a poor exposure."""
    thumbnail = exposure.thumbnail_of(image)
    shows_nothing = exposure.is_blank(thumbnail) or exposure.is_nearly_black(thumbnail)
    outline = NO_LESION if shows_nothing else find(image)
    if outline.shows_lesion:
        return outline
    return replace(outline, unjudged=exposure.poor_exposure(thumbnail))


def read_for_segmenting(picture: Picture, find: Segmenter | None = None) -> tuple[np.ndarray, Size]:
    """A picture as a method is given it, and its full size. Most of the kit's methods work at 256 px or less."""
    if getattr(find, "wants_full_size", False):
        return read_reduced(picture)
    return read_reduced(picture, LONG_SIDE, at_least=256)


def mask_by(find: Segmenter, picture: Picture) -> np.ndarray:
    """The mask (H, W) that a method finds in an array or a file, at the picture's full size."""
    image, size = read_for_segmenting(picture, find)
    outline = find(image)
    name = picture if isinstance(picture, str | Path) else "The picture"
    if outline.unjudged:
        _log.warning("%s is %s, so its mask is empty.", name, outline.unjudged)
    elif outline.is_unfamiliar:
        _log.warning("%s is %s, so its mask can't be trusted.", name, UNFAMILIAR)
    return outline.mask(size)
