"""What the training loop asks of a network, and what the segmenting networks share."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from skinrepro.imaging.sizes import Size
from skinrepro.imaging.stacks import Stack
from skinrepro.learning.boxes import picture_size
from skinrepro.learning.settings import NetworkSettings

Losses = dict[str, Tensor]

Mirror = tuple[int, ...]  # the axes of a batch (N, C, H, W) that are flipped
AS_IS: Mirror = ()
LEFT_RIGHT: Mirror = (-1,)
UP_DOWN: Mirror = (-2,)
HALF_TURN: Mirror = (-1, -2)
MIRRORS = (AS_IS, LEFT_RIGHT, UP_DOWN, HALF_TURN)


class Network(nn.Module):
    """A network that the kit can train. Images are floats from 0 to 1, (N, 3, H, W); masks are floats, (N, 1, H, W)."""

    settings: NetworkSettings

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def pretrained_parts(self) -> list[nn.Module]:
        """The layers that start from ImageNet weights. They may get a lower learning rate."""
        return []

    def pretrained_shares(self) -> dict[nn.Parameter, float]:
        """Each pretrained parameter's share of that lower rate."""
        return {parameter: 1.0 for part in self.pretrained_parts() for parameter in part.parameters()}

    def largest_parts(self) -> list[nn.Module]:
        """The parts in which a step spends most of its time, and which are therefore worth compiling."""
        return []

    def load_pretrained(self) -> None:
        """Start the pretrained parts from their ImageNet weights."""

    def start_from(self, tensors: dict[str, Tensor]) -> None:
        """Start from the weights of an earlier training."""
        self.load_state_dict(tensors)

    def finish(self, training: Stack, validation: Stack) -> dict[str, Any]:
        """Do what remains after the last step, and return anything that the weights file should record besides."""
        return {}

    def training_steps(self, images: Tensor, masks: Tensor) -> Iterator[Losses]:
        """Yield the named losses of each optimiser step that this batch gets.

        The optimiser steps on their sum before the generator goes on. Nothing here should read a tensor's values
        into Python, or select by a mask: either would make the program wait for a GPU. Nor may Python choose at
        random what to compute, because a CUDA card replays one recorded step.
        """
        raise NotImplementedError

    def overlap(self, images: Tensor, masks: Tensor) -> Tensor:
        """Each image's intersection over union with the truth (N,), for the validation curve."""
        raise NotImplementedError


def conv_block(inputs: int, outputs: int, kernel: int = 3, dilation: int = 1) -> nn.Sequential:
    """A convolution from `inputs` to `outputs` channels that keeps the size, then batch norm and ReLU."""
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, padding=dilation * (kernel // 2), dilation=dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def resized(batch: Tensor, size: Size) -> Tensor:
    """A batch (N, C, H, W), resized bilinearly to a width and height."""
    if picture_size(batch) == size:
        return batch
    width, height = size
    shrinks = width < batch.shape[-1]
    return F.interpolate(batch, (height, width), mode="bilinear", antialias=shrinks)


def mirrored(batch: Tensor, mirror: Mirror) -> Tensor:
    """A mirror image of each picture. Mirroring again undoes it."""
    return batch.flip(mirror) if mirror else batch


def mirrored_mean(logits_of: Callable[[Tensor], Tensor], images: Tensor, mirrors: Sequence[Mirror]) -> Tensor:
    """The lesion's probability (N, 1, H, W), averaged over some mirror images of each picture.

    Args:
        logits_of: A network from images to the lesion's logits.
        images: Floats from 0 to 1, (N, 3, H, W).
        mirrors: The views to take. They pass through the network as one batch.
    """
    views = torch.cat([mirrored(images, mirror) for mirror in mirrors])
    chances = logits_of(views).sigmoid().chunk(len(mirrors))
    upright = [mirrored(chance, mirror) for chance, mirror in zip(chances, mirrors, strict=True)]
    return sum(upright[1:], start=upright[0]) / len(mirrors)


def soft_jaccard(probability: Tensor, masks: Tensor) -> Tensor:
    """The Jaccard index (N,) of maps (N, 1, H, W). A pixel is added above and below, so two empty maps score 1."""
    intersection = (probability * masks).sum(dim=(1, 2, 3))
    union = (probability + masks).sum(dim=(1, 2, 3)) - intersection
    return (intersection + 1) / (union + 1)


def jaccard_losses(logits: Tensor, masks: Tensor) -> Losses:
    """Cross-entropy, plus the soft Jaccard of each image, so that small lesions count as much as large."""
    return {
        "cross-entropy": F.binary_cross_entropy_with_logits(logits, masks),
        "jaccard": 1 - soft_jaccard(logits.sigmoid(), masks).mean(),
    }
