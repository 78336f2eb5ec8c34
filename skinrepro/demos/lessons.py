"""What the teaching demos draw. Each function takes a scene and the controls' values, and gives a picture and a line.

They are plain functions, so they can be tested without a browser. None of them feeds a recorded result.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from skinrepro.change import growth, guesses
from skinrepro.change.visit import Visit
from skinrepro.imaging import drawing, geometry
from skinrepro.imaging.geometry import values_at
from skinrepro.imaging.masks import box_of
from skinrepro.imaging.scores import score
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.report.gallery import round_of
from skinrepro.sp_sift import distortions, features
from skinrepro.sp_sift.matching import judge, matched_points
from skinrepro.superpixels import slic
from skinrepro.superpixels.lf_slic import classify, lf_slic
from skinrepro.superpixels.quality import best_jaccard
from skinrepro.superpixels.seeds import lf_superpixels, sift_points
from skinrepro.superpixels.settings import PUBLISHED

View = tuple[np.ndarray, str]


@dataclass(frozen=True, eq=False)
class Scene:
    image: np.ndarray
    truth: np.ndarray
    label: str  # says whether it is synthetic, and whose mask `truth` is


@lru_cache(maxsize=16)
def _once(function: Callable[[np.ndarray], Any], scene: Scene) -> Any:
    """`function` of the scene's image, kept, since sliders do not change it."""
    return function(scene.image)


def _default_sift(image: np.ndarray) -> tuple:
    return tuple(sift_points(image, PUBLISHED.sift_contrast))


def seeding(scene: Scene, count: int, compactness: float, spread: float) -> View:
    settings = replace(PUBLISHED, n_segments=count, compactness=compactness, spread=spread)
    anchors, _, guided = lf_superpixels(scene.image, settings, _once(_default_sift, scene))
    plain = slic(scene.image, count, compactness=compactness)
    pictures = (
        drawing.seams(scene.image, plain),
        drawing.dots(drawing.seams(scene.image, guided), anchors, drawing.BLUE),
    )
    best = [best_jaccard(labels, scene.truth) for labels in (plain, guided)]
    return (
        np.hstack(pictures),
        f"Best possible JI: SLIC (left) {best[0]:.3f}, LF-SLIC (right) {best[1]:.3f}. Blue: {len(anchors)} SIFT "
        f"points.",
    )


def labelling(scene: Scene, step: int, alpha: float) -> View:
    steps = _once(lf_slic, scene)
    rounds, mask = classify(steps.graph, steps.artifacts, replace(PUBLISHED, alpha=alpha))
    step, size = min(step, len(rounds) - 1), size_of(scene.image)
    mask, state = resize(mask, size), resize(round_of(replace(steps, rounds=rounds), step), size)
    result = drawing.contour(drawing.contour(scene.image, scene.truth), mask, drawing.RED)
    return np.hstack(
        [state, result]
    ), f"Round {step} of {len(rounds) - 1}. The final mask (red) has JI {score(mask, scene.truth)['JI']:.3f}."


def anchor_labels(scene: Scene, patch: int, positive_iou: float) -> View:
    import torch

    from skinrepro.learning.vision import ops
    from skinrepro.two_stage import anchors as anchoring
    from skinrepro.two_stage.settings import DetectorSettings

    settings = DetectorSettings(anchor_patch=patch, positive_iou=positive_iou)
    stretch = np.array(size_of(scene.image) * 2, np.float32) / 512
    anchors, truth = anchoring.make_anchors(settings, 16), torch.tensor(box_of(scene.truth) / stretch)[None]
    labels, boxes = anchoring.label_anchors(anchors, truth, settings)[0].numpy(), anchors.numpy() * stretch
    left = drawing.dots(scene.image, (boxes[::9, :2] + boxes[::9, 2:]) / 2, drawing.WHITE)
    for box in boxes[:9] - np.tile((boxes[0, :2] + boxes[0, 2:]) / 2 - geometry.centroid(scene.truth), 2):
        left = drawing.box(left, box, drawing.YELLOW)
    right = scene.image
    for box in boxes[labels == anchoring.POSITIVE][:60]:
        right = drawing.box(right, box)
    counts = [int((labels == kind).sum()) for kind in (anchoring.POSITIVE, anchoring.NEUTRAL, anchoring.NEGATIVE)]
    text = "{} positive (blue), {} neutral, {} negative anchors.".format(*counts)
    return np.hstack(
        [left, drawing.box(right, box_of(scene.truth), drawing.GREEN)]
    ), f"{text} Best IoU {ops.box_iou(truth, anchors).max():.2f}."


def suppression(scene: Scene, nms_iou: float) -> View:
    import torch

    from skinrepro.learning.vision import ops

    truth = box_of(scene.truth)
    shaken = truth + np.random.default_rng(0).normal(0, 0.16, (30, 4)) * np.tile(truth[2:] - truth[:2], 2)
    boxes = torch.tensor(shaken, dtype=torch.float32)
    kept, pictures = (
        ops.nms(boxes, ops.box_iou(torch.tensor(truth)[None], boxes)[0].nan_to_num(), nms_iou).numpy(),
        [scene.image] * 2,
    )
    for number, box in enumerate(shaken):
        pictures = [drawing.box(p, box) if side == 0 or number in kept else p for side, p in enumerate(pictures)]
    return np.hstack(pictures), f"Of 30 made-up boxes, scored by their IoU with the truth, {len(kept)} survive."


def receptive_field(scene: Scene, layers: int, factor: int) -> View:
    reached = np.zeros((64, 64), np.uint8)  # the bottleneck of a 512×512 input
    reached[32, 32], rates = 1, [factor**n for n in range(layers)]
    for rate in (rate for rate in rates if rate < 64):
        kernel = np.zeros((2 * rate + 1,) * 2, np.uint8)
        kernel[::rate, ::rate] = 1
        reached = cv2.dilate(reached, kernel)  # type: ignore[assignment]
    cells = cv2.resize(reached, size_of(scene.image), interpolation=cv2.INTER_NEAREST) > 0
    return drawing.tint(
        scene.image, cells, drawing.BLUE
    ), f"Dilations {rates}: the middle cell reads {reached.mean():.1%} of the bottleneck."


def moved_box(scene: Scene, shift: float, zoom: float) -> View:
    from skinrepro.two_stage.box_scores import box_iou, scores_in_box

    truth = box_of(scene.truth)
    centre, sides = (truth[:2] + truth[2:]) / 2, truth[2:] - truth[:2]
    box = (
        (np.tile(centre + sides * [shift, 0], 2) + zoom * np.concatenate([-sides, sides]) / 2)
        .round()
        .clip(0, size_of(scene.image) * 2)
    )
    found, (left, top, right, bottom) = np.zeros_like(scene.truth), box.astype(int)
    found[top:bottom, left:right] = scene.truth[top:bottom, left:right]
    scores = scores_in_box(found, scene.truth, box) | {"iou": box_iou(box[None], scene.truth[None])[0]}
    text = "Box IoU {iou:.2f}. A perfect segmenter: JI {JI:.2f}, or {JI_in_box:.2f} inside the box. "
    text += "An ellipse: {JI_ellipse:.2f}."
    return drawing.box(
        drawing.tint(drawing.contour(scene.image, scene.truth), found, drawing.RED, 0.35), box
    ), text.format(**scores)


def matching(scene: Scene, describer: str, distortion: str, strength: float) -> View:
    distorted, transform = distortions.distort(scene.image, distortion, 1, strength)
    describe = features.DESCRIBERS[describer]
    points, correct, unmatched = judge(_once(describe, scene), describe(distorted), transform, size_of(distorted))
    picture = drawing.links(
        scene.image, distorted, points[:60], [drawing.GREEN if ok else drawing.RED for ok in correct[:60]]
    )
    return (
        picture,
        f"{correct.sum()} correct matches (green), {(~correct).sum()} wrong (red), {unmatched} features unmatched.",
    )


def _superpixels(image: np.ndarray) -> np.ndarray:
    return lf_superpixels(image, PUBLISHED)[2]


def _points_by_size(image: np.ndarray) -> list[cv2.KeyPoint]:
    """SP-SIFT's points, one for each place, from large to small. The largest would read the whole picture."""
    points = {point.pt: point for point in sift_points(image, features.CONTRAST) if 4 < point.size < 25}
    return sorted(points.values(), key=lambda point: -point.size)[:31]


def descriptor_view(scene: Scene, point: int) -> View:
    points, labels = _once(_points_by_size, scene), _once(_superpixels, scene)
    if not points:
        return scene.image, "This image has no SIFT point."
    chosen = points[point * (len(points) - 1) // 30]
    centre = np.array([chosen.pt])
    square = cv2.boxPoints((chosen.pt, (6 * chosen.size,) * 2, chosen.angle)).round().astype(np.int32)
    window = cv2.fillConvexPoly(np.zeros(labels.shape, np.uint8), square, (1,)) > 0
    own = window & (labels == values_at(labels, centre)[0])
    pictures = [drawing.dots(drawing.tint(scene.image, ~seen, (0, 0, 0), 0.7), centre) for seen in (window, own)]
    return np.hstack(pictures), f"SIFT (left) reads {window.sum()} pixels; SP-SIFT (right) {own.sum()} of them."


@lru_cache(maxsize=4)
def _first_visit(scene: Scene) -> Visit:
    return Visit.of(scene.image, scene.truth)


def hidden_growth(scene: Scene, percent: int) -> View:
    if not scene.truth.any():
        return scene.image, "This image shows no lesion to grow."
    second = growth.follow_up(scene.image, scene.truth, 1 + percent / 100, seed=2)
    before, after = _first_visit(scene), Visit.of(second.image, second.mask)
    strong, even = (
        (features.sift(scene.image, 0.04), features.sift(second.image, 0.04)),
        (before.features(), after.features()),
    )
    whole, skin = (matched_points(*pair) for pair in (strong, even))
    fits = [
        (whole, scene.truth, second.mask),
        (skin[values_at(before.skin, skin[:, 0])], before.lesion, after.lesion),
    ]
    pictures, words = list[np.ndarray](), list[str]()
    for points, first, later in fits:
        picture, word = drawing.contour(scene.image, scene.truth), "no fit"
        if (transform := guesses.from_matches(points)) is not None:
            back = geometry.warp(later, np.linalg.inv(transform), size_of(first))
            picture = drawing.contour(picture, resize(back, size_of(picture)), drawing.RED)
            word = f"{geometry.diameter(back) / geometry.diameter(first) - 1:+.0%}"
        pictures, words = [*pictures, picture], [*words, word]
    return (
        np.hstack(pictures),
        f"True growth {second.true_percent:+.0f}%. Aligned on SIFT's points anywhere (left): {words[0]}. On the skin "
        f"(right): {words[1]}.",
    )


def _disc(share: float, shift: float = 0) -> np.ndarray:
    radius = np.sqrt(share / 100 * 384 * 288 / np.pi)
    ys, xs = np.indices((288, 384))
    return np.hypot(xs - 160 - 2 * radius * shift, ys - 144) <= radius


def _errors(predicted: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Hits in green, misses in blue, false alarms in orange."""
    return np.array([[235, 235, 235], [0, 114, 178], [230, 159, 0], [0, 158, 115]], np.uint8)[truth + 2 * predicted]


def overlap_scores(lesion_percent: float, shift: float) -> View:
    truth, predicted = _disc(lesion_percent), _disc(lesion_percent, shift)
    scores = score(predicted, truth)
    return _errors(predicted, truth), ", ".join(f"{name} {scores[name]:.3f}" for name in ("AC", "DC", "JI", "SE", "SP"))


def pooled_scores(small_percent: float, small_shift: float) -> View:
    truths, found = [_disc(40), _disc(small_percent)], [_disc(40, 0.02), _disc(small_percent, small_shift)]
    each, both = (
        [score(*pair)["JI"] for pair in zip(found, truths, strict=True)],
        (np.hstack(found), np.hstack(truths)),
    )
    return (
        _errors(*both),
        f"JI {each[0]:.2f} and {each[1]:.2f}: their mean is {np.mean(each):.2f}, but pooling the pixels gives "
        f"{score(*both)['JI']:.2f}.",
    )
