"""How the RPN and the RCNN state a box: as four offsets from a reference box, an anchor or a proposal.

Vesal builds on Faster R-CNN (Ren et al., 2015), whose encoding this is. The first two offsets move the centre, in
units of the reference's width and height. The other two are the logarithms of how much the sides grow.
"""

import math

import torch
from torch import Tensor

from skinrepro.learning.boxes import sides_of
from skinrepro.learning.device import constant
from skinrepro.two_stage.settings import DetectorSettings

Weights = tuple[float, float, float, float]

_LARGEST_GROWTH = math.log(1000 / 16)  # Faster R-CNN's limit, which keeps an untrained network's boxes finite


def _centres_of(boxes: Tensor) -> Tensor:
    return boxes[..., :2] + 0.5 * sides_of(boxes)


def encode(boxes: Tensor, references: Tensor, weights: Weights) -> Tensor:
    """The offsets (..., 4) that lead from the references to the boxes.

    Args:
        boxes: Where the references should move to, (..., 4) in pixels.
        references: Anchors or proposals, in a shape that broadcasts with `boxes`.
        weights: A factor for each offset, which brings small corrections to a size that is easy to learn.
    """
    factors = constant(weights, boxes)
    shift = factors[:2] * (_centres_of(boxes) - _centres_of(references)) / sides_of(references)
    growth = factors[2:] * torch.log(sides_of(boxes) / sides_of(references))
    return torch.cat([shift, growth], dim=-1)


def decode(offsets: Tensor, references: Tensor, weights: Weights) -> Tensor:
    """The inverse of `encode`: the boxes (..., 4) to which the offsets lead from the references."""
    shift, growth = (offsets / constant(weights, offsets)).chunk(2, dim=-1)
    centres = shift * sides_of(references) + _centres_of(references)
    sides = torch.exp(growth.clamp(max=_LARGEST_GROWTH)) * sides_of(references)
    return torch.cat([centres - 0.5 * sides, centres + 0.5 * sides], dim=-1)


def box_loss(offsets: Tensor, targets: Tensor, counted: Tensor, settings: DetectorSettings) -> Tensor:
    """The mean error of the offsets, squared as in the paper (section 2, "Losses") or absolute.

    Args:
        offsets: What the network predicted, (N, R, 4).
        targets: What `encode` gives for the true box, (N, R, 4).
        counted: Which references (N, R) lie on a lesion. The others have nothing to be moved to.
        settings: They say which of the two errors is used.
    """
    errors = torch.where(counted[..., None], offsets - targets, 0)
    penalties = errors.square() if settings.box_loss == "mse" else errors.abs()
    return penalties.sum() / (4 * counted.sum()).clamp(min=1)
