"""How good a box is, and how much of a mask's score is owed to it."""

import cv2
import numpy as np

from skinrepro.imaging.boxes import paired_iou
from skinrepro.imaging.masks import box_of
from skinrepro.imaging.scores import score


def box_iou(boxes: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """The IoU (N,) of each box (N, 4) with the box of its mask (N, H, W). No box for an empty mask scores 1."""
    truth = np.array([box_of(mask) for mask in masks], np.float32)
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(paired_iou(boxes.astype(np.float32), truth), nan=1)


def scores_in_box(mask: np.ndarray, truth: np.ndarray, box: np.ndarray) -> dict[str, float]:
    """Three Jaccard indices of a mask that was found inside a box.

    Args:
        mask: What was found, (H, W).
        truth: The true mask, (H, W).
        box: Left, top, right and bottom in pixels. Zeros stand for the whole picture.

    Returns:
        "JI" over the whole picture; "JI_in_box", which forgives whatever the box missed; and "JI_ellipse", the score
        of the ellipse that fills the box, which needs no look at the image.
    """
    height, width = mask.shape
    left, top, right, bottom = box.round().clip(0).astype(int) if box.any() else (0, 0, width, height)
    inside = np.s_[top:bottom, left:right]

    centre = ((left + right - 1) / 2, (top + bottom - 1) / 2)  # OpenCV counts from the centres of pixels
    axes = (max(right - left - 1.0, 0), max(bottom - top - 1.0, 0))
    ellipse = cv2.ellipse(np.zeros(mask.shape, np.uint8), (centre, axes, 0), (1,), cv2.FILLED) > 0

    return {
        "JI": score(mask, truth)["JI"],
        "JI_in_box": score(mask[inside], truth[inside])["JI"],
        "JI_ellipse": score(ellipse, truth)["JI"],
    }
