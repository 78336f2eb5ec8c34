"""How well superpixels fit a true mask, whatever labels they are later given."""

import numpy as np
from skimage.segmentation import find_boundaries

from skinrepro.imaging.masks import grow

NEAR = 1 / 256  # of the long side: one pixel at LF-SLIC's working size


def boundary_recall(labels: np.ndarray, truth: np.ndarray) -> float:
    """The share of the true border that lies `NEAR` a superpixel's border; 1 if there is no true border.

    Args:
        labels: Each pixel's superpixel (H, W).
        truth: The lesion's mask (H, W).
    """
    true_border = find_boundaries(truth, mode="inner")
    if not true_border.any():
        return 1.0
    near_a_border = grow(find_boundaries(labels), NEAR * max(labels.shape))
    return float(near_a_border[true_border].mean())


def best_jaccard(labels: np.ndarray, truth: np.ndarray) -> float:
    """The highest Jaccard index that any choice of these superpixels reaches.

    The best choice is always the k superpixels with the largest share of lesion, so it is enough to try every k.

    Args:
        labels: Each pixel's superpixel (H, W), numbered from 0 with no gaps.
        truth: The lesion's mask (H, W).
    """
    areas = np.bincount(labels.ravel())
    inside = np.bincount(labels.ravel(), weights=truth.ravel())
    outside = areas - inside
    purest_first = np.argsort(-inside / areas)
    intersections = np.cumsum(inside[purest_first])
    unions = truth.sum() + np.cumsum(outside[purest_first])
    return float((intersections / np.maximum(unions, 1)).max())
