"""Two plain thresholds, to give the other methods' scores a scale. They are from neither paper."""

import cv2
import numpy as np

from skinrepro.imaging.masks import centrality, convex_hull, grow, main_piece
from skinrepro.imaging.outline import Outline, outline_of_mask
from skinrepro.imaging.sizes import shrink, size_of

_WORKING_SIDE = 256
_BLUR_SHARE = 1 / 128  # of the long side: enough to lose thin hair
_OUTER_SHARE = 0.4  # the share of the pixels, furthest from the middle, that is taken for skin


def _smoothed(pixels: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(pixels, (0, 0), _BLUR_SHARE * max(pixels.shape))


def _above_otsu(values: np.ndarray) -> np.ndarray:
    levels = cv2.convertScaleAbs(values, alpha=255 / max(float(values.max()), 1e-6))
    _, above = cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)
    return above > 0


def otsu(image: np.ndarray) -> np.ndarray:
    """Otsu's threshold on the smoothed blue channel; the central piece, with its holes filled."""
    darkness = 255 - _smoothed(image[..., 2])
    return main_piece(_above_otsu(darkness))


def skin_distance(image: np.ndarray) -> np.ndarray:
    """Otsu's threshold on the colour distance from the outer ring; the convex hull, slightly widened."""
    lab = cv2.cvtColor(_smoothed(image) / np.float32(255), cv2.COLOR_RGB2Lab)
    central = centrality(size_of(image), spread=0.6)
    outer_ring = central <= np.quantile(central, _OUTER_SHARE)
    skin = np.median(lab[outer_ring], axis=0)
    distance = np.linalg.norm(lab - skin, axis=2)
    lesion = main_piece(_above_otsu(distance * central))
    margin_px = max(image.shape) / 85  # the challenge's masks hold a margin of skin
    return grow(convex_hull(lesion), margin_px)


def otsu_outline(image: np.ndarray) -> Outline:
    """The `otsu` method."""
    return outline_of_mask(otsu(shrink(image, _WORKING_SIDE)))


def skin_distance_outline(image: np.ndarray) -> Outline:
    """The `threshold` method."""
    return outline_of_mask(skin_distance(shrink(image, _WORKING_SIDE)))
