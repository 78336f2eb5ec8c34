"""Random changes of pose and colour, for a whole batch at once and on the training device.

Neither paper states its augmentation, so these amounts are ours. Each is the largest change at a strength of 1.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from skinrepro.learning.device import constant

# Factors are given as logarithms, so that 0.35 means from e^-0.35 to e^0.35.
_ZOOM = 0.35
_STRETCH = 0.1  # of each axis alone
_CLOSER = 0.1  # zooming in is favoured, because zooming out has to invent skin beyond the frame
_SHIFT = 0.2  # in halves of the frame's sides
_SATURATION = 0.4
_CONTRAST = 0.4
_BRIGHTNESS = 0.2
_TINT = 0.1  # of each colour channel alone


def uniform(images: Tensor, *shape: int) -> Tensor:
    """Uniform numbers from -1 to 1, (N, *shape): one block of them for each of the N images."""
    return torch.rand(len(images), *shape, device=images.device) * 2 - 1


def _random_poses(images: Tensor, strength: float) -> Tensor:
    """Affine matrices (N, 2, 3) from the new picture to the old, in coordinates from -1 to 1."""
    angle = uniform(images) * math.pi / 2 * strength
    angle = angle * (uniform(images) > 0)  # half of the images are not turned
    turn = torch.stack([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], dim=1).view(-1, 2, 2)

    log_zoom = _ZOOM * uniform(images, 1, 1) + _STRETCH * uniform(images, 1, 2) - _CLOSER
    zoom = torch.exp(strength * log_zoom)
    mirror = uniform(images, 1, 2).sign()
    in_pixels = turn * zoom * mirror

    height, width = images.shape[-2:]
    sides = constant([width, height], images)
    linear = in_pixels * sides / sides[:, None]  # else a turn would shear a frame that is not square
    shift = _SHIFT * strength * uniform(images, 2, 1)
    return torch.cat([linear, shift], dim=2)


def _recolour(images: Tensor, strength: float) -> Tensor:
    def factor(amount: float, channels: int = 1) -> Tensor:
        return torch.exp(amount * strength * uniform(images, channels, 1, 1))

    grey = images.mean(dim=1, keepdim=True)
    images = torch.lerp(grey, images, factor(_SATURATION))
    mean_colour = images.mean(dim=(2, 3), keepdim=True)
    images = torch.lerp(mean_colour, images, factor(_CONTRAST))
    gain = factor(_BRIGHTNESS) * factor(_TINT, channels=3)
    return images.mul_(gain).clamp_(0, 1)


def augment(images: Tensor, masks: Tensor, strength: float) -> tuple[Tensor, Tensor]:
    """Mirror, turn, zoom and shift images and masks together, then vary the images' colour.

    Args:
        images: Floats from 0 to 1, (N, 3, H, W).
        masks: Floats from 0 to 1, (N, 1, H, W).
        strength: 0 only mirrors, and 1 is the strongest.

    Returns:
        New images and masks of the same shapes. The masks are soft along their borders.
    """
    grid = F.affine_grid(_random_poses(images, strength), list(images.shape), align_corners=False)
    images = F.grid_sample(images, grid, padding_mode="border", align_corners=False)
    masks = F.grid_sample(masks, grid, padding_mode="border", align_corners=False)
    return _recolour(images, strength), masks
