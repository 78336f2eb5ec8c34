"""What `lf-slic-refined` does before LF-SLIC: take out black corners and hair."""

import cv2
import numpy as np

from skinrepro.images import resize, size_of
from skinrepro.masks import centrality, disc, grow
from skinrepro.superpixels.artifacts import dark_ridges


def outside_lens(image: np.ndarray) -> np.ndarray:
    """Black corners and margins: near-black pieces that reach a corner and lie away from the middle."""
    brightest = np.maximum.reduce(cv2.split(image))
    dark = brightest < min(60, 0.35 * np.percentile(brightest[::4, ::4], 90))
    _, pieces = cv2.connectedComponents((dark & (centrality(size_of(image)) < 0.4)).astype(np.uint8))
    corners = pieces[[1, 1, -2, -2], [1, -2, 1, -2]]
    return grow(np.isin(pieces, corners[corners > 0]), max(image.shape) / 50)


def weighted_blur(values: np.ndarray, weight: np.ndarray, sigma_px: float) -> np.ndarray:
    """A Gaussian mean of maps (H, W, C) that reads only where `weight` is. Wide ones run on a small copy."""
    size = size_of(values)
    shrink = max(int(sigma_px / 2), 1)
    small = max(size[0] // shrink, 1), max(size[1] // shrink, 1)
    weight = weight.astype(np.float32) + np.float32(1e-4)
    top, bottom = (
        cv2.GaussianBlur(resize(part, small), (0, 0), sigma_px / shrink)
        for part in (values * weight[..., None], weight)
    )
    return resize(top / bottom[..., None], size)


def clean(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The image with hair closed over and its corners continued from inside; and where the lens sees."""
    hair = grow(dark_ridges(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)) > 12, 1)
    closed = cv2.morphologyEx(image, cv2.MORPH_CLOSE, disc(max(image.shape) / 100))
    cleaned, outside = cv2.copyTo(closed, hair.astype(np.uint8), image.copy()), outside_lens(image)
    if outside.any():
        cleaned[outside] = weighted_blur(cleaned, ~outside, max(image.shape) / 20)[outside]
    return cv2.medianBlur(cleaned, 3), ~outside
