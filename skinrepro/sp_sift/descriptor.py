"""SP-SIFT: SIFT's descriptor, computed from the pixels of one superpixel only (Navarro, section II-B).

A shared Gaussian pyramid would smear outside pixels in. So each point gets a patch of its own, shrunk and
blurred as a weighted mean in which pixels of other superpixels weigh nothing.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numba import njit
from scipy import ndimage

GRID, BINS = 4, 8  # 4×4 cells of 8 directions
_CELL = 3.0  # a cell's width, in units of the point's scale
_RADIUS = _CELL * (GRID + 1) / 2 * 2**0.5


@njit(cache=True, nogil=True, fastmath=True)
def _blur_rows(planes: np.ndarray, kernel: np.ndarray, step: int) -> np.ndarray:
    """Convolve a flat array with taps `step` apart."""
    result, half = np.zeros_like(planes), len(kernel) // 2 * step
    target = result[half : len(planes) - half]
    for tap in range(len(kernel)):
        source, weight = planes[tap * step :], kernel[tap]
        for i in range(len(target)):
            target[i] += weight * source[i]
    return result


@njit(cache=True, nogil=True, fastmath=True)
def _patch(
    grey: np.ndarray, labels: np.ndarray, label: int, box: tuple[int, int, int, int], step: int, sigma: float
) -> tuple[np.ndarray, np.ndarray]:
    """The box, `step` times smaller and blurred, with a rim of one cell; and which cells are the superpixel's."""
    left, top, right, bottom = box
    rim = int(2.5 * sigma) + 1
    rows, columns = (bottom - top - 1) // step + 1 + 2 * rim, (right - left - 1) // step + 1 + 2 * rim
    sums = np.zeros((2, rows, columns), np.float32)
    for y in range(top, bottom):
        row = (y - top) // step + rim
        for column in range(columns - 2 * rim):
            total, count = 0, 0
            for x in range(left + column * step, min(left + (column + 1) * step, right)):
                inside = labels[y, x] == label
                total += inside * np.int64(grey[y, x])
                count += inside
            sums[0, row, column + rim] += total
            sums[1, row, column + rim] += count
    kernel = np.exp(-0.5 * (np.arange(-rim, rim + 1) / sigma) ** 2).astype(np.float32)
    blurred = _blur_rows(_blur_rows(sums.ravel(), kernel, 1), kernel, columns).reshape(sums.shape)
    kept = slice(rim - 1, rows - rim + 1), slice(rim - 1, columns - rim + 1)
    return blurred[0][kept] / (blurred[1][kept] + np.float32(1e-9)), sums[1][kept] > 0


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _direction(dy: float, dx: float) -> float:
    """atan2 in turns from -0.5 to 0.5, to a fifth of a degree."""
    ratio = min(abs(dx), abs(dy)) / (max(abs(dx), abs(dy)) + 1e-12)
    turn = ratio * (0.125 + 0.04345 * (1 - ratio))
    turn = 0.25 - turn if abs(dy) > abs(dx) else turn
    turn = 0.5 - turn if dx < 0 else turn
    return -turn if dy < 0 else turn


@njit(cache=True, nogil=True, fastmath=True)
def _histogram(patch: np.ndarray, own: np.ndarray, x: float, y: float, cell: float, angle: float) -> np.ndarray:
    """Lowe's descriptor about (x, y): Gaussian-weighted gradients, shared trilinearly among the bins."""
    bins = np.zeros((GRID + 2, GRID + 2, BINS), np.float32)
    cos, sin = np.cos(angle) / cell, np.sin(angle) / cell
    fade = np.exp(-(((np.arange(patch.shape[1]) - x) / cell) ** 2) / (GRID**2 / 2))
    for row in range(1, patch.shape[0] - 1):
        row_fade = np.exp(-(((row - y) / cell) ** 2) / (GRID**2 / 2))
        for column in range(1, patch.shape[1] - 1):
            u = (column - x) * cos + (row - y) * sin + GRID / 2 + 0.5
            v = (row - y) * cos - (column - x) * sin + GRID / 2 + 0.5
            if not (0 < u < GRID + 1 and 0 < v < GRID + 1 and own[row, column]):
                continue
            dx, dy = (
                patch[row, column + 1] - patch[row, column - 1],
                patch[row - 1, column] - patch[row + 1, column],
            )
            strength = np.sqrt(dx * dx + dy * dy) * fade[column] * row_fade
            w = (_direction(dy, dx) + angle / (2 * np.pi) + 1) * BINS
            i, j, k = int(v), int(u), int(w)
            for di in range(2):
                for dj in range(2):
                    share = strength * (v - i if di else 1 - v + i) * (u - j if dj else 1 - u + j)
                    bins[i + di, j + dj, k % BINS] += share * (1 - w + k)
                    bins[i + di, j + dj, (k + 1) % BINS] += share * (w - k)
    return bins[1:-1, 1:-1].flatten()


@njit(cache=True, nogil=True)
def _describe(grey: np.ndarray, labels: np.ndarray, points: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    descriptors = np.empty((len(points), GRID * GRID * BINS), np.float32)
    for n in range(len(points)):
        x, y, sigma, angle = points[n]
        label = labels[min(round(y), grey.shape[0] - 1), min(round(x), grey.shape[1] - 1)]
        step, reach = max(int(sigma / 1.2), 1), _RADIUS * sigma
        left, top = max(int(x - reach), boxes[label, 0]), max(int(y - reach), boxes[label, 1])
        box = left, top, min(int(x + reach) + 2, boxes[label, 2]), min(int(y + reach) + 2, boxes[label, 3])
        patch, own = _patch(grey, labels, label, box, step, np.sqrt(max((sigma / step) ** 2 - 0.17, 0.25)))
        centre = (x - left + 0.5) / step + 0.5, (y - top + 0.5) / step + 0.5
        descriptors[n] = _histogram(patch, own, centre[0], centre[1], _CELL * sigma / step, angle)
    return descriptors


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-3)


def describe(grey: np.ndarray, points: Sequence[cv2.KeyPoint], labels: np.ndarray | None = None) -> np.ndarray:
    """Unit descriptors (N, 128) of OpenCV's SIFT points, each from its own superpixel. Without `labels`: SIFT."""
    labels = np.zeros(grey.shape, np.int32) if labels is None else labels.astype(np.int32, copy=False)
    extents = [place or (slice(0, 0),) * 2 for place in ndimage.find_objects(labels + 1)]
    boxes = np.array([[xs.start, ys.start, xs.stop, ys.stop] for ys, xs in extents])
    rows = np.array([[*p.pt, p.size / 2, np.radians(p.angle)] for p in points]).reshape(-1, 4)
    return _unit(_unit(_describe(grey, labels, rows, boxes)).clip(0, 0.2))
