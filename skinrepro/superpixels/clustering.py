"""SLIC from any seeds (Navarro, section II-A, after Achanta et al., 2012).

SLIC is k-means on the pixels' (x, y, L, a, b), in which a centre competes only for the pixels near it. Its unit of
length is the grid step: the side of a square with a superpixel's mean area.
"""

from functools import partial
from itertools import pairwise

import cv2
import numpy as np
from numba import njit

from skinrepro.imaging.decoding import as_image
from skinrepro.imaging.sizes import Size, size_of
from skinrepro.superpixels.assignment import (
    COUNT,
    TILE,
    UNREACHED,
    Band,
    L,
    X,
    Y,
    cut_into_tiles,
    draw_labels,
    reassign,
)
from skinrepro.superpixels.connectivity import connect
from skinrepro.support.errors import InputError
from skinrepro.support.parallel import at_once, spare_threads

_SAMPLES_PER_STEP = 12.5  # centres are found from a regular sample with at least so many pixels to a grid step
_PIXELS_PER_THREAD = 150_000  # with fewer, waking a thread costs more than it saves
_SMALLEST_PIECE = 0.25  # of a superpixel's mean area, as in Achanta's SLIC; smaller strays join a neighbour


def slic(
    image: np.ndarray,
    n_segments: int = 1000,
    seeds: np.ndarray | None = None,
    compactness: float = 5.0,
    max_iterations: int = 10,
    tolerance: float = 0.01,
) -> np.ndarray:
    """Divide an image into connected superpixels (section II-A).

    Args:
        image: RGB uint8 (H, W, 3).
        n_segments: About how many to make, from a regular grid. Ignored if there are `seeds`.
        seeds: Starting centres (N, 2) as (x, y). Superpixels are small where these are dense.
        compactness: The CIELAB distance that counts as much as one grid step. Higher gives rounder shapes.
            SLIC's usual value is 10; skin's soft borders are followed better with less.
        max_iterations: The most rounds of assigning pixels and moving centres.
        tolerance: Stop once centres move less than this share of a grid step, on average.

    Returns:
        Each pixel's superpixel (H, W), as int32 numbered from 0 with no gaps.

    Example:
        >>> plain = np.full((64, 64, 3), 128, np.uint8)
        >>> np.unique(slic(plain, n_segments=4)).tolist()
        [0, 1, 2, 3]
    """
    image = as_image(image)
    if n_segments < 1 or compactness <= 0 or max_iterations < 1:
        raise InputError(
            f"Got n_segments={n_segments}, compactness={compactness} and max_iterations={max_iterations}; "
            "all three must be positive."
        )
    size = size_of(image)
    width, height = size
    points = grid_seeds(size, n_segments) if seeds is None else _checked(seeds, size)
    step = float(np.sqrt(width * height / len(points)))
    reach = np.full(len(points), step) if seeds is None else _reach(points, size, step)
    space_weight = (compactness / step) ** 2
    threads = max(min(spare_threads(), width * height // _PIXELS_PER_THREAD), 1)

    lab = cv2.cvtColor(image, cv2.COLOR_RGB2Lab)
    centres = _lowest_gradient_centres(lab, points)

    # A large superpixel's mean is known well enough from a sample of its pixels, so only the last round sees them all.
    stride = max(min(int(step / _SAMPLES_PER_STEP), min(size) // TILE), 1)
    centres[:, :2] /= stride
    _move_centres(
        _sampled(lab, stride),
        centres,
        reach=reach / stride,
        space_weight=space_weight * stride**2,
        rounds=max_iterations - 1,
        tolerance_px=tolerance * step / stride,
        threads=threads,
    )
    centres[:, :2] *= stride

    labels = _nearest_centres(lab, centres, reach, space_weight, threads)
    return connect(labels, min_size=int(_SMALLEST_PIECE * step * step))


def grid_seeds(size: Size, count: int) -> np.ndarray:
    """Plain SLIC's seeds: about `count` evenly spaced points (N, 2), in an image of `size` (width, height)."""
    width, height = size
    step = np.sqrt(width * height / count)
    xs, ys = np.meshgrid(_cell_middles(width, step), _cell_middles(height, step))
    return np.column_stack([xs.ravel(), ys.ravel()])


def _cell_middles(side: int, step: float) -> np.ndarray:
    cells = min(max(round(side / step), 1), side)
    return (np.arange(cells) + 0.5) * side / cells - 0.5


def _checked(seeds: np.ndarray, size: Size) -> np.ndarray:
    points = np.array(seeds, float)
    if points.ndim != 2 or points.shape[1] != 2 or not len(points):
        raise InputError(f"Got seeds of shape {points.shape}; expected one or more rows of (x, y).")
    if not np.all((points >= -0.5) & (points <= size)):
        raise InputError(f"Some seeds lie outside the {size[0]}×{size[1]} image. Seeds are (x, y), not (row, column).")
    return points


def _reach(seeds: np.ndarray, size: Size, step: float) -> np.ndarray:
    """Half the side of each uneven seed's search window, in pixels.

    On a grid, SLIC searches twice as far as the edge of a seed's own cell. Here a seed's cell is the part of the
    image that is nearest to it, which is measured with probes half a step apart.
    """
    from scipy.spatial import KDTree

    probes = grid_seeds(size, 4 * len(seeds))
    distance, nearest_seed = KDTree(seeds).query(probes, p=np.inf)
    between_probes = step / 4
    reach = np.full(len(seeds), step / 2)
    np.maximum.at(reach, nearest_seed, 2 * distance + between_probes)
    return reach


@njit(cache=True, nogil=True)
def _lowest_gradient_centres(lab: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """Centres (N, 5): each seed, moved to "the lowest gradient position in a 3×3 neighborhood"."""
    height, width = lab.shape[:2]
    centres = np.empty((len(seeds), 5), np.float32)
    for k in range(len(seeds)):
        lowest = np.inf
        for dy in (0, -1, 1):  # 0 comes first, so that a tie leaves the seed where it is
            for dx in (0, -1, 1):
                x = min(max(round(seeds[k, X]) + dx, 1), width - 2)
                y = min(max(round(seeds[k, Y]) + dy, 1), height - 2)
                gradient = 0.0
                for channel in range(3):
                    gradient += (float(lab[y, x + 1, channel]) - float(lab[y, x - 1, channel])) ** 2
                    gradient += (float(lab[y + 1, x, channel]) - float(lab[y - 1, x, channel])) ** 2
                if gradient < lowest:
                    lowest = gradient
                    centres[k, X] = x
                    centres[k, Y] = y
                    for channel in range(3):
                        centres[k, L + channel] = lab[y, x, channel]
    return centres


def _sampled(lab: np.ndarray, stride: int) -> np.ndarray:
    if stride == 1:
        return lab
    return cv2.resize(lab, None, fx=1 / stride, fy=1 / stride, interpolation=cv2.INTER_NEAREST)


def _bands(rows: int, count: int) -> list[Band]:
    return list(pairwise(rows * n // count for n in range(count + 1)))


def _move_centres(
    lab: np.ndarray,
    centres: np.ndarray,
    reach: np.ndarray,
    space_weight: float,
    rounds: int,
    tolerance_px: float,
    threads: int,
) -> None:
    """Assign pixels and move `centres`, in place, "until error convergence is reached"."""
    tiles = cut_into_tiles(lab)
    rows, columns, _, cells = tiles.shape
    owners = np.full((rows, columns, cells), UNREACHED, np.int32)
    bands = _bands(rows, threads)
    sums = np.zeros((threads, len(centres) + 1, COUNT + 1), np.int64)  # whole numbers, so the bands add up exactly

    def reassign_band(thread: int) -> None:
        reassign(tiles, centres, reach, space_weight, bands[thread], owners, sums[thread])

    for _ in range(rounds):
        at_once(reassign_band, range(threads))
        moved_px = _recentre(centres, sums.sum(axis=0))
        if moved_px < tolerance_px:
            break


@njit(cache=True, nogil=True)
def _recentre(centres: np.ndarray, sums: np.ndarray) -> float:
    """Move each centre to the mean of its pixels, and return the mean distance moved."""
    moved = 0.0
    for k in range(len(centres)):
        if sums[k, COUNT] == 0:
            continue
        old_x, old_y = centres[k, X], centres[k, Y]
        for column in range(COUNT):
            centres[k, column] = sums[k, column] / sums[k, COUNT]
        moved += np.hypot(centres[k, X] - old_x, centres[k, Y] - old_y)
    return moved / len(centres)


def _nearest_centres(
    lab: np.ndarray, centres: np.ndarray, reach: np.ndarray, space_weight: float, threads: int
) -> np.ndarray:
    """Each pixel's nearest centre (H, W)."""
    tiles = cut_into_tiles(lab)
    rows, columns = tiles.shape[:2]
    labels = np.empty((rows * TILE, columns * TILE), np.int32)
    at_once(partial(draw_labels, tiles, centres, reach, space_weight, labels), _bands(rows, threads))
    height, width = lab.shape[:2]
    return np.ascontiguousarray(labels[:height, :width])
