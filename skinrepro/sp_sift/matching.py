"""One rule for matching features, and one for judging the matches."""

import numpy as np

from skinrepro.imaging.geometry import apply
from skinrepro.imaging.sizes import Size
from skinrepro.sp_sift.features import Features

RATIO = 0.8  # Lowe's test: the nearest descriptor must be this much nearer than the second


def match(first: Features, second: Features, ratio: float = RATIO) -> np.ndarray:
    """Index pairs (M, 2): each of the first's features whose nearest in the second passes the ratio test."""
    a, b = first.descriptors, second.descriptors
    if len(a) == 0 or len(b) < 2:
        return np.empty((0, 2), int)
    pairs = []
    for start in range(0, len(a), 1024):
        some = a[start : start + 1024]
        squared = (-2 * some) @ b.T
        squared += (b * b).sum(1)
        rows, nearest, own = np.arange(len(some)), squared.argmin(1), (some * some).sum(1)
        best = squared[rows, nearest] + own
        squared[rows, nearest] = np.inf
        clear = best.clip(0) < ratio**2 * (squared.min(1) + own - 1e-6)
        pairs.append(np.column_stack([rows + start, nearest])[clear])
    return np.concatenate(pairs)


def matched_points(first: Features, second: Features, ratio: float = RATIO) -> np.ndarray:
    """(M, 2, 2): each match's point in the first image and in the second."""
    pairs = match(first, second, ratio)
    return np.stack([first.points[pairs[:, 0]], second.points[pairs[:, 1]]], 1)


CORRECT_PX = 3.0


def judge(first: Features, second: Features, transform: np.ndarray, size: Size) -> tuple[np.ndarray, np.ndarray, int]:
    """The matches (M, 2, 2) of the features that stay in view, which are correct, and how many found no match."""
    expected = apply(transform, first.points)
    stays = ((expected >= 0) & (expected < size)).all(1)
    points = matched_points(Features(first.points[stays], first.descriptors[stays]), second)
    miss = np.linalg.norm(apply(transform, points[:, 0]) - points[:, 1], axis=1)
    return points, miss <= CORRECT_PX, int(stays.sum()) - len(points)
