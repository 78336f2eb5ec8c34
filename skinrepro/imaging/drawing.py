"""Contours, boxes and points painted on a copy of an image."""

import cv2
import numpy as np

Colour = tuple[int, int, int]
GREEN = (0, 200, 80)
RED = (230, 30, 30)
BLUE = (0, 110, 255)
YELLOW = (255, 220, 0)
WHITE = (255, 255, 255)


def _pen(image: np.ndarray) -> int:
    """A line width in pixels that looks the same at any size of image."""
    return max(round(max(image.shape) / 300), 1)


def contour(image: np.ndarray, mask: np.ndarray, colour: Colour = GREEN) -> np.ndarray:
    """The border of a mask of the image's size."""
    lines, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_TC89_KCOS)
    return cv2.drawContours(image.copy(), lines, -1, colour, _pen(image), cv2.LINE_AA)


def box(image: np.ndarray, corners: np.ndarray, colour: Colour = BLUE) -> np.ndarray:
    """A box (left, top, right, bottom)."""
    left, top, right, bottom = np.round(corners).astype(int).tolist()
    return cv2.rectangle(image.copy(), (left, top), (right - 1, bottom - 1), colour, _pen(image))


def dots(image: np.ndarray, points: np.ndarray, colour: Colour = GREEN) -> np.ndarray:
    """Points (N, 2) as (x, y)."""
    image = image.copy()
    for point in np.round(points).astype(int).tolist():
        cv2.circle(image, point, _pen(image) + 1, colour, cv2.FILLED, cv2.LINE_AA)
    return image


def tint(image: np.ndarray, mask: np.ndarray, colour: Colour | np.ndarray, strength: float = 0.5) -> np.ndarray:
    """Blend a colour, or a picture of colours, into the pixels of a mask. A `strength` of 1 paints them over."""
    blended = image + strength * (np.array(colour, float) - image)
    return np.where(mask[..., None], blended, image).astype(np.uint8)


def seams(image: np.ndarray, labels: np.ndarray, colour: Colour = WHITE) -> np.ndarray:
    """The borders between superpixels."""
    differs_below = np.diff(labels, axis=0, append=labels[-1:]) != 0
    differs_right = np.diff(labels, axis=1, append=labels[:, -1:]) != 0
    return tint(image, differs_below | differs_right, colour, 0.7)


def links(
    first: np.ndarray, second: np.ndarray, matches: np.ndarray, colours: list[Colour] | None = None
) -> np.ndarray:
    """Two images of one height side by side, with a line for each match (M, 2, 2)."""
    both = np.hstack([first, second])
    offsets = np.array([[0, 0], [first.shape[1], 0]])
    ends = np.round(matches + offsets).astype(int).tolist()
    for (start, end), colour in zip(ends, colours or [GREEN] * len(ends), strict=True):
        cv2.line(both, start, end, colour, 1, cv2.LINE_AA)
    return both
