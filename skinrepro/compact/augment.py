"""Views of the training images that only the shipped model is shown: what users' pictures have, and ISIC's lack.

Each function takes images (N, 3, H, W) and masks (N, C, H, W), as floats from 0 to 1, and returns new ones.
The masks' first channel says where the lesion is.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from skinrepro.learning.augment import uniform
from skinrepro.learning.boxes import crop, frame_of, jittered, picture_size, sides_of, true_boxes, widened

_CLEARANCE = 0.2  # skin counts as plain this far from the lesion's box, as a share of the box's sides

# How often each view is tried. Plain skin needs room beside the lesion, and a filled frame needs a large lesion.
_CLOSE_UP_CHANCE = 0.25
_ENLARGED_SKIN_CHANCE = 0.12
_FILLED_FRAME_CHANCE = 0.12
_BLACK_CORNERS_CHANCE = 0.15
_OFF_CENTRE_CHANCE = 0.08
_BORROWED_TEXTURE_CHANCE = 0.3

_LARGE_LESION = 0.3  # of the frame's sides; a smaller one would be too blurred once it filled the frame
_SMALLEST_CLOSE_UP = 0.25  # of the frame's sides, for the same reason
_NO_RIM = 9  # a lens radius far beyond the frame's corners


def _sometimes(images: Tensor, chance: float) -> Tensor:
    """A bool (N, 1) for each image, true with this chance."""
    return torch.rand(len(images), 1, device=images.device) < chance


def _per_image(images: Tensor) -> Tensor:
    """A number from -1 to 1 for each image, in a shape that broadcasts with the batch."""
    return uniform(images, 1, 1, 1)


def _elsewhere(images: Tensor, lesion: Tensor, share: float) -> tuple[Tensor, Tensor]:
    """Random windows (N, 4) of about this share of the frame's sides, and which (N, 1) are clear of the lesion."""
    frame_sides = sides_of(frame_of(images))
    sides = (share + 0.1 * uniform(images, 1)) * frame_sides
    place = (uniform(images, 2) * 2).clamp(-1, 1)  # half of the time against the frame, where skin is likeliest
    corner = (place + 1) / 2 * (frame_sides - sides)
    far_corner = corner + sides

    near = widened(lesion, _CLEARANCE)
    beside = (corner > near[:, 2:]) | (far_corner < near[:, :2])
    return torch.cat([corner, far_corner], dim=1), beside.any(dim=1, keepdim=True)


def _close_up(boxes: Tensor, frame_sides: Tensor, context: Tensor) -> Tensor:
    """Windows (N, 4) of the frame's shape and inside it, `context` times as large as each box."""
    share = (sides_of(boxes) / frame_sides).amax(dim=1, keepdim=True)
    sides = (share * context).clamp(_SMALLEST_CLOSE_UP, 1) * frame_sides
    centred = (boxes[:, :2] + boxes[:, 2:] - sides) / 2
    corner = centred.clamp(min=0).minimum(frame_sides - sides)
    return torch.cat([corner, corner + sides], dim=1)


def _tiled(images: Tensor, windows: Tensor) -> Tensor:
    """Fill each frame with mirrored copies of its window, at a random zoom and offset."""
    width, height = picture_size(images)
    xs = torch.arange(width, device=images.device)
    ys = torch.arange(height, device=images.device)
    pixels = torch.stack(torch.meshgrid(xs, ys, indexing="xy"), dim=-1)  # (H, W, 2)
    corner = windows[:, None, None, :2]
    sides = sides_of(windows)[:, None, None]

    zoom = 1 + 0.3 * _per_image(images)
    offset = sides * uniform(images, 1, 1, 2)
    places = pixels * zoom + offset
    folded = (places % (2 * sides) - sides).abs()  # runs back and forth across the window
    grid = (corner + folded) / sides_of(frame_of(images)) * 2 - 1
    return F.grid_sample(images, grid, padding_mode="border", align_corners=False)


def plain_skin(images: Tensor, masks: Tensor, chance: float) -> tuple[Tensor, Tensor]:
    """With this chance, fill a frame with copies of a piece of its skin. Unlike an enlarged piece, it stays sharp."""
    windows, is_clear = _elsewhere(images, true_boxes(masks), share=0.35)
    skin = _tiled(images, windows)
    chosen = (is_clear & _sometimes(images, chance))[..., None, None]
    return torch.where(chosen, skin, images), masks * ~chosen


def reframe(images: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
    """Now and then show a close-up, an enlarged piece of plain skin, or a lesion that fills the frame."""
    lesion = true_boxes(masks)
    frame = frame_of(images)
    skin, is_clear = _elsewhere(images, lesion, share=0.4)

    roughly_lesion = jittered(lesion, 0.15)
    context = 2.2 + 0.6 * uniform(images, 1)
    close_up = _close_up(roughly_lesion, sides_of(frame), context)
    windows = torch.where(_sometimes(images, _CLOSE_UP_CHANCE), close_up, frame)

    shows_skin = is_clear & _sometimes(images, _ENLARGED_SKIN_CHANCE)
    windows = torch.where(shows_skin, skin, windows)

    is_large = (sides_of(lesion) > _LARGE_LESION * sides_of(frame)).all(dim=1, keepdim=True)
    fills_frame = is_large & _sometimes(images, _FILLED_FRAME_CHANCE)
    windows = torch.where(fills_frame, jittered(lesion, 0.08), windows)

    size = picture_size(images)
    return crop(images, windows, size), crop(masks, windows, size)


def off_centre(images: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
    """Now and then step back and aside. The frame is filled with mirror images, which may show a second lesion."""
    width, height = picture_size(images)
    xs = (2 * torch.arange(width, device=images.device) + 1) / width - 1
    ys = (2 * torch.arange(height, device=images.device) + 1) / height - 1
    unmoved = torch.stack(torch.meshgrid(xs, ys, indexing="xy"), dim=-1)  # (H, W, 2), from -1 to 1

    step_back = 1.3 + 0.3 * _per_image(images)
    moved = unmoved * step_back + 0.9 * uniform(images, 1, 1, 2)
    grid = torch.where(_sometimes(images, _OFF_CENTRE_CHANCE)[..., None, None], moved, unmoved)
    both = F.grid_sample(torch.cat([images, masks], dim=1), grid, padding_mode="reflection", align_corners=False)
    return both[:, :3], both[:, 3:]


def skin_texture(images: Tensor, masks: Tensor) -> Tensor:
    """The fine detail (N, 3, H, W) of each picture's skin, with its hair and rulers, as a share of its brightness."""
    blurred = F.avg_pool2d(images, 5, stride=1, padding=2, count_include_pad=False)
    detail = (images - blurred) / (blurred + 0.1)
    is_skin = F.avg_pool2d(masks[:, :1], 5, stride=1, padding=2) < 0.05
    return detail * is_skin


def borrow_texture(images: Tensor, textures: Tensor) -> Tensor:
    """Now and then lay another picture's skin texture over a picture.

    Most pieces of plain skin are enlarged, and so blurred. Without this, a sharp picture would always hold a lesion.
    """
    chosen = _sometimes(images, _BORROWED_TEXTURE_CHANCE)[..., None, None]
    strength = chosen * (1 + 0.5 * _per_image(images))
    return images * (1 + strength * textures.roll(1, dims=0))


def other_cameras(images: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
    """Vary what differs between dermatoscopes: black corners, uneven light, sharpness and noise."""
    width, height = picture_size(images)
    across = torch.linspace(-1, 1, width, device=images.device) + 0.1 * _per_image(images)
    down = torch.linspace(-1, 1, height, device=images.device)[:, None] + 0.1 * _per_image(images)
    flattening = 0.85 + 0.15 * _per_image(images)
    radius = torch.hypot(across, down * flattening)  # from the lens's centre, in halves of the frame's width

    has_rim = _sometimes(images, _BLACK_CORNERS_CHANCE)
    rim = torch.where(has_rim, 1.0 + 0.22 * uniform(images, 1), _NO_RIM)[..., None, None]
    rim_sharpness = 40 + 25 * _per_image(images)
    lens = torch.sigmoid((rim - radius) * rim_sharpness)  # 1 inside the rim, 0 outside

    slope = _per_image(images) * across
    vignette = (_per_image(images) - 0.5) * radius**2
    light = 1 + 0.08 * (slope + vignette)

    blurred = F.avg_pool2d(images, 3, stride=1, padding=1, count_include_pad=False)
    softness = 0.8 * _per_image(images)  # below 0 it sharpens
    images = torch.lerp(images, blurred, softness) * (lens * light)

    noise_level = 0.015 * _per_image(images).clamp(min=0)  # half of the images get none
    images = images + noise_level * torch.randn_like(images[:, :1])
    visible = lens > 0.3
    return images.clamp(0, 1), masks * visible
