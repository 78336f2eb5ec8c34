"""The overlap of boxes, which are (left, top, right, bottom) in pixel edges.

The code uses only what NumPy arrays and torch tensors have in common, so the detector and the demos share it.
"""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from torch import Tensor


def paired_iou[Array: (np.ndarray, Tensor)](first: Array, second: Array) -> Array:
    """The intersection over union of each box with its partner. Two boxes without area give NaN.

    The shapes (..., 4) broadcast, so (N, 1, 4) with (N, R, 4) compares one box an image with R others.
    """
    top_left = first[..., :2].clip(min=second[..., :2])
    bottom_right = first[..., 2:].clip(max=second[..., 2:])
    intersection = _area(top_left, bottom_right)
    union = _area(first[..., :2], first[..., 2:]) + _area(second[..., :2], second[..., 2:]) - intersection
    return intersection / union


def _area[Array: (np.ndarray, Tensor)](top_left: Array, bottom_right: Array) -> Array:
    sides = (bottom_right - top_left).clip(min=0)
    return sides[..., 0] * sides[..., 1]
