"""Superpixels as a graph: their centres, colours and neighbours."""

from dataclasses import dataclass

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def means_over(labels: np.ndarray, maps: np.ndarray) -> np.ndarray:
    """The mean of each of the maps (H, W, C) in each superpixel: (superpixels, C)."""
    sums, areas = np.zeros((labels.max() + 1, maps.shape[2])), np.zeros((labels.max() + 1, 1))
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            areas[labels[y, x], 0] += 1
            for c in range(maps.shape[2]):
                sums[labels[y, x], c] += maps[y, x, c]
    return sums / areas


def _neighbours(labels: np.ndarray) -> np.ndarray:
    count = int(labels.max()) + 1
    shifts = [
        (labels[:, 1:], labels[:, :-1]),
        (labels[1:], labels[:-1]),
        (labels[1:, 1:], labels[:-1, :-1]),
        (labels[1:, :-1], labels[:-1, 1:]),
    ]
    codes = np.unique(np.concatenate([(a.astype(np.int64) * count + b)[a != b] for a, b in shifts]))
    first, second = np.divmod(np.union1d(codes, codes % count * count + codes // count), count)
    return np.column_stack([first, second])


@dataclass(frozen=True)
class Graph:
    labels: np.ndarray  # (H, W)
    points: np.ndarray  # (N, 5): x, y, R, G, B
    areas: np.ndarray  # (N,), in pixels
    edges: np.ndarray  # (E, 2): 8-connected neighbours, in both orders
    on_border: np.ndarray  # (N,) bool

    @classmethod
    def of(cls, image: np.ndarray, labels: np.ndarray) -> "Graph":
        ys, xs = np.indices(labels.shape, np.float32)
        points = means_over(labels, np.dstack([xs, ys, image]))
        on_border = np.zeros(len(points), bool)
        on_border[np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])] = True
        return cls(labels, points, np.bincount(labels.ravel()), _neighbours(labels), on_border)

    @property
    def colours(self) -> np.ndarray:
        return self.points[:, 2:]

    def bandwidth(self, form: str = "vector") -> np.ndarray:
        """The largest 5-D step between two neighbours: along each axis, or as one length for all five."""
        steps = np.abs(self.points[self.edges[:, 0]] - self.points[self.edges[:, 1]])
        return (steps if form == "vector" else np.linalg.norm(steps, axis=1)).max(axis=0, initial=1.0)
