"""Vesal's Faster R-CNN: a ResNet split in two, with a proposal network between the halves."""

from collections import OrderedDict
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from skinrepro.learning.backbones import imagenet_weights, is_pretrained
from skinrepro.learning.boxes import frame_of, true_boxes
from skinrepro.learning.device import normalised
from skinrepro.learning.network import MIRRORS, Losses, Network, resized
from skinrepro.learning.vision import ops, timm
from skinrepro.support.errors import UsageError
from skinrepro.two_stage.rcnn import RegionHead
from skinrepro.two_stage.rpn import ProposalNetwork
from skinrepro.two_stage.settings import DetectorSettings


def _mirror_back(rows: Tensor, axes: tuple[int, ...], size: tuple[int, int]) -> Tensor:
    rows = rows.clone()
    for axis in axes:
        first = -1 - axis
        rows[:, [first, first + 2]] = size[first] - rows[:, [first + 2, first]]
    return rows


class Detector(Network):
    settings: DetectorSettings

    def __init__(self, settings: DetectorSettings) -> None:
        super().__init__()
        if settings.base_stages not in (1, 2, 3, 4):
            raise UsageError(f"base_stages is {settings.base_stages}; a ResNet has stages 1 to 4.")
        self.settings = settings
        resnet = timm.create_model(settings.backbone.split(".")[0])
        layers, cut = list(resnet.named_children())[:8], 4 + settings.base_stages  # the stem has four layers
        info: Any = resnet.feature_info
        channels, stride = info[settings.base_stages]["num_chs"], info[settings.base_stages]["reduction"]
        self.base = nn.Sequential(OrderedDict(layers[:cut]))
        self.rpn = ProposalNetwork(channels, stride, settings)
        self.rcnn = RegionHead(nn.Sequential(OrderedDict(layers[cut:])), info[-1]["num_chs"], stride, settings)

    def pretrained_parts(self) -> list[nn.Module]:
        return [self.base, self.rcnn.stages]

    def load_pretrained(self) -> None:
        if is_pretrained(self.settings.backbone):
            weights = imagenet_weights(self.settings.backbone)
            for part in self.pretrained_parts():
                part.load_state_dict({name: weights[name] for name in part.state_dict()})

    def _rcnn_losses(self, features: Tensor, predicted: Tensor, truth: Tensor) -> Losses:
        return self.rcnn.losses(features, self.rpn.propose(predicted, 2 * self.settings.proposals), truth)

    def training_steps(self, images: Tensor, masks: Tensor) -> Iterator[Losses]:
        """The paper's four steps: RPN, then RCNN, each with the base network; then both again without it."""
        size = self.settings.size
        images, truth = normalised(resized(images, size)), true_boxes(resized(masks, size))
        features = self.base(images)
        predicted = self.rpn(features)
        if not self.settings.four_step:
            yield self.rpn.losses(predicted, truth) | self._rcnn_losses(features, predicted, truth)
            return
        yield self.rpn.losses(predicted, truth)
        yield self._rcnn_losses(self.base(images), predicted, truth)
        with torch.no_grad():
            frozen = self.base(images)
        predicted = self.rpn(frozen)
        yield self.rpn.losses(predicted, truth)
        yield self._rcnn_losses(frozen, predicted, truth)

    def _candidates(self, images: Tensor) -> list[Tensor]:
        features = self.base(normalised(images))
        return self.rcnn.refine(features, self.rpn.propose(self.rpn(features), self.settings.proposals))

    def _best(self, rows: Tensor) -> Tensor:
        """NMS, then the top box: each image is taken to show one lesion."""
        kept = rows[ops.nms(rows[:, :4], rows[:, 4], self.settings.nms_iou)]
        if len(kept) == 0 or kept[0, 4] < self.settings.minimum_score:
            return rows.new_zeros(5)
        if self.settings.voting:
            votes = rows[:, 4:] * (ops.box_iou(rows[:, :4], kept[:1, :4]) > self.settings.nms_iou)
            kept[0, :4] = (rows[:, :4] * votes).sum(0) / votes.sum()
        return kept[0]

    def forward(self, images: Tensor) -> Tensor:
        """(N, 5): each image's box in its own pixels, and its score. Zeros mean that none was found."""
        size = self.settings.size
        small = resized(images, size)
        views = [
            [_mirror_back(rows, axes, size) for rows in self._candidates(small.flip(axes))]
            for axes in (MIRRORS if self.settings.voting else MIRRORS[:1])
        ]
        found = torch.stack([self._best(torch.cat(rows)) for rows in zip(*views, strict=True)])
        found[:, :4] *= (frame_of(images)[2:] / found.new_tensor(size)).tile(2)
        return found

    def judge_proposals(self, images: Tensor, masks: Tensor) -> list[Tensor]:
        """For each image, a row for each proposal: its IoU with the true box, and the RCNN's lesion score."""
        features = self.base(normalised(resized(images, self.settings.size)))
        regions = self.rpn.propose(self.rpn(features), self.settings.proposals)
        scores = self.rcnn(features, regions)[0].softmax(1)[:, 1].split([len(boxes) for boxes in regions])
        truth = true_boxes(resized(masks, self.settings.size))
        return [torch.stack([ops.box_iou(t[None], r)[0], s], 1) for t, r, s in zip(truth, regions, scores, strict=True)]

    def overlap(self, images: Tensor, masks: Tensor) -> Tensor:
        return ops.box_iou(self(images)[:, :4], true_boxes(masks)).diagonal().nan_to_num(1.0)
