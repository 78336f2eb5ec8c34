"""Cut the change map into regions, and say where each lies."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from skinrepro.change.appearance import Appearance
from skinrepro.change.frame import beyond_border
from skinrepro.imaging.geometry import diameter

Place = Literal["inside", "at the border", "beside"]

EXTENT_LEVEL = 0.6  # a region must pass 1 on the map somewhere, and reaches as far as this level
HALF_HEIGHT = 0.4  # but no further than this share of its own change in lightness, because the map is blurred
INSIDE_SHARE = 0.75  # a region with so much of itself in the lesion lies inside
TOUCHING = 0.04  # of the lesion's diameter: so near to it, a region touches it
CONTACT = 0.7  # a region lies at the border if it touches for this share of its own diameter; a round spot can't


@dataclass(frozen=True)
class Region:
    """A connected patch of change.

    Attributes:
        mask: (H, W) bool, in the shared frame.
        darker: Whether the second visit is the darker there.
        peak: Its highest level on the map, which is above 1.
        place: Where it lies, judged by the lesion of the visit that is paler there.
        is_pigment: Whether the darker visit is darker than skin there. If not, the other is paler than skin.
    """

    mask: np.ndarray
    darker: bool
    peak: float
    place: Place
    is_pigment: bool


def _place(mask: np.ndarray, lesion: np.ndarray) -> Place:
    if lesion[mask].mean() > INSIDE_SHARE:
        return "inside"
    reach_px = TOUCHING * diameter(lesion)
    contact_px = (beyond_border(lesion)[mask] < reach_px).sum() / reach_px
    return "at the border" if contact_px > CONTACT * diameter(mask) else "beside"


def regions_of(appearance: Appearance, lesions: np.ndarray) -> list[Region]:
    """The regions of change, the strongest first.

    Args:
        appearance: The change map.
        lesions: (2, H, W) bool: the lesion in each visit. Neither may be empty.
    """
    regions = []
    for darker, sign, paler_lesion in ((True, -1, lesions[0]), (False, 1, lesions[1])):
        level = sign * np.nan_to_num(appearance.change_map)
        height = sign * appearance.lightness_change
        _, pieces = cv2.connectedComponents((level > EXTENT_LEVEL).astype(np.uint8))
        for number in np.unique(pieces[level > 1]):
            piece = pieces == number
            heights = height[piece]
            mask = piece & (height >= min(HALF_HEIGHT * np.percentile(heights, 80), np.median(heights)))
            is_pigment = bool(appearance.pigmented[mask].mean() > 0.5)
            regions.append(Region(mask, darker, float(level[piece].max()), _place(mask, paler_lesion), is_pigment))
    return sorted(regions, key=lambda region: -region.peak)
