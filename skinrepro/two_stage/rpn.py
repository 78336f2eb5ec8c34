"""The region proposal network (Vesal, section 2, "Region Proposal Network")."""

from torch import Tensor, nn
from torch.nn import functional as F

from skinrepro.learning.boxes import is_box
from skinrepro.learning.network import Losses
from skinrepro.learning.vision import BoxCoder, ops
from skinrepro.two_stage.anchors import NEGATIVE, POSITIVE, label_anchors, make_anchors
from skinrepro.two_stage.settings import DetectorSettings

_CODER = BoxCoder((1.0, 1.0, 1.0, 1.0))


def box_loss(offsets: Tensor, targets: Tensor, settings: DetectorSettings) -> Tensor:
    errors = offsets - targets
    return (errors.square() if settings.box_loss == "mse" else errors.abs()).sum() / max(errors.numel(), 1)


class ProposalNetwork(nn.Module):
    """A 3×3 convolution, then five maps for each kind of anchor: a lesion score and four offsets."""

    anchors: Tensor

    def __init__(self, channels: int, stride: int, settings: DetectorSettings) -> None:
        super().__init__()
        self.settings = settings
        kinds = len(settings.anchor_scales) * len(settings.anchor_ratios)
        self.conv = nn.Conv2d(channels, 256, 3, stride=settings.anchor_patch)
        self.maps = nn.Conv2d(256, kinds * 5, 1)
        nn.init.normal_(self.maps.weight, std=0.001)
        self.register_buffer("anchors", make_anchors(settings, stride), persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        """(N, anchors, 5): the logit, then the offsets."""
        patch, (height, width) = self.settings.anchor_patch, features.shape[-2:]
        padding = (1, 1, 1, 1) if patch == 1 else (0, -width % patch, 0, -height % patch)
        maps = self.maps(F.relu(self.conv(F.pad(features, padding))))
        return maps.permute(0, 2, 3, 1).reshape(len(features), -1, 5).float()

    def losses(self, predicted: Tensor, truth: Tensor) -> Losses:
        labels = label_anchors(self.anchors, truth, self.settings)
        positive, negative = labels == POSITIVE, labels == NEGATIVE
        # Both classes weigh the same: the limit of Faster R-CNN's balanced sampling.
        weights = positive / positive.sum().clamp(min=1) + negative / negative.sum().clamp(min=1)
        entropy = F.binary_cross_entropy_with_logits(predicted[..., 0], positive.float(), reduction="none")
        image, anchor = positive.nonzero(as_tuple=True)
        targets = _CODER.encode_single(truth[image], self.anchors[anchor])
        return {
            "rpn class": (entropy * weights).sum() / 2,
            "rpn box": box_loss(predicted[image, anchor, 1:], targets, self.settings),
        }

    def propose(self, predicted: Tensor, count: int) -> list[Tensor]:
        """Up to `count` boxes an image, best first, inside the frame and without near-copies."""
        proposals = []
        for rows in predicted.detach():
            logits, best = rows[:, 0].topk(min(20 * count, len(rows)))
            boxes = _CODER.decode_single(rows[best, 1:], self.anchors[best])
            boxes = ops.clip_boxes_to_image(boxes, self.settings.size[::-1])
            real = is_box(boxes)
            proposals.append(boxes[real][ops.nms(boxes[real], logits[real], 0.7)[:count]])
        return proposals
