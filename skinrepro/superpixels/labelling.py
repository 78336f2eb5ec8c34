"""Grow the skin inwards from the border (Navarro, "region labeling via spatial continuity classification")."""

import numpy as np
from numba import njit
from scipy.special import stdtrit

from skinrepro.superpixels.graph import Graph
from skinrepro.superpixels.settings import LfSlicSettings

LESION = -1


def _squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a * a).sum(1)[:, None] - 2 * a @ b.T + (b * b).sum(1)


@njit(cache=True, nogil=True, fastmath=True)
def _modes(axes: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Move each start to the mean of the points (D, N) within 1 of it until it rests. Close modes merge."""
    modes, counts, squared = starts.copy(), np.zeros(len(starts)), np.empty(axes.shape[1])
    for n, mode in enumerate(modes):
        for _ in range(300):
            squared[:] = 0
            for d in range(len(axes)):
                for i in range(len(squared)):
                    squared[i] += (axes[d, i] - mode[d]) ** 2
            counts[n], moved = (squared <= 1).sum(), 0.0
            for d in range(len(axes)):
                total = 0.0
                for i in range(len(squared)):
                    total += axes[d, i] * (squared[i] <= 1)
                moved, mode[d] = max(moved, abs(total / counts[n] - mode[d])), total / counts[n]
            if moved < 1e-3:
                break
    kept = np.zeros(len(modes), np.bool_)
    for n in np.argsort(-counts, kind="mergesort"):
        kept[n] = not (((modes[kept] - modes[n]) ** 2).sum(1) <= 1).any()
    return modes[kept]


def mean_shift(points: np.ndarray) -> np.ndarray:
    """Each point's mode under a flat kernel of radius 1, numbered from 0.

    This is scikit-learn's MeanShift with bin seeding, compiled. Labelling calls it in every round, where
    that is the difference between milliseconds and seconds an image.
    """
    cells = np.round(points - points.min(0)).astype(int)
    starts = np.unique(np.ravel_multi_index(tuple(cells.T), cells.max(0) + 1), return_index=True)[1]
    modes = _modes(np.ascontiguousarray(points.T), points[starts])
    return np.unique(_squared_distances(points, modes).argmin(1), return_inverse=True)[1]


def grubbs_bound(sizes: np.ndarray | int, alpha: float, form: str = "standard") -> np.ndarray:
    """The largest G accepted for each M. The test needs an M of three, so less counts as three."""
    m = np.maximum(sizes, 3)
    t_squared = stdtrit(m - 2, alpha / (2 * m)) ** 2
    numerator = t_squared if form == "standard" else m - 1
    return (m - 1) / np.sqrt(m) * np.sqrt(numerator / (m - 2 + t_squared))


def _absorb(graph: Graph, regions: np.ndarray, settings: LfSlicSettings) -> np.ndarray:
    """One round: a lesion superpixel joins the neighbouring region in which it is least of an outlier."""
    member = regions == np.arange(regions.max() + 1)[:, None]
    sizes = member.sum(1)
    means = member @ graph.colours / sizes[:, None]
    scatter = (member * _squared_distances(means, graph.colours)).sum(1) / np.maximum(sizes - 1, 1)
    candidate, neighbour = graph.edges[(regions[graph.edges] == LESION) @ [1, 2] == 1].T
    region = regions[neighbour]
    deviation = np.sqrt(np.maximum(scatter[region], 1e-6))
    g = np.linalg.norm(graph.colours[candidate] - means[region], axis=1) / deviation
    m = sizes if settings.m_counts == "superpixels" else np.full(len(sizes), len(sizes))
    bounds = np.where(sizes < 3, -1, grubbs_bound(m, settings.alpha, settings.bound))  # too few to test against
    accepted = np.flatnonzero(g <= bounds[region])
    accepted = accepted[np.argsort(-g[accepted], kind="stable")]  # of repeated indices, the last one stays
    result = regions.copy()
    result[candidate[accepted]] = region[accepted]
    return result


def label_rounds(graph: Graph, settings: LfSlicSettings) -> list[np.ndarray]:
    """For each round until nothing changes, every superpixel's skin region, or LESION."""
    points, rounds = graph.points / graph.bandwidth(settings.bandwidth), list[np.ndarray]()
    regions = np.where(graph.on_border, 0, LESION)
    while True:
        skin = regions != LESION
        if settings.regroup or not rounds:
            regions[skin] = mean_shift(points[skin])
        rounds.append(regions)
        regions = _absorb(graph, regions, settings)
        if np.array_equal(regions, rounds[-1]):
            return rounds
