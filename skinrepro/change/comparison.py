"""`skinrepro.compare`: register two visits on their skin, and measure what changed."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from skinrepro.change.frame import SharedFrame
from skinrepro.change.registration import Fit, register
from skinrepro.change.result import CHANGED, Comparison
from skinrepro.change.size import SKIN_STRETCH, size_columns, with_size
from skinrepro.change.visit import Visit, is_file
from skinrepro.imaging.decoding import Picture
from skinrepro.imaging.geometry import apply, diameter, resizing, similarity, zoom_at
from skinrepro.imaging.masks import grow, touches_frame
from skinrepro.imaging.measurements import checked_scale, longest_diameter
from skinrepro.support.parallel import one_blas_thread

SCALE_DOUBT = 0.01  # how well a user's scales give the zoom, at best
SCALE_CONFLICT = 0.05  # scales that differ from the skin's zoom by more get a warning
ALONE_DOUBT = 0.15  # how much two of the model's masks differ when each picture is segmented alone

NOT_REGISTERED = "the pictures could not be registered: they may show different lesions"
NO_LESION = "no lesion was found in one of the pictures"
NO_SCALE = "growth can't be measured: too little skin matches to tell it from zoom. Give a scale for each image"
UNUSED_SCALE = "the scale of after was not used: give the scale of before as before_mm_per_pixel to set the zoom"


def _is_whole(visit: Visit) -> bool:
    """Whether a visit shows all of a lesion."""
    meets_corner = (grow(visit.lesion, 2) & ~visit.in_view).any()
    return bool(visit.lesion.any()) and not touches_frame(visit.lesion) and not meets_corner


def _unregistered(before: Visit, after: Visit, before_mm: float | None, after_mm: float | None) -> Comparison:
    """With a scale for each picture, two whole lesions can be sized without being aligned."""
    result = Comparison(reason=NOT_REGISTERED)
    if not (before_mm and after_mm and _is_whole(before) and _is_whole(after)):
        return result
    diameter_before_mm = diameter(before.lesion) * before_mm
    factor = diameter(after.lesion) * after_mm / diameter_before_mm
    doubt = SKIN_STRETCH if before.own_mask and after.own_mask else ALONE_DOUBT
    longest_mm = longest_diameter(before.lesion) * before_mm, longest_diameter(after.lesion) * after_mm
    columns = size_columns(factor, doubt, diameter_before_mm, longest_mm, unit_mm=1)
    return replace(result.noting("each was sized alone, by its scale"), scale_from="given scales", **columns)


def _at_zoom(fit: Fit, centre: np.ndarray, zoom: float) -> np.ndarray:
    """The fitted transform, zoomed about the lesion until its zoom is the given one."""
    there = apply(fit.before_to_after, centre)
    return similarity(there, there, zoom / zoom_at(fit.before_to_after, centre)) @ fit.before_to_after


def _sized(before: Visit, after: Visit, before_mm: float | None, after_mm: float | None) -> Comparison:
    found = register(before, after)
    fit = found.skin or found.whole
    if fit is None:
        return _unregistered(before, after, before_mm, after_mm)

    result = Comparison(registered=True, matched_patches=fit.confirmed)
    before_to_after = fit.before_to_after
    fitted_zoom = zoom_at(before_to_after, before.centre)
    zoom_doubt = 2 * fit.zoom_error
    if before_mm and after_mm:
        result = replace(result, scale_from="given scales")
        before_to_after = _at_zoom(fit, before.centre, before_mm / after_mm)
        conflict = zoom_at(before_to_after, before.centre) / fitted_zoom if found.skin else 1
        zoom_doubt = math.hypot(SCALE_DOUBT, math.log(conflict))
        if abs(conflict - 1) > SCALE_CONFLICT:
            result = result.noting(
                f"the given scales differ from the skin's zoom by {abs(conflict - 1):.0%}; check them"
            )
    elif found.skin:
        result = replace(result, scale_from="skin")
        if after_mm:  # carry the one scale back to the first visit
            before_mm = after_mm * fitted_zoom

    at_full_size = resizing(after.size, after.full_size) @ before_to_after @ resizing(before.full_size, before.size)
    frame = SharedFrame.of(before, after, before_to_after)
    result = replace(result, before_to_after=at_full_size, frame=frame)
    if not (before.lesion.any() and after.lesion.any()):
        return replace(result, reason=NO_LESION)
    if not result.scale_from:
        return replace(result, reason=NO_SCALE)
    model = None if before.own_mask and after.own_mask else before.model
    return with_size(result, frame, model, zoom_doubt, before_mm)


@one_blas_thread
def compare_visits(
    before: Visit, after: Visit, before_mm_per_pixel: float | None = None, after_mm_per_pixel: float | None = None
) -> Comparison:
    """`compare` for visits that are already prepared. The scales are those of the full-size photographs."""
    before_mm = before.at_working_size(before_mm_per_pixel)
    after_mm = after.at_working_size(after_mm_per_pixel)
    result = replace(_sized(before, after, before_mm, after_mm), visits=(before, after))
    change, doubt = result.diameter_change_percent, result.diameter_uncertainty_percent
    if result.registered and change and doubt and abs(change) > doubt:
        words = "larger" if change > 0 else "smaller"
        return replace(result, finding=CHANGED, changes=words, change_score=abs(change) / doubt)
    return result


def compare(
    before: Picture,
    after: Picture,
    mm_per_pixel: float | None = None,
    *,
    before_mm_per_pixel: float | None = None,
    after_mm_per_pixel: float | None = None,
    before_mask: Picture | None = None,
    after_mask: Picture | None = None,
    weights: str | Path | None = None,
) -> Comparison:
    """How a lesion changed between two photographs.

    The zoom between them comes from the surrounding skin, or from a scale for each.

    Args:
        before: The first photograph: a file, an RGB uint8 array (H, W, 3) or a PIL image.
        after: The second, likewise.
        mm_per_pixel: The scale of `before`. It gives millimetres, and never sets the zoom.
        before_mm_per_pixel: The scale of `before`. With that of `after`, it sets the zoom.
        after_mm_per_pixel: The scale of `after`.
        before_mask: The lesion in `before`, at that photograph's size. Two masks are measured as drawn.
        after_mask: The lesion in `after`.
        weights: A fine-tuned model to find the lesions, in place of the shipped one.

    Returns:
        The result. A pair that can't be registered or measured is no error: `reason` says why.
    """
    before_mm = checked_scale(mm_per_pixel if before_mm_per_pixel is None else before_mm_per_pixel)
    only_for_millimetres = mm_per_pixel is not None and before_mm_per_pixel is None
    after_mm = None if only_for_millimetres else after_mm_per_pixel

    visits = Visit.of(before, before_mask, weights), Visit.of(after, after_mask, weights)
    result = compare_visits(*visits, before_mm, after_mm)
    if after_mm_per_pixel and only_for_millimetres:
        result = result.noting(UNUSED_SCALE)
    return replace(result, before=str(before) if is_file(before) else "", after=str(after) if is_file(after) else "")
