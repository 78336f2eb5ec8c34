"""Demo 11: anchors, non-maximum suppression, dilated convolutions, and what a bad box costs."""

import cv2
import numpy as np

from skinrepro.demos.scenes import Scene, View
from skinrepro.imaging import drawing
from skinrepro.imaging.geometry import centroid
from skinrepro.imaging.masks import box_of
from skinrepro.imaging.sizes import size_of
from skinrepro.two_stage.settings import DetectorSettings

_STRIDE_PX = 16  # between the cells of the base network's feature map
_BOTTLENECK_CELLS = 64  # across SkinNet's bottleneck, for a 512×512 input
_DRAWN_ANCHORS = 60  # more would hide the image
_MADE_UP_BOXES = 30
_SHAKE = 0.16  # the deviation of a made-up box's edges, as a share of the true box's sides


def _centres(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def _with_boxes(image: np.ndarray, boxes: np.ndarray, colour: drawing.Colour = drawing.BLUE) -> np.ndarray:
    for box in boxes:
        image = drawing.box(image, box, colour)
    return image


def anchor_labels(scene: Scene, patch: int, positive_iou: float) -> View:
    """Where the anchors sit, and which of them are taught to say "lesion".

    Args:
        scene: The image, which must show a lesion.
        patch: The distance between anchors, in cells of the feature map.
        positive_iou: The overlap with the true box from which an anchor is positive.
    """
    import torch

    from skinrepro.learning.vision import ops
    from skinrepro.two_stage.anchor_rules import NEGATIVE, NEUTRAL, POSITIVE
    from skinrepro.two_stage.anchors import label_anchors, make_anchors

    # Anchors live in the detector's square input, so boxes are stretched between it and the scene.
    settings = DetectorSettings(anchor_patch=patch, positive_iou=positive_iou)
    input_to_scene = np.tile(np.divide(size_of(scene.image), settings.size, dtype=np.float32), 2)
    true_box = box_of(scene.truth)
    truth = torch.tensor(true_box / input_to_scene)[None]
    anchors = make_anchors(settings, _STRIDE_PX)
    labels = label_anchors(anchors, truth, settings)[0].numpy()
    boxes = anchors.numpy() * input_to_scene

    shapes = len(settings.anchor_scales) * len(settings.anchor_ratios)
    places = _centres(boxes[::shapes])
    on_the_lesion = boxes[:shapes] - np.tile(places[0] - centroid(scene.truth), 2)
    left = _with_boxes(drawing.dots(scene.image, places, drawing.WHITE), on_the_lesion, drawing.YELLOW)
    right = _with_boxes(scene.image, boxes[labels == POSITIVE][:_DRAWN_ANCHORS])
    right = drawing.box(right, true_box, drawing.GREEN)

    text = (
        f"{(labels == POSITIVE).sum()} positive (blue), {(labels == NEUTRAL).sum()} neutral, "
        f"{(labels == NEGATIVE).sum()} negative anchors. Best IoU {ops.box_iou(truth, anchors).max():.2f}."
    )
    return np.hstack([left, right]), text


def suppression(scene: Scene, nms_iou: float) -> View:
    """Made-up boxes before and after non-maximum suppression.

    Args:
        scene: The image, which must show a lesion.
        nms_iou: A box is dropped if it overlaps a better one by more than this.
    """
    import torch

    from skinrepro.learning.vision import ops

    true_box = box_of(scene.truth)
    sides = np.tile(true_box[2:] - true_box[:2], 2)
    shaken = true_box + np.random.default_rng(0).normal(0, _SHAKE, (_MADE_UP_BOXES, 4)) * sides
    boxes = torch.tensor(shaken, dtype=torch.float32)
    scores = ops.box_iou(torch.tensor(true_box)[None], boxes)[0].nan_to_num()
    kept = ops.nms(boxes, scores, nms_iou).numpy()

    picture = np.hstack([_with_boxes(scene.image, shaken), _with_boxes(scene.image, shaken[kept])])
    return picture, f"Of {len(shaken)} made-up boxes, scored by their IoU with the truth, {len(kept)} survive."


def receptive_field(scene: Scene, layers: int, factor: int) -> View:
    """The cells of SkinNet's bottleneck that reach its middle cell.

    Args:
        scene: The image.
        layers: How many 3×3 convolutions follow each other.
        factor: Each layer's dilation is this many times the last one's.
    """
    middle = _BOTTLENECK_CELLS // 2
    reached: np.ndarray = np.zeros((_BOTTLENECK_CELLS, _BOTTLENECK_CELLS), np.uint8)
    reached[middle, middle] = 1
    dilations = [factor**layer for layer in range(layers)]
    for dilation in dilations:
        if dilation < _BOTTLENECK_CELLS:  # a wider one reads only padding
            kernel = np.zeros((2 * dilation + 1, 2 * dilation + 1), np.uint8)
            kernel[::dilation, ::dilation] = 1
            reached = cv2.dilate(reached, kernel)

    cells = cv2.resize(reached, size_of(scene.image), interpolation=cv2.INTER_NEAREST) > 0
    text = f"Dilations {dilations}: the middle cell reads {reached.mean():.1%} of the bottleneck."
    return drawing.tint(scene.image, cells, drawing.BLUE), text


def moved_box(scene: Scene, shift: float, zoom: float) -> View:
    """What a perfect segmenter scores inside an imperfect box.

    Args:
        scene: The image, which must show a lesion.
        shift: How far the true box is moved to the right, as a share of its width.
        zoom: The factor by which its sides are scaled.
    """
    from skinrepro.two_stage.box_scores import box_iou, scores_in_box

    true_box = box_of(scene.truth)
    sides = true_box[2:] - true_box[:2]
    centre = _centres(true_box) + sides * [shift, 0]
    box = np.concatenate([centre - zoom * sides / 2, centre + zoom * sides / 2])
    box = box.round().clip(0, np.tile(size_of(scene.image), 2))

    left, top, right, bottom = box.astype(int)
    found = np.zeros_like(scene.truth)
    found[top:bottom, left:right] = scene.truth[top:bottom, left:right]
    scores = scores_in_box(found, scene.truth, box)
    overlap = box_iou(box[None], scene.truth[None])[0]

    picture = drawing.tint(drawing.contour(scene.image, scene.truth), found, drawing.RED, 0.35)
    picture = drawing.box(picture, box)
    if not found.any():
        return picture, f"Box IoU {overlap:.2f}. The box holds none of the lesion, so the JI is 0."
    text = (
        f"Box IoU {overlap:.2f}. A perfect segmenter: JI {scores['JI']:.2f}, or {scores['JI_in_box']:.2f} inside "
        f"the box. An ellipse: {scores['JI_ellipse']:.2f}."
    )
    return picture, text
