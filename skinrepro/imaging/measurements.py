"""Size, shape and colour of a segmented lesion. They describe it; they do not diagnose it."""

import math

import cv2
import numpy as np

from skinrepro.imaging.geometry import diameter_of_area
from skinrepro.imaging.masks import box_of, outlines
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.support.errors import UsageError

SIZES_PX = ("area_px", "diameter_px", "longest_diameter_px")
SIZES_MM = ("area_mm2", "diameter_mm", "longest_diameter_mm")
TIGHT_SIZES = ("tight_area_px", "tight_diameter_px", "tight_area_mm2", "tight_diameter_mm")
SHAPE = ("asymmetry", "border_irregularity", "colour_spread")
_SHAPE_PX = 128  # shapes are judged at this diameter, so the picture's resolution does not matter
_FEWEST_PIXELS = 10  # a thinner shape has no axes to speak of


def checked_scale(mm_per_pixel: float | None) -> float | None:
    """The scale as it came, if it is None or a positive number."""
    if mm_per_pixel is not None and not 0 < mm_per_pixel < math.inf:
        raise UsageError(f"The scale is {mm_per_pixel} mm per pixel; expected a number above zero, such as 0.02.")
    return mm_per_pixel


def longest_diameter(mask: np.ndarray) -> float:
    """The largest distance across a mask, in pixels; 0 for an empty one."""
    if not mask.any():
        return 0.0
    hull = cv2.convexHull(np.concatenate(outlines(mask)))[:, 0]
    distances = np.linalg.norm(hull[:, None] - hull, axis=2)
    return float(distances.max()) + 1  # the points are pixels' centres, and each end adds half a pixel


def _asymmetry(mask: np.ndarray) -> float:
    """The share of the lesion that misses its mirror image, averaged over its two principal axes."""
    points = np.argwhere(mask)
    offsets = points - points.mean(axis=0)
    _, axes = np.linalg.eigh(np.cov(points.T))
    missed = []
    for axis in axes.T:
        mirrored = (points - 2 * np.outer(offsets @ axis, axis)).round().astype(int)
        in_frame = ((mirrored >= 0) & (mirrored < mask.shape)).all(axis=1)
        rows, columns = mirrored[in_frame].T
        missed.append(1 - mask[rows, columns].sum() / len(points))
    return float(np.mean(missed))


def _irregularity(mask: np.ndarray) -> float:
    """Perimeter² / (4π area) − 1, on a contour smoothed just enough to lose its pixel steps. 0 for a circle."""
    points = outlines(mask)[0][:, 0].astype(np.float32)
    neighbours = [np.roll(points, shift, axis=0) for shift in range(-2, 3)]
    smooth = np.mean(neighbours, axis=0)
    perimeter = cv2.arcLength(smooth, closed=True)
    area = max(cv2.contourArea(smooth), 1)
    return max(perimeter**2 / (4 * np.pi * area) - 1, 0)


def lab_colours(image: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """CIELAB (N, 3) of the image under the mask, which may be of another size. One black pixel if there is none."""
    inside = image[resize(mask, size_of(image))]
    if len(inside) == 0:
        return np.zeros((1, 3))
    return cv2.cvtColor(inside[None].astype(np.float32) / 255, cv2.COLOR_RGB2Lab)[0]


def _at_standard_size(mask: np.ndarray) -> np.ndarray:
    """The lesion cut out and resized to about `_SHAPE_PX`, with an empty rim."""
    left, top, right, bottom = box_of(mask).astype(int)
    width, height = right - left, bottom - top
    factor = _SHAPE_PX / np.sqrt(width * height)
    size = max(round(width * factor), 2), max(round(height * factor), 2)
    return np.pad(resize(mask[top:bottom, left:right], size), 2)


def shape_and_colour(image: np.ndarray, mask: np.ndarray) -> dict[str, float]:
    """The three values of `SHAPE` for a mask that is not empty. The colour spread is in CIELAB units."""
    shape = _at_standard_size(mask)
    if shape.sum() < _FEWEST_PIXELS:
        return dict.fromkeys(SHAPE, math.nan)
    colour_variance = lab_colours(image, mask).var(axis=0).sum()
    return {
        "asymmetry": _asymmetry(shape),
        "border_irregularity": _irregularity(shape),
        "colour_spread": float(np.sqrt(colour_variance)),
    }


def measure(image: np.ndarray, mask: np.ndarray, mm_per_pixel: float | None = None) -> dict[str, float]:
    """A lesion's measurements by name. All are NaN for an empty mask.

    Args:
        image: RGB uint8 of any size. Only the colour is read from it.
        mask: bool (H, W). Sizes are in its pixels, and the diameter is that of the circle of equal area.
        mm_per_pixel: The mask's scale. Without it there are no millimetres.
    """
    checked_scale(mm_per_pixel)
    if not mask.any():
        names = (*SIZES_PX, *(SIZES_MM if mm_per_pixel else ()), *SHAPE)
        return dict.fromkeys(names, math.nan)

    area = int(np.count_nonzero(mask))
    diameter = diameter_of_area(area)
    longest = longest_diameter(mask)
    sizes = {"area_px": area, "diameter_px": diameter, "longest_diameter_px": longest}
    if mm_per_pixel:
        sizes["area_mm2"] = area * mm_per_pixel**2
        sizes["diameter_mm"] = diameter * mm_per_pixel
        sizes["longest_diameter_mm"] = longest * mm_per_pixel
    return sizes | shape_and_colour(image, mask)


def tight_sizes(area_px: int, mm_per_pixel: float | None = None) -> dict[str, float]:
    """The `TIGHT_SIZES` of a tight outline with this area, or NaN if that is 0. Millimetres need a scale."""
    area = area_px or math.nan
    diameter = diameter_of_area(area)
    sizes = {"tight_area_px": area, "tight_diameter_px": diameter}
    if mm_per_pixel:
        sizes["tight_area_mm2"] = area * mm_per_pixel**2
        sizes["tight_diameter_mm"] = diameter * mm_per_pixel
    return sizes
