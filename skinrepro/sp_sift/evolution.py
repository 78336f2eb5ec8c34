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

RANSAC_PX = 3.0


@dataclass(frozen=True)
class Alignment:
    matches: np.ndarray  # (M, 2, 2): the inliers' points in the first and the second image
    before_to_after: np.ndarray | None  # None without the four matches that a homography needs


def align(before: np.ndarray, after: np.ndarray, features: str = "SP-SIFT") -> Alignment:
    points = matched_points(DESCRIBERS[features](before), DESCRIBERS[features](after))
    if len(points) >= 4:
        transform, inliers = cv2.findHomography(points[:, 0], points[:, 1], cv2.RANSAC, RANSAC_PX)
        if transform is not None and 0.1 < zoom_at(transform, np.array(size_of(before)) / 2) < 10:
            return Alignment(points[inliers.ravel() > 0], transform)
    return Alignment(points[:0], None)


@dataclass(frozen=True)
class Evolution:
    alignment: Alignment
    before_mask: np.ndarray
    after_mask: np.ndarray
    aligned_mask: np.ndarray | None = None  # the second mask in the first image's frame

    @property
    def change_px(self) -> float:
        """The change in equivalent diameter, in the first image's pixels; NaN if it could not be measured."""
        if self.aligned_mask is None or not (self.before_mask.any() and self.aligned_mask.any()):
            return float("nan")
        return diameter(self.aligned_mask) - diameter(self.before_mask)


def evolution(before: np.ndarray, after: np.ndarray) -> Evolution:
    find = partial(unless_blank, lf_slic_outline)
    alignment, masks = align(before, after), (mask_by(find, before), mask_by(find, after))
    if alignment.before_to_after is None:
        return Evolution(alignment, *masks)
    return Evolution(alignment, *masks, warp(masks[1], np.linalg.inv(alignment.before_to_after), size_of(before)))
