"""Two plain thresholds, to give the other scores a scale."""

import cv2
import numpy as np

from skinrepro.imaging.masks import centrality, convex_hull, grow, main_piece
from skinrepro.imaging.outline import Outline, outline_of_mask
from skinrepro.imaging.sizes import shrink, size_of


def _above_otsu(values: np.ndarray) -> np.ndarray:
    levels = cv2.convertScaleAbs(values, alpha=255 / max(float(values.max()), 1e-6))
    return cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[1] > 0


def otsu(image: np.ndarray) -> np.ndarray:
    """Otsu's threshold on the smoothed blue channel; the central piece, with its holes filled."""
    return main_piece(_above_otsu(255 - cv2.GaussianBlur(image[..., 2], (0, 0), max(image.shape) / 128)))


def skin_distance(image: np.ndarray) -> np.ndarray:
    """Colour distance from the outer ring, weighted to the centre; Otsu, convex hull, a slight dilation."""
    lab = cv2.cvtColor(cv2.GaussianBlur(image, (0, 0), max(image.shape) / 128) / np.float32(255), cv2.COLOR_RGB2Lab)
    weight = centrality(size_of(image), 0.6)
    skin = np.median(lab[weight <= np.quantile(weight, 0.4)], axis=0)
    found = main_piece(_above_otsu(np.linalg.norm(lab - skin, axis=2) * weight))
    return grow(convex_hull(found), max(image.shape) / 85)


def otsu_outline(image: np.ndarray) -> Outline:
    return outline_of_mask(otsu(shrink(image, 256)))


def skin_distance_outline(image: np.ndarray) -> Outline:
    return outline_of_mask(skin_distance(shrink(image, 256)))
