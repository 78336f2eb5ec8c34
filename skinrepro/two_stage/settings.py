"""Settings of Vesal's networks. The defaults are the paper's: "paper" marks what it states, "ours" the rest."""

from dataclasses import dataclass
from typing import Literal, Self

from skinrepro.imaging.sizes import Size
from skinrepro.learning.settings import PHANTOM_EPOCHS, NetworkSettings


@dataclass(frozen=True, kw_only=True)
class DetectorSettings(NetworkSettings):
    """Vesal's Faster R-CNN."""

    kind = "Detector"
    module = "skinrepro.two_stage.detector"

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

    def without_download(self) -> Self:
        epochs = max(self.schedule.epochs, PHANTOM_EPOCHS)
        return self.with_epochs(epochs, backbone="resnet18", size=(128, 96))


@dataclass(frozen=True, kw_only=True)
class SkinNetSettings(NetworkSettings):
    """SkinNet, on whole images or on crops."""

    kind = "SkinNet"
    module = "skinrepro.two_stage.skinnet"

    size: Size = (512, 512)  # paper, for whole images; ours for crops
    crops: bool = False  # paper: true after the detector, false for SkinNet alone
    width: int = 32  # ours: channels of the first dense block, doubled at each level
    dense_layers: int = 3  # ours
    dilations: tuple[int, ...] = (1, 2, 4, 8, 16, 32)  # paper: rising; the values are ours
    loss: Literal["dice", "jaccard"] = "dice"  # paper; "jaccard" is cross-entropy plus soft Jaccard
    margin: float = 0.0  # ours: added to each side of a box, as a share of its width or height
    box_jitter: float = 0.0  # ours: how far the edges of training boxes are shaken, as such a share
    tidy: bool = False  # ours when true: average four mirror images, keep one piece, fill its holes
