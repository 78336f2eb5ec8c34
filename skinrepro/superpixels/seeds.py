"""Seeds drawn around SIFT points (Navarro, section III-A, "SLIC guided by local features", and Fig. 2)."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from skinrepro.imaging.sizes import Size, size_of
from skinrepro.superpixels.clustering import grid_seeds, slic
from skinrepro.superpixels.settings import LfSlicSettings

CONVERGED_BY = 100  # rounds; a guard only, since SLIC stops when its centres do


class GuidedSuperpixels(NamedTuple):
    anchors: np.ndarray  # (A, 2): the SIFT points, as (x, y)
    seeds: np.ndarray  # (S, 2): SLIC's starting centres
    labels: np.ndarray  # (H, W): each pixel's superpixel


def lf_superpixels(
    image: np.ndarray, settings: LfSlicSettings, points: Sequence[cv2.KeyPoint] | None = None
) -> GuidedSuperpixels:
    """LF-SLIC proper: detect SIFT points, place seeds around them, and run SLIC from those seeds.

    Args:
        image: RGB uint8 (H, W, 3). It is used at its own size.
        settings: Those of the seeds, and `compactness`.
        points: The SIFT points to use as anchors. By default they are detected here.
    """
    if points is None:
        points = sift_points(image, settings.sift_contrast) if settings.seeding == "features" else []
    places = np.array([point.pt for point in points]).reshape(-1, 2)
    anchors = np.unique(places, axis=0)  # SIFT repeats a point for each of its orientations
    seeds = place_seeds(anchors, size_of(image), settings)
    labels = slic(image, seeds=seeds, compactness=settings.compactness, max_iterations=CONVERGED_BY)
    return GuidedSuperpixels(anchors, seeds, labels)


def sift_points(image: np.ndarray, contrast: float) -> Sequence[cv2.KeyPoint]:
    """OpenCV's SIFT points in an RGB image. The lower the `contrast` threshold, the more there are."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    return cv2.SIFT.create(contrastThreshold=contrast).detect(grey)


def place_seeds(anchors: np.ndarray, size: Size, settings: LfSlicSettings) -> np.ndarray:
    """About `settings.n_segments` seeds (S, 2) for an image of `size`. With no anchor, they are SLIC's own grid."""
    if not len(anchors):
        return grid_seeds(size, settings.n_segments)
    on_grid = round(settings.grid_share * settings.n_segments)
    sigma_px = settings.spread * max(size)
    seeds = gaussian_seeds(anchors, size, settings.n_segments - on_grid, sigma_px, settings.seed)
    if on_grid:
        seeds = np.vstack([seeds, grid_seeds(size, on_grid)])
    return seeds


def gaussian_seeds(anchors: np.ndarray, size: Size, count: int, sigma_px: float, seed: int) -> np.ndarray:
    """Use anchor points "to place initial centers using a Gaussian distribution".

    Args:
        anchors: (A, 2), as (x, y). They take turns, in a random order, so the seeds are shared evenly among them.
        size: The image's (width, height). A seed that falls outside it is mirrored back in.
        count: How many seeds to draw.
        sigma_px: The Gaussian's standard deviation.
        seed: Of the random numbers.

    Returns:
        The seeds (count, 2).
    """
    rng = np.random.default_rng(seed)
    means = np.resize(rng.permutation(anchors), (count, 2))
    points = means + rng.normal(0, sigma_px, (count, 2))

    last_pixel = np.array(size) - 1
    there_and_back = points % (2 * last_pixel)
    return last_pixel - np.abs(there_and_back - last_pixel)
