"""Size, shape and colour of a segmented lesion. They describe it; they do not diagnose it."""

import math

import cv2
import numpy as np

from skinrepro.imaging.masks import box_of, outlines
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.support.errors import UsageError

SHAPE = ("asymmetry", "border_irregularity", "colour_spread")
_SHAPE_PX = 128  # shapes are judged at this diameter, so the picture's resolution does not matter


def checked_scale(mm_per_pixel: float | None) -> float | None:
    if mm_per_pixel is not None and not 0 < mm_per_pixel < math.inf:
        raise UsageError(f"The scale is {mm_per_pixel} mm per pixel; expected a number above zero, such as 0.02.")
    return mm_per_pixel


def longest_diameter(mask: np.ndarray) -> float:
    if not mask.any():
        return 0.0
    hull = cv2.convexHull(np.concatenate(outlines(mask)))[:, 0]
    return float(np.linalg.norm(hull[:, None] - hull, axis=2).max()) + 1


def _asymmetry(mask: np.ndarray) -> float:
    """The share of the lesion that misses its mirror image, averaged over its two principal axes."""
    points = np.argwhere(mask)
    centre, missed = points.mean(0), []
    for axis in np.linalg.eigh(np.cov(points.T))[1].T:
        mirrored = (points - 2 * np.outer((points - centre) @ axis, axis)).round().astype(int)
        inside = mirrored[((mirrored >= 0) & (mirrored < mask.shape)).all(1)]
        missed.append(1 - mask[tuple(inside.T)].sum() / len(points))
    return float(np.mean(missed))


def _irregularity(mask: np.ndarray) -> float:
    """Perimeter² / (4π area) − 1, on a contour smoothed just enough to lose its pixel steps. 0 for a circle."""
    points = outlines(mask)[0][:, 0].astype(np.float32)
    smooth = np.mean([np.roll(points, shift, axis=0) for shift in range(-2, 3)], axis=0)
    return max(cv2.arcLength(smooth, True) ** 2 / (4 * np.pi * max(cv2.contourArea(smooth), 1)) - 1, 0)


def lab_colours(image: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """CIELAB (N, 3) of the image under the mask, which may be of another size."""
    inside = image[resize(mask, size_of(image))]
    return (
        cv2.cvtColor(inside[None].astype(np.float32) / 255, cv2.COLOR_RGB2Lab)[0] if len(inside) else np.zeros((1, 3))
    )


def shape_and_colour(image: np.ndarray, mask: np.ndarray) -> dict[str, float]:
    left, top, right, bottom = box_of(mask).astype(int)
    factor = _SHAPE_PX / np.sqrt((right - left) * (bottom - top))
    size = max(round((right - left) * factor), 2), max(round((bottom - top) * factor), 2)
    shape = np.pad(resize(mask[top:bottom, left:right], size), 2)
    if shape.sum() < 10:
        return dict.fromkeys(SHAPE, math.nan)
    spread = float(np.sqrt(lab_colours(image, mask).var(axis=0).sum()))
    return dict(zip(SHAPE, (_asymmetry(shape), _irregularity(shape), spread), strict=True))


def measure(image: np.ndarray, mask: np.ndarray, mm_per_pixel: float | None = None) -> dict[str, float]:
    """A mask's measurements, in its own pixels; in millimetres only with a scale. All are NaN for an empty mask."""
    area = int(np.count_nonzero(mask)) or math.nan
    row = {"area_px": area, "diameter_px": 2 * math.sqrt(area / math.pi)}
    row["longest_diameter_px"] = longest_diameter(mask) or math.nan
    if checked_scale(mm_per_pixel) and mm_per_pixel:
        row["area_mm2"] = area * mm_per_pixel**2
        row |= {f"{name}_mm": row[f"{name}_px"] * mm_per_pixel for name in ("diameter", "longest_diameter")}
    return row | (shape_and_colour(image, mask) if area > 0 else dict.fromkeys(SHAPE, math.nan))
