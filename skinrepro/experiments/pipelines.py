"""The ways to register and measure a pair that the change experiments compare. A new one is one entry."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from skinrepro.change.comparison import Comparison, compare_visits
from skinrepro.change.visit import Visit
from skinrepro.imaging.geometry import diameter, zoom_at
from skinrepro.sp_sift.evolution import evolution

Row = dict[str, Any]
Scales = tuple[float | None, float | None]  # millimetres per pixel of each full-size photograph, where known
NO_SCALES: Scales = (None, None)


@dataclass(frozen=True)
class Pipeline:
    """A way to tell how much a lesion grew.

    Attributes:
        name: What the result tables call it.
        measure: A function of two visits and their scales. Its row has `registered`, `matches`, `percent` (the
            change in diameter), `change_mm` and `zoom` (between the full-size photographs), and may have more. What
            it did not measure is None or NaN.
    """

    name: str
    measure: Callable[[Visit, Visit, Scales], Row]


def _zoom(transform: np.ndarray | None, lesion_centre: np.ndarray) -> float:
    return float("nan") if transform is None else zoom_at(transform, lesion_centre)


def _likeness(result: Comparison) -> float:
    """How well the aligned visits' coarse detail correlates in the red channel, which registration hardly uses."""
    if result.frame is None:
        return float("nan")
    details = []
    for image in result.frame.images:
        red = image[..., 0].astype(np.float32)
        detail = cv2.GaussianBlur(red, (0, 0), 4) - cv2.GaussianBlur(red, (0, 0), 12)
        details.append(detail[result.frame.in_view])
    return float(np.corrcoef(details)[0, 1])


def by_compare(before: Visit, after: Visit, scales: Scales = NO_SCALES) -> Row:
    """The kit's own `compare`."""
    result = compare_visits(before, after, *scales)
    return {
        "registered": result.registered,
        "matches": result.matched_patches,
        "percent": result.diameter_change_percent,
        "uncertainty": result.diameter_uncertainty_percent,
        "change_mm": result.diameter_change_mm,
        "zoom": _zoom(result.transform, before.centre * before.full_size[0] / before.size[0]),
        "finding": result.finding,
        "changes": result.changes,
        "score": result.change_score,
        "reason": result.reason,
        "likeness": _likeness(result),
    }


def as_published(before: Visit, after: Visit, scales: Scales = NO_SCALES) -> Row:
    """Navarro's pipeline (section III-B). It takes only the visits' images, and finds its own masks."""
    result = evolution(before.image, after.image)
    mm_per_pixel = before.at_working_size(scales[0]) or float("nan")
    full_size_ratio = (after.full_size[0] / after.size[0]) / (before.full_size[0] / before.size[0])
    return {
        "registered": result.aligned_mask is not None,
        "matches": len(result.alignment.matches),
        "percent": 100 * result.change_px / max(diameter(result.before_mask), 1),
        "change_mm": result.change_px * mm_per_pixel,
        "zoom": _zoom(result.alignment.before_to_after, before.centre) * full_size_ratio,
    }


PIPELINES = [Pipeline("compare", by_compare), Pipeline("as published", as_published)]


def rows_of_pipelines(labels: Row, before: Visit, after: Visit, scales: Scales = NO_SCALES) -> list[Row]:
    """One row for each pipeline on this pair, with the labels in front."""
    return [labels | {"pipeline": entry.name} | entry.measure(before, after, scales) for entry in PIPELINES]
