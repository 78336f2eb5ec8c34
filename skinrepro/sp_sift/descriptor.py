"""SP-SIFT: SIFT's descriptor, from "just the pixels of the superpixel containing the feature point" (section II-B).

A shared Gaussian pyramid would smear outside pixels in. So each point gets a patch of its own, shrunk and blurred as
a weighted mean in which the pixels of other superpixels weigh nothing. From there on it is Lowe's descriptor (2004):
a 4×4 grid of cells, turned to the point's orientation, with a histogram of gradient directions in each.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numba import njit
from scipy import ndimage

GRID = 4  # cells along each side
BINS = 8  # directions in each cell
LENGTH = GRID * GRID * BINS
_CELL = 3.0  # a cell's width, in units of the point's scale, as in OpenCV
_RADIUS = _CELL * (GRID + 1) / 2 * 2**0.5  # reaches the corners of the turned grid, with half a cell to spare
_LARGEST_ENTRY = 0.2  # Lowe's cap, which keeps a few strong edges from ruling the descriptor
_PATCH_SCALE = 1.2  # a patch is shrunk as far as leaves the point a scale of this many pixels
_BLUR_PRESENT = 0.17  # the variance, in squared patch pixels, that the pixels' own width is taken to add
_LEAST_BLUR = 0.25  # as a variance too
_KERNEL_REACH = 2.5  # deviations

Box = tuple[int, int, int, int]  # left, top, right and bottom; the last two lie just outside


def describe(grey: np.ndarray, points: Sequence[cv2.KeyPoint], labels: np.ndarray | None = None) -> np.ndarray:
    """Describe each SIFT point from the pixels of its own superpixel.

    Args:
        grey: The image (H, W), uint8.
        points: N points from OpenCV's SIFT detector, which gives their place, scale and orientation.
        labels: Each pixel's superpixel (H, W), numbered from 0. Without them, this is plain SIFT.

    Returns:
        Descriptors (N, 128), float32 and of unit length. One that saw no gradient is all zeros.
    """
    labels = np.zeros(grey.shape, np.int32) if labels is None else labels.astype(np.int32, copy=False)
    rows = [(*point.pt, point.size / 2, np.radians(point.angle)) for point in points]  # x, y, scale, orientation
    histograms = _histograms(grey, labels, np.array(rows).reshape(-1, 4), _boxes(labels))
    capped = _unit_length(histograms).clip(0, _LARGEST_ENTRY)
    return _unit_length(capped)


def _unit_length(rows: np.ndarray) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-3)


def _boxes(labels: np.ndarray) -> np.ndarray:
    """Each superpixel's `Box`, as a row."""
    boxes = []
    for extent in ndimage.find_objects(labels + 1):
        if extent is None:  # no pixel has this number
            boxes.append((0, 0, 0, 0))
        else:
            rows, columns = extent
            boxes.append((columns.start, rows.start, columns.stop, rows.stop))
    return np.array(boxes)


@njit(cache=True, nogil=True)
def _histograms(grey: np.ndarray, labels: np.ndarray, points: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """The descriptors (N, 128) before they are normalised."""
    height, width = grey.shape
    histograms = np.empty((len(points), LENGTH), np.float32)
    for n in range(len(points)):
        x, y, scale, angle = points[n]
        label = labels[min(round(y), height - 1), min(round(x), width - 1)]

        # Only the part of the descriptor's window that the superpixel reaches into is needed.
        reach = _RADIUS * scale
        left = max(int(x - reach), boxes[label, 0])
        top = max(int(y - reach), boxes[label, 1])
        right = min(int(x + reach) + 2, boxes[label, 2])
        bottom = min(int(y + reach) + 2, boxes[label, 3])

        shrink = max(int(scale / _PATCH_SCALE), 1)
        blur = np.sqrt(max((scale / shrink) ** 2 - _BLUR_PRESENT, _LEAST_BLUR))
        patch, own = _patch(grey, labels, label, (left, top, right, bottom), shrink, blur)

        patch_x = (x - left + 0.5) / shrink + 0.5
        patch_y = (y - top + 0.5) / shrink + 0.5
        histograms[n] = _histogram(patch, own, patch_x, patch_y, _CELL * scale / shrink, angle)
    return histograms


@njit(cache=True, nogil=True, fastmath=True)
def _patch(
    grey: np.ndarray, labels: np.ndarray, label: int, box: Box, shrink: int, sigma: float
) -> tuple[np.ndarray, np.ndarray]:
    """One superpixel's part of a box, `shrink` times smaller and then blurred by `sigma` of its new pixels.

    Returns:
        The patch, with a rim of one pixel for taking gradients; and which of its pixels hold any of the superpixel.
    """
    left, top, right, bottom = box
    rim = int(_KERNEL_REACH * sigma) + 1
    inner_rows = (bottom - top - 1) // shrink + 1
    inner_columns = (right - left - 1) // shrink + 1
    rows = inner_rows + 2 * rim
    columns = inner_columns + 2 * rim

    # Plane 0 adds up the superpixel's grey levels and plane 1 counts its pixels. Blurred, their ratio is the mean.
    sums = np.zeros((2, rows, columns), np.float32)
    for y in range(top, bottom):
        row = (y - top) // shrink + rim
        for column in range(inner_columns):
            total = 0
            count = 0
            for x in range(left + column * shrink, min(left + (column + 1) * shrink, right)):
                inside = labels[y, x] == label
                total += inside * np.int64(grey[y, x])
                count += inside
            sums[0, row, column + rim] += total
            sums[1, row, column + rim] += count

    kernel = np.exp(-0.5 * (np.arange(-rim, rim + 1) / sigma) ** 2).astype(np.float32)
    blurred_across = _convolve(sums.ravel(), kernel, 1)
    blurred = _convolve(blurred_across, kernel, columns).reshape(sums.shape)

    kept = (slice(rim - 1, rows - rim + 1), slice(rim - 1, columns - rim + 1))
    patch = blurred[0][kept] / (blurred[1][kept] + np.float32(1e-9))
    own = sums[1][kept] > 0
    return patch, own


@njit(cache=True, nogil=True, fastmath=True)
def _convolve(flat: np.ndarray, kernel: np.ndarray, spacing: int) -> np.ndarray:
    """Convolve flattened planes with taps `spacing` apart: 1 runs along the rows, and a row's length down them."""
    result = np.zeros_like(flat)
    margin = len(kernel) // 2 * spacing
    target = result[margin : len(flat) - margin]
    for tap in range(len(kernel)):
        source = flat[tap * spacing :]
        weight = kernel[tap]
        for i in range(len(target)):
            target[i] += weight * source[i]
    return result


@njit(cache=True, nogil=True, fastmath=True)
def _histogram(patch: np.ndarray, own: np.ndarray, x: float, y: float, cell: float, angle: float) -> np.ndarray:
    """Lowe's 128 sums of gradients about (x, y), with cells `cell` pixels wide, turned by `angle` radians."""
    rows, columns = patch.shape
    bins = np.zeros((GRID + 2, GRID + 2, BINS), np.float32)  # a spare cell on each side takes what spills over
    cos = np.cos(angle) / cell
    sin = np.sin(angle) / cell

    # A gradient counts less the further out it is, by a Gaussian whose deviation is half the grid's width.
    twice_variance = GRID**2 / 2
    column_fade = np.exp(-(((np.arange(columns) - x) / cell) ** 2) / twice_variance)
    for row in range(1, rows - 1):
        row_fade = np.exp(-(((row - y) / cell) ** 2) / twice_variance)
        for column in range(1, columns - 1):
            # The pixel's place in the turned grid. Whole numbers are the middles of the cells in `bins`.
            across = (column - x) * cos + (row - y) * sin + GRID / 2 + 0.5
            down = (row - y) * cos - (column - x) * sin + GRID / 2 + 0.5
            if not (0 < across < GRID + 1 and 0 < down < GRID + 1 and own[row, column]):
                continue

            dx = patch[row, column + 1] - patch[row, column - 1]
            dy = patch[row - 1, column] - patch[row + 1, column]
            strength = np.sqrt(dx * dx + dy * dy) * column_fade[column] * row_fade
            direction = (_turns(dy, dx) + angle / (2 * np.pi) + 1) * BINS  # one more turn keeps it positive

            # Share the gradient among the two nearest rows, columns and directions, by how near each is.
            i, j, k = int(down), int(across), int(direction)
            for next_row in range(2):
                row_share = down - i if next_row else 1 - down + i
                for next_column in range(2):
                    column_share = across - j if next_column else 1 - across + j
                    share = strength * row_share * column_share
                    bins[i + next_row, j + next_column, k % BINS] += share * (1 - direction + k)
                    bins[i + next_row, j + next_column, (k + 1) % BINS] += share * (direction - k)
    return bins[1:-1, 1:-1].flatten()


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _turns(dy: float, dx: float) -> float:
    """A quick atan2, in turns from -0.5 to 0.5, right to about a fifth of a degree."""
    ratio = min(abs(dx), abs(dy)) / (max(abs(dx), abs(dy)) + 1e-12)
    turn = ratio * (0.125 + 0.04345 * (1 - ratio))  # a parabola close to atan within the first eighth of a turn
    turn = 0.25 - turn if abs(dy) > abs(dx) else turn
    turn = 0.5 - turn if dx < 0 else turn
    return -turn if dy < 0 else turn
