"""Plates of the detector's steps. Each takes tensors for a batch of one, with boxes in pixels of the input."""

import numpy as np
from torch import Tensor

from skinrepro.imaging.boxes import paired_iou
from skinrepro.report.chapters.lesions import Lesion
from skinrepro.report.chapters.networks import DETECTOR_SIZE
from skinrepro.report.chapters.plates import PINK, SKY, TRUE_BOX, WHITE, YELLOW, Pen, Picture, Plate
from skinrepro.report.style import Shown
from skinrepro.two_stage.anchor_rules import NEUTRAL, POSITIVE
from skinrepro.two_stage.regions import Regions

_STRONG = "a strong response, in a map"
_PROPOSAL = Pen("other proposals", SKY, width=1.3)
_BEST = Pen("best proposal", YELLOW)


def liveliest(features: Tensor, count: int) -> Tensor:
    """The `count` channels of a map (1, C, h, w) that vary most from place to place."""
    return features[0].flatten(1).std(dim=1).topk(count).indices


def feature_maps(lesion: Lesion, features: Tensor) -> Shown:
    """The image, and three channels of the base network's map (1, C, h, w)."""
    plate = Plate("What the base network sees", lesion.name, [1] * 4, shape=1.0)
    plate.picture("the input", lesion.image, DETECTOR_SIZE)
    for channel in liveliest(features, 3):
        plate.picture(f"channel {channel}", features[0, channel])
    plate.explain(_STRONG, WHITE)
    return plate.shown()


def anchors(lesion: Lesion, boxes: Tensor, labels: Tensor, true_box: Tensor) -> Shown:
    """Where the anchors (A, 4) lie, and which have the labels (1, A) positive and neutral for a true box (1, 4)."""
    centres = ((boxes[:, :2] + boxes[:, 2:]) / 2).numpy().round(2)
    middle = centres[np.linalg.norm(centres - np.divide(DETECTOR_SIZE, 2), axis=1).argmin()]
    at_middle = (centres == middle).all(axis=1)
    width, height = DETECTOR_SIZE

    plate = Plate("Anchors and their labels", lesion.name, [1, 1], shape=1.0)
    places = plate.picture(f"the {at_middle.sum()} anchors of one patch", lesion.image, DETECTOR_SIZE)
    places.boxes(boxes[at_middle], Pen("anchor", PINK, width=1.4))
    places.dots(np.unique(centres, axis=0), Pen("centre of a patch", WHITE))
    places.ax.set(xlim=(-0.3 * width, 1.3 * width), ylim=(1.3 * height, -0.3 * height))  # anchors overhang the frame

    labelled = plate.picture("all but the negative anchors", lesion.image, DETECTOR_SIZE)
    labelled.boxes(boxes[labels[0] == NEUTRAL], Pen("neutral", SKY, width=1.3))
    labelled.boxes(boxes[labels[0] == POSITIVE], Pen("positive", YELLOW))
    labelled.boxes(true_box, TRUE_BOX)
    return plate.shown()


def _in_use(regions: Regions) -> tuple[Tensor, Tensor]:
    """The boxes and scores of a batch of one, without its empty places."""
    return regions.boxes[regions.valid], regions.scores[regions.valid]


def proposals(lesion: Lesion, anchor: Tensor, regions: Regions, true_box: Tensor) -> Shown:
    """The anchor (4,) with the best score beside the proposal that it became, and then all the proposals."""
    boxes, _ = _in_use(regions)
    before = paired_iou(anchor, true_box[0])
    after = paired_iou(regions.boxes[0, 0], true_box[0])

    plate = Plate("From anchors to proposals", lesion.name, [1, 1], shape=1.0)
    moved = plate.picture(f"the offsets take the IoU from {before:.2f} to {after:.2f}", lesion.image, DETECTOR_SIZE)
    moved.boxes(anchor, Pen("best anchor", PINK))
    moved.boxes(boxes[:1], _BEST)
    moved.boxes(true_box, TRUE_BOX)
    every = plate.picture(f"the {len(boxes)} best proposals", lesion.image, DETECTOR_SIZE)
    every.boxes(boxes[1:], _PROPOSAL)
    every.boxes(boxes[:1], _BEST)
    return plate.shown()


def roi_pooling(lesion: Lesion, features: Tensor, cells: Tensor, crop: Tensor, pooled: Tensor) -> Shown:
    """One channel on its way through RoI pooling.

    Args:
        lesion: The image.
        features: The base network's map (1, C, h, w).
        cells: The region (1, 1, 4), in cells of that map.
        crop: Its bilinear crop (1, C, 14, 14).
        pooled: The crop after max pooling (1, C, 7, 7).
    """
    (channel,) = liveliest(features, 1)
    height, width = features.shape[-2:]
    plate = Plate("RoI pooling", lesion.name, [1] * 4, shape=1.0)
    plate.picture("the region", lesion.image, (width, height)).boxes(cells, _BEST)
    plate.picture(f"on channel {channel}", features[0, channel]).boxes(cells, _BEST)
    plate.picture("cropped to 14×14", crop[0, channel])
    plate.picture("max-pooled to 7×7", pooled[0, channel])
    plate.explain(_STRONG, WHITE)
    return plate.shown()


def _scored_boxes(picture: Picture, regions: Regions) -> None:
    boxes, scores = _in_use(regions)
    is_lesion = scores >= 0.5
    picture.boxes(boxes[~is_lesion], Pen("scored under 0.5", SKY, width=1.3))
    picture.boxes(boxes[is_lesion], Pen("scored 0.5 or more", YELLOW))


def suppression(lesion: Lesion, refined: Regions, kept: Regions, true_box: Tensor) -> Shown:
    """The RCNN's boxes, those that NMS keeps, and the best of them beside the true box (1, 4)."""
    plate = Plate("The RCNN's boxes, before and after NMS", lesion.name, [1, 1, 1], shape=1.0)
    _scored_boxes(plate.picture(f"refined: {refined.valid.sum()}", lesion.image, DETECTOR_SIZE), refined)
    _scored_boxes(plate.picture(f"kept: {kept.valid.sum()}", lesion.image, DETECTOR_SIZE), kept)

    best = Regions(kept.boxes[:, :1], kept.scores[:, :1], kept.valid[:, :1])
    answer = plate.picture(f"the best, with a score of {best.scores.item():.2f}", lesion.image, DETECTOR_SIZE)
    _scored_boxes(answer, best)
    answer.boxes(true_box, TRUE_BOX)
    return plate.shown()
