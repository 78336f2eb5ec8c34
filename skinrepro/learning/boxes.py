"""Boxes as tensors: taken from masks, shaken, widened, cropped out and pasted back.

A box is (left, top, right, bottom) in pixel edges, so a whole picture is (0, 0, width, height). Four zeros mean
that there is no box.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from skinrepro.imaging.sizes import Size
from skinrepro.learning.device import constant

_OUTWARDS = (-1, -1, 1, 1)  # the direction in which each edge moves to make its box larger
_SUM_OF_TWO = 0.7  # about 1/√2, which brings the sum of two standard normal numbers back to a deviation of 1


def picture_size(batch: Tensor) -> Size:
    """The width and height of the pictures in a batch (N, C, H, W)."""
    return batch.shape[-1], batch.shape[-2]


def frame_of(batch: Tensor) -> Tensor:
    """The box (4,) of the whole picture."""
    return constant([0, 0, *picture_size(batch)], batch)


def sides_of(boxes: Tensor) -> Tensor:
    """The width and height (..., 2) of boxes (..., 4)."""
    return boxes[..., 2:] - boxes[..., :2]


def is_box(boxes: Tensor) -> Tensor:
    """Whether each box is at least a pixel wide and high."""
    return sides_of(boxes).amin(dim=-1) >= 1


def _extent(occupied: Tensor) -> tuple[Tensor, Tensor]:
    """Where the true values of each row (N, length) start and end."""
    ones = occupied.byte()
    start = ones.argmax(dim=1)
    end = ones.shape[1] - ones.flip(1).argmax(dim=1)
    return start, end


def true_boxes(masks: Tensor) -> Tensor:
    """The tight box (N, 4) of each mask (N, 1, H, W). An empty mask gives zeros."""
    lesion = masks[:, 0] > 0.5
    columns = lesion.any(dim=1)
    rows = lesion.any(dim=2)
    left, right = _extent(columns)
    top, bottom = _extent(rows)
    boxes = torch.stack([left, top, right, bottom], dim=1).float()
    return boxes * columns.any(dim=1, keepdim=True)


def or_frame(boxes: Tensor, batch: Tensor) -> Tensor:
    """The boxes (N, 4), with the whole picture standing in where there is none."""
    return torch.where(is_box(boxes)[..., None], boxes, frame_of(batch))


def widened(boxes: Tensor, margin: float | Tensor) -> Tensor:
    """Move every edge outwards by `margin` of its box's width or height. A tensor gives a margin for each edge."""
    return boxes + margin * sides_of(boxes).tile(2) * constant(_OUTWARDS, boxes)


def jittered(boxes: Tensor, amount: float | Tensor) -> Tensor:
    """Shake the edges at random, as a detector's errors would: partly each alone, partly all out or all in.

    Args:
        boxes: Boxes (..., 4).
        amount: The standard deviation of an edge's move, as a share of the box's width or height.
    """
    alone = torch.randn_like(boxes)
    together = torch.randn_like(boxes[..., :1])
    outwards = _SUM_OF_TWO * (alone + together) * amount
    margin = 0.5 * torch.expm1(2 * outwards)  # equal to `outwards` when small, but no edge can pass the centre
    return widened(boxes, margin)


def _resample(batch: Tensor, windows: Tensor, size: Size, padding: str) -> Tensor:
    """Resample the part of each picture that `windows` gives in units of its own sides."""
    zoom = torch.diag_embed(sides_of(windows))
    centre = windows[:, 2:] + windows[:, :2] - 1  # torch's grids run from -1 to 1
    matrices = torch.cat([zoom, centre[..., None]], dim=2)
    width, height = size
    with torch.autocast(batch.device.type, enabled=False):  # bf16 cannot hold a pixel's position
        grid = F.affine_grid(matrices, [len(batch), 1, height, width], align_corners=False)
        return F.grid_sample(batch, grid, padding_mode=padding, align_corners=False)


def crop(batch: Tensor, boxes: Tensor, size: Size) -> Tensor:
    """Cut one box (N, 4) out of each picture (N, C, H, W), and resize it bilinearly to `size`.

    Beyond the frame, the edge pixels repeat.
    """
    frame_sides = sides_of(frame_of(batch))
    return _resample(batch, boxes / frame_sides.tile(2), size, padding="border")


def paste(crops: Tensor, boxes: Tensor, size: Size) -> Tensor:
    """The inverse of `crop`: pictures of `size` that hold each crop in its box (N, 4), and zeros around it."""
    frame = constant([0, 0, *size], boxes)
    frame_from_box = (frame - boxes[:, :2].tile(2)) / sides_of(boxes).tile(2)
    return _resample(crops, frame_from_box, size, padding="zeros")
