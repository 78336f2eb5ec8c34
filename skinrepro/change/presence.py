"""Whether the lesion is still there, and whether it has company.

The model can outline bare skin, and miss a faint lesion. So presence is judged from the pictures.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from skinrepro.change.clutter import to_lab
from skinrepro.change.frame import SharedFrame, beyond_border, well_within
from skinrepro.change.visit import Visit
from skinrepro.imaging.geometry import apply, diameter, resizing, values_at
from skinrepro.imaging.masks import grow
from skinrepro.imaging.sizes import resize, shrink, size_of

# Contrasts are in CIELAB units, and distances in lesion diameters.
SKIN_FROM, SKIN_TO = 0.08, 0.4  # the ring of skin against which a lesion stands out
VISIBLE_CONTRAST = 5.0  # below this, a lesion is too faint to be missed

SPOT_SIDE = 160  # other spots are sought on a copy of this size
BACKGROUND_PX = 51  # there, a median this wide gives the skin's lightness
SPOT_CONTRAST = 12.0
SPOT_WIDTH = 0.15  # a narrower spot is left to the change map
SPOT_LEAST_PX = 5  # as is one that could be a knot of hair
SPOT_GONE = 0.25  # a spot with less than this share of its contrast in the other visit is absent there
LESION_WIDTH = 0.3  # a spot so wide is a second lesion


def _kept(own: np.ndarray, other: np.ndarray, lesion: np.ndarray, avoided: np.ndarray, view: np.ndarray) -> float:
    """The other picture's share of a lesion's contrast, against the skin around `avoided`. Both are in CIELAB."""
    lesion = lesion & view
    if not lesion.any():
        return math.nan
    distance = beyond_border(avoided) / diameter(lesion)
    ring = view & (distance > SKIN_FROM) & (distance < SKIN_TO)
    if not ring.any():
        return math.nan

    own_colours = own[lesion] - np.median(own[ring], axis=0)
    other_colours = other[lesion] - np.median(other[ring], axis=0)
    strength = np.linalg.norm(own_colours, axis=1)
    strongest = strength >= np.median(strength)  # outlines take in some skin
    own_contrast = np.median(own_colours[strongest], axis=0)
    other_contrast = np.median(other_colours[strongest], axis=0)
    if np.linalg.norm(own_contrast) < VISIBLE_CONTRAST or own_contrast[0] > 0:
        return math.nan
    return float(other_contrast @ own_contrast / (own_contrast @ own_contrast))


def contrasts_kept(frame: SharedFrame) -> tuple[float, float]:
    """For each visit's lesion, how much of its contrast the other visit shows in the same place.

    Returns:
        For each, 1 if the lesion stands out from the skin equally in both visits, and 0 if the other shows plain
        skin. NaN if the lesion is too faint, or paler than the skin like a scar, or if no skin is in view.
    """
    first, second = (to_lab(image[::2, ::2], 1.5) for image in frame.images)
    lesions = frame.lesions[:, ::2, ::2]
    view = frame.in_view[::2, ::2]

    def against_skin_around(avoided: Sequence[np.ndarray]) -> tuple[float, float]:
        return _kept(first, second, lesions[0], avoided[0], view), _kept(second, first, lesions[1], avoided[1], view)

    # A lesion that grew covers the skin around its old self. But an outline in bare skin must not push the ring away.
    either = lesions[0] | lesions[1]
    kept = against_skin_around([either, either])
    return against_skin_around(list(lesions)) if np.isnan(kept).any() else kept


@dataclass(frozen=True)
class Spot:
    """A dark spot apart from the lesion, anywhere in one photograph.

    Attributes:
        visit: 0 or 1: the photograph that shows it.
        width: In lesion diameters.
        contrast: How much darker than the skin it is, in CIELAB units.
        only_here: Whether the other photograph shows plain skin in its place.
    """

    visit: int
    width: float
    contrast: float
    only_here: bool


def _darkness(visit: Visit) -> tuple[np.ndarray, np.ndarray]:
    """On a small copy: how much darker than the skin around it each place is, and where that can be trusted."""
    small = cv2.medianBlur(shrink(visit.image, SPOT_SIDE), 3)
    lightness = np.ascontiguousarray(cv2.cvtColor(small, cv2.COLOR_RGB2Lab)[..., 0])
    view = resize(visit.in_view, size_of(small))
    skin = resize(visit.skin, size_of(small))
    filled = np.where(skin, lightness, np.median(lightness[skin]) if skin.any() else 0).astype(np.uint8)
    darkness = (cv2.medianBlur(filled, BACKGROUND_PX).astype(np.float32) - lightness) * (100 / 255)
    return darkness, well_within(view, 3)


def other_spots(visits: tuple[Visit, Visit], before_to_after: np.ndarray) -> list[Spot]:
    """The clear dark spots beside the lesion, over the whole of both photographs."""
    small = [_darkness(visit) for visit in visits]
    to_small = [resizing(visit.size, size_of(view)) for visit, (_, view) in zip(visits, small, strict=True)]
    first_to_second = to_small[1] @ before_to_after @ np.linalg.inv(to_small[0])

    spots = []
    for number, to_other in enumerate((first_to_second, np.linalg.inv(first_to_second))):
        darkness, view = small[number]
        other_darkness, other_view = small[1 - number]
        lesion = resize(visits[number].with_margin, size_of(view))
        if not lesion.any():
            continue
        dark = grow(grow(darkness > SPOT_CONTRAST / 2, -2), 2)
        count, pieces = cv2.connectedComponents(dark.astype(np.uint8))
        attached = pieces[lesion | ~view]  # parts of the lesion, and shadows that come in from the edge
        for label in np.setdiff1d(np.arange(1, count), attached):
            spot = pieces == label
            contrast = float(np.median(darkness[spot]))
            width = diameter(spot) / diameter(lesion)
            if contrast < SPOT_CONTRAST or width < SPOT_WIDTH or diameter(spot) < SPOT_LEAST_PX:
                continue
            there = apply(to_other, np.argwhere(spot)[:, ::-1])
            seen_there = values_at(other_view, there).all()
            absent = np.percentile(values_at(other_darkness, there), 90) < SPOT_GONE * contrast
            spots.append(Spot(number, width, contrast, only_here=bool(seen_there and absent)))
    return spots
