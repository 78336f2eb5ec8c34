"""`skinrepro.compare`: register two visits on their skin, and measure what changed."""

import math
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from skinrepro.change.border import Border
from skinrepro.change.frame import SharedFrame
from skinrepro.change.registration import Fit, Registration, register
from skinrepro.change.visit import Visit
from skinrepro.imaging.geometry import apply, diameter, resizing, similarity, zoom_at
from skinrepro.imaging.masks import grow, touches_frame
from skinrepro.imaging.measurements import SHAPE, checked_scale, lab_colours, longest_diameter, shape_and_colour
from skinrepro.imaging.outline import Outline
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.support.parallel import one_blas_thread

Picture = np.ndarray | str | Path
BORDER_NEEDED = 0.6  # the share of the border that both visits must show

NOT_REGISTERED = "the pictures could not be registered: they may show different lesions"
NO_LESION = "no lesion was found in one of the pictures"
NO_SCALE = "growth can't be measured: too little skin matches to tell it from zoom. Give a scale for each image"
UNSURE = "growth can't be measured: the border is too faint, too little seen, or found too differently"
OUTGREW = "the lesion seems to have grown, but by how much can't be measured: its border leaves the frame"
CUT = "growth can't be measured: too much of the border lies outside one of the frames"


@dataclass(frozen=True)
class Comparison:
    """A row of changes.csv, and the transform. Growth is positive; None means not measured.

    The diameter is that of the circle of equal area. An uncertainty is the half-width of an interval
    that holds the truth about nine times in ten.
    """

    before: str = ""
    after: str = ""
    registered: bool = False
    reason: str = ""
    diameter_change_percent: float | None = None
    diameter_uncertainty_percent: float | None = None
    area_change_percent: float | None = None
    area_uncertainty_percent: float | None = None
    longest_diameter_change_percent: float | None = None
    diameter_before_mm: float | None = None
    diameter_change_mm: float | None = None
    diameter_uncertainty_mm: float | None = None
    area_change_mm2: float | None = None
    longest_diameter_change_mm: float | None = None
    asymmetry_change: float | None = None
    border_irregularity_change: float | None = None
    colour_spread_change: float | None = None
    colour_change_delta_e: float | None = None
    border_seen_percent: float | None = None
    scale_from: str = ""  # "skin", or "given scales"
    matched_patches: int = 0
    before_to_after: np.ndarray | None = field(default=None, repr=False)  # 3×3, between the full-size images
    frame: SharedFrame | None = field(default=None, repr=False)  # both visits aligned, with the measured masks

    @property
    def transform(self) -> np.ndarray | None:
        return self.before_to_after

    def row(self) -> dict[str, Any]:
        return {entry.name: getattr(self, entry.name) for entry in fields(self) if entry.repr}


def _border(frame: SharedFrame, own_masks: bool) -> Border | None:
    """A user's masks are measured as drawn. Otherwise both lesions are found again, in the shared frame."""
    if own_masks:
        return Border.of(frame.lesions.astype(np.float32), frame.in_view) if frame.lesions.all(0).any() else None
    from skinrepro.compact.segmenter import shipped

    images, covers, near = frame.alike(), frame.lesions.astype(np.float32), grow(frame.lesions.max(0), 12)
    for cover, small in zip(covers, shipped().chances(images), strict=True):
        chance = resize(small, size_of(cover))
        if (mask := Outline.of(chance * near).level > 0.5).any():
            cover[:] = ((chance - 0.2) / 0.6).clip(0, 1) * grow(mask, 8)
    return Border.followed(covers, frame.in_view, images) if (covers > 0.5).all(0).any() else None


def _doubt(border: Border, factor: float, zoom_doubt: float) -> float:
    """The relative half-width of the interval. The weights were set on the tuning half of the real pairs."""
    change = math.log(factor)
    return math.hypot(
        0.012,  # skin stretches under the glass
        zoom_doubt,
        0.15 * change,
        0.2 / max(border.contrast, 1),  # a faint lesion has a vague border
        0.25 * (1 - border.seen.mean()),
        0.5 * (math.log(border.factor(border.found, border.seen)) - change),  # the masks say otherwise
        0.8 * max(abs(border.core_moved) - abs(change), 0),  # the pattern inside moved more than the border
    )


def _says_nothing(factor: float, doubt: float) -> bool:
    """A small number with a large doubt would read as "no change"."""
    return doubt > max(abs(factor - 1), 0.06)


def _other_changes(frame: SharedFrame) -> dict[str, float]:
    visits = list(zip(frame.images, frame.lesions, strict=True))
    first, second = (shape_and_colour(image, mask) for image, mask in visits)
    colours = [lab_colours(image, mask).mean(0) for image, mask in visits]
    changes = {f"{name}_change": second[name] - first[name] for name in SHAPE}
    return changes | {"colour_change_delta_e": float(np.linalg.norm(colours[1] - colours[0]))}


def _sizes(
    factor: float, doubt: float, longest: tuple[float, float] | None, size: float, mm: float | None
) -> dict[str, Any]:
    """`doubt` is relative. `size` and `longest` are in a unit that is `mm` millimetres long."""
    spread = factor * doubt
    sizes = {
        "diameter_change_percent": 100 * (factor - 1),
        "diameter_uncertainty_percent": 100 * spread,
        "area_change_percent": 100 * (factor**2 - 1),
        "area_uncertainty_percent": 100 * ((factor + spread) ** 2 - factor**2),
    }
    if longest:
        sizes["longest_diameter_change_percent"] = 100 * (longest[1] / longest[0] - 1)
    if mm:
        sizes |= {"diameter_before_mm": size * mm, "diameter_change_mm": size * mm * (factor - 1)}
        sizes |= {"diameter_uncertainty_mm": size * mm * spread}
        sizes |= {"area_change_mm2": math.pi * (size * mm / 2) ** 2 * (factor**2 - 1)}
        sizes |= {"longest_diameter_change_mm": (longest[1] - longest[0]) * mm} if longest else {}
    return sizes


def _out_of_view(border: Border) -> str:
    """Where one border has crossed the edge of the view, the change is at least what is seen, and may be far more."""
    gain = np.log(border.radii[1] / border.radii[0])
    typical = np.median(gain[border.seen]) if border.seen.any() else 0
    left, came = border.inside[0] & ~border.inside[1], border.inside[1] & ~border.inside[0]
    if (left & (gain > max(typical, 0) + 0.15)).mean() > 0.05:
        return OUTGREW
    if border.seen.mean() < BORDER_NEEDED:
        return OUTGREW if typical > 0.05 else CUT
    return CUT if (came & (gain < min(typical, 0) - 0.15)).mean() > 0.05 else ""


def _measured(
    result: Comparison, frame: SharedFrame, own_masks: bool, zoom_doubt: float, mm: float | None
) -> Comparison:
    if (border := _border(frame, own_masks)) is None:
        return replace(result, reason="the lesions found in the two pictures do not overlap; give masks of your own")
    masks = np.array([border.mask(visit) & frame.in_view for visit in (0, 1)])
    seen = float(border.seen.mean())
    result = replace(result, frame=replace(frame, lesions=masks), border_seen_percent=100 * seen)
    if (reason := _out_of_view(border)) or not masks.any((1, 2)).all():
        return replace(result, reason=reason or CUT)
    factor = border.factor(border.radii, border.seen)
    doubt = _doubt(border, factor, zoom_doubt)
    if _says_nothing(factor, doubt):
        return replace(result, reason=UNSURE)
    whole = seen > 0.95
    longest = (longest_diameter(masks[0]), longest_diameter(masks[1])) if whole else None
    frame_mm = mm / zoom_at(frame.before_to_frame, np.zeros(2)) if mm else None
    values = _sizes(factor, doubt, longest, diameter(masks[0]), frame_mm)
    values |= _other_changes(replace(frame, lesions=masks))
    partly = "" if whole else f"measured on the {seen:.0%} of the border that both pictures show"
    return replace(result, reason="; ".join(filter(None, (result.reason, partly))), **values)


def _unregistered(result: Comparison, visits: tuple[Visit, Visit], scales: list[float]) -> Comparison:
    """With a scale for each picture, two whole lesions can be sized without being aligned."""
    if len(scales) < 2 or any(
        not v.lesion.any() or touches_frame(v.lesion) or (grow(v.lesion, 2) & ~v.in_view).any() for v in visits
    ):
        return replace(result, reason=NOT_REGISTERED)
    sizes = [diameter(visit.lesion) * mm for visit, mm in zip(visits, scales, strict=True)]
    longest = longest_diameter(visits[0].lesion) * scales[0], longest_diameter(visits[1].lesion) * scales[1]
    values = _sizes(
        sizes[1] / sizes[0],
        0.012 if visits[0].own_mask and visits[1].own_mask else 0.15,
        longest,
        sizes[0],
        1,
    )
    return replace(
        result,
        reason=f"{NOT_REGISTERED}; each was sized alone, by its scale",
        scale_from="given scales",
        **values,
    )


def _at_zoom(fit: Fit, centre: np.ndarray, zoom: float) -> np.ndarray:
    """The fitted transform, zoomed about the lesion until its zoom is the given one."""
    there = apply(fit.before_to_after, centre)
    return similarity(there, there, zoom / zoom_at(fit.before_to_after, centre)) @ fit.before_to_after


def _aligned(result: Comparison, visits: tuple[Visit, Visit], found: Registration, scales: list[float]) -> Comparison:
    before, after = visits
    fit = found.skin or found.whole
    assert fit is not None
    transform, doubt = fit.before_to_after, 2 * fit.zoom_error
    if len(scales) == 2:
        transform, result = (
            _at_zoom(fit, before.centre, scales[0] / scales[1]),
            replace(result, scale_from="given scales"),
        )
        conflict = zoom_at(transform, before.centre) / zoom_at(fit.before_to_after, before.centre) if found.skin else 1
        doubt = math.hypot(0.01, math.log(conflict))
        if abs(conflict - 1) > 0.05:
            result = replace(
                result,
                reason=f"the given scales differ from the skin's zoom by {abs(conflict - 1):.0%}; check them",
            )
    elif found.skin:
        result = replace(result, scale_from="skin")
    full = resizing(after.size, after.full_size) @ transform @ resizing(before.full_size, before.size)
    result = replace(result, registered=True, matched_patches=fit.confirmed, before_to_after=full)
    frame = SharedFrame.of(before, after, transform)
    if not (before.lesion.any() and after.lesion.any()):
        return replace(result, reason=NO_LESION, frame=frame)
    if not result.scale_from:
        return replace(result, reason=NO_SCALE, frame=frame)
    return _measured(
        replace(result, frame=frame),
        frame,
        before.own_mask and after.own_mask,
        doubt,
        scales[0] if scales else None,
    )


@one_blas_thread
def compare_visits(
    before: Visit, after: Visit, before_mm: float | None = None, after_mm: float | None = None
) -> Comparison:
    """`compare` for visits that are already prepared. Scales are per pixel of the full-size images."""
    visits = before, after
    scales = [
        mm * v.full_size[0] / v.size[0]
        for v, mm in zip(visits, (before_mm, after_mm), strict=True)
        if checked_scale(mm) and mm
    ]
    found = register(before, after)
    if not (found.whole or found.skin):
        return _unregistered(Comparison(), visits, scales)
    if after_mm and not before_mm and found.skin:  # carry the one scale back to the first visit
        scales = [scales[0] * zoom_at(found.skin.before_to_after, before.centre)]
    return _aligned(Comparison(), visits, found, scales)


def compare(
    before: Picture,
    after: Picture,
    mm_per_pixel: float | None = None,
    *,
    before_mm_per_pixel: float | None = None,
    after_mm_per_pixel: float | None = None,
    before_mask: Picture | None = None,
    after_mask: Picture | None = None,
) -> Comparison:
    """How a lesion changed between two photographs, each an RGB uint8 array or a file.

    The zoom between them comes from the surrounding skin, or from a scale for each. `mm_per_pixel` is the
    scale of `before` alone: it gives millimetres and never sets the zoom. Give both masks to have them
    measured as drawn; one alone only tells the kit where that lesion is.
    """
    after_mm = after_mm_per_pixel if before_mm_per_pixel or not mm_per_pixel else None
    before_mm = checked_scale(mm_per_pixel if before_mm_per_pixel is None else before_mm_per_pixel)
    result = compare_visits(Visit.of(before, before_mask), Visit.of(after, after_mask), before_mm, after_mm)
    if after_mm_per_pixel and not after_mm:
        unused = "the scale of after was not used: give the scale of before as before_mm_per_pixel to set the zoom"
        result = replace(result, reason="; ".join(filter(None, (result.reason, unused))))
    names = ["" if isinstance(picture, np.ndarray) else str(picture) for picture in (before, after)]
    return replace(result, before=names[0], after=names[1])
