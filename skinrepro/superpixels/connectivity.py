"""SLIC's last step (Achanta et al., 2012): make every superpixel one connected piece.

The work is done on runs, the stretches of one label within a row, of which there are far fewer than pixels. Runs
are numbered in reading order. An unsigned index spares Numba its check for a negative one.
"""

import numpy as np
from numba import njit

from skinrepro.superpixels.bits import WORD, differences, lowest_bit, without_lowest_bit

_STROKE = 32  # pixels that are painted at once; a loop of fixed length becomes a few vector instructions


@njit(cache=True, nogil=True)
def connect(labels: np.ndarray, min_size: int) -> np.ndarray:
    """Renumber the labels from 0, in place, so that each is one 4-connected piece.

    Args:
        labels: Each pixel's cluster (H, W), as contiguous int32 from -1 up.
        min_size: A piece survives if it has so many pixels, or is its cluster's largest. Any other joins the piece
            to the left of, or above, its first pixel, as in the original SLIC.

    Returns:
        `labels` itself.
    """
    width = labels.shape[1]
    flat = labels.reshape(-1)
    starts, first_of_row, clusters = _runs(labels)
    roots = _pieces(starts, first_of_row, clusters, width)
    run_count = len(roots)

    sizes = np.zeros(run_count, np.int32)  # a piece's size is kept at its first run
    for run in range(run_count):
        sizes[np.uint32(roots[run])] += starts[run + 1] - starts[run]
    largest = np.zeros(clusters.max() + 2, np.int32)  # by cluster + 1, since clusters start at -1
    for run in range(run_count):
        cluster = np.uint32(clusters[run] + 1)
        largest[cluster] = max(largest[cluster], sizes[run])

    numbers = np.empty(run_count, np.int32)
    survivors = 0
    for run in range(run_count):
        start = starts[run]
        if roots[run] != run:  # its piece has a number already
            number = numbers[np.uint32(roots[run])]
        elif start == 0 or sizes[run] >= min(min_size, largest[clusters[run] + 1]):
            number = survivors
            survivors += 1
        else:
            neighbour = start - 1 if start % width else start - width
            number = flat[neighbour]
        numbers[run] = number
        _paint(flat, start, starts[run + 1], number)
    return labels


@njit(cache=True, nogil=True, inline="always")
def _paint(flat: np.ndarray, start: int, end: int, number: int) -> None:
    """Fill `flat[start:end]`. Whole strokes may go past the end, where the next run paints over them."""
    position = start
    while position < end and position + _STROKE <= len(flat):
        for offset in range(_STROKE):
            flat[np.uint64(position + offset)] = number
        position += _STROKE
    for pixel in range(position, end):
        flat[pixel] = number


@njit(cache=True, nogil=True)
def _runs(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where each run starts in the flat image, each row's first run (both with an end mark), and each run's label."""
    height, width = labels.shape
    starts = np.empty(labels.size + 1, np.int32)
    first_of_row = np.empty(height + 1, np.int32)
    count = 0
    for y in range(height):
        first_of_row[y] = count
        starts[count] = y * width
        count += 1
        for left in range(1, width, WORD):
            changed = differences(labels[y, left : left + WORD], labels[y, left - 1 :])
            while changed:
                starts[count] = y * width + left + lowest_bit(changed)
                count += 1
                changed = without_lowest_bit(changed)
    first_of_row[height] = count
    starts[count] = labels.size

    flat = labels.reshape(-1)
    clusters = np.empty(count, np.int32)
    for run in range(count):
        clusters[run] = flat[np.uint32(starts[run])]
    return starts[: count + 1], first_of_row, clusters


@njit(cache=True, nogil=True)
def _pieces(starts: np.ndarray, first_of_row: np.ndarray, clusters: np.ndarray, width: int) -> np.ndarray:
    """For each run, the first run of its connected piece, by union-find. A parent is never a later run."""
    parents = np.arange(len(clusters), dtype=np.int32)
    one = np.uint64(1)
    for y in range(1, len(first_of_row) - 1):
        # Walk along this row and the one above together, so that `run` and `above` always touch.
        above = np.uint64(first_of_row[y - 1])
        run = np.uint64(first_of_row[y])
        while run < np.uint64(first_of_row[y + 1]):
            own = parents[run]
            other = parents[above] if clusters[run] == clusters[above] else own
            parents[run] = min(own, other)

            # Rarely, the run has a parent already and now meets another: two branches of one piece join here.
            # A product tests both at once, which leaves the processor one branch that it can predict.
            if (own - np.int64(run)) * (own - other) != 0:
                own_root = _root(parents, own)
                other_root = _root(parents, other)
                parents[max(own_root, other_root)] = min(own_root, other_root)

            # Step past whichever of the two ends first, or past both.
            overhang = starts[above + one] + width - starts[run + one]
            above += np.uint64(overhang <= 0)
            run += np.uint64(overhang >= 0)

    for later in range(len(parents)):  # its parent came earlier, and so points at the root by now
        parents[later] = parents[np.uint32(parents[later])]
    return parents


@njit(cache=True, nogil=True)
def _root(parents: np.ndarray, run: int) -> int:
    while parents[run] != run:
        parents[run] = parents[parents[run]]  # shorten the path for the next search
        run = parents[run]
    return run
