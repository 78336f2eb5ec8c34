"""The RCNN, which classifies and refines regions (Vesal, section 2, "Classification and Bounding Box Regression")."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from skinrepro.imaging.boxes import paired_iou
from skinrepro.learning.boxes import jittered, widened
from skinrepro.learning.network import Losses
from skinrepro.two_stage.box_encoding import box_loss, decode, encode
from skinrepro.two_stage.regions import Regions, inside_frame
from skinrepro.two_stage.settings import DetectorSettings

CROP_SIDE = 14  # paper: each region is resized to 14×14, then max-pooled to 7×7
CLASSES = 2  # background, lesion
LESION_IOU = 0.5  # ours, as in Faster R-CNN: a region that overlaps the true box this much is a lesion
_JITTER = 0.15  # ours: how far the shaken copies of a true box stray, as a share of its sides
_OFFSET_WEIGHTS = (10.0, 10.0, 5.0, 5.0)  # Faster R-CNN's: proposals need smaller corrections than anchors


def _interpolation(starts: Tensor, ends: Tensor, cells: int) -> Tensor:
    """The weights (N, R, 14, cells) of linear interpolation at 14 even steps along one axis of each region."""
    steps = (torch.arange(CROP_SIDE, device=starts.device) + 0.5) / CROP_SIDE
    places = starts[..., None] + steps * (ends - starts)[..., None]
    places = (places - 0.5).clamp(0, cells - 1)  # counted from the centre of the first cell
    distances = (places[..., None] - torch.arange(cells, device=starts.device)).abs()
    return (1 - distances).clamp(min=0)


def bilinear_crops(features: Tensor, boxes: Tensor) -> Tensor:
    """Crop each region out of its image's feature map, and resize it to 14×14.

    This equals `torchvision.ops.roi_align` with one sample a bin. As a matrix product it runs in bf16
    and channels-last order, which on a CPU is faster to train through.

    Args:
        features: The base network's map (N, C, h, w).
        boxes: R regions an image (N, R, 4), in cells of that map.

    Returns:
        The crops (N × R, C, 14, 14), image by image.
    """
    count, channels, height, width = features.shape
    left, top, right, bottom = boxes.unbind(dim=-1)
    across = _interpolation(left, right, width)
    down = _interpolation(top, bottom, height)
    weights = down[..., :, None, :, None] * across[..., None, :, None, :]  # (N, R, 14, 14, h, w)

    cells = features.permute(0, 2, 3, 1).reshape(count, height * width, channels)
    crops = weights.reshape(count, -1, height * width) @ cells
    return crops.view(-1, CROP_SIDE, CROP_SIDE, channels).permute(0, 3, 1, 2)


def _shuffled_candidates(proposals: Regions, truth: Tensor, shaken_copies: int) -> Regions:
    """The proposals, shaken copies of the true box and the true box itself, in a random order."""
    true_box = truth[:, None]
    shaken = jittered(true_box.expand(-1, shaken_copies, -1), _JITTER)
    boxes = torch.cat([proposals.boxes, shaken, true_box], dim=1)
    valid = F.pad(proposals.valid, (0, shaken_copies + 1), value=True)
    lots = torch.rand(valid.shape, device=valid.device)
    return Regions(boxes, lots, valid).take(lots.argsort(dim=1))


def training_regions(proposals: Regions, truth: Tensor, settings: DetectorSettings) -> Tensor:
    """Draw the regions that the RCNN is trained on. The paper does not say how; we follow Faster R-CNN's idea.

    Half of them are lesions, or three quarters when shaken copies of the true box are offered. If one class runs
    short, the other fills up. If all the candidates together are too few, they are repeated.

    Args:
        proposals: The RPN's proposals.
        truth: Each image's true box (N, 4), or zeros.
        settings: They give the number R of regions an image, and of shaken copies.

    Returns:
        Boxes (N, R, 4).
    """
    count = settings.training_regions
    lesion_quota = count * 3 // 4 if settings.jittered_regions else count // 2
    candidates = _shuffled_candidates(proposals, truth, settings.jittered_regions)
    is_lesion = candidates.valid & (paired_iou(truth[:, None], candidates.boxes) >= LESION_IOU)
    within_quota = is_lesion.cumsum(dim=1) <= lesion_quota

    # They queue up: the quota of lesions, then the backgrounds, then the other lesions, and last the empty places.
    turn = torch.where(is_lesion, torch.where(within_quota, 0, 2), 1)
    turn = torch.where(candidates.valid, turn, 3)
    queue = candidates.take(turn.argsort(dim=1, stable=True))

    available = candidates.valid.sum(dim=1, keepdim=True)
    places = torch.arange(count, device=truth.device) % available
    return queue.take(places).boxes


class RegionHead(nn.Module):
    """RoI pooling, the ResNet stages that the base network left over, and a linear layer for class and box.

    Args:
        stages: The rest of the ResNet. Each stage halves the side of its input.
        channels: Of the last stage's output.
        stride: How many pixels of the input one cell of the base network's map spans.
        settings: The detector's settings.
    """

    def __init__(self, stages: nn.Sequential, channels: int, stride: int, settings: DetectorSettings) -> None:
        super().__init__()
        self.stages = stages
        self.stride = stride
        self.settings = settings
        side_after_stages = math.ceil(CROP_SIDE / 2 / 2 ** len(stages))
        side = side_after_stages if settings.spatial_head else 1
        self.pool = nn.Sequential(nn.AdaptiveAvgPool2d(side), nn.Flatten())
        self.outputs = nn.Linear(channels * side**2, CLASSES + 4)
        nn.init.normal_(self.outputs.weight, std=0.001)  # so that at first each region stays where it is

    def roi_pool(self, features: Tensor, cells: Tensor) -> Tensor:
        """The paper's RoI pooling: regions (N, R, 4), in cells of the map, as features (N × R, C, 7, 7)."""
        return F.max_pool2d(bilinear_crops(features, cells), 2)

    def forward(self, features: Tensor, boxes: Tensor) -> tuple[Tensor, Tensor]:
        """Read regions (N, R, 4), in pixels, from the base network's map (N, C, h, w).

        Returns:
            Each region's class logits (N, R, 2) and box offsets (N, R, 4).
        """
        cells = widened(boxes, self.settings.region_margin) / self.stride
        pooled = self.roi_pool(features, cells)
        summary = self.pool(self.stages(pooled))
        outputs = self.outputs(summary).float().unflatten(0, boxes.shape[:2])
        return outputs[..., :CLASSES], outputs[..., CLASSES:]

    def losses(self, features: Tensor, proposals: Regions, truth: Tensor) -> Losses:
        """Cross-entropy on a sample of regions, and the box loss on those that are lesions (section 2, "Losses").

        Args:
            features: The base network's map (N, C, h, w).
            proposals: The RPN's proposals.
            truth: Each image's true box (N, 4), or zeros.
        """
        boxes = training_regions(proposals, truth, self.settings)
        logits, offsets = self(features, boxes)
        is_lesion = paired_iou(truth[:, None], boxes) >= LESION_IOU
        targets = encode(truth[:, None], boxes, _OFFSET_WEIGHTS)
        return {
            "rcnn class": F.cross_entropy(logits.flatten(0, 1), is_lesion.flatten().long()),
            "rcnn box": box_loss(offsets, targets, is_lesion, self.settings),
        }

    def refine(self, features: Tensor, proposals: Regions) -> Regions:
        """Adjust each proposal's box, and score it by the probability that it is a lesion."""
        logits, offsets = self(features, proposals.boxes)
        lesion_chance = logits.softmax(dim=-1)[..., 1]
        boxes = decode(offsets, proposals.boxes, _OFFSET_WEIGHTS)
        refined = inside_frame(boxes, lesion_chance, self.settings.size)
        return Regions(refined.boxes, refined.scores, valid=refined.valid & proposals.valid)
