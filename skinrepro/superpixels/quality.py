"""How well superpixels fit a true mask."""

import numpy as np
from skimage.segmentation import find_boundaries

from skinrepro.imaging.masks import grow


def boundary_recall(labels: np.ndarray, truth: np.ndarray) -> float:
    """The share of the true border that lies within 0.4% of the long side (1 px at 256) of a superpixel's."""
    border = find_boundaries(truth, mode="inner")
    return float(grow(find_boundaries(labels), max(labels.shape) / 256)[border].mean()) if border.any() else 1.0


def best_jaccard(labels: np.ndarray, truth: np.ndarray) -> float:
    """The highest Jaccard that any choice of these superpixels reaches: take them in order of purity."""
    areas, inside = np.bincount(labels.ravel()), np.bincount(labels.ravel(), truth.ravel())
    order = np.argsort(-inside / areas)
    return float((np.cumsum(inside[order]) / np.maximum(truth.sum() + np.cumsum((areas - inside)[order]), 1)).max())
