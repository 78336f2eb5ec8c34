"""Boxes as tensors (..., 4): from masks, shaken, widened, cropped out and pasted back."""

import torch
from torch import Tensor
from torch.nn import functional as F

from skinrepro.imaging.sizes import Size


def frame_of(batch: Tensor) -> Tensor:
    """The box of the whole picture."""
    return torch.tensor([0.0, 0.0, batch.shape[-1], batch.shape[-2]], device=batch.device)


def true_boxes(masks: Tensor) -> Tensor:
    """The tight box of each mask (N, 1, H, W), in pixel edges. An empty mask gives zeros."""
    lesion = masks[:, 0] > 0.5
    lines = lesion.any(1).byte(), lesion.any(2).byte()
    starts = [line.argmax(1) for line in lines]
    ends = [line.shape[1] - line.flip(1).argmax(1) for line in lines]
    return torch.stack(starts + ends, 1).float() * lines[0].amax(1, keepdim=True)


def is_box(boxes: Tensor) -> Tensor:
    return (boxes[..., 2:] - boxes[..., :2]).amin(-1) >= 1


def or_frame(boxes: Tensor, batch: Tensor) -> Tensor:
    """Where there is no box, the whole picture stands in."""
    return torch.where(is_box(boxes)[..., None], boxes, frame_of(batch))


def _sides(boxes: Tensor) -> Tensor:
    return (boxes[..., 2:] - boxes[..., :2]).tile(2)


def widened(boxes: Tensor, margin: float) -> Tensor:
    return boxes + margin * _sides(boxes) * boxes.new_tensor([-1, -1, 1, 1])


def jittered(boxes: Tensor, amount: float | Tensor) -> Tensor:
    """Shake the edges by about `amount` of the box's sides: partly each alone, partly all out or all in."""
    outwards = 0.7 * (torch.randn_like(boxes) + torch.randn_like(boxes[..., :1])) * amount
    return boxes + 0.5 * torch.expm1(2 * outwards) * _sides(boxes) * boxes.new_tensor([-1, -1, 1, 1])


def close_up(boxes: Tensor, frame: Tensor, context: float | Tensor) -> Tensor:
    """Windows of the frame's shape, inside it, `context` times as large as each box (and at least a quarter)."""
    share = ((boxes[:, 2:] - boxes[:, :2]) / frame[2:]).amax(1, keepdim=True)
    span = (share * context).clamp(0.25, 1) * frame[2:]
    corner = ((boxes[:, :2] + boxes[:, 2:] - span) / 2).clamp(min=0).minimum(frame[2:] - span)
    return torch.cat([corner, corner + span], 1)


def _window(batch: Tensor, windows: Tensor, size: Size, padding: str) -> Tensor:
    """Resample the part of each picture that `windows` gives in units of its own sides."""
    half, centre = windows[:, 2:] - windows[:, :2], windows[:, 2:] + windows[:, :2] - 1
    matrices = torch.cat([torch.diag_embed(half), centre[..., None]], 2)
    with torch.autocast(batch.device.type, enabled=False):  # bf16 cannot hold a pixel's position
        grid = F.affine_grid(matrices, [len(batch), 1, size[1], size[0]], align_corners=False)
        return F.grid_sample(batch, grid, padding_mode=padding, align_corners=False)


def crop(batch: Tensor, boxes: Tensor, size: Size) -> Tensor:
    """Each picture's box, resized bilinearly. Beyond the frame the edge pixels repeat."""
    return _window(batch, boxes / frame_of(batch)[2:].tile(2), size, "border")


def paste(crops: Tensor, boxes: Tensor, frame: Size, size: Size) -> Tensor:
    """The inverse of `crop`: maps of `size` that are zero outside each box. `boxes` lie in `frame`."""
    windows = (boxes.new_tensor([0, 0, *frame]) - boxes[:, :2].tile(2)) / _sides(boxes)
    return _window(crops, windows, size, "zeros")
