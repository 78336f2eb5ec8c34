"""Mean shift with a flat kernel, which groups skin superpixels into regions (Navarro, section III-A).

It works like scikit-learn's `MeanShift` with bin seeding, but is compiled. Labelling calls it in every round, where
that is the difference between milliseconds and seconds an image.
"""

import numpy as np
from numba import njit

_MOST_STEPS = 300  # as in scikit-learn
_AT_REST = 1e-3  # a smaller step, in bandwidths, ends the climb; as in scikit-learn


def mean_shift(points: np.ndarray) -> np.ndarray:
    """Group points by the peak of density, or mode, that is nearest to them.

    Args:
        points: (N, D), already divided by the bandwidth, so that the kernel's radius is 1.

    Returns:
        Each point's group (N,), numbered from 0 with no gaps.
    """
    modes, support = _climb(np.ascontiguousarray(points.T), _one_per_bin(points))
    strongest_first = np.argsort(-support, kind="stable")
    kept = strongest_first[_is_distinct(modes[strongest_first])]
    nearest = squared_distances(points, modes[np.sort(kept)]).argmin(axis=1)
    _, groups = np.unique(nearest, return_inverse=True)
    return groups


def squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The squared distance (N, M) from each row of `first` (N, D) to each row of `second` (M, D)."""
    first_squared = (first * first).sum(axis=1)
    second_squared = (second * second).sum(axis=1)
    return first_squared[:, None] - 2 * first @ second.T + second_squared


def _one_per_bin(points: np.ndarray) -> np.ndarray:
    """The first point in each occupied cell of a unit grid. The others would climb to much the same modes."""
    cells = np.round(points - points.min(axis=0)).astype(int)
    cell_numbers = np.ravel_multi_index(tuple(cells.T), cells.max(axis=0) + 1)
    _, firsts = np.unique(cell_numbers, return_index=True)
    return points[firsts]


@njit(cache=True, nogil=True, fastmath=True)
def _climb(axes: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Move each start to the mean of the points (D, N) within 1 of it until it rests; and count those points."""
    dimensions, point_count = axes.shape
    modes = starts.copy()
    support = np.zeros(len(starts))
    squared = np.empty(point_count)
    for n, mode in enumerate(modes):
        for _ in range(_MOST_STEPS):
            squared[:] = 0
            for d in range(dimensions):
                for i in range(point_count):
                    squared[i] += (axes[d, i] - mode[d]) ** 2
            support[n] = (squared <= 1).sum()

            moved = 0.0
            for d in range(dimensions):
                total = 0.0
                for i in range(point_count):
                    total += axes[d, i] * (squared[i] <= 1)
                mean = total / support[n]
                moved = max(moved, abs(mean - mode[d]))
                mode[d] = mean
            if moved < _AT_REST:
                break
    return modes, support


@njit(cache=True, nogil=True)
def _is_distinct(modes: np.ndarray) -> np.ndarray:
    """Which modes to keep: going down the rows, each that is more than 1 from all those kept before it."""
    kept = np.ones(len(modes), np.bool_)
    for n in range(len(modes)):
        for earlier in range(n):
            squared = 0.0
            for d in range(modes.shape[1]):
                squared += (modes[earlier, d] - modes[n, d]) ** 2
            if kept[earlier] and squared <= 1:
                kept[n] = False
                break
    return kept
