"""Vesal's Faster R-CNN (section 2 and Fig. 1): a ResNet split in two, with a proposal network between the halves."""

from collections import OrderedDict
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from skinrepro.imaging.boxes import paired_iou
from skinrepro.imaging.sizes import Size
from skinrepro.learning.backbones import architecture_of, imagenet_weights, is_pretrained
from skinrepro.learning.boxes import picture_size, true_boxes
from skinrepro.learning.device import constant, normalised
from skinrepro.learning.network import HALF_TURN, LEFT_RIGHT, UP_DOWN, Losses, Mirror, Network, mirrored, resized
from skinrepro.learning.vision import timm
from skinrepro.support.errors import UsageError
from skinrepro.two_stage.rcnn import RegionHead
from skinrepro.two_stage.regions import Regions, non_maximum_suppression
from skinrepro.two_stage.rpn import ProposalNetwork
from skinrepro.two_stage.settings import DetectorSettings

_STEM_LAYERS = 4  # a ResNet begins with a convolution, a batch norm, a ReLU and a max-pool
_STAGES = 4


def _mirrored_boxes(boxes: Tensor, mirror: Mirror, size: Size) -> Tensor:
    """Where boxes (..., 4) lie in a mirror image of their picture."""
    width, height = size
    left, top, right, bottom = boxes.unbind(dim=-1)
    if LEFT_RIGHT[0] in mirror:
        left, right = width - right, width - left
    if UP_DOWN[0] in mirror:
        top, bottom = height - bottom, height - top
    return torch.stack([left, top, right, bottom], dim=-1)


def _voted_box(top: Regions, candidates: Regions, iou: float) -> Tensor:
    """The mean (N, 4) of the top box and those that it suppresses, weighted by their scores."""
    agrees = candidates.valid & (paired_iou(top.boxes, candidates.boxes) > iou)
    votes = (candidates.scores * agrees)[..., None]
    return (candidates.boxes * votes).sum(dim=1) / votes.sum(dim=1)


class Detector(Network):
    """The base network, the RPN and the RCNN. Building one downloads nothing; `load_pretrained` does."""

    settings: DetectorSettings

    def __init__(self, settings: DetectorSettings) -> None:
        super().__init__()
        if not 1 <= settings.base_stages <= _STAGES:
            raise UsageError(f"base_stages is {settings.base_stages}; a ResNet has stages 1 to {_STAGES}.")
        self.settings = settings

        resnet = timm.create_model(architecture_of(settings.backbone))
        layers = list(resnet.named_children())[: _STEM_LAYERS + _STAGES]  # without its ImageNet classifier
        cut = _STEM_LAYERS + settings.base_stages
        outputs: Any = resnet.feature_info  # describes the stem's output, then each stage's
        channels = outputs[settings.base_stages]["num_chs"]
        stride = outputs[settings.base_stages]["reduction"]

        self.base = nn.Sequential(OrderedDict(layers[:cut]))
        self.rpn = ProposalNetwork(channels, stride, settings)
        rest = nn.Sequential(OrderedDict(layers[cut:]))
        self.rcnn = RegionHead(rest, outputs[_STAGES]["num_chs"], stride, settings)

    def pretrained_parts(self) -> list[nn.Module]:
        return [self.base, self.rcnn.stages]

    def largest_parts(self) -> list[nn.Module]:
        return [self.base, self.rcnn.stages]

    def load_pretrained(self) -> None:
        if not is_pretrained(self.settings.backbone):
            return
        imagenet = imagenet_weights(self.settings.backbone)
        for part in self.pretrained_parts():
            part.load_state_dict({name: imagenet[name] for name in part.state_dict()})

    def training_steps(self, images: Tensor, masks: Tensor) -> Iterator[Losses]:
        """The paper's four steps for each batch (section 2, "Training Procedure"), or our one joint step."""
        images = normalised(resized(images, self.settings.size))
        truth = true_boxes(resized(masks, self.settings.size))
        offered = 2 * self.settings.proposals  # the RCNN's training regions are drawn from these

        features = self.base(images)
        predicted = self.rpn(features)
        proposals = self.rpn.propose(predicted, offered)
        if not self.settings.four_step:
            yield self.rpn.losses(predicted, truth) | self.rcnn.losses(features, proposals, truth)
            return

        # 1. The RPN, with the base network.
        yield self.rpn.losses(predicted, truth)

        # 2. The RCNN, with the base network, which step 1 has changed.
        yield self.rcnn.losses(self.base(images), proposals, truth)

        # 3. The RPN alone.
        with torch.no_grad():
            frozen_features = self.base(images)
        predicted = self.rpn(frozen_features)
        proposals = self.rpn.propose(predicted, offered)
        yield self.rpn.losses(predicted, truth)

        # 4. The RCNN alone.
        yield self.rcnn.losses(frozen_features, proposals, truth)

    def regions(self, images: Tensor) -> tuple[Regions, Regions]:
        """The RPN's proposals for images (N, 3, H, W), and what the RCNN makes of each, in pixels of the input size."""
        features = self.base(normalised(resized(images, self.settings.size)))
        proposals = self.rpn.propose(self.rpn(features), self.settings.proposals)
        return proposals, self.rcnn.refine(features, proposals)

    def _with_mirror_images(self, images: Tensor, refined: Regions) -> Regions:
        """Add to each image's refined regions those of its three mirror images, for voting."""
        size = self.settings.size
        views = [refined]
        for mirror in (LEFT_RIGHT, UP_DOWN, HALF_TURN):
            _, theirs = self.regions(mirrored(resized(images, size), mirror))
            views.append(theirs._replace(boxes=_mirrored_boxes(theirs.boxes, mirror, size)))
        boxes, scores, valid = zip(*views, strict=True)
        return Regions(torch.cat(boxes, dim=1), torch.cat(scores, dim=1), torch.cat(valid, dim=1))

    def final_boxes(self, images: Tensor, refined: Regions) -> Tensor:
        """Choose one box in each image (N, 3, H, W), from the regions that the RCNN has refined.

        The paper ends with NMS, and does not say what to do if several boxes remain. We take the best, because each
        image shows one lesion.

        Returns:
            Rows (N, 5) of left, top, right and bottom in the image's own pixels, and the score from 0 to 1.
            Zeros mean that nothing was found.
        """
        settings = self.settings
        candidates = self._with_mirror_images(images, refined) if settings.voting else refined
        top = non_maximum_suppression(candidates, settings.nms_iou, count=1)
        box = _voted_box(top, candidates, settings.nms_iou) if settings.voting else top.boxes[:, 0]

        stretch = constant(picture_size(images), box) / constant(settings.size, box)
        rows = torch.cat([box * stretch.tile(2), top.scores], dim=1)
        found = top.valid & (top.scores >= settings.minimum_score)
        return torch.where(found, rows, 0)

    def forward(self, images: Tensor) -> Tensor:
        """Find the lesion in each image (N, 3, H, W). The rows (N, 5) are those of `final_boxes`."""
        _, refined = self.regions(images)
        return self.final_boxes(images, refined)

    def overlap(self, images: Tensor, masks: Tensor) -> Tensor:
        found = self(images)[:, :4]
        return paired_iou(found, true_boxes(masks)).nan_to_num(1.0)  # no box where there is no lesion is right
