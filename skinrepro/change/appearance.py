"""Map what became darker or paler between two aligned visits.

The pictures are cleared of thin things, and `cameras` explains what it can of their difference. The rest is
divided by what an unchanged pair of such pictures could show, so that beyond ±1 counts as change. The
constants were set on the tuning half of the real pairs.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from skinrepro.change.cameras import unexplained
from skinrepro.change.clutter import Cleared, cleared
from skinrepro.change.frame import SharedFrame, beyond_border, well_within
from skinrepro.change.registration import Fit
from skinrepro.change.rings import Rings
from skinrepro.change.stretch import unstretched
from skinrepro.imaging.filters import weighted_blur
from skinrepro.imaging.geometry import diameter
from skinrepro.imaging.masks import grow
from skinrepro.imaging.sizes import resize, size_of

# Pixels are those of the map, which has half of the frame's side. Distances are in lesion diameters.
REDUCTION = 2
EDGE_MARGIN_PX = 3  # filters are unreliable so near to the edge of the view
LEAST_LESION_PX = 30  # with fewer clear pixels of lesion, there is nothing to compare
CLEAR_SHARE = 0.35  # a place is assessed if so much of its surroundings is free of marks
RIM_DISTANCE = 0.2  # a new rim would lie this near,
RIM_TRUST = 0.15  # so that skin has little say in what the lighting is

# From CIELAB to what is judged. The glass presses blood away, which raises L* and lowers a* together. The first
# column is a lightness that this leaves alone, and the other two let a change of hue count for less.
JUDGED = np.array([[1, 0, 0], [0.7, 0.25, 0], [0, 0, 0.45]], np.float32)

# What an unchanged pair can show, in CIELAB units, is the sum in quadrature of:
FLOOR = 4.0
PER_GRAIN = 9.0  # times the median of this pair's fine-grained differences;
PER_SLOPE = 6.5  # times the slope of lightness that both visits show, which a slip of the alignment exposes;
PER_UNREST = 3.0  # times what `clutter` calls unrest;
OVEREXPOSED, OVEREXPOSED_PX = 22.0, 4  # a channel at its ceiling, which also misleads the fit nearby;
AT_EDGE, EDGE_REACH_PX = 38.0, 6.0  # the lens's own shadow, which fades with the distance from the edge of the view;
FAR_SKIN, FAR_DISTANCE = 12.0, 0.3  # and the blotchiness of skin, in full from this distance on.

# A difference is averaged in three ways. The more is averaged, the fainter it may be.
FINE_PX = 1.2
BROAD_DISTANCE, BROAD_GAIN = 0.05, 1.7
RING_GAIN = 3.0

# A level that the map has all round the border counts from this much on. A dark lesion needs more, because lenses
# differ in how far they spread its darkness.
ALL_ROUND_LEVEL, ALL_ROUND_PER_CONTRAST = 0.2, 0.006

SHADOW_LEVEL = 0.6  # on the map: the extent of a patch that may be a shadow at the edge of the view
SHADOW_CONTACT = 2.0  # it is one if it runs along that edge for so many times its own width


@dataclass(frozen=True)
class Appearance:
    """How two visits differ in looks. Each array is (H, W) in the shared frame.

    Attributes:
        change_map: Negative where the second visit is darker, positive where it is paler; beyond ±1 is change.
            NaN where nothing was assessed.
        lightness_change: The change in L* that camera and light do not explain.
        marks: Hair, glare and the like, which were left out.
        pigmented: Where the mean of the two visits is darker than the skin.
        contrast: The colour distance between the lesion and the skin around it, in CIELAB units.
        rim_level: The strongest level that the map has all round the border.
        shadow_nearby: Whether a patch near the lesion was left out as a shadow, but would have counted as change.
        assessed_share: Of the lesion's part in view.
        detection_limit: The typical difference inside the lesion, in CIELAB units, that would just count.
    """

    change_map: np.ndarray
    lightness_change: np.ndarray
    marks: np.ndarray
    pigmented: np.ndarray
    contrast: float
    rim_level: float
    shadow_nearby: bool
    assessed_share: float
    detection_limit: float

    @property
    def peak(self) -> float:
        """The map's highest level, darker or paler."""
        return float(np.abs(np.nan_to_num(self.change_map)).max())

    def swapped(self) -> Appearance:
        """The same with the visits in the other order."""
        return replace(
            self, change_map=-self.change_map, lightness_change=-self.lightness_change, rim_level=-self.rim_level
        )


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...c,...c", vectors, vectors))


def _median(values: np.ndarray, where: np.ndarray, otherwise: float) -> float:
    return float(np.median(values[where][::3])) if where.any() else otherwise


def _shared_slope(labs: np.ndarray) -> np.ndarray:
    """The slope of lightness per pixel that both visits have near each place. A new edge does not count."""
    slopes = []
    for lightness in labs[..., 0]:
        slope = cv2.magnitude(cv2.Sobel(lightness, -1, 1, 0), cv2.Sobel(lightness, -1, 0, 1)) / 8
        slopes.append(cv2.dilate(slope, np.ones((3, 3), np.uint8)))
    return cv2.GaussianBlur(np.minimum(slopes[0], slopes[1]), (0, 0), 1.5)


def _shadows(change_map: np.ndarray, view: np.ndarray, near_lesion: np.ndarray) -> np.ndarray:
    """Differences that hug the edge of the view, away from the lesion: a vignette, or skin that left the glass."""
    count, pieces = cv2.connectedComponents(((np.abs(change_map) > SHADOW_LEVEL) & view).astype(np.uint8))
    areas = np.bincount(pieces.ravel(), minlength=count)
    at_edge = view & ~well_within(view, EDGE_REACH_PX)
    contact_px = np.bincount(pieces[at_edge], minlength=count) / EDGE_REACH_PX
    is_shadow = contact_px > SHADOW_CONTACT * areas / np.maximum(contact_px, 1)
    is_shadow[0] = False
    is_shadow[pieces[near_lesion]] = False
    return is_shadow[pieces]


def _allowance_squared(
    pictures: Cleared, view: np.ndarray, overexposed: np.ndarray, distance: np.ndarray
) -> np.ndarray:
    """What an unchanged pair can show at each place, but for its grain."""
    from_edge_px = -beyond_border(np.pad(view, 1))[1:-1, 1:-1].clip(max=0)
    near_overexposed = grow(grow(overexposed, -1), 2 * OVEREXPOSED_PX)  # specks of glare are left to `clutter`
    return (
        FLOOR**2
        + (PER_SLOPE * _shared_slope(pictures.labs)) ** 2
        + (PER_UNREST * pictures.unrest) ** 2
        + OVEREXPOSED**2 * cv2.GaussianBlur(near_overexposed.astype(np.float32), (0, 0), OVEREXPOSED_PX)
        + (AT_EDGE * np.exp(-from_edge_px / EDGE_REACH_PX)) ** 2
        + (FAR_SKIN * (distance / FAR_DISTANCE).clip(0, 1)) ** 2
    )


def _usual_grain(grain: np.ndarray, core: np.ndarray, skin: np.ndarray) -> np.ndarray:
    """The median of the fine-grained differences: the lesion's own within it, and the skin's outside."""
    in_lesion = _median(grain, core, otherwise=0)
    in_skin = _median(grain, skin, otherwise=in_lesion)
    share = cv2.GaussianBlur(core.astype(np.float32), (0, 0), 3)
    return share * in_lesion + (1 - share) * in_skin


def _stronger(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.where(np.abs(second) > np.abs(first), second, first)


def _level(average: np.ndarray, fine: np.ndarray, limit: np.ndarray) -> np.ndarray:
    """An averaged difference (H, W, 3) in units of the limit, with the sign of its lightness."""
    own_share = np.minimum(_length(fine) / (_length(average) + 1e-6), 1)  # an average must not smear a patch
    return np.copysign(own_share * _length(average @ JUDGED) / limit, average[..., 0])


def _contrast(labs: np.ndarray, lesion: np.ndarray, skin: np.ndarray) -> float:
    if not skin.any():
        return 1.0
    both = labs.mean(axis=0)
    return float(np.linalg.norm(both[lesion].mean(axis=0) - both[skin].mean(axis=0)))


def _pigmented(labs: np.ndarray, skin: np.ndarray) -> np.ndarray:
    lightness = labs[..., 0].mean(axis=0)
    skin_lightness = weighted_blur(np.dstack([lightness] * 2), skin * 1000.0, max(skin.shape) / 8)[..., 0]
    return lightness < skin_lightness


def appearance_of(frame: SharedFrame, fit: Fit, only_in: int | None = None) -> Appearance | None:
    """Compare the looks of two aligned visits.

    Args:
        frame: Both visits, with the lesions as they were found.
        fit: The registration, whose patches tell how the skin stretched.
        only_in: The visit, 0 or 1, that alone shows the lesion, if that is so.

    Returns:
        None if no lesion lies in the view that the visits share.
    """
    full_size = size_of(frame.in_view)
    size = full_size[0] // REDUCTION, full_size[1] // REDUCTION
    view = well_within(resize(frame.in_view, size), EDGE_MARGIN_PX)
    first, second = (resize(lesion, size) for lesion in frame.lesions)
    either = first | second
    core = first & second if (first & second & view).any() else either
    images = [resize(frame.images[0], size), resize(unstretched(frame, fit), size)]
    pictures = cleared(images, frame.enlargement / REDUCTION)
    clear = (view & ~pictures.marks).astype(np.float32)
    if clear[core].sum() < LEAST_LESION_PX:
        return None

    rings = Rings.around(core)
    trust = clear * np.where((rings.distance > 0) & (rings.distance < RIM_DISTANCE), RIM_TRUST, 1)
    if only_in is not None and (clear * ~either).any():  # then only the skin can tell how the cameras differ
        trust = clear * np.where(either, 1e-6, 1)
    allowance_squared = _allowance_squared(pictures, view, resize(frame.overexposed, size), rings.distance)

    # Each visit predicts the other in turn. A new colour can be explained away in one direction, but not in both.
    before, after = pictures.labs
    differences = [unexplained(before, after, trust), -unexplained(after, before, trust)]
    change_map = np.zeros(view.shape, np.float32)
    lightness_change = np.zeros(view.shape, np.float32)
    limits = []
    for difference in differences:
        fine = weighted_blur(difference, clear, FINE_PX)
        broad = weighted_blur(difference, clear, max(BROAD_DISTANCE * diameter(core), 2 * FINE_PX))
        grain = _usual_grain(_length(fine - broad), view & core, view & ~either)
        limit = np.sqrt(allowance_squared + (PER_GRAIN * grain) ** 2)
        for average, gain in ((fine, 1.0), (broad, BROAD_GAIN), (rings.mean_along(difference, clear), RING_GAIN)):
            change_map = _stronger(change_map, gain * _level(average, fine, limit))
        lightness_change += fine[..., 0] / len(differences)
        limits.append(_median(limit, view & core, otherwise=np.inf))

    shadows = _shadows(change_map, view, near_lesion=grow(either, 2))
    assessed = view & ~shadows & (cv2.GaussianBlur(clear, (0, 0), 2) > CLEAR_SHARE)
    shadow_nearby = (shadows & (np.abs(change_map) > 1) & (rings.distance < FAR_DISTANCE)).any()
    contrast = _contrast(pictures.labs, view & core, view & ~either & (rings.distance < FAR_DISTANCE))
    all_round = rings.all_round(change_map, assessed)
    rim = all_round / (ALL_ROUND_LEVEL + ALL_ROUND_PER_CONTRAST * contrast)
    own_share = (change_map * all_round / (all_round**2 + 1e-6)).clip(0, 1)  # a rim may have gaps
    change_map = _stronger(change_map, own_share * rim)
    plain_skin = view & ~either & (np.abs(change_map) < SHADOW_LEVEL)
    return Appearance(
        change_map=np.where(resize(assessed, full_size), resize(change_map, full_size), np.float32("nan")),
        lightness_change=resize(lightness_change, full_size),
        marks=resize(pictures.marks, full_size),
        pigmented=resize(_pigmented(pictures.labs, plain_skin), full_size),
        contrast=contrast,
        rim_level=float(rim.flat[np.abs(rim).argmax()]),
        shadow_nearby=bool(shadow_nearby),
        assessed_share=float(assessed[either & view].mean()),
        detection_limit=min(limits),
    )
