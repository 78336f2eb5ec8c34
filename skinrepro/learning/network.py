"""What the training loop asks of a network, and what the two segmenting networks share."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from skinrepro.learning.settings import NetworkSettings

Losses = dict[str, Tensor]
MIRRORS: tuple[tuple[int, ...], ...] = ((), (-1,), (-2,), (-1, -2))


class Network(nn.Module):
    """Images are floats from 0 to 1, (N, 3, H, W); masks are floats, (N, 1, H, W)."""

    settings: NetworkSettings

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def pretrained_parts(self) -> list[nn.Module]:
        return []

    def load_pretrained(self) -> None:
        """Start the pretrained parts from their ImageNet weights."""

    def training_steps(self, images: Tensor, masks: Tensor) -> Iterator[Losses]:
        """Yield the named losses of each optimiser step that this batch gets."""
        raise NotImplementedError

    def overlap(self, images: Tensor, masks: Tensor) -> Tensor:
        """Each image's intersection over union with the truth, for the validation curve."""
        raise NotImplementedError


def conv_block(inputs: int, outputs: int, kernel: int = 3, dilation: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, padding=dilation * (kernel // 2), dilation=dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def resized(batch: Tensor, size: tuple[int, int]) -> Tensor:
    if (batch.shape[-1], batch.shape[-2]) == size:
        return batch
    return F.interpolate(batch, size[::-1], mode="bilinear", antialias=size[0] < batch.shape[-1])


def mirrored_mean(logits_of: Callable[[Tensor], Tensor], images: Tensor, mirrors: tuple = MIRRORS) -> Tensor:
    """The lesion's probability (N, 1, H, W), averaged over these mirror images."""
    views = (
        logits_of(torch.cat([images.flip(axes) if axes else images for axes in mirrors])).sigmoid().chunk(len(mirrors))
    )
    return sum(view.flip(axes) if axes else view for view, axes in zip(views, mirrors, strict=True)) / torch.tensor(
        len(mirrors)
    )


def soft_jaccard(probability: Tensor, masks: Tensor) -> Tensor:
    both = (probability * masks).sum((1, 2, 3))
    return (both + 1) / ((probability + masks).sum((1, 2, 3)) - both + 1)


def jaccard_losses(logits: Tensor, masks: Tensor) -> Losses:
    """Cross-entropy, plus the soft Jaccard of each image, so that small lesions count as much as large."""
    return {
        "cross-entropy": F.binary_cross_entropy_with_logits(logits, masks),
        "jaccard": 1 - soft_jaccard(logits.sigmoid(), masks).mean(),
    }
