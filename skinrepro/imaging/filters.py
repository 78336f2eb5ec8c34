"""Filters that several methods share."""

import cv2
import numpy as np

from skinrepro.imaging.masks import centrality, disc, grow
from skinrepro.imaging.sizes import resize, size_of


def dark_ridges(grey: np.ndarray) -> np.ndarray:
    """How much darker than both its sides each pixel of a thin structure is."""
    return cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, disc(max(max(grey.shape) / 100, 1)))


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
