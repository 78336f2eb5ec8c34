"""The change in size, with its uncertainty, or the reason why it can't be given."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from skinrepro.change.border import Border
from skinrepro.change.frame import SharedFrame
from skinrepro.change.result import Comparison
from skinrepro.imaging.geometry import diameter, zoom_at
from skinrepro.imaging.masks import grow
from skinrepro.imaging.measurements import SHAPE, lab_colours, longest_diameter, shape_and_colour
from skinrepro.imaging.outline import Outline, Segmenter
from skinrepro.imaging.sizes import resize, size_of

BORDER_NEEDED = 0.6  # the share of the border that both visits must show
WHOLE_BORDER = 0.95  # from this share on, the lesion counts as wholly seen
SKIN_STRETCH = 0.012  # how much the glass alone changes a diameter
LARGEST_DOUBT = 0.06  # a small number with a larger doubt would read as "no change"

APART = "the lesions found in the two pictures do not overlap; give masks of your own"
UNSURE = "growth can't be measured: the border is too faint, too little seen, or found too differently"
OUTGREW = "the lesion seems to have grown, but by how much can't be measured: its border leaves the frame"
CUT = "growth can't be measured: too much of the border lies outside one of the frames"


def _border(frame: SharedFrame, model: Segmenter | None) -> Border | None:
    """A user's masks are measured as drawn. Otherwise both lesions are found again, in the shared frame."""
    covers = frame.lesions.astype(np.float32)
    if model is None:
        return Border.of(covers, frame.in_view) if frame.lesions.all(axis=0).any() else None

    images = frame.alike()
    near = grow(frame.lesions[0] | frame.lesions[1], 12)
    for cover, image in zip(covers, images, strict=True):
        chance = resize(model(image).level, size_of(cover))
        mask = Outline.of(chance * near).level > 0.5
        if mask.any():
            cover[:] = ((chance - 0.2) / 0.6).clip(0, 1) * grow(mask, 8)
    if not (covers > 0.5).all(axis=0).any():
        return None
    return Border.followed(covers, frame.in_view, images)


def _doubt(border: Border, factor: float, zoom_doubt: float) -> float:
    """The relative half-width of the interval. The weights were set on the tuning half of the real pairs."""
    change = math.log(factor)
    return math.hypot(
        SKIN_STRETCH,
        zoom_doubt,
        0.15 * change,
        0.2 / max(border.contrast, 1),  # a faint lesion has a vague border
        0.25 * (1 - border.seen.mean()),
        0.5 * (math.log(border.factor(border.found)) - change),  # the masks say otherwise
        0.8 * max(abs(border.core_moved) - abs(change), 0),  # the pattern inside moved more than the border
    )


def _shape_and_colour_changes(frame: SharedFrame) -> dict[str, float]:
    first, second = map(shape_and_colour, frame.images, frame.lesions)
    changes = {f"{name}_change": second[name] - first[name] for name in SHAPE}
    colours_before, colours_after = map(lab_colours, frame.images, frame.lesions)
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
    went_out = border.inside[0] & ~border.inside[1] & (gain > max(typical, 0) + 0.15)
    came_in = border.inside[1] & ~border.inside[0] & (gain < min(typical, 0) - 0.15)
    if went_out.mean() > 0.05:
        return OUTGREW
    if border.seen.mean() < BORDER_NEEDED:
        return OUTGREW if typical > 0.05 else CUT
    return CUT if came_in.mean() > 0.05 else ""


def with_size(
    result: Comparison, frame: SharedFrame, model: Segmenter | None, zoom_doubt: float, mm_per_pixel: float | None
) -> Comparison:
    """A registered pair's result, with its change in size or the reason why there is none.

    Args:
        result: The result so far.
        frame: Both visits aligned.
        model: What finds the lesions again in the frame; None to measure them as they are.
        zoom_doubt: The relative uncertainty of the zoom between the visits.
        mm_per_pixel: The scale of the first visit at its working size, if it is known.
    """
    border = _border(frame, model)
    if border is None:
        return replace(result, reason=APART)
    masks = np.array([border.mask(visit) & frame.in_view for visit in (0, 1)])
    frame = replace(frame, lesions=masks)
    seen = float(border.seen.mean())
    result = replace(result, frame=frame, border_seen_percent=100 * seen)

    reason = _out_of_view(border)
    if reason or not masks.any(axis=(1, 2)).all():
        return replace(result, reason=reason or CUT)
    factor = border.factor(border.radii)
    doubt = _doubt(border, factor, zoom_doubt)
    if doubt > max(abs(factor - 1), LARGEST_DOUBT):
        return replace(result, reason=UNSURE)

    longest = None
    if seen > WHOLE_BORDER:
        longest = longest_diameter(masks[0]), longest_diameter(masks[1])
    else:
        result = result.noting(f"measured on the {seen:.0%} of the border that both pictures show")
    frame_mm = mm_per_pixel / zoom_at(frame.before_to_frame, np.zeros(2)) if mm_per_pixel else None
    columns = size_columns(factor, doubt, diameter(masks[0]), longest, frame_mm)
    columns.update(_shape_and_colour_changes(frame))
    return replace(result, **columns)
