"""Small operations on bool masks that several methods share."""

from functools import lru_cache

import cv2
import numpy as np

from skinrepro.imaging.sizes import Size, resize, size_of


def disc(radius: float) -> np.ndarray:
    """A round structuring element of about this radius in pixels."""
    side = 2 * max(round(radius), 0) + 1
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))


def grow(mask: np.ndarray, radius_px: float) -> np.ndarray:
    """Move the border outwards by a distance, or inwards by a negative one. The frame is no border."""
    operation = cv2.dilate if radius_px >= 0 else cv2.erode
    return operation(mask.astype(np.uint8), disc(abs(radius_px))) > 0


def outlines(mask: np.ndarray) -> list[np.ndarray]:
    """The outer contours, largest first, each (N, 1, 2) as OpenCV has them."""
    found, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return sorted(found, key=cv2.contourArea, reverse=True)


def fill_holes(mask: np.ndarray) -> np.ndarray:
    canvas = np.zeros(mask.shape, np.uint8)
    return cv2.drawContours(canvas, outlines(mask), -1, (1,), cv2.FILLED) > 0


def convex_hull(mask: np.ndarray) -> np.ndarray:
    if not mask.any():
        return mask
    hull = cv2.convexHull(np.concatenate(outlines(mask)))
    return cv2.fillConvexPoly(np.zeros(mask.shape, np.uint8), hull, (1,)) > 0


@lru_cache(maxsize=8)
def centrality(size: Size, spread: float = 0.25) -> np.ndarray:
    """A Gaussian that is 1 in the middle of the frame. `spread` is its deviation as a share of each side."""

    def bell(length: int) -> np.ndarray:
        offsets = np.linspace(-0.5, 0.5, length, dtype=np.float32)
        return np.exp(-0.5 * (offsets / spread) ** 2)

    width, height = size
    weight = np.outer(bell(height), bell(width))
    weight.flags.writeable = False  # it is shared between callers
    return weight


def main_piece(mask: np.ndarray, weight: np.ndarray | None = None) -> np.ndarray:
    """The connected piece that holds most weight (by default: large and central), with its holes filled."""
    count, pieces = cv2.connectedComponents(mask.astype(np.uint8))
    if count > 2:  # piece 0 is the background
        if weight is None:
            weight = centrality(size_of(mask))
        totals = np.bincount(pieces.ravel().astype(np.intp), weight.ravel())
        heaviest = 1 + np.argmax(totals[1:])
        mask = pieces == heaviest
    return fill_holes(mask)


def draw_at(level: np.ndarray, size: Size) -> np.ndarray:
    """The mask where a smooth float map is above 0.5, at any size, with no staircase."""
    eight_bit = cv2.convertScaleAbs(np.clip(level, 0, 1), alpha=255)
    return resize(eight_bit, size) > 127


def box_of(mask: np.ndarray) -> np.ndarray:
    """The tight box (left, top, right, bottom); zeros for an empty mask."""
    x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return np.array([x, y, x + width, y + height], np.float32)


def touches_frame(mask: np.ndarray, margin: float = 0.0) -> bool:
    """Whether the mask reaches the outermost pixels, or comes within `margin` (a share of each side)."""
    rows = max(round(margin * mask.shape[0]), 1)
    columns = max(round(margin * mask.shape[1]), 1)
    strips = mask[:rows], mask[-rows:], mask[:, :columns], mask[:, -columns:]
    return any(strip.any() for strip in strips)
