"""Settings of the networks. The defaults are the paper's: "paper" marks what it states, "ours" the rest.

This module does not import torch, so profiles can be read quickly.
"""

from dataclasses import dataclass
from typing import Literal

Size = tuple[int, int]


@dataclass(frozen=True)
class Schedule:
    """How a network is trained."""

    epochs: int = 100  # paper, for the detector
    learning_rate: float = 1e-3  # paper, for the detector
    batch_size: int = 8  # ours; shared between the processes under torchrun
    anneal: bool = False  # ours when true: a warm-up, then a cosine fall to zero, with gradients clipped
    weight_decay: float = 0.0  # ours; at 0 the optimiser is the paper's plain Adam
    pretrained_rate: float = 1.0  # ours: the learning rate of pretrained layers, as a share of the above
    augmentation: float = 0.5  # ours: 0 is flips only, 1 is the strongest
    seed: int = 0


@dataclass(frozen=True)
class DetectorSettings:
    """Vesal's Faster R-CNN."""

    size: Size = (512, 512)  # paper
    backbone: str = "resnet50.tv_in1k"  # paper; any timm ResNet. Without a ".tag" it starts at random
    base_stages: int = 3  # paper: "87 layers", with 1024 channels, is the end of the third stage
    anchor_scales: tuple[float, ...] = (128, 256, 512)  # paper; pixels at 512×512, scaled with the input
    anchor_ratios: tuple[float, ...] = (1.0, 0.5, 2.0)  # paper
    anchor_patch: int = 3  # paper: anchors sit on non-overlapping 3×3 patches; 1 puts them on every cell
    positive_iou: float = 0.7  # paper
    negative_iou: float = 0.4  # paper
    nms_iou: float = 0.5  # paper
    box_loss: Literal["mse", "l1"] = "mse"  # paper
    four_step: bool = True  # paper; false trains all parts in one step
    proposals: int = 16  # ours: regions that the RCNN reads at test time
    training_regions: int = 16  # ours: regions an image in training
    jittered_regions: int = 0  # ours: shaken copies of the true box offered beside the proposals
    region_margin: float = 0.0  # ours: context read around a region, as a share of its sides
    spatial_head: bool = False  # ours when true: the head sees where in the region each feature lies
    minimum_score: float = 0.5  # ours: below this there is no box
    voting: bool = False  # ours when true: average the boxes that NMS would drop, over four mirror images
    schedule: Schedule = Schedule()


@dataclass(frozen=True)
class SkinNetSettings:
    """SkinNet, on whole images or on crops."""

    size: Size = (512, 512)  # paper, for whole images; ours for crops
    crops: bool = False
    width: int = 32  # ours: channels of the first dense block, doubled at each level
    dense_layers: int = 3  # ours
    dilations: tuple[int, ...] = (1, 2, 4, 8, 16, 32)  # paper: rising; the values are ours
    loss: Literal["dice", "jaccard"] = "dice"  # paper; "jaccard" is cross-entropy plus soft Jaccard
    margin: float = 0.0  # ours: added to each side of a box, as a share of its width or height
    box_jitter: float = 0.0  # ours: how far the edges of training boxes are shaken, as such a share
    tidy: bool = False  # ours when true: average four mirror images, keep one piece, fill its holes
    schedule: Schedule = Schedule()


@dataclass(frozen=True)
class CompactSettings:
    """The shipped model: the first layers of a ConvNeXt under a light decoder. All ours."""

    size: Size = (160, 128)
    backbone: str = "convnext_tiny.fb_in22k_ft_in1k"  # "" starts at random
    widths: tuple[int, ...] = (96, 192, 384)  # must be the backbone's
    depths: tuple[int, ...] = (3, 3, 6)  # at most the backbone's
    decoder_width: int = 48
    plain_skin: float = 0.0  # the chance that a training image is replaced by sharp skin with no lesion
    schedule: Schedule = Schedule()


NetworkSettings = DetectorSettings | SkinNetSettings | CompactSettings
