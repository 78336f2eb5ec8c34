"""Where anchors lie, and which label an overlap earns (Vesal, section 2, "Region Proposal Network").

This needs no torch, so a class can try it without. `anchors` applies it to the network's batches.
"""

import math
from typing import TYPE_CHECKING

import numpy as np

from skinrepro.two_stage.settings import DetectorSettings

if TYPE_CHECKING:
    from torch import Tensor

POSITIVE = 1
NEGATIVE = 0
NEUTRAL = -1  # takes no part in the losses

PAPER_SIDE_PX = 512  # the anchors' scales are given for an input of this width and height


def anchor_boxes(settings: DetectorSettings, stride: int) -> np.ndarray:
    """Put one anchor of each scale and ratio on the centre of each patch of the feature map.

    Args:
        settings: They give the input's size, the side of a patch, and the scales and ratios.
        stride: How many pixels of the input one cell of the feature map spans.

    Returns:
        Boxes (rows × columns × kinds, 4) in pixels of the input. They may reach beyond its frame.
    """
    width, height = settings.size
    spacing_px = stride * settings.anchor_patch
    xs = (np.arange(math.ceil(width / spacing_px)) + 0.5) * spacing_px
    ys = (np.arange(math.ceil(height / spacing_px)) + 0.5) * spacing_px
    centres = np.stack(np.meshgrid(xs, ys), axis=-1, dtype=np.float32).reshape(-1, 1, 2)

    shapes = []
    for scale in settings.anchor_scales:
        for ratio in settings.anchor_ratios:  # height over width, at an area of scale²
            shapes.append((scale / ratio**0.5, scale * ratio**0.5))
    sides = np.array(shapes, np.float32) * np.array(settings.size, np.float32) / PAPER_SIDE_PX

    anchors = np.concatenate([centres - sides / 2, centres + sides / 2], axis=-1)
    return anchors.reshape(-1, 4)


def labels_by_iou[Array: (np.ndarray, Tensor)](iou: Array, settings: DetectorSettings) -> Array:
    """`POSITIVE`, `NEUTRAL` or `NEGATIVE` for each anchor's IoU with the true box, by the two thresholds."""
    is_positive = iou >= settings.positive_iou
    is_negative = (iou < settings.negative_iou) & ~is_positive
    is_neutral = ~is_positive & ~is_negative
    return POSITIVE * is_positive + NEGATIVE * is_negative + NEUTRAL * is_neutral
