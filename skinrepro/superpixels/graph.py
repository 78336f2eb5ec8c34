"""Superpixels as a graph: their centres, colours and neighbours (Navarro, section III-A, "region labeling")."""

from dataclasses import dataclass

import numpy as np
from numba import njit


@dataclass(frozen=True)
class Graph:
    """The paper's superpixels Ω_1 … Ω_J, numbered from 0.

    Attributes:
        labels: Each pixel's superpixel (H, W).
        points: Each superpixel's mean x, y, R, G and B (J, 5).
        areas: Their sizes (J,), in pixels.
        edges: The pairs (E, 2) that are 8-connected neighbours, each in both orders.
        on_border: Which of them (J,) touch the image's frame.
    """

    labels: np.ndarray
    points: np.ndarray
    areas: np.ndarray
    edges: np.ndarray
    on_border: np.ndarray

    @classmethod
    def of(cls, image: np.ndarray, labels: np.ndarray) -> Graph:
        """The graph of an RGB image (H, W, 3) and its superpixels (H, W)."""
        ys, xs = np.indices(labels.shape, np.float32)
        points = means_over(labels, np.dstack([xs, ys, image]))
        areas = np.bincount(labels.ravel())

        frame = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
        on_border = np.zeros(len(points), bool)
        on_border[frame] = True
        return cls(labels, points, areas, _neighbours(labels), on_border)

    @property
    def centres(self) -> np.ndarray:
        """Each superpixel's mean (x, y)."""
        return self.points[:, :2]

    @property
    def colours(self) -> np.ndarray:
        """Each superpixel's mean (R, G, B), the paper's c(Ω)."""
        return self.points[:, 2:]

    def bandwidth(self, form: str = "vector") -> np.ndarray:
        """The paper's bw, "the largest 5-dimensional distance vector" between two neighbours.

        Args:
            form: "vector" gives the largest step along each of the five axes. "length" gives one number, the
                length of the longest step. Neither is ever below 1, so that it is safe to divide by.
        """
        first, second = self.edges.T
        steps = np.abs(self.points[first] - self.points[second])
        if form != "vector":
            steps = np.linalg.norm(steps, axis=1)
        return steps.max(axis=0, initial=1.0)


@njit(cache=True, nogil=True)
def means_over(labels: np.ndarray, maps: np.ndarray) -> np.ndarray:
    """The means (J, C) of some maps (H, W, C) over each of the superpixels in `labels` (H, W)."""
    height, width, channels = maps.shape
    count = labels.max() + 1
    sums = np.zeros((count, channels))
    areas = np.zeros((count, 1))
    for y in range(height):
        for x in range(width):
            label = labels[y, x]
            areas[label, 0] += 1
            for channel in range(channels):
                sums[label, channel] += maps[y, x, channel]
    return sums / areas


def _neighbours(labels: np.ndarray) -> np.ndarray:
    """The sorted pairs of different labels that touch at a side or a corner."""
    count = int(labels.max()) + 1
    touching = [
        (labels[:, 1:], labels[:, :-1]),  # side by side
        (labels[1:], labels[:-1]),  # one above the other
        (labels[1:, 1:], labels[:-1, :-1]),  # the two diagonals
        (labels[1:, :-1], labels[:-1, 1:]),
    ]
    # A pair is coded as one number, because numbers are much quicker to sort than rows.
    codes = []
    for here, there in touching:
        pairs = here.astype(np.int64) * count + there
        codes.append(pairs[here != there])
    forwards = np.unique(np.concatenate(codes))
    first, second = np.divmod(forwards, count)
    backwards = second * count + first
    return np.column_stack(np.divmod(np.union1d(forwards, backwards), count))
