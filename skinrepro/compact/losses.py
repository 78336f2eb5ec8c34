"""What the shipped model and its teacher are trained to do. `targets.py` explains the targets (N, 4, H, W)."""

import torch
from torch import Tensor
from torch.nn import functional as F

from skinrepro.compact.settings import DEFAULT, DRAWN, FOREIGN, IS_KNOWN, PRESENCE, QUALITY, TIGHT
from skinrepro.learning.network import Losses, soft_jaccard

_PRESENCE_WEIGHT = 0.3
_QUALITY_WEIGHT = 0.5


def as_targets(masks: Tensor) -> Tensor:
    """Targets as they are. Plain masks (N, 1, H, W) stand for both outlines."""
    if masks.shape[1] > 1:
        return masks
    return torch.cat([masks, masks, torch.ones_like(masks), masks], dim=1)


def _channel(maps: Tensor, channel: int) -> Tensor:
    return maps[:, channel, None]


def _cross_entropy(logits: Tensor, target: Tensor) -> Tensor:
    """Of each map (N, 1, H, W), as (N,)."""
    return F.binary_cross_entropy_with_logits(logits, target, reduction="none").mean(dim=(1, 2, 3))


def _agreement(chances: Tensor, target: Tensor) -> Tensor:
    """A Jaccard index (N,) that is 1 for equal maps even if they are unsure, so a teacher's doubt is learnt too."""
    intersection = torch.minimum(chances, target).sum(dim=(1, 2, 3))
    union = torch.maximum(chances, target).sum(dim=(1, 2, 3))
    return (intersection + 1) / (union + 1)


def teacher_losses(logits: Tensor, targets: Tensor) -> Losses:
    """Cross-entropy plus soft Jaccard for each of the two outlines' logits (N, 2, H, W)."""

    def loss_of(channel: int) -> Tensor:
        outline, target = _channel(logits, channel), _channel(targets, channel)
        return _cross_entropy(outline, target) + 1 - soft_jaccard(outline.sigmoid(), target)

    tight_is_known = targets[:, IS_KNOWN].amax(dim=(1, 2))
    return {"default": loss_of(DEFAULT).mean(), "tight": (loss_of(TIGHT) * tight_is_known).mean()}


def student_losses(logits: Tensor, judgement: Tensor, targets: Tensor) -> Losses:
    """The losses of the two outlines' logits (N, 2, H, W), and of the judgement (N, 3) of the whole picture."""
    drawn = _channel(targets, DRAWN)
    has_lesion = (drawn.amax(dim=(1, 2, 3)) > 0.5).float()

    def loss_of(channel: int, on_plain_skin: float) -> Tensor:
        outline, target = _channel(logits, channel), _channel(targets, channel)
        cross_entropy = _cross_entropy(outline, target)
        with_lesion = cross_entropy + 1 - _agreement(outline.sigmoid(), target)
        return has_lesion * with_lesion + (1 - has_lesion) * on_plain_skin * cross_entropy

    found = (_channel(logits, DEFAULT) > 0).float()
    reached = soft_jaccard(found, drawn)
    quality = F.binary_cross_entropy_with_logits(judgement[:, QUALITY], reached, reduction="none")
    presence = F.binary_cross_entropy_with_logits(judgement[:, PRESENCE], has_lesion)
    is_skin = targets[:, IS_KNOWN].amax(dim=(1, 2))
    foreign = F.binary_cross_entropy_with_logits(judgement[:, FOREIGN], 1 - is_skin)
    return {
        # The default map says where the lesion is if there is one. Doubt about that would shrink faint lesions.
        "default": loss_of(DEFAULT, on_plain_skin=0).mean(),
        "tight": loss_of(TIGHT, on_plain_skin=1).mean(),
        "presence": _PRESENCE_WEIGHT * presence,
        "foreign": _PRESENCE_WEIGHT * foreign,
        "quality": _QUALITY_WEIGHT * (quality * has_lesion).mean(),
    }
