"""`skinrepro.compare`: register two visits on their skin, and say what changed in size and in appearance."""

import math
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from skinrepro.change.evidence import Evidence, gather
from skinrepro.change.findings import finding_of
from skinrepro.change.frame import SharedFrame
from skinrepro.change.registration import register
from skinrepro.change.result import Comparison
from skinrepro.change.ruler import scale_by_ruler
from skinrepro.change.size import NO_LESION, SKIN_STRETCH, SizeChange, Zoom, says_nothing, size_change, size_columns
from skinrepro.change.visit import Visit, is_file
from skinrepro.imaging import scores
from skinrepro.imaging.decoding import Picture
from skinrepro.imaging.geometry import apply, diameter, resizing, similarity, warp, zoom_at
from skinrepro.imaging.masks import grow, touches_frame
from skinrepro.imaging.measurements import checked_scale, longest_diameter
from skinrepro.imaging.outline import UNFAMILIAR
from skinrepro.imaging.sizes import size_of
from skinrepro.support.parallel import one_blas_thread

ZOOM_ERRORS = 6  # the zoom's doubt, in standard errors of the fit: skin stretches in patches, not at random
SCALE_DOUBT = 0.01  # how well a user's scales give the zoom, at best
SCALE_CONFLICT = 0.05  # scales that differ from the skin's zoom by more get a warning
ALONE_DOUBT = 0.15  # how much two of the model's masks differ when each picture is segmented alone
POOR_CONFIDENCE = scores.THRESHOLD  # the JI of a poor mask; an unchanged outline may then not be the lesion's

POOR_OUTLINES = "growth can't be ruled out: the model may have outlined the wrong thing. Give masks"
NOT_REGISTERED = "the pictures could not be registered: they may show different lesions"
NO_SCALE = "growth can't be measured: too little skin matches to tell it from zoom. Give a scale for each image"
NOT_DERMOSCOPY = f"growth can't be measured: a picture is {UNFAMILIAR}, so its outline is no guide. Give masks"
UNUSED_SCALE = "the scale of after was not used: give the scale of before as before_mm_per_pixel to set the zoom"


def _is_whole(visit: Visit) -> bool:
    """Whether a visit shows all of a lesion."""
    meets_corner = (grow(visit.lesion, 2) & ~visit.in_view).any()
    return bool(visit.lesion.any()) and not touches_frame(visit.lesion) and not meets_corner


def _unregistered(before: Visit, after: Visit, before_mm: float | None, after_mm: float | None) -> Comparison:
    """With a scale for each picture, two whole lesions can be sized without being aligned. That is no finding."""
    result = Comparison(reason=NOT_REGISTERED)
    if before.is_unfamiliar or after.is_unfamiliar:
        return result.noting(NOT_DERMOSCOPY)
    if not (before_mm and after_mm and _is_whole(before) and _is_whole(after)):
        return result
    diameter_before_mm = diameter(before.lesion) * before_mm
    factor = diameter(after.lesion) * after_mm / diameter_before_mm
    doubt = SKIN_STRETCH if before.own_mask and after.own_mask else ALONE_DOUBT
    if says_nothing(math.log(factor), doubt):
        return result
    longest_mm = longest_diameter(before.lesion) * before_mm, longest_diameter(after.lesion) * after_mm
    columns = size_columns(factor, doubt, diameter_before_mm, longest_mm, unit_mm=1)
    return replace(result.noting("each was sized alone, by its scale"), scale_from="given scales", **columns)


def _at_zoom(transform: np.ndarray, centre: np.ndarray, zoom: float) -> np.ndarray:
    """A transform, zoomed about the lesion until its zoom is the given one."""
    there = apply(transform, centre)
    return similarity(there, there, zoom / zoom_at(transform, centre)) @ transform


def _in_own_orientation(result: Comparison, before: Visit, after: Visit, before_to_after: np.ndarray) -> Comparison:
    """Move a result's pictures from a window on the second visit to one on the first."""
    assert result.frame is not None
    frame = SharedFrame.of(before, after, before_to_after)
    old_to_new = frame.before_to_frame @ np.linalg.inv(result.frame.before_to_frame)
    size = size_of(frame.in_view)
    covered = warp(result.frame.in_view, old_to_new, size)
    lesions = [warp(lesion, old_to_new, size) for lesion in result.frame.lesions]
    frame = replace(frame, lesions=np.where(covered, lesions, frame.lesions))
    if result.change_map is None:
        return replace(result, frame=frame)
    # Nearest neighbours keep the map's peaks as they are.
    change_map = cv2.warpAffine(
        result.change_map, old_to_new[:2], size, flags=cv2.INTER_NEAREST, borderValue=(math.nan,)
    )
    return replace(result, frame=frame, change_map=change_map)


def _doubt_about_outlines(before: Visit, after: Visit, size: SizeChange) -> str:
    """Why the model's outlines are no basis for this size, if there is a reason."""
    if before.is_unfamiliar or after.is_unfamiliar:
        return NOT_DERMOSCOPY
    if size.change is None:
        return ""
    if abs(size.change) > size.doubt:  # one visit's outline can stand in for the other's only if nothing moved
        return "" if before.lesion.any() and after.lesion.any() else NO_LESION
    return POOR_OUTLINES if max(before.confidence, after.confidence) < POOR_CONFIDENCE else ""


def _assessed(result: Comparison, evidence: Evidence, size: SizeChange) -> Comparison:
    """A registered pair's result, with its size, its map and its finding."""
    finding = finding_of(evidence, size)
    lesions = evidence.frame.lesions.copy() if size.masks is None else size.masks
    if evidence.only_in is not None:  # what the model outlined in bare skin is no lesion
        lesions[1 - evidence.only_in] = False
    return replace(
        result.noting(size.reason, *finding.remarks),
        finding=finding.finding,
        changes=finding.changes,
        change_score=finding.score,
        border_seen_percent=None if size.seen is None else 100 * size.seen,
        frame=replace(evidence.frame, lesions=lesions),
        change_map=evidence.appearance.change_map if evidence.appearance else None,
        **size.columns,
    )


def _zoom_of(
    fit_doubt: float, on_skin: bool, fitted_zoom: float, before_mm: float | None, after_mm: float | None
) -> tuple[str, Zoom | None]:
    """What sets the zoom between the visits ("given scales", "skin" or nothing), and what is known of it."""
    if before_mm and after_mm and on_skin:
        return "given scales", Zoom(fit_doubt, math.log(fitted_zoom * after_mm / before_mm), before_mm)
    if before_mm and after_mm:
        return "given scales", Zoom(SCALE_DOUBT, mm_per_pixel=before_mm)
    if on_skin:  # one scale alone is carried to the first visit
        return "skin", Zoom(fit_doubt, mm_per_pixel=after_mm * fitted_zoom if after_mm else before_mm)
    return "", None


@one_blas_thread
def compare_visits(
    before: Visit, after: Visit, before_mm_per_pixel: float | None = None, after_mm_per_pixel: float | None = None
) -> Comparison:
    """`compare` for visits that are already prepared. The scales are those of the full-size photographs."""
    before_mm = before.at_working_size(before_mm_per_pixel)
    after_mm = after.at_working_size(after_mm_per_pixel)

    # The pictures are always read in one order, the darker first, so that swapping them can't alter the finding.
    swapped = after.image.mean() < before.image.mean()
    first, second = (after, before) if swapped else (before, after)
    found = register(first, second)
    fit = found.skin or found.close or found.whole
    if fit is None:
        return replace(_unregistered(before, after, before_mm, after_mm), visits=(before, after))

    first_to_second = fit.before_to_after
    if before_mm and after_mm and not found.skin:  # a fit to the lesion itself may have taken growth for zoom
        given_zoom = after_mm / before_mm if swapped else before_mm / after_mm
        first_to_second = _at_zoom(first_to_second, first.centre, given_zoom)
    evidence = gather(first, second, fit, first_to_second)
    before_to_after = first_to_second
    if swapped:
        evidence = evidence.swapped()
        before_to_after = np.linalg.inv(first_to_second)

    fitted_zoom = zoom_at(before_to_after, before.centre)
    fit_doubt = ZOOM_ERRORS * fit.zoom_error + found.zoom_doubt
    scale_from, zoom = _zoom_of(fit_doubt, bool(found.skin), fitted_zoom, before_mm, after_mm)
    at_full_size = resizing(after.size, after.full_size) @ before_to_after @ resizing(before.full_size, before.size)
    result = Comparison(
        registered=True,
        scale_from=scale_from,
        matched_patches=fit.confirmed,
        before_to_after=at_full_size,
        visits=(before, after),
    )
    if zoom and abs(zoom.correction) > SCALE_CONFLICT:
        conflict = abs(math.expm1(-zoom.correction))
        result = result.noting(f"the given scales differ from the skin's zoom by {conflict:.0%}; check them")
    if zoom:
        size = size_change(evidence, zoom)
    elif found.close:
        against_surround = size_change(evidence, Zoom(fit_doubt))
        size = SizeChange(NO_SCALE, against_surround=against_surround)
    else:
        size = SizeChange(NO_SCALE)
    objection = _doubt_about_outlines(before, after, size)
    if objection:
        size = SizeChange(objection)
    result = _assessed(result, evidence, size)
    return _in_own_orientation(result, before, after, before_to_after) if swapped else result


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
    ruler_tick_mm: float | None = None,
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
            One alone stays as drawn, and the pictures tell how far the other border lies from it.
        after_mask: The lesion in `after`.
        weights: A fine-tuned model to find the lesions, in place of the shipped one.
        ruler_tick_mm: The distance between the finest ticks of a ruler in the photographs. Each photograph
            without a given scale takes its scale from that ruler, if it is clear.

    Returns:
        The result. A pair that can't be registered or measured is no error: `reason` says why.
    """
    before_mm = checked_scale(mm_per_pixel if before_mm_per_pixel is None else before_mm_per_pixel)
    only_for_millimetres = mm_per_pixel is not None and before_mm_per_pixel is None
    after_mm = None if only_for_millimetres else after_mm_per_pixel

    remarks = [UNUSED_SCALE] if after_mm_per_pixel and only_for_millimetres else []
    if ruler_tick_mm is not None:
        before_mm, before_remark = scale_by_ruler(before, "before", ruler_tick_mm, before_mm)
        after_mm, after_remark = scale_by_ruler(after, "after", ruler_tick_mm, after_mm)
        remarks += [before_remark, after_remark]

    visits = Visit.of(before, before_mask, weights), Visit.of(after, after_mask, weights)
    result = compare_visits(*visits, before_mm, after_mm).noting(*remarks)
    return replace(result, before=str(before) if is_file(before) else "", after=str(after) if is_file(after) else "")
