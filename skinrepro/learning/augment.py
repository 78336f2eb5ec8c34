"""Random changes of pose and colour, for a whole batch at once and on the training device."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F


def uniform(images: Tensor, *shape: int) -> Tensor:
    """Uniform numbers from -1 to 1, of the given shape for each image."""
    return torch.rand(len(images), *shape, device=images.device) * 2 - 1


def _move(images: Tensor, masks: Tensor, strength: float) -> tuple[Tensor, Tensor]:
    angle = uniform(images) * math.pi / 2 * strength * (uniform(images) > 0)
    turn = torch.stack([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], 1).view(-1, 2, 2)
    zoom = torch.exp(strength * (0.35 * uniform(images, 1, 1) + 0.1 * uniform(images, 1, 2) - 0.1))
    half = images.new_tensor([images.shape[-1], images.shape[-2]])
    linear = turn * zoom * uniform(images, 1, 2).sign() * half / half[:, None]
    matrices = torch.cat([linear, 0.2 * strength * uniform(images, 2, 1)], 2)
    grid = F.affine_grid(matrices, list(images.shape), align_corners=False)
    return (
        F.grid_sample(images, grid, padding_mode="border", align_corners=False),
        F.grid_sample(masks, grid, padding_mode="border", align_corners=False),
    )


def _recolour(images: Tensor, strength: float) -> Tensor:
    def factor(amount: float, channels: int = 1) -> Tensor:
        return torch.exp(amount * strength * uniform(images, channels, 1, 1))

    images = torch.lerp(images.mean(1, keepdim=True), images, factor(0.4))
    images = torch.lerp(images.mean((2, 3), keepdim=True), images, factor(0.4))
    return images.mul_(factor(0.2) * factor(0.1, 3)).clamp_(0, 1)


def augment(images: Tensor, masks: Tensor, strength: float) -> tuple[Tensor, Tensor]:
    """Mirror, turn, zoom and shift images and masks together, then vary the images' colour."""
    images, masks = _move(images, masks, strength)
    return _recolour(images, strength), masks
