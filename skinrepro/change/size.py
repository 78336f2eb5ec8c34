"""The change in size, with its uncertainty, or the reason why it can't be given.

A change is handled as the log of the factor by which the equivalent diameter grew. Swapping the visits then only
turns its sign. A doubt is the half-width of its interval, in the same unit.
"""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from skinrepro.change.border import Border
from skinrepro.change.evidence import Evidence
from skinrepro.change.frame import SharedFrame
from skinrepro.change.regions import Place
from skinrepro.imaging.geometry import diameter, zoom_at
from skinrepro.imaging.measurements import SHAPE, lab_colours, longest_diameter, shape_and_colour

BORDER_NEEDED = 0.6  # the share of the border that both visits must show
WHOLE_BORDER = 0.95  # from this share on, the lesion counts as wholly seen
LEAVING_GAIN = 0.15  # a stretch of border that moved so much more than the rest, and out of view, has outgrown it
LEAVING_SHARE = 0.05  # if it is at least this share of the border

SKIN_STRETCH = 0.023  # how much the glass alone can change a diameter
LARGEST_DOUBT = 0.06  # a small number with a larger doubt would read as "no change"
MAP_SHARE = 0.4  # a size must account for this share of the pigment that the map shows coming or going
MAP_SUPPORT = 0.4  # a change that the masks decided needs this mean level of the map between the two borders
RIM_HINT = 0.65  # a rim of this level on the map is no finding, but no size may deny it
FADED_CONTRAST = 0.5  # a lesion that keeps less of its contrast may be a scar, whose outline is no growth
OUTLINE_OVERLAP = 0.65  # a Jaccard: if the outlines of an unmoved border overlap less, one has missed the lesion
STYLE_GAP = (-0.2, 0.2)  # how much larger than the model's tight outline a drawn one may be, for its style alone

APART = "the lesions found in the two pictures do not overlap; give masks of your own"
NO_LESION = "no lesion was found in one of the pictures"
ONLY_ONE = "there is no size, because only one of the pictures shows the lesion"
UNSURE = "growth can't be measured: the border is too faint, too little seen, or found too differently"
OUTGREW = "the lesion seems to have grown, but by how much can't be measured: its border leaves the frame"
CUT = "growth can't be measured: too much of the border lies outside one of the frames"
CONTRADICTED = "growth can't be measured: the outlines disagree with what became darker or paler"
OTHER_MASK = (
    "growth can't be measured: your mask and the model's outline in the other picture differ by more than the "
    "pictures do. Give a mask for that picture too"
)


@dataclass(frozen=True)
class Zoom:
    """What is known of the zoom between the visits, beside the transform with which they were aligned.

    Attributes:
        doubt: The relative uncertainty of the zoom.
        correction: What given scales add to a change in size that was measured on the skin.
        mm_per_pixel: The scale of the first visit at its working size, if it is known.
    """

    doubt: float
    correction: float = 0.0
    mm_per_pixel: float | None = None


@dataclass(frozen=True)
class SizeChange:
    """A change in size.

    Attributes:
        reason: Why there is none, or what limits it.
        change: The log of the factor by which the diameter grew; None if it was not measured.
        doubt: The half-width of its interval.
        seen: The share of the border that both visits show, if it was followed.
        masks: (2, H, W): the measured lesions in the shared frame.
        columns: What a `Comparison` says about size, shape and colour.
        against_surround: Without a size, the change against what lies next to the lesion, which may have grown too.
    """

    reason: str = ""
    change: float | None = None
    doubt: float = math.inf
    seen: float | None = None
    masks: np.ndarray | None = None
    columns: dict[str, Any] = field(default_factory=dict)
    against_surround: SizeChange | None = None


def _doubt(border: Border, change: float, zoom_doubt: float) -> float:
    """The weights were set on the tuning half of the real pairs."""
    return math.hypot(
        SKIN_STRETCH,
        zoom_doubt,
        0.15 * change,
        0.15 / max(border.contrast, 1),  # a faint lesion has a vague border
        0.15 * (1 - border.seen.mean()),
        0.2 * (math.log(border.factor(border.found)) - change),  # the masks say otherwise
        0.22 * float(np.log(border.radii[1] / border.radii[0])[border.seen].std()),  # uneven growth is read less well
        0.6 * border.left_to_masks,
        0.5 * max(abs(border.core_moved) - abs(change), 0),  # the pattern inside moved more than the border
    )


def says_nothing(change: float, doubt: float) -> bool:
    """Whether a number would only mislead: it is within its doubt, and that is large."""
    return doubt > max(abs(change), LARGEST_DOUBT)


def _shape_and_colour_changes(frame: SharedFrame) -> dict[str, float]:
    first, second = map(shape_and_colour, frame.images, frame.lesions, strict=True)
    changes = {f"{name}_change": second[name] - first[name] for name in SHAPE}
    colours_before, colours_after = map(lab_colours, frame.images, frame.lesions, strict=True)
    colour_change = colours_after.mean(axis=0) - colours_before.mean(axis=0)
    return changes | {"colour_change_delta_e": float(np.linalg.norm(colour_change))}


def size_columns(
    factor: float, doubt: float, diameter_before: float, longest: tuple[float, float] | None, unit_mm: float | None
) -> dict[str, Any]:
    """The columns of a `Comparison` that describe size.

    Args:
        factor: By which the equivalent diameter changed.
        doubt: The relative half-width of its interval.
        diameter_before: The first visit's equivalent diameter.
        longest: The longest diameter in each visit, if both are known.
        unit_mm: The length of the unit of those diameters, if it is known.
    """
    spread = factor * doubt
    columns = {
        "diameter_change_percent": 100 * (factor - 1),
        "diameter_uncertainty_percent": 100 * spread,
        "area_change_percent": 100 * (factor**2 - 1),
        "area_uncertainty_percent": 100 * ((factor + spread) ** 2 - factor**2),
    }
    if longest:
        columns["longest_diameter_change_percent"] = 100 * (longest[1] / longest[0] - 1)
    if unit_mm:
        before_mm = diameter_before * unit_mm
        columns["diameter_before_mm"] = before_mm
        columns["diameter_change_mm"] = before_mm * (factor - 1)
        columns["diameter_uncertainty_mm"] = before_mm * spread
        columns["area_change_mm2"] = math.pi * (before_mm / 2) ** 2 * (factor**2 - 1)
        if longest:
            columns["longest_diameter_change_mm"] = (longest[1] - longest[0]) * unit_mm
    return columns


def _out_of_view(border: Border) -> str:
    """Where one border has crossed the edge of the view, the change is at least what is seen, and may be far more."""
    gain = np.log(border.radii[1] / border.radii[0])
    typical = np.median(gain[border.seen]) if border.seen.any() else 0
    went_out = border.inside[0] & ~border.inside[1] & (gain > max(typical, 0) + LEAVING_GAIN)
    came_in = border.inside[1] & ~border.inside[0] & (gain < min(typical, 0) - LEAVING_GAIN)
    if went_out.mean() > LEAVING_SHARE:
        return OUTGREW
    if border.seen.mean() < BORDER_NEEDED:
        return OUTGREW if typical > LARGEST_DOUBT else CUT
    return CUT if came_in.mean() > LEAVING_SHARE else ""


def _pigment(evidence: Evidence, *places: Place) -> tuple[float, float]:
    """The pigment that came, and that went, in these places; each as the change in size that it would make."""
    lesion_area = evidence.frame.lesions.all(axis=0).sum()
    came = went = 0.0
    for region in evidence.regions:
        if region.place in places and region.is_pigment:
            change = math.log1p(region.mask.sum() / lesion_area) / 2  # a diameter changes half as much as an area
            if region.darker:
                came += change
            else:
                went += change
    return came, went


def _misses_pigment(evidence: Evidence, change: float) -> bool:
    """Whether the map shows pigment coming or going at the border that the size does not account for."""
    came, went = _pigment(evidence, "at the border")
    net = came - went
    if net == 0 or change / net >= MAP_SHARE:
        return False
    return change * net < 0 or abs(net - change) > SKIN_STRETCH


def _lacks_support(evidence: Evidence, masks: np.ndarray, change: float) -> bool:
    """Whether the pictures fail to bear out growth or shrinkage that the outlines claim."""
    assert evidence.appearance and evidence.border
    smaller_lesion_kept = evidence.kept[0 if change > 0 else 1]
    if math.isnan(smaller_lesion_kept) or smaller_lesion_kept < FADED_CONTRAST:
        return True

    order = 1 if change > 0 else -1
    along, against = _pigment(evidence, "at the border")[::order]
    all_along, all_against = _pigment(evidence, "at the border", "inside")[::order]
    if against > along / 2 or all_against > max(all_along, SKIN_STRETCH):
        return True

    between = masks[0] ^ masks[1]
    darkening = -np.nan_to_num(evidence.appearance.change_map)
    support = np.where(masks[1], darkening, -darkening)[between].sum() / max(between.sum(), 1)
    decided_by_masks = evidence.border.left_to_masks > abs(change) / 3
    return support < (MAP_SUPPORT if decided_by_masks else -MAP_SUPPORT)


def _why_not(evidence: Evidence, border: Border, masks: np.ndarray, change: float, doubt: float) -> str:
    """Why a change that was worked out must not be reported, if there is a reason."""
    assert evidence.appearance
    if _misses_pigment(evidence, change):
        return CONTRADICTED
    if all(evidence.drawn):
        return ""

    claims_change = abs(change) > doubt
    if claims_change and _lacks_support(evidence, masks, change):
        return CONTRADICTED
    if not claims_change and abs(evidence.appearance.rim_level) > RIM_HINT:
        return CONTRADICTED
    if not any(evidence.drawn):
        first, second = evidence.frame.lesions & evidence.frame.in_view
        outlined_alike = (first & second).sum() >= OUTLINE_OVERLAP * (first | second).sum()
        return "" if claims_change or outlined_alike else UNSURE

    unexplained = math.log(border.factor(border.found)) - change
    drawn_larger_by = unexplained if evidence.drawn[1] else -unexplained
    return "" if STYLE_GAP[0] < drawn_larger_by < STYLE_GAP[1] else OTHER_MASK


def size_change(evidence: Evidence, zoom: Zoom) -> SizeChange:
    """How much the lesion grew, if that can safely be said."""
    border = evidence.border
    if evidence.only_in is not None:
        return SizeChange(ONLY_ONE)
    if border is None:
        return SizeChange(APART if evidence.frame.lesions.any(axis=(1, 2)).all() else NO_LESION)
    masks = np.array([border.mask(visit) & evidence.frame.in_view for visit in (0, 1)])
    seen = float(border.seen.mean())
    unmeasured = SizeChange(seen=seen, masks=masks)
    reason = _out_of_view(border)
    if reason or not masks.all(axis=0).any():
        return replace(unmeasured, reason=reason or CUT)

    on_skin = math.log(border.factor(border.radii))
    own_doubt = _doubt(border, on_skin, zoom.doubt)
    reason = _why_not(evidence, border, masks, on_skin, own_doubt)
    change = on_skin + zoom.correction
    doubt = own_doubt + abs(zoom.correction)  # either the scales or the skin may be right
    if reason or says_nothing(change, doubt):
        return replace(unmeasured, reason=reason or UNSURE)

    longest = None
    if seen > WHOLE_BORDER:
        longest = longest_diameter(masks[0]), longest_diameter(masks[1]) * math.exp(zoom.correction)
    else:
        reason = f"measured on the {seen:.0%} of the border that both pictures show"
    frame = replace(evidence.frame, lesions=masks)
    frame_mm = zoom.mm_per_pixel / zoom_at(frame.before_to_frame, np.zeros(2)) if zoom.mm_per_pixel else None
    columns = size_columns(math.exp(change), doubt, diameter(masks[0]), longest, frame_mm)
    columns.update(_shape_and_colour_changes(frame))
    return SizeChange(reason, change, doubt, seen, masks, columns)
