"""Views of the training images that only the shipped model is shown."""

import torch
from torch import Tensor
from torch.nn import functional as F

from skinrepro.learning import boxes as box
from skinrepro.learning.augment import uniform


def _sometimes(images: Tensor, chance: float) -> Tensor:
    return torch.rand(len(images), 1, device=images.device) < chance


def _elsewhere(images: Tensor, lesion: Tensor, share: float) -> tuple[Tensor, Tensor]:
    """Random windows of about this share of the frame's sides, and which of them are clear of the lesion."""
    frame, near = box.frame_of(images), box.widened(lesion, 0.2)
    span = (share + 0.1 * uniform(images, 1)) * frame[2:]
    corner = (uniform(images, 2) * 2).clamp(-1, 1).add(1) / 2 * (frame[2:] - span)
    apart = ((corner > near[:, 2:]) | (corner + span < near[:, :2])).any(1, keepdim=True)
    return torch.cat([corner, corner + span], 1), apart


def plain_skin(images: Tensor, masks: Tensor, chance: float) -> tuple[Tensor, Tensor]:
    """Fill some frames with mirrored copies of a piece of their skin. Unlike an enlarged piece, it stays sharp."""
    windows, apart = _elsewhere(images, box.true_boxes(masks), 0.35)
    start, span, frame = (
        windows[:, None, None, :2],
        (windows[:, 2:] - windows[:, :2])[:, None, None],
        box.frame_of(images),
    )
    pixels = torch.cartesian_prod(*(torch.arange(n, device=images.device) for n in images.shape[-2:])).flip(1)
    places = pixels.view(*images.shape[-2:], 2) * (1 + 0.3 * uniform(images, 1, 1, 1)) + span * uniform(images, 1, 1, 2)
    grid = (start + (places % (2 * span) - span).abs()) / frame[2:] * 2 - 1
    chosen = (apart & _sometimes(images, chance))[..., None, None]
    return torch.where(
        chosen, F.grid_sample(images, grid, padding_mode="border", align_corners=False), images
    ), masks * ~chosen


def reframe(images: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
    """Show what ISIC seldom does: a close-up, plain skin, or a lesion that fills the frame."""
    lesion, frame = box.true_boxes(masks), box.frame_of(images)
    elsewhere, apart = _elsewhere(images, lesion, 0.4)
    large = (lesion[:, 2:] - lesion[:, :2] > 0.3 * frame[2:]).all(1, keepdim=True)
    close = box.close_up(box.jittered(lesion, 0.15), frame, 2.2 + 0.6 * uniform(images, 1))
    windows = torch.where(_sometimes(images, 0.25), close, frame)
    windows = torch.where(apart & _sometimes(images, 0.12), elsewhere, windows)
    windows = torch.where(large & _sometimes(images, 0.12), box.jittered(lesion, 0.08), windows)
    size = images.shape[-1], images.shape[-2]
    return box.crop(images, windows, size), box.crop(masks, windows, size)


def other_cameras(images: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
    """Vary what differs between dermatoscopes: black corners, uneven light, sharpness and noise."""
    height, width = images.shape[-2:]
    across = torch.linspace(-1, 1, width, device=images.device) + 0.1 * uniform(images, 1, 1, 1)
    down = torch.linspace(-1, 1, height, device=images.device)[:, None] + 0.1 * uniform(images, 1, 1, 1)
    radius = torch.hypot(across, down * (0.85 + 0.15 * uniform(images, 1, 1, 1)))
    rim = torch.where(_sometimes(images, 0.15), 1.0 + 0.22 * uniform(images, 1), 9)[..., None, None]
    lens = torch.sigmoid((rim - radius) * (40 + 25 * uniform(images, 1, 1, 1)))
    light = 1 + 0.08 * (uniform(images, 1, 1, 1) * across + (uniform(images, 1, 1, 1) - 0.5) * radius**2)
    blurred = F.avg_pool2d(images, 3, 1, 1, count_include_pad=False)
    images = torch.lerp(images, blurred, 0.8 * uniform(images, 1, 1, 1)) * (lens * light)
    noise = 0.015 * uniform(images, 1, 1, 1).clamp(min=0) * torch.randn_like(masks)
    return (images + noise).clamp(0, 1), masks * (lens > 0.3)
