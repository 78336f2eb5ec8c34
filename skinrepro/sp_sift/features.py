"""The three kinds of feature that Navarro compares (section IV-B), each a function from an image to `Features`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import cv2
import numpy as np

from skinrepro.sp_sift import descriptor

if TYPE_CHECKING:
    from skinrepro.superpixels.settings import LfSlicSettings

POINTS = 1024  # each method keeps at most so many, the strongest
CONTRAST = 0.01  # at OpenCV's default of 0.04, many skin images have too few SIFT points for a homography
_SURF_HEADER = 6  # mahotas puts y, x, scale, score, Laplacian and angle before each descriptor


@dataclass(frozen=True)
class Features:
    """An image's N local features.

    Attributes:
        points: Their places (N, 2), as (x, y).
        descriptors: What each looks like (N, D), float32.
    """

    points: np.ndarray
    descriptors: np.ndarray

    @classmethod
    def of(cls, points: Sequence[cv2.KeyPoint], descriptors: np.ndarray | None) -> Features:
        """From what OpenCV's SIFT returns, which has None for the descriptors of no points."""
        places = np.array([point.pt for point in points], np.float32).reshape(-1, 2)
        if descriptors is None:
            descriptors = np.empty((0, descriptor.LENGTH), np.float32)
        return cls(places, descriptors)


def grey_of(image: np.ndarray) -> np.ndarray:
    """An RGB image (H, W, 3) in grey (H, W), which is all that the detectors and descriptors see."""
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def sp_sift(image: np.ndarray, settings: LfSlicSettings | None = None) -> Features:
    """SP-SIFT (section II-B) of an RGB uint8 image: SIFT's points, each described from its own superpixel.

    The superpixels are LF-SLIC's, drawn here at the image's own size and seeded on these same points. They are not
    the ones from which `lf_slic` makes its mask, which come from a resized copy and from fewer, stronger points.
    `settings` chooses their number and shape; the default is that of `lf-slic`.
    """
    # Imported here, so that `compare`, which needs only `Features`, does not wait for LF-SLIC to load.
    from skinrepro.superpixels.seeds import lf_superpixels
    from skinrepro.superpixels.settings import PUBLISHED

    grey = grey_of(image)
    points = cv2.SIFT.create(POINTS, contrastThreshold=CONTRAST).detect(grey)
    superpixels = lf_superpixels(image, settings or PUBLISHED, points)
    return Features.of(points, descriptor.describe(grey, points, superpixels.labels))


def sift(image: np.ndarray, contrast: float = CONTRAST) -> Features:
    """OpenCV's SIFT of an RGB uint8 image. The lower the `contrast` threshold, the fainter the points it keeps."""
    detector = cv2.SIFT.create(POINTS, contrastThreshold=contrast)
    points, descriptors = detector.detectAndCompute(grey_of(image), None)
    return Features.of(points, descriptors)


def surf(image: np.ndarray) -> Features:
    """SURF of an RGB uint8 image. It comes from mahotas, because OpenCV's wheels leave it out."""
    from mahotas.features import surf as mahotas_surf

    rows = mahotas_surf.surf(grey_of(image).astype(float), max_points=POINTS).astype(np.float32)
    ys, xs = rows[:, 0], rows[:, 1]
    return Features(np.column_stack([xs, ys]), rows[:, _SURF_HEADER:])


DESCRIBERS: dict[str, Callable[[np.ndarray], Features]] = {"SP-SIFT": sp_sift, "SIFT": sift, "SURF": surf}
