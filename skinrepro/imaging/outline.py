"""What every segmentation method returns: a smooth map that can be drawn as a mask of any size."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from skinrepro.imaging.decoding import LONG_SIDE, Picture, read_reduced
from skinrepro.imaging.exposure import is_blank
from skinrepro.imaging.masks import centrality, draw_at, grow, main_piece
from skinrepro.imaging.sizes import Size, size_of


@dataclass(frozen=True)
class Outline:
    level: np.ndarray  # float32 at the method's working size; above 0.5 in the lesion
    confidence: float = float("nan")  # 0 to 1; low values predict poor masks
    note: str = ""

    def mask(self, size: Size) -> np.ndarray:
        return draw_at(self.level, size)

    @classmethod
    def of(cls, chance: np.ndarray, threshold: float = 0.5, tidy: bool = True, note: str = "") -> "Outline":
        """From each pixel's chance of being lesion. `tidy` keeps one piece and fills its holes.

        The confidence is the Jaccard that the mask would score if those chances were right.
        """
        mask = chance > threshold
        level = 0.5 + (chance - threshold) / np.where(mask, np.float32(2 - 2 * threshold), np.float32(2 * threshold))
        if tidy:
            mask = main_piece(mask, chance**2 * centrality(size_of(chance), 0.35))
            level = np.where(grow(mask, -1), 1, np.where(mask, level.clip(0.51), level.clip(0, 0.5) * grow(mask, 2)))
        inside = chance[mask]
        confidence = inside.sum() / max(len(inside) + chance.sum() - inside.sum(), 1)
        return cls(level.astype(np.float32), float(confidence), note)


Segmenter = Callable[[np.ndarray], Outline]
NO_LESION = Outline(np.zeros((2, 2), np.float32), 0.0)


def outline_of_mask(mask: np.ndarray, confidence: float = float("nan")) -> Outline:
    return Outline(cv2.GaussianBlur(mask.astype(np.float32), (3, 3), 0.5), confidence)


def unless_blank(find: Segmenter, image: np.ndarray) -> Outline:
    return NO_LESION if is_blank(image) else find(image)


def read_for_segmenting(picture: Picture) -> tuple[np.ndarray, Size]:
    """A picture as the methods are given it, and its full size. Most of them work at 256 px or less."""
    return read_reduced(picture, LONG_SIDE, at_least=256)


def mask_by(find: Segmenter, picture: Picture) -> np.ndarray:
    """The mask (H, W) that a method finds in an array or a file, at the picture's full size."""
    image, size = read_for_segmenting(picture)
    return find(image).mask(size)
