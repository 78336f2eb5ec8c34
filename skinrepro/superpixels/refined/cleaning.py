"""What `lf-slic-refined` does before LF-SLIC: take out black corners and hair."""

import cv2
import numpy as np

from skinrepro.imaging.filters import dark_ridges, outside_lens, weighted_blur
from skinrepro.imaging.masks import disc, grow

HAIR_DEPTH = 12  # grey levels by which a hair is darker than both its sides
HAIRS_ACROSS = 100  # the widest hair's radius is the long side divided by this
FILLS_ACROSS = 20  # the deviation of the blur that fills a corner is the long side divided by this


def clean(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Close the skin over hair, and continue it into black corners.

    Args:
        image: RGB uint8 (H, W, 3).

    Returns:
        The cleaned image (H, W, 3), and the mask (H, W) of what the lens sees, which leaves out the corners.
    """
    long_side = max(image.shape)
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    hair = grow(dark_ridges(grey) > HAIR_DEPTH, radius_px=1)
    closed = cv2.morphologyEx(image, cv2.MORPH_CLOSE, disc(long_side / HAIRS_ACROSS))
    cleaned = cv2.copyTo(closed, hair.astype(np.uint8), image.copy())

    corners = outside_lens(image)
    in_view = ~corners
    if corners.any():
        continued = weighted_blur(cleaned, in_view, sigma_px=long_side / FILLS_ACROSS)
        cleaned[corners] = continued[corners]
    return cv2.medianBlur(cleaned, 3), in_view
