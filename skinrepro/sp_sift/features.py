"""SIFT, SURF and SP-SIFT behind one signature, and one matching rule for all three."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from skinrepro.sp_sift import descriptor

POINTS = 1024  # each method keeps at most so many, the strongest
CONTRAST = 0.01  # at OpenCV's default of 0.04, many skin images have too few SIFT points for a homography


@dataclass(frozen=True)
class Features:
    points: np.ndarray  # (N, 2) as (x, y)
    descriptors: np.ndarray  # (N, D) float32

    @classmethod
    def of(cls, points: Sequence[cv2.KeyPoint], descriptors: np.ndarray | None) -> "Features":
        places = np.array([point.pt for point in points], np.float32).reshape(-1, 2)
        return cls(places, np.empty((0, 128), np.float32) if descriptors is None else descriptors)


def grey_of(image: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def sift(image: np.ndarray, contrast: float = CONTRAST) -> Features:
    """OpenCV's SIFT."""
    return Features.of(*cv2.SIFT.create(POINTS, contrastThreshold=contrast).detectAndCompute(grey_of(image), None))


def surf(image: np.ndarray) -> Features:
    """mahotas' SURF."""
    from mahotas.features import surf as mahotas_surf

    rows = mahotas_surf.surf(grey_of(image).astype(float), max_points=POINTS).astype(np.float32)
    return Features(rows[:, 1::-1], rows[:, 6:])


def sp_sift(image: np.ndarray) -> Features:
    """SIFT's points, each described from its own LF-SLIC superpixel."""
    from skinrepro.superpixels.seeds import lf_superpixels
    from skinrepro.superpixels.settings import PUBLISHED

    grey = grey_of(image)
    points = cv2.SIFT.create(POINTS, contrastThreshold=CONTRAST).detect(grey)
    return Features.of(points, descriptor.describe(grey, points, lf_superpixels(image, PUBLISHED, points)[2]))


DESCRIBERS: dict[str, Callable[[np.ndarray], Features]] = {"SP-SIFT": sp_sift, "SIFT": sift, "SURF": surf}
