"""The RCNN head, which classifies and refines regions (Vesal, "Classification and Bounding Box Regression")."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from skinrepro.learning.boxes import is_box, jittered, widened
from skinrepro.learning.network import Losses
from skinrepro.learning.vision import BoxCoder, ops
from skinrepro.two_stage.rpn import box_loss
from skinrepro.two_stage.settings import DetectorSettings

LESION_IOU = 0.5  # ours, as in Faster R-CNN: a region that overlaps the true box this much is a lesion
_CODER = BoxCoder((10.0, 10.0, 5.0, 5.0))


def _interpolation(starts: Tensor, ends: Tensor, cells: int) -> Tensor:
    """The weights (R, 14, cells) of linear interpolation at 14 even steps along one axis."""
    steps = (torch.arange(14, device=starts.device) + 0.5) / 14
    places = (starts[:, None] + steps * (ends - starts)[:, None] - 0.5).clamp(0, cells - 1)
    return (1 - (places[..., None] - torch.arange(cells, device=starts.device)).abs()).clamp(min=0)


def bilinear_crops(features: Tensor, regions: list[Tensor]) -> Tensor:
    """Each region, in feature cells, resized to 14×14.

    This equals `torchvision.ops.roi_align` with one sample a bin. As a matrix product it runs in bf16
    and channels-last order, which on a CPU is several times faster to train through.
    """
    height, width = features.shape[-2:]
    crops = []
    for cells, boxes in zip(features.permute(0, 2, 3, 1), regions, strict=True):
        across = _interpolation(boxes[:, 0], boxes[:, 2], width)
        down = _interpolation(boxes[:, 1], boxes[:, 3], height)
        weights = down[:, :, None, :, None] * across[:, None, :, None, :]
        crops.append(weights.view(-1, height * width) @ cells.reshape(height * width, -1))
    return torch.cat(crops).view(-1, 14, 14, features.shape[1]).permute(0, 3, 1, 2)


class RegionHead(nn.Module):
    """RoI pooling, the ResNet stages that the base network left over, and two linear outputs."""

    def __init__(self, stages: nn.Sequential, channels: int, stride: int, settings: DetectorSettings) -> None:
        super().__init__()
        self.stages, self.stride, self.settings = stages, stride, settings
        side = -(-7 // 2 ** len(stages)) if settings.spatial_head else 1
        self.pool = nn.Sequential(nn.AdaptiveAvgPool2d(side), nn.Flatten())
        self.outputs = nn.Linear(channels * side**2, 2 + 4)
        nn.init.normal_(self.outputs.weight, std=0.001)

    def forward(self, features: Tensor, regions: list[Tensor]) -> tuple[Tensor, Tensor]:
        """The class logits (R, 2) and the box offsets (R, 4) of all the regions."""
        cells = [widened(boxes, self.settings.region_margin) / self.stride for boxes in regions]
        pooled = F.max_pool2d(bilinear_crops(features, cells), 2)
        outputs = self.outputs(self.pool(self.stages(pooled))).float()
        return outputs[:, :2], outputs[:, 2:]

    def _choose(self, proposals: Tensor, truth: Tensor) -> Tensor:
        """One image's training regions, always as many: half lesions (three quarters with jittered ones)."""
        count = self.settings.training_regions
        shaken = jittered(truth.expand(self.settings.jittered_regions, 4), 0.15)
        boxes = torch.cat([proposals, shaken, truth[None]])
        boxes = boxes[torch.randperm(len(boxes), device=boxes.device)]
        lesion = ops.box_iou(truth[None], boxes)[0] >= LESION_IOU
        share = count * 3 // 4 if self.settings.jittered_regions else count // 2
        ordered = torch.cat([boxes[lesion][:share], boxes[~lesion], boxes[lesion][share:]])
        return ordered[torch.arange(count) % len(ordered)]

    def losses(self, features: Tensor, proposals: list[Tensor], truth: Tensor) -> Losses:
        regions = [self._choose(boxes, box) for boxes, box in zip(proposals, truth, strict=True)]
        logits, offsets = self(features, regions)
        overlaps = [ops.box_iou(box[None], boxes)[0] for boxes, box in zip(regions, truth, strict=True)]
        lesion = torch.cat(overlaps) >= LESION_IOU
        wanted = truth.repeat_interleave(self.settings.training_regions, 0)
        targets = _CODER.encode_single(wanted[lesion], torch.cat(regions)[lesion])
        return {
            "rcnn class": F.cross_entropy(logits, lesion.long()),
            "rcnn box": box_loss(offsets[lesion], targets, self.settings),
        }

    def refine(self, features: Tensor, regions: list[Tensor]) -> list[Tensor]:
        """For each image, rows of (left, top, right, bottom, score): its regions, adjusted."""
        logits, offsets = self(features, regions)
        boxes = _CODER.decode_single(offsets, torch.cat(regions))
        boxes = ops.clip_boxes_to_image(boxes, self.settings.size[::-1])
        rows = torch.cat([boxes, logits.softmax(1)[:, 1:]], 1).split([len(some) for some in regions])
        return [some[is_box(some[:, :4])] for some in rows]
