"""Navarro's pipeline as written (section III-B): LF-SLIC masks, SP-SIFT matches, a homography, the size change.

It aligns on features from the whole image, the lesion's included, so it can take even growth for zoom.
It is here to reproduce the paper. To measure a lesion, use `skinrepro.compare`.
"""

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from skinrepro.imaging.geometry import diameter, warp, zoom_at
from skinrepro.imaging.outline import mask_by, unless_blank
from skinrepro.imaging.sizes import size_of
from skinrepro.sp_sift.features import DESCRIBERS
from skinrepro.sp_sift.matching import matched_points
from skinrepro.superpixels.lf_slic import lf_slic_outline

FEWEST_MATCHES = 4  # section IV-C says three, but a homography has eight unknowns and each match gives two equations
RANSAC_PX = 3.0  # ours: a match that the homography misses by more is an outlier
LARGEST_ZOOM = 10  # ours: a fit that zooms in or out by more has collapsed


@dataclass(frozen=True)
class Alignment:
    """How two images fit together.

    Attributes:
        matches: (M, 2, 2), each inlier's point (x, y) in the first image and in the second.
        before_to_after: The homography (3, 3), or None if the matches gave none.
    """

    matches: np.ndarray
    before_to_after: np.ndarray | None


@dataclass(frozen=True)
class Evolution:
    """Two visits, segmented and aligned, as in Fig. 4.

    Attributes:
        alignment: The matches and the homography.
        before_mask: The lesion in the first image.
        after_mask: The lesion in the second image.
        aligned_mask: The second mask in the first image's frame, or None if the images could not be aligned.
    """

    alignment: Alignment
    before_mask: np.ndarray
    after_mask: np.ndarray
    aligned_mask: np.ndarray | None = None

    @property
    def change_px(self) -> float:
        """The change in equivalent diameter, in the first image's pixels; NaN if it could not be measured."""
        if self.aligned_mask is None or not self.before_mask.any() or not self.aligned_mask.any():
            return float("nan")
        return diameter(self.aligned_mask) - diameter(self.before_mask)


def evolution(before: np.ndarray, after: np.ndarray) -> Evolution:
    """Segment two visits and bring the masks into one frame (section III-B, "Evaluation of the lesion change").

    Args:
        before: The first visit, RGB uint8 (H, W, 3).
        after: The second visit, which may have another size.
    """
    find_lesion = partial(unless_blank, lf_slic_outline)
    before_mask = mask_by(find_lesion, before)
    after_mask = mask_by(find_lesion, after)

    alignment = align(before, after)
    if alignment.before_to_after is None:
        return Evolution(alignment, before_mask, after_mask)
    after_to_before = np.linalg.inv(alignment.before_to_after)
    aligned_mask = warp(after_mask, after_to_before, size_of(before))
    return Evolution(alignment, before_mask, after_mask, aligned_mask)


def align(before: np.ndarray, after: np.ndarray, features: str = "SP-SIFT") -> Alignment:
    """Fit a homography to two images' matches (section III-B, "Image registration with SP-SIFT features").

    Args:
        before: The first image, RGB uint8 (H, W, 3).
        after: The second image.
        features: A name in `DESCRIBERS`.
    """
    describe = DESCRIBERS[features]
    matches = matched_points(describe(before), describe(after))
    failed = Alignment(matches[:0], None)
    if len(matches) < FEWEST_MATCHES:
        return failed

    before_to_after, is_inlier = cv2.findHomography(matches[:, 0], matches[:, 1], cv2.RANSAC, RANSAC_PX)
    if before_to_after is None:
        return failed
    centre = np.array(size_of(before)) / 2
    if not 1 / LARGEST_ZOOM < zoom_at(before_to_after, centre) < LARGEST_ZOOM:
        return failed
    return Alignment(matches[is_inlier.ravel() > 0], before_to_after)
