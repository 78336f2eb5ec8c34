"""Seeds drawn around SIFT points (Navarro, "SLIC guided by local features")."""

from collections.abc import Sequence

import cv2
import numpy as np

from skinrepro.imaging.sizes import Size, size_of
from skinrepro.superpixels.clustering import grid_seeds, slic
from skinrepro.superpixels.settings import LfSlicSettings

CONVERGED_BY = 100  # a guard only: SLIC stops when its centres do


def sift_points(image: np.ndarray, contrast: float) -> Sequence[cv2.KeyPoint]:
    return cv2.SIFT.create(contrastThreshold=contrast).detect(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))


def gaussian_seeds(anchors: np.ndarray, size: Size, count: int, sigma_px: float, seed: int) -> np.ndarray:
    """`count` points, shared evenly among the anchors. Those that fall outside the frame are mirrored in."""
    rng = np.random.default_rng(seed)
    points = np.resize(rng.permutation(anchors), (count, 2)) + rng.normal(0, sigma_px, (count, 2))
    last = np.array(size) - 1
    return last - np.abs(points % (2 * last) - last)


def place_seeds(anchors: np.ndarray, size: Size, settings: LfSlicSettings) -> np.ndarray:
    """An image with no anchor gets SLIC's own grid."""
    if not len(anchors):
        return grid_seeds(size, settings.n_segments)
    on_grid = round(settings.grid_share * settings.n_segments)
    seeds = gaussian_seeds(anchors, size, settings.n_segments - on_grid, settings.spread * max(size), settings.seed)
    return np.vstack([seeds, grid_seeds(size, on_grid)]) if on_grid else seeds


def lf_superpixels(
    image: np.ndarray, settings: LfSlicSettings, points: Sequence[cv2.KeyPoint] | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """LF-SLIC proper, at the image's own size: the anchors, the seeds and the superpixels' labels.

    `points` are the image's SIFT points, if they are already known.
    """
    if points is None:
        points = sift_points(image, settings.sift_contrast) if settings.seeding == "features" else []
    anchors = np.unique(np.array([point.pt for point in points]).reshape(-1, 2), axis=0)
    seeds = place_seeds(anchors, size_of(image), settings)
    return (
        anchors,
        seeds,
        slic(image, seeds=seeds, compactness=settings.compactness, max_iterations=CONVERGED_BY),
    )
