"""Marks that can be read from the back of a room: thick, edged in black, and in colours that all can tell apart."""

from typing import Self

import cv2
import numpy as np

from skinrepro.imaging import drawing
from skinrepro.imaging.drawing import Colour

# From Okabe and Ito's palette. Blue is always the truth or the reference, and yellow what a method made.
BLUE = (86, 180, 233)
YELLOW = (240, 228, 66)
ORANGE = (213, 94, 0)
WHITE = (255, 255, 255)
BLACK = (0, 0, 0)

THICK_PX = 5
THIN_PX = 3
_ZOOM = 2  # marks are drawn on an enlarged copy, where they stay smooth
_SEAM_PX = 2
_EDGE_PX = 1
_DOT_RADIUS_PX = 4


def enlarged(pixels: np.ndarray) -> np.ndarray:
    """A picture at the size of a sketch."""
    return cv2.resize(pixels, None, fx=_ZOOM, fy=_ZOOM, interpolation=cv2.INTER_LINEAR)


def _enlarged_mask(mask: np.ndarray) -> np.ndarray:
    return enlarged(mask.astype(np.float32)) > 0.5


def _enlarged_points(points: np.ndarray) -> np.ndarray:
    return np.round(points * _ZOOM).astype(np.int32)


class Sketch:
    """An enlarged copy of an image to draw on. Every method takes the image's own pixels, and returns the sketch.

    Attributes:
        pixels: The picture so far, RGB uint8.
    """

    def __init__(self, image: np.ndarray) -> None:
        self.pixels = enlarged(image)

    def _stroke(self, paths: list[np.ndarray], colour: Colour, width_px: int) -> Self:
        cv2.polylines(self.pixels, paths, True, BLACK, width_px + 2 * _EDGE_PX, cv2.LINE_AA)
        cv2.polylines(self.pixels, paths, True, colour, width_px, cv2.LINE_AA)
        return self

    def outline(self, mask: np.ndarray, colour: Colour, width_px: int = THICK_PX) -> Self:
        """The border of a bool mask (H, W)."""
        borders, _ = cv2.findContours(_enlarged_mask(mask).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        return self._stroke(list(borders), colour, width_px)

    def boxes(self, boxes: np.ndarray, colour: Colour, width_px: int = THICK_PX) -> Self:
        """One box (4,) or several (N, 4), as left, top, right and bottom."""
        for left, top, right, bottom in _enlarged_points(boxes).reshape(-1, 4):
            corners = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
            self._stroke([corners], colour, width_px)
        return self

    def lines(self, ends: np.ndarray, colour: Colour) -> Self:
        """Lines (N, 2, 2), each from one point (x, y) to another."""
        return self._stroke(list(_enlarged_points(ends)), colour, THIN_PX)

    def dots(self, points: np.ndarray, colour: Colour) -> Self:
        """Points (N, 2), as (x, y)."""
        for point in _enlarged_points(points).tolist():
            cv2.circle(self.pixels, point, _DOT_RADIUS_PX + _EDGE_PX, BLACK, cv2.FILLED, cv2.LINE_AA)
            cv2.circle(self.pixels, point, _DOT_RADIUS_PX, colour, cv2.FILLED, cv2.LINE_AA)
        return self

    def seams(self, labels: np.ndarray) -> Self:
        """The borders between superpixels, given each pixel's number (H, W)."""
        large = labels.repeat(_ZOOM, axis=0).repeat(_ZOOM, axis=1)
        on_seam = drawing.seams(np.zeros_like(self.pixels), large)[..., 0]
        self.pixels[cv2.dilate(on_seam, np.ones((_SEAM_PX, _SEAM_PX), np.uint8)) > 0] = WHITE
        return self
