"""How good a box is, and how much of a mask's score is owed to it."""

import cv2
import numpy as np
import torch

from skinrepro.imaging.masks import box_of
from skinrepro.imaging.scores import score
from skinrepro.learning.vision import ops


def box_iou(boxes: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """Each box's overlap with the box of its mask."""
    truth = torch.tensor(np.array([box_of(mask) for mask in masks]))
    return ops.box_iou(torch.tensor(boxes, dtype=torch.float32), truth).diagonal().nan_to_num(1).numpy()


def scores_in_box(mask: np.ndarray, truth: np.ndarray, box: np.ndarray) -> dict[str, float]:
    """The Jaccard over the frame, inside the box alone, and of the ellipse that the box holds."""
    left, top, right, bottom = box.round().clip(0).astype(int) if box.any() else (0, 0, *mask.shape[::-1])
    inside = np.s_[top:bottom, left:right]
    oval = (
        ((left + right - 1) / 2, (top + bottom - 1) / 2),
        (max(right - left - 1.0, 0), max(bottom - top - 1.0, 0)),
        0,
    )
    ellipse = cv2.ellipse(np.zeros(mask.shape, np.uint8), oval, (1,), cv2.FILLED) > 0
    pairs = {"JI": (mask, truth), "JI_in_box": (mask[inside], truth[inside]), "JI_ellipse": (ellipse, truth)}
    return {name: score(*pair)["JI"] for name, pair in pairs.items()}
