"""Filters that several methods share."""

import cv2
import numpy as np

from skinrepro.imaging.masks import centrality, disc, grow
from skinrepro.imaging.sizes import resize, size_of

_BLACK_LEVEL = 60  # a lens's black corners are darker than this,
_BLACK_SHARE = 0.35  # and than this share of the skin's brightness
_OUTER = 0.4  # the centrality below which they may lie


def dark_ridges(grey: np.ndarray) -> np.ndarray:
    """How much darker than both its sides each pixel of a thin structure, such as a hair, is: uint8 (H, W)."""
    half_width_px = max(max(grey.shape) / 100, 1)
    return cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, disc(half_width_px))


def outside_lens(image: np.ndarray) -> np.ndarray:
    """The mask of black corners and margins: near-black pieces that reach a corner and lie away from the middle."""
    brightest = np.maximum.reduce(cv2.split(image))
    skin_level = np.percentile(brightest[::4, ::4], 90)
    is_black = brightest < min(_BLACK_LEVEL, _BLACK_SHARE * skin_level)
    is_outer = centrality(size_of(image)) < _OUTER
    _, pieces = cv2.connectedComponents((is_black & is_outer).astype(np.uint8))
    at_corners = pieces[[1, 1, -2, -2], [1, -2, 1, -2]]
    corners = np.isin(pieces, at_corners[at_corners > 0])
    soft_edge_px = max(image.shape) / 50
    return grow(corners, soft_edge_px)


def weighted_blur(values: np.ndarray, weight: np.ndarray, sigma_px: float) -> np.ndarray:
    """A Gaussian mean that reads only where `weight` is. Wide ones run on a small copy.

    Args:
        values: Maps (H, W, C).
        weight: (H, W): how much each pixel counts.
        sigma_px: The Gaussian's deviation.
    """
    width, height = size_of(values)
    reduction = max(int(sigma_px / 2), 1)
    small = max(width // reduction, 1), max(height // reduction, 1)

    def blurred(maps: np.ndarray) -> np.ndarray:
        return cv2.GaussianBlur(resize(maps, small), (0, 0), sigma_px / reduction)

    weight = weight.astype(np.float32) + np.float32(1e-4)  # so that no mean is 0 / 0
    mean = blurred(values * weight[..., None]) / blurred(weight)[..., None]
    return resize(mean, (width, height))
