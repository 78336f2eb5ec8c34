"""How closely a drawn mask follows the lesion's visible edge.

ISIC's masks mix two habits: borders traced along the pigment, and polygons drawn around it with a margin of skin.
"""

import math

import cv2
import numpy as np

TIGHT_FROM = 0.38  # the median of ISIC 2017's training masks

# Widths are shares of the lesion's radius, so that a small lesion and a large one are judged alike.
_BAND = 0.1
_SKIN_FROM = 0.1
_SKIN_TO = 0.4
_LEAST_WIDTH_PX = 1.5
_DARK_PERCENTILE = 25  # the lesion's own shade. In a loose polygon, the median pixel can be skin.
_LEAST_CONTRAST = 8  # grey levels; below this, the ratio would be noise
_BLUE = 2


def _depth_px(mask: np.ndarray) -> np.ndarray:
    """How far each pixel of a mask lies from its border."""
    return cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


def tightness(image: np.ndarray, mask: np.ndarray) -> float:
    """How much darker than the nearby skin the inside of the border is, as a share of the lesion's own contrast.

    Args:
        image: RGB uint8, (H, W, 3). Pigment shows best in its blue channel.
        mask: Bool, (H, W).

    Returns:
        Near 0 for a border that runs through plain skin, and near 1 for one on a sharp edge. It is 0 if there is no
        lesion, no skin, or no contrast between them.
    """
    radius_px = math.sqrt(mask.sum() / math.pi)
    band = mask & (_depth_px(mask) <= max(_BAND * radius_px, _LEAST_WIDTH_PX))
    distance_px = _depth_px(~mask)
    near_px = max(_SKIN_FROM * radius_px, _LEAST_WIDTH_PX)
    skin = (distance_px > near_px) & (distance_px <= near_px + max(_SKIN_TO * radius_px, 2 * _LEAST_WIDTH_PX))
    if not band.any() or not skin.any():
        return 0.0

    blue = image[..., _BLUE]
    skin_shade = np.median(blue[skin])
    contrast = skin_shade - np.percentile(blue[mask], _DARK_PERCENTILE)
    if contrast < _LEAST_CONTRAST:
        return 0.0
    return float((skin_shade - blue[band].mean()) / contrast)


def is_tight(image: np.ndarray, mask: np.ndarray) -> bool:
    """Whether a mask belongs to the tighter half, from which the `tight` outline is learnt."""
    return tightness(image, mask) >= TIGHT_FROM
