"""SLIC's last step: make every superpixel one connected piece."""

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

_STROKE = 32


@njit(cache=True, nogil=True)
def _root(parent: np.ndarray, run: int) -> int:
    while parent[run] != run:
        parent[run] = parent[parent[run]]
        run = parent[run]
    return run


@njit(cache=True, nogil=True)
def _runs(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where each stretch of equal labels starts in the flat image, each row's first stretch, and their labels."""
    height, width = labels.shape
    starts, firsts, count = np.empty(labels.size + 2, np.int32), np.empty(height + 1, np.int32), 0
    for y in range(height):
        firsts[y], starts[count] = count, y * width
        count += 1
        for left in range(1, width, 64):
            here, before, changes = labels[y, left : left + 64], labels[y, left - 1 :], np.uint64(0)
            for n in range(len(here)):
                changes |= np.uint64(here[n] != before[n]) << np.uint64(n)  # one bit a pixel
            while changes:
                starts[count] = y * width + left + np.int64(trailing_zeros(changes))  # type: ignore
                count, changes = count + 1, changes & (changes - np.uint64(1))
    firsts[height], starts[count] = count, labels.size
    flat, cluster = labels.reshape(-1), np.empty(count, np.int32)
    for run in range(count):
        cluster[run] = flat[np.uint32(starts[run])]
    return starts[: count + 1], firsts, cluster


@njit(cache=True, nogil=True)
def _pieces(starts: np.ndarray, firsts: np.ndarray, cluster: np.ndarray, width: int) -> np.ndarray:
    """For each stretch, an earlier one of the same connected piece; the first of a piece names itself."""
    parent, one = np.arange(len(cluster), dtype=np.int32), np.uint64(1)  # unsigned indices skip a check for negatives
    for y in range(1, len(firsts) - 1):
        above, run = np.uint64(firsts[y - 1]), np.uint64(firsts[y])
        while run < np.uint64(firsts[y + 1]):
            own = parent[run]
            other = parent[above] if cluster[run] == cluster[above] else own
            parent[run] = min(own, other)
            if (own - np.int64(run)) * (own - other):  # rare: two branches of a piece meet
                a, b = _root(parent, own), _root(parent, other)
                parent[max(a, b)] = min(a, b)
            lead = starts[above + one] + width - starts[run + one]
            above, run = above + np.uint64(lead <= 0), run + np.uint64(lead >= 0)
    return parent


@njit(cache=True, nogil=True)
def connect(labels: np.ndarray, min_size: int) -> np.ndarray:
    """Renumber from 0, in place, so that each label is one 4-connected piece.

    A piece survives if it is its cluster's largest or has `min_size` pixels. The others join the piece to
    the left of, or above, their first pixel, as in the original SLIC.
    """
    width, flat = labels.shape[1], labels.reshape(-1)
    starts, firsts, cluster = _runs(labels)
    parent = _pieces(starts, firsts, cluster, width)
    sizes, largest = np.zeros(len(parent), np.int32), np.zeros(cluster.max() + 2, np.int32)
    for run in range(len(parent)):
        root = parent[run] = parent[np.uint32(parent[run])]  # parents come first, so this reaches the root
        sizes[np.uint32(root)] += starts[run + 1] - starts[run]
    for run in range(len(parent)):
        largest[np.uint32(cluster[run] + 1)] = max(largest[np.uint32(cluster[run] + 1)], sizes[run])
    numbers, count = np.empty(len(parent), np.int32), 0
    for run in range(len(parent)):
        start, end = starts[run], starts[run + 1]
        if parent[run] != run:
            number = numbers[np.uint32(parent[run])]
        elif start == 0 or sizes[run] >= min(min_size, largest[cluster[run] + 1]):
            number, count = count, count + 1
        else:
            number = flat[start - 1 if start % width else start - width]
        numbers[run] = number
        while start < end and start + _STROKE <= len(flat):  # whole strokes: the next stretch paints over the excess
            for pixel in range(_STROKE):
                flat[np.uint64(start + pixel)] = number
            start += _STROKE
        for pixel in range(start, end):
            flat[pixel] = number
    return labels
