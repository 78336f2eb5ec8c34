"""Clear two aligned pictures of hair, rulers, bubbles' rims and glare."""

from dataclasses import dataclass

import cv2
import numpy as np

from skinrepro.imaging.masks import grow

HAIR_PX = 9  # at a visit's working size, a median this wide removes a hair
LEAST_MEDIAN_PX = 5
MARK_LEVELS = 14  # of 255: a mark stands out from its surroundings by this much more in one visit than in the other
MARK_RATIO = 1.25  # allows for one camera being the sharper
THICK_HAIR_LEVELS = 40  # a line too thick for the median is hair if it is so much darker in one visit,
THICK_HAIR_LENGTH = 3  # and so many times as long as the widest line that is sought
GLARE_LEVEL = 245  # in every channel
GLARE_ABOVE_SKIN = 25  # levels; overexposed skin is as white, but no whiter than the rest


def to_lab(image: np.ndarray, blur_px: float) -> np.ndarray:
    """An RGB uint8 image in CIELAB, as float32, and slightly blurred."""
    lab = cv2.cvtColor(image.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    return cv2.GaussianBlur(lab, (0, 0), blur_px)


@dataclass(frozen=True)
class Cleared:
    """Two pictures without their thin things.

    Attributes:
        labs: (2, H, W, 3) in CIELAB.
        marks: (H, W) bool: glare, and thin things that only one visit shows.
        unrest: (H, W) in levels of 255: how much more fine detail one visit has around each place than the other.
    """

    labs: np.ndarray
    marks: np.ndarray
    unrest: np.ndarray


def _glare(image: np.ndarray) -> np.ndarray:
    darkest_channel = np.minimum.reduce(cv2.split(image))
    skin_level = np.percentile(darkest_channel[::4, ::4], 75)
    return darkest_channel > max(GLARE_LEVEL, skin_level + GLARE_ABOVE_SKIN)


def _thick_hair(images: list[np.ndarray], widest_px: int) -> np.ndarray:
    """Long dark lines that only one visit shows. A new dot is as dark, but short."""
    kernel = np.ones((widest_px, widest_px), np.uint8)
    first, second = (
        cv2.morphologyEx(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.MORPH_BLACKHAT, kernel) for image in images
    )
    lines = cv2.absdiff(first, second) > THICK_HAIR_LEVELS
    _, pieces, boxes, _ = cv2.connectedComponentsWithStats(lines.astype(np.uint8))
    lengths = np.hypot(boxes[:, cv2.CC_STAT_WIDTH], boxes[:, cv2.CC_STAT_HEIGHT])
    long_pieces = np.flatnonzero(lengths > THICK_HAIR_LENGTH * widest_px)
    return grow(lines & np.isin(pieces, long_pieces), 1)


def cleared(images: list[np.ndarray], enlargement: float) -> Cleared:
    """Take the thin things out of two aligned RGB images, and note where they were.

    Args:
        images: Both visits, uint8 (H, W, 3).
        enlargement: How many of these pixels one pixel of the coarser visit spans.
    """
    width = max(LEAST_MEDIAN_PX, 2 * int(HAIR_PX * enlargement / 2) + 1)
    labs, details = [], []
    for image in images:
        median = cv2.medianBlur(image, width)
        labs.append(to_lab(median, 1))
        details.append(cv2.cvtColor(cv2.absdiff(image, median), cv2.COLOR_RGB2GRAY).astype(np.float32))

    glare = grow(_glare(images[0]) | _glare(images[1]), 1)  # with its halo
    marks = glare | _thick_hair(images, width + 2)
    for own, other in (details, details[::-1]):
        other_nearby = cv2.dilate(other, np.ones((3, 3), np.uint8))
        marks |= own > MARK_LEVELS + MARK_RATIO * other_nearby
    unrest = np.abs(cv2.GaussianBlur(details[0] - details[1], (0, 0), 3))
    return Cleared(np.array(labs), grow(marks, 1), unrest)
