"""Anchors: the fixed boxes from which the RPN starts (Vesal, section 2, "Region Proposal Network")."""

import torch
from torch import Tensor

from skinrepro.learning.boxes import is_box
from skinrepro.learning.vision import ops
from skinrepro.two_stage.anchor_rules import NEGATIVE, POSITIVE, anchor_boxes, labels_by_iou
from skinrepro.two_stage.settings import DetectorSettings


def make_anchors(settings: DetectorSettings, stride: int) -> Tensor:
    """The boxes (A, 4) of `anchor_rules.anchor_boxes`, as a tensor."""
    return torch.tensor(anchor_boxes(settings, stride))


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
    labels = labels_by_iou(iou, settings)

    best_anchor = iou.argmax(dim=1, keepdim=True)
    labels = labels.scatter(1, best_anchor, POSITIVE)

    has_lesion = is_box(truth)[:, None]
    return torch.where(has_lesion, labels, NEGATIVE)
