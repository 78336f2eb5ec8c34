"""SLIC's last step: make every superpixel one connected piece."""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def _root(parent: np.ndarray, run: int) -> int:
    while parent[run] != run:
        parent[run] = parent[parent[run]]
        run = parent[run]
    return run


@njit(cache=True, nogil=True)
def _runs(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each stretch of equal labels starts in the flat image, and each row's first stretch."""
    height, width = labels.shape
    starts, firsts, count = np.empty(labels.size + 2, np.int32), np.empty(height + 1, np.int32), 0
    for y in range(height):
        firsts[y], starts[count] = count, y * width
        count += 1
        for x in range(1, width):
            starts[count] = y * width + x
            count += labels[y, x] != labels[y, x - 1]
    firsts[height], starts[count] = count, labels.size
    return starts[: count + 1], firsts


@njit(cache=True, nogil=True)
def connect(labels: np.ndarray, min_size: int) -> np.ndarray:
    """Renumber from 0 so that each label is one 4-connected piece.

    A piece survives if it is its cluster's largest or has `min_size` pixels. The others join the piece to
    the left of, or above, their first pixel, as in the original SLIC.
    """
    width, flat = labels.shape[1], labels.ravel()
    starts, firsts = _runs(labels)
    parent, cluster = np.arange(len(starts) - 1), flat[starts[:-1]] + 1
    for y in range(1, len(labels)):
        above, run = firsts[y - 1], firsts[y]
        while run < firsts[y + 1]:
            if cluster[run] == cluster[above]:
                a, b = _root(parent, above), _root(parent, run)
                parent[max(a, b)] = min(a, b)
            lead = starts[above + 1] + width - starts[run + 1]
            above, run = above + (lead <= 0), run + (lead >= 0)
    sizes, largest = np.zeros(len(parent), np.int32), np.zeros(cluster.max() + 1, np.int32)
    for run in range(len(parent)):
        parent[run] = parent[parent[run]]  # parents come first, so this reaches the root
        sizes[parent[run]] += starts[run + 1] - starts[run]
        largest[cluster[run]] = max(largest[cluster[run]], sizes[parent[run]])
    result, count = np.empty(labels.size, np.int32), 0
    for run in range(len(parent)):
        start = starts[run]
        if parent[run] != run:
            number = result[starts[parent[run]]]
        elif start == 0 or sizes[run] >= min(min_size, largest[cluster[run]]):
            number, count = count, count + 1
        else:
            number = result[start - 1 if start % width else start - width]
        for pixel in range(np.uint64(start), np.uint64(starts[run + 1])):
            result[pixel] = number
    return result.reshape(labels.shape)
