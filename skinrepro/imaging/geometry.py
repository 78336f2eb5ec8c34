"""Plane transforms as 3×3 matrices that act on points (x, y). A transform's name gives its direction."""

import math

import cv2
import numpy as np

from skinrepro.imaging.sizes import Size, size_of

_ALIASING_ZOOM = 0.8  # a picture that shrinks more is blurred first
_WIDEST_BLUR_PX = 20


def apply(transform: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Where a transform takes points (..., 2)."""
    moved = points @ transform[:, :2].T + transform[:, 2]
    return moved[..., :2] / moved[..., 2:]


def lifted(affine: np.ndarray) -> np.ndarray:
    """OpenCV's 2×3 affine matrix as 3×3."""
    return np.vstack([affine, [0, 0, 1]])


def similarity(source: np.ndarray, target: np.ndarray, zoom: float = 1.0, degrees: float = 0.0) -> np.ndarray:
    """Zoom and turn about `source`, and move it to `target`."""
    centre = float(source[0]), float(source[1])
    transform = lifted(cv2.getRotationMatrix2D(centre, degrees, zoom))
    transform[:2, 2] += np.subtract(target, source)
    return transform


def resizing(source: Size, target: Size) -> np.ndarray:
    """Where `resize` takes each point."""
    factors = np.divide(target, source)
    shift = (factors - 1) / 2  # pixels' edges are scaled, and points are pixels' centres
    return lifted(np.column_stack([np.diag(factors), shift]))


def zoom_at(transform: np.ndarray, point: np.ndarray) -> float:
    """The square root of the factor by which areas grow at a point."""
    depth = transform[2] @ [*point, 1]
    area_factor = abs(np.linalg.det(transform) / depth**3)
    return float(np.sqrt(area_factor))


def warp(pixels: np.ndarray, transform: np.ndarray, size: Size, repeat_edge: bool = False) -> np.ndarray:
    """Move an image, a float map or a bool mask.

    Args:
        pixels: What to move.
        transform: 3×3, from points of `pixels` to points of the result.
        size: The result's size.
        repeat_edge: Fill what has no source with the nearest edge pixel, not with zero.
    """
    if pixels.dtype == bool:
        return warp(pixels.astype(np.uint8) * 255, transform, size, repeat_edge) > 127
    middle = np.array(size_of(pixels)) / 2
    zoom = zoom_at(transform, middle)
    if zoom < _ALIASING_ZOOM:
        sigma_px = min(0.5 * np.sqrt(1 / zoom**2 - 1), _WIDEST_BLUR_PX)
        pixels = cv2.GaussianBlur(pixels, (0, 0), sigma_px)
    border = cv2.BORDER_REPLICATE if repeat_edge else cv2.BORDER_CONSTANT
    return cv2.warpPerspective(pixels, transform, size, borderMode=border)


def centroid(mask: np.ndarray) -> np.ndarray:
    """The centre of a mask or weight map; the frame's centre if it is empty."""
    moments = cv2.moments(mask.astype(np.float32))
    if moments["m00"] == 0:
        return (np.array(mask.shape[::-1]) - 1) / 2
    return np.array([moments["m10"], moments["m01"]]) / moments["m00"]


def diameter_of_area(area: float) -> float:
    """The diameter of the circle with this area."""
    return 2 * math.sqrt(area / math.pi)


def diameter(mask: np.ndarray) -> float:
    """The diameter of the circle of equal area, in pixels."""
    return diameter_of_area(int(np.count_nonzero(mask)))


def values_at(mask: np.ndarray, points: np.ndarray) -> np.ndarray:
    """A mask's values at points (x, y), each taken to the nearest pixel of the frame."""
    last = np.array(size_of(mask)) - 1
    x, y = np.clip(points.round().astype(int), 0, last).T
    return mask[y, x]
