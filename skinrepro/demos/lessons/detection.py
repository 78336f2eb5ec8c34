"""Demo 11: anchors, non-maximum suppression, dilated convolutions, and what a bad box costs."""

import cv2
import numpy as np

from skinrepro.demos.scenes import Scene
from skinrepro.demos.sketch import BLUE, THIN_PX, WHITE, YELLOW, Sketch
from skinrepro.demos.view import View
from skinrepro.imaging import drawing
from skinrepro.imaging.boxes import paired_iou
from skinrepro.imaging.geometry import centroid
from skinrepro.imaging.masks import box_of
from skinrepro.imaging.sizes import Size, size_of
from skinrepro.two_stage.anchor_rules import NEGATIVE, NEUTRAL, POSITIVE, anchor_boxes, labels_by_iou
from skinrepro.two_stage.box_scores import scores_in_box
from skinrepro.two_stage.settings import DetectorSettings

MOST_LAYERS = 6  # SkinNet has so many dilated convolutions
_STRIDE_PX = 16  # between the cells of the base network's feature map
_BOTTLENECK_CELLS = 64  # across SkinNet's bottleneck, for a 512×512 input
_MADE_UP_BOXES = 30
_SHAKE = 0.22  # the deviation of a made-up box's edges, as a share of the true box's sides


def _centres(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def anchor_labels(scene: Scene, patch: int, positive_iou: float) -> View:
    """Where the anchors sit, and which of them are taught to say "lesion".

    Args:
        scene: The image, which must show a lesion.
        patch: The distance between anchors, in cells of the feature map.
        positive_iou: The overlap with the true box from which an anchor is positive.
    """
    # Anchors live in the detector's square input, so they are stretched to the scene. That changes no IoU.
    settings = DetectorSettings(anchor_patch=patch, positive_iou=positive_iou)
    input_to_scene = np.tile(np.divide(size_of(scene.image), settings.size), 2)
    anchors = anchor_boxes(settings, _STRIDE_PX) * input_to_scene
    true_box = box_of(scene.truth)
    iou = paired_iou(true_box, anchors)
    labels = labels_by_iou(iou, settings)
    labels[iou.argmax()] = POSITIVE

    shapes = len(settings.anchor_scales) * len(settings.anchor_ratios)
    places = _centres(anchors[::shapes])
    nearest = np.linalg.norm(places - centroid(scene.truth), axis=1).argmin()
    of_one_place = anchors.reshape(-1, shapes, 4)[nearest]
    grid = Sketch(scene.image).dots(places, WHITE).boxes(of_one_place, WHITE, THIN_PX)
    taught = Sketch(scene.image).boxes(anchors[labels == POSITIVE], YELLOW, THIN_PX).boxes(true_box, BLUE)

    pictures = {"Every place, and the anchors of one": grid.pixels, "The positive anchors": taught.pixels}
    text = (
        f"{(labels == POSITIVE).sum()} positive, {(labels == NEUTRAL).sum()} neutral and "
        f"{(labels == NEGATIVE).sum()} negative anchors. The best IoU is {iou.max():.2f}."
    )
    return View(pictures, text, {"anchor": WHITE, "positive anchor": YELLOW, f"{scene.whose} box": BLUE})


def kept_by_nms(boxes: np.ndarray, scores: np.ndarray, iou: float) -> list[int]:
    """The indices of the boxes (N, 4) that survive non-maximum suppression, the best first. Scores are above 0."""
    corner_and_sides = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    kept = cv2.dnn.NMSBoxes(corner_and_sides.tolist(), scores.tolist(), score_threshold=0, nms_threshold=iou)
    return [int(index) for index in kept]


def made_up_boxes(true_box: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Shaken copies (N, 4) of a box, and a score (N,) for each: its IoU with that box."""
    sides = np.tile(true_box[2:] - true_box[:2], 2)
    boxes = true_box + np.random.default_rng(0).normal(0, _SHAKE, (_MADE_UP_BOXES, 4)) * sides
    return boxes, paired_iou(true_box, boxes)


def suppression(scene: Scene, nms_iou: float) -> View:
    """Made-up boxes before and after non-maximum suppression.

    Args:
        scene: The image, which must show a lesion.
        nms_iou: A box is dropped if it overlaps a better one by more than this.
    """
    boxes, scores = made_up_boxes(box_of(scene.truth))
    kept = kept_by_nms(boxes, scores, nms_iou)
    pictures = {
        "Before": Sketch(scene.image).boxes(boxes, WHITE, THIN_PX).pixels,
        "After": Sketch(scene.image).boxes(boxes[kept], WHITE, THIN_PX).boxes(boxes[kept[0]], YELLOW).pixels,
    }
    text = f"NMS keeps {len(kept)} of {len(boxes)} made-up boxes, which are scored by their IoU with the truth."
    return View(pictures, text, {"box": WHITE, "best box": YELLOW})


def receptive_field(scene: Scene, layers: int, factor: int) -> View:
    """The cells of SkinNet's bottleneck that reach its middle cell.

    Args:
        scene: The image.
        layers: How many 3×3 convolutions follow each other.
        factor: Each layer's dilation is this many times the last one's.
    """
    middle = _BOTTLENECK_CELLS // 2
    all_dilations = [factor**layer for layer in range(MOST_LAYERS)]
    useful = [dilation for dilation in all_dilations if dilation < _BOTTLENECK_CELLS]  # a wider one reads only padding
    dilations = useful[:layers]

    reached: np.ndarray = np.zeros((_BOTTLENECK_CELLS, _BOTTLENECK_CELLS), np.uint8)
    reached[middle, middle] = 1
    for dilation in dilations:
        kernel = np.zeros((2 * dilation + 1, 2 * dilation + 1), np.uint8)
        kernel[::dilation, ::dilation] = 1
        reached = cv2.dilate(reached, kernel)

    cells = cv2.resize(reached, size_of(scene.image), interpolation=cv2.INTER_NEAREST) > 0
    picture = Sketch(drawing.tint(scene.image, cells, YELLOW, 0.7)).pixels
    across = int(reached[middle].sum())
    text = f"The middle cell reads {across}×{across} of the {_BOTTLENECK_CELLS}×{_BOTTLENECK_CELLS} cells."
    title = f"Dilations {', '.join(map(str, dilations))}"
    return View({title: picture}, text, {"read by the middle cell": YELLOW}, highest={"layers": len(useful)})


def moved(box: np.ndarray, shift: float, zoom: float, frame: Size) -> np.ndarray:
    """A box (4,) moved right by `shift` of its width, scaled by `zoom`, and cut to the frame."""
    sides = box[2:] - box[:2]
    centre = _centres(box) + sides * [shift, 0]
    corners = np.concatenate([centre - zoom * sides / 2, centre + zoom * sides / 2])
    return corners.round().clip(0, np.tile(frame, 2))


def moved_box(scene: Scene, shift: float, zoom: float) -> View:
    """What a perfect segmenter scores inside an imperfect box.

    Args:
        scene: The image, which must show a lesion.
        shift: How far the true box is moved to the right, as a share of its width.
        zoom: The factor by which its sides are scaled.
    """
    true_box = box_of(scene.truth)
    box = moved(true_box, shift, zoom, size_of(scene.image))
    left, top, right, bottom = box.astype(int)
    found = np.zeros_like(scene.truth)
    found[top:bottom, left:right] = scene.truth[top:bottom, left:right]

    verdict = "The box holds none of the lesion, so the JI is 0."
    if found.any():
        scores = scores_in_box(found, scene.truth, box)
        verdict = (
            f"A perfect segmenter has JI {scores['JI']:.2f} on the whole image, and {scores['JI_in_box']:.2f} inside "
            f"the box. An ellipse that fills the box has {scores['JI_ellipse']:.2f}."
        )
    sketch = Sketch(drawing.tint(scene.image, found, YELLOW)).outline(scene.truth, BLUE).boxes(box, WHITE)
    key = {f"{scene.whose} border": BLUE, "box": WHITE, "what can be found": YELLOW}
    return View({"The lesion in the box": sketch.pixels}, f"Box IoU {paired_iou(true_box, box):.2f}. {verdict}", key)
