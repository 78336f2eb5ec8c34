"""Anchors: the fixed boxes from which the RPN starts (Vesal, section 2, "Region Proposal Network")."""

import math

import torch
from torch import Tensor

from skinrepro.learning.boxes import is_box
from skinrepro.learning.vision import ops
from skinrepro.two_stage.settings import DetectorSettings

POSITIVE = 1
NEGATIVE = 0
NEUTRAL = -1  # takes no part in the losses

PAPER_SIDE_PX = 512  # the anchors' scales are given for an input of this width and height


def make_anchors(settings: DetectorSettings, stride: int) -> Tensor:
    """Put one anchor of each scale and ratio on the centre of each patch of the feature map.

    Args:
        settings: They give the input's size, the side of a patch, and the scales and ratios.
        stride: How many pixels of the input one cell of the feature map spans.

    Returns:
        Boxes (rows × columns × kinds, 4) in pixels of the input. They may reach beyond its frame.
    """
    width, height = settings.size
    spacing_px = stride * settings.anchor_patch
    xs = (torch.arange(math.ceil(width / spacing_px)) + 0.5) * spacing_px
    ys = (torch.arange(math.ceil(height / spacing_px)) + 0.5) * spacing_px
    centres = torch.stack(torch.meshgrid(xs, ys, indexing="xy"), dim=-1).view(-1, 1, 2)

    shapes = []
    for scale in settings.anchor_scales:
        for ratio in settings.anchor_ratios:  # height over width, at an area of scale²
            shapes.append((scale / ratio**0.5, scale * ratio**0.5))
    sides = torch.tensor(shapes) * torch.tensor(settings.size) / PAPER_SIDE_PX

    anchors = torch.cat([centres - sides / 2, centres + sides / 2], dim=-1)
    return anchors.view(-1, 4)


def label_anchors(anchors: Tensor, truth: Tensor, settings: DetectorSettings) -> Tensor:
    """Label each anchor by its IoU with each image's true box.

    Args:
        anchors: Boxes (A, 4).
        truth: Each image's true box (N, 4), or zeros if it has no lesion.
        settings: They give the two IoU thresholds, 0.7 and 0.4 in the paper.

    Returns:
        Labels (N, A), each `POSITIVE`, `NEUTRAL` or `NEGATIVE`. Every lesion gets at least one positive anchor.
    """
    iou = ops.box_iou(truth, anchors)
    labels = torch.where(iou < settings.negative_iou, NEGATIVE, NEUTRAL)
    labels = torch.where(iou >= settings.positive_iou, POSITIVE, labels)

    best_anchor = iou.argmax(dim=1, keepdim=True)
    labels = labels.scatter(1, best_anchor, POSITIVE)

    has_lesion = is_box(truth)[:, None]
    return torch.where(has_lesion, labels, NEGATIVE)
