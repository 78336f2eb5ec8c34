"""Scored boxes for a whole batch, and non-maximum suppression among them.

Every image has the same number of places, and a mask says which are in use. Lists of varying length, as
`torchvision.ops.nms` returns them, would make the program wait for a GPU once for each image.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from skinrepro.imaging.boxes import paired_iou
from skinrepro.imaging.sizes import Size
from skinrepro.learning.boxes import is_box
from skinrepro.learning.vision import ops


class Regions(NamedTuple):
    """R candidate boxes in each of N images."""

    boxes: Tensor  # (N, R, 4), in pixels of the detector's input
    scores: Tensor  # (N, R); the higher, the likelier a lesion
    valid: Tensor  # (N, R); false where a place is empty

    def take(self, places: Tensor) -> Regions:
        """Each image's regions at these places (N, K)."""
        return Regions(
            boxes=self.boxes.take_along_dim(places[..., None], dim=1),
            scores=self.scores.take_along_dim(places, dim=1),
            valid=self.valid.take_along_dim(places, dim=1),
        )


def inside_frame(boxes: Tensor, scores: Tensor, size: Size) -> Regions:
    """Cut boxes (N, R, 4) to a frame of this width and height. One that has less than a pixel left is not valid."""
    width, height = size
    clipped = ops.clip_boxes_to_image(boxes, (height, width))
    return Regions(clipped, scores, is_box(clipped))


def non_maximum_suppression(regions: Regions, iou: float, count: int) -> Regions:
    """Keep the best region, drop those that overlap it, and go on with the rest.

    Args:
        regions: The candidates, in any order.
        iou: A region is dropped if its IoU with one that was kept is above this.
        count: How many to keep in each image.

    Returns:
        `count` regions an image, the best first. If the candidates run out, the last places are not valid.
    """
    remaining = regions.valid
    places = []
    found = []
    for _ in range(count):
        best = torch.where(remaining, regions.scores, -torch.inf).argmax(dim=1, keepdim=True)
        places.append(best)
        found.append(remaining.gather(1, best))

        best_box = regions.boxes.take_along_dim(best[..., None], dim=1)
        remaining = remaining & (paired_iou(best_box, regions.boxes) <= iou)
        remaining = remaining.scatter(1, best, False)

    kept = regions.take(torch.cat(places, dim=1))
    return Regions(kept.boxes, kept.scores, valid=torch.cat(found, dim=1))
