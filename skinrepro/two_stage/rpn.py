"""The region proposal network (Vesal, section 2, "Region Proposal Network")."""

from torch import Tensor, nn
from torch.nn import functional as F

from skinrepro.learning.network import Losses
from skinrepro.two_stage.anchor_rules import NEGATIVE, POSITIVE
from skinrepro.two_stage.anchors import label_anchors, make_anchors
from skinrepro.two_stage.box_encoding import box_loss, decode, encode
from skinrepro.two_stage.regions import Regions, inside_frame, non_maximum_suppression
from skinrepro.two_stage.settings import DetectorSettings

MAPS_PER_ANCHOR = 5  # paper: the lesion's logit, and four offsets
HIDDEN_CHANNELS = 256  # ours
PROPOSAL_NMS_IOU = 0.7  # ours, as in Faster R-CNN: proposals that overlap more are near-copies
_CANDIDATES_PER_PROPOSAL = 20  # ours: only the best anchors are decoded, and these are enough to survive NMS
_OFFSET_WEIGHTS = (1.0, 1.0, 1.0, 1.0)


class ProposalNetwork(nn.Module):
    """A 3×3 convolution, then five maps for each kind of anchor: a lesion score and four offsets.

    Args:
        channels: Of the base network's feature map.
        stride: How many pixels of the input one cell of that map spans.
        settings: The detector's settings.
    """

    anchors: Tensor

    def __init__(self, channels: int, stride: int, settings: DetectorSettings) -> None:
        super().__init__()
        self.settings = settings
        kinds = len(settings.anchor_scales) * len(settings.anchor_ratios)
        self.conv = nn.Conv2d(channels, HIDDEN_CHANNELS, 3, stride=settings.anchor_patch)
        self.maps = nn.Conv2d(HIDDEN_CHANNELS, kinds * MAPS_PER_ANCHOR, 1)
        nn.init.normal_(self.maps.weight, std=0.001)  # so that the first proposals are the anchors themselves
        self.register_buffer("anchors", make_anchors(settings, stride), persistent=False)

    def _padded(self, features: Tensor) -> Tensor:
        """Pad the map so that the 3×3 convolution gives one output for each patch, or for each cell."""
        patch = self.settings.anchor_patch
        if patch == 1:
            return F.pad(features, (1, 1, 1, 1))
        height, width = features.shape[-2:]
        return F.pad(features, (0, -width % patch, 0, -height % patch))

    def forward(self, features: Tensor) -> Tensor:
        """From the base network's map (N, C, h, w) to a row for each anchor (N, A, 5): its logit, then its offsets."""
        hidden = F.relu(self.conv(self._padded(features)))
        maps = self.maps(hidden)
        by_place = maps.permute(0, 2, 3, 1)  # rows, columns, kinds: the order of the anchors
        return by_place.reshape(len(features), -1, MAPS_PER_ANCHOR).float()

    def losses(self, predicted: Tensor, truth: Tensor) -> Losses:
        """Cross-entropy on the labelled anchors, and the box loss on the positive ones (section 2, "Losses").

        Args:
            predicted: The network's output (N, A, 5).
            truth: Each image's true box (N, 4), or zeros.
        """
        logits = predicted[..., 0]
        offsets = predicted[..., 1:]
        labels = label_anchors(self.anchors, truth, self.settings)
        positive = labels == POSITIVE
        negative = labels == NEGATIVE

        # Both classes weigh the same, as they do on average under Faster R-CNN's balanced sampling.
        weights = positive / positive.sum().clamp(min=1) + negative / negative.sum().clamp(min=1)
        entropy = F.binary_cross_entropy_with_logits(logits, positive.float(), reduction="none")

        targets = encode(truth[:, None], self.anchors, _OFFSET_WEIGHTS)
        return {
            "rpn class": (entropy * weights).sum() / 2,
            "rpn box": box_loss(offsets, targets, positive, self.settings),
        }

    def propose(self, predicted: Tensor, count: int) -> Regions:
        """Turn the network's output (N, A, 5) into `count` proposals an image, the best first.

        They lie inside the frame, hold no near-copies, and are scored by their logits. No gradient passes through.
        """
        predicted = predicted.detach()
        candidates = min(_CANDIDATES_PER_PROPOSAL * count, len(self.anchors))
        logits, best = predicted[..., 0].topk(candidates, dim=1)
        offsets = predicted[..., 1:].take_along_dim(best[..., None], dim=1)
        boxes = decode(offsets, self.anchors[best], _OFFSET_WEIGHTS)
        regions = inside_frame(boxes, logits, self.settings.size)
        return non_maximum_suppression(regions, PROPOSAL_NMS_IOU, count)
