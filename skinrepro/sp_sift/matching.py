"""One rule for matching features, and one for judging the matches (Navarro, section IV-B, "Evaluation measures").

The paper says neither how it matches nor how near a correct match must be, so both thresholds are ours.
"""

from typing import NamedTuple

import numpy as np

from skinrepro.imaging.geometry import apply
from skinrepro.imaging.sizes import Size
from skinrepro.sp_sift.features import Features

RATIO = 0.8  # Lowe's test: the nearest descriptor must be this much nearer than the second
CORRECT_PX = 3.0
_BLOCK = 1024  # descriptors compared at a time, which bounds the table of distances
_ROUNDING = 1e-6  # keeps two identical rivals, both at a distance of about 0, from passing the ratio test


def match(first: Features, second: Features, ratio: float = RATIO) -> np.ndarray:
    """Match each feature of one image to its nearest in another, if no other comes close.

    Args:
        first: The features to find matches for.
        second: The features to choose from.
        ratio: The nearest descriptor's distance must be below this share of the second nearest's.

    Returns:
        (M, 2), each match's index in `first` and in `second`.
    """
    if len(first.descriptors) == 0 or len(second.descriptors) < 2:
        return np.empty((0, 2), int)
    pairs = []
    for start in range(0, len(first.descriptors), _BLOCK):
        block = first.descriptors[start : start + _BLOCK]
        nearest, best, runner_up = _two_nearest(block, second.descriptors)
        clear = np.flatnonzero(best.clip(0) < ratio**2 * (runner_up - _ROUNDING))
        pairs.append(np.column_stack([start + clear, nearest[clear]]))
    return np.concatenate(pairs)


def _two_nearest(queries: np.ndarray, choices: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each query, its nearest choice's index and squared distance, and the second nearest's squared distance."""
    # |q - c|² = |q|² - 2 q·c + |c|². The first term is the same for all of a query's choices, so it is added last.
    table = (-2 * queries) @ choices.T
    table += (choices * choices).sum(axis=1)
    query_squared = (queries * queries).sum(axis=1)

    rows = np.arange(len(queries))
    nearest = table.argmin(axis=1)
    best = table[rows, nearest] + query_squared
    table[rows, nearest] = np.inf
    runner_up = table.min(axis=1) + query_squared
    return nearest, best, runner_up


def matched_points(first: Features, second: Features, ratio: float = RATIO) -> np.ndarray:
    """As `match`, but as places (M, 2, 2): each match's point (x, y) in the first image and in the second."""
    in_first, in_second = match(first, second, ratio).T
    return np.stack([first.points[in_first], second.points[in_second]], axis=1)


class Judged(NamedTuple):
    points: np.ndarray  # (M, 2, 2), as from `matched_points`
    correct: np.ndarray  # (M,) bool: the paper's true positives; the rest are its false positives
    unmatched: int  # its false negatives


def judge(first: Features, second: Features, transform: np.ndarray, size: Size) -> Judged:
    """Match the features of an image to those of a distorted copy, and check each match against the truth.

    A feature that the distortion moves out of the frame could not be matched by any method, and is not counted.

    Args:
        first: The original's features.
        second: The copy's features.
        transform: (3, 3), which takes a point of the original to its true place in the copy.
        size: The copy's (width, height).
    """
    true_places = apply(transform, first.points)
    stays_in_view = ((true_places >= 0) & (true_places < size)).all(axis=1)
    visible = Features(first.points[stays_in_view], first.descriptors[stays_in_view])

    points = matched_points(visible, second)
    miss_px = np.linalg.norm(apply(transform, points[:, 0]) - points[:, 1], axis=1)
    return Judged(points, correct=miss_px <= CORRECT_PX, unmatched=len(visible.points) - len(points))
