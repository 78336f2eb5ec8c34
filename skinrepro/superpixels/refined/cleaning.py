"""What `lf-slic-refined` does before LF-SLIC: take out black corners and hair."""

import cv2
import numpy as np

from skinrepro.imaging.filters import dark_ridges, outside_lens, weighted_blur
from skinrepro.imaging.masks import disc, grow


def clean(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The image with hair closed over and its corners continued from inside; and where the lens sees."""
    hair = grow(dark_ridges(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)) > 12, 1)
    closed = cv2.morphologyEx(image, cv2.MORPH_CLOSE, disc(max(image.shape) / 100))
    cleaned, outside = cv2.copyTo(closed, hair.astype(np.uint8), image.copy()), outside_lens(image)
    if outside.any():
        cleaned[outside] = weighted_blur(cleaned, ~outside, max(image.shape) / 20)[outside]
    return cv2.medianBlur(cleaned, 3), ~outside
