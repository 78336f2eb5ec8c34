"""Demo 12: matching, what a descriptor reads, and growth that an alignment hides."""

from functools import lru_cache

import cv2
import numpy as np

from skinrepro.change import growth, guesses
from skinrepro.change.visit import Visit
from skinrepro.demos.scenes import Scene, View, once
from skinrepro.imaging import drawing
from skinrepro.imaging.geometry import diameter, values_at, warp
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.sp_sift import distortions, features
from skinrepro.sp_sift.matching import judge, matched_points
from skinrepro.superpixels.seeds import lf_superpixels, sift_points
from skinrepro.superpixels.settings import PUBLISHED

LAST_POINT = 30  # the descriptor demo's slider runs from 0 to this
_DRAWN_MATCHES = 60  # more lines would hide the images
_POINT_SIZES_PX = (4, 25)  # a smaller point's window is hard to see; a larger one's covers the whole picture
_WINDOW_PER_SIZE = 6  # SIFT's window is 4 cells wide, and a cell is 1.5 times the point's size
_STRONG_CONTRAST = 0.04  # OpenCV's default, which leaves few points on plain skin
_LARGEST_ZOOM = 3  # beyond this, in or out, a fit has collapsed onto a few wrong matches


def matching(scene: Scene, describer: str, distortion: str, strength: float) -> View:
    """The matches between an image and a distorted copy of it.

    Args:
        scene: The image.
        describer: A name in `features.DESCRIBERS`.
        distortion: One of `distortions.KINDS`.
        strength: 0 leaves the copy as it is, and 1 distorts it as the experiment does.
    """
    distorted, transform = distortions.distort(scene.image, distortion, 1, strength)
    describe = features.DESCRIBERS[describer]
    points, correct, unmatched = judge(once(describe, scene), describe(distorted), transform, size_of(distorted))

    colours = [drawing.GREEN if is_correct else drawing.RED for is_correct in correct]
    picture = drawing.links(scene.image, distorted, points[:_DRAWN_MATCHES], colours[:_DRAWN_MATCHES])
    text = f"{correct.sum()} correct matches (green), {(~correct).sum()} wrong (red), {unmatched} features unmatched."
    return picture, text


def _superpixels(image: np.ndarray) -> np.ndarray:
    return lf_superpixels(image, PUBLISHED)[2]


def _points_by_size(image: np.ndarray) -> list[cv2.KeyPoint]:
    """SP-SIFT's largest points of a size that shows well, one for each place, from large to small."""
    smallest, largest = _POINT_SIZES_PX
    points = sift_points(image, features.CONTRAST)
    by_place = {point.pt: point for point in points if smallest < point.size < largest}
    return sorted(by_place.values(), key=lambda point: -point.size)[: LAST_POINT + 1]


def descriptor_view(scene: Scene, point: int) -> View:
    """The pixels that SIFT reads around a point, beside those that SP-SIFT reads.

    Args:
        scene: The image.
        point: Which point to show, from 0 (the largest) to `LAST_POINT`.
    """
    points = once(_points_by_size, scene)
    if not points:
        return scene.image, "This image has no SIFT point."
    chosen = points[point * (len(points) - 1) // LAST_POINT]
    centre = np.array([chosen.pt])
    labels = once(_superpixels, scene)

    side = _WINDOW_PER_SIZE * chosen.size
    corners = cv2.boxPoints((chosen.pt, (side, side), chosen.angle)).round().astype(np.int32)
    window = cv2.fillConvexPoly(np.zeros(labels.shape, np.uint8), corners, (1,)) > 0
    in_superpixel = window & (labels == values_at(labels, centre)[0])

    pictures = []
    for read in (window, in_superpixel):
        dimmed = drawing.tint(scene.image, ~read, (0, 0, 0), 0.7)
        pictures.append(drawing.dots(dimmed, centre))
    text = f"SIFT (left) reads {window.sum()} pixels; SP-SIFT (right) {in_superpixel.sum()} of them."
    return np.hstack(pictures), text


@lru_cache(maxsize=4)
def _first_visit(scene: Scene) -> Visit:
    return Visit.of(scene.image, scene.truth)


def _growth_after_aligning(scene: Scene, matches: np.ndarray, first: np.ndarray, second: np.ndarray) -> View:
    """Align the second mask with the first by the matches (M, 2, 2), and say how much its diameter grew."""
    picture = drawing.contour(scene.image, scene.truth)
    first_to_second = guesses.from_matches(matches)
    if first_to_second is None:
        return picture, "no fit"
    zoom = np.hypot(*first_to_second[0, :2])
    if not 1 / _LARGEST_ZOOM < zoom < _LARGEST_ZOOM:
        return picture, "no fit"
    aligned = warp(second, np.linalg.inv(first_to_second), size_of(first))
    if not aligned.any():
        return picture, "no fit"
    picture = drawing.contour(picture, resize(aligned, size_of(picture)), drawing.RED)
    return picture, f"{diameter(aligned) / diameter(first) - 1:+.0%}"


def hidden_growth(scene: Scene, percent: int) -> View:
    """Simulated growth, measured after aligning on the strongest points and after aligning on the skin.

    Args:
        scene: The image, which must show a lesion.
        percent: The growth of the lesion's diameter.
    """
    second = growth.follow_up(scene.image, scene.truth, 1 + percent / 100, seed=2)

    strong_before = features.sift(scene.image, _STRONG_CONTRAST)
    strong_after = features.sift(second.image, _STRONG_CONTRAST)
    anywhere = matched_points(strong_before, strong_after)
    left, left_growth = _growth_after_aligning(scene, anywhere, scene.truth, second.mask)

    before = _first_visit(scene)
    after = Visit.of(second.image, second.mask)
    matches = matched_points(before.features(), after.features())
    on_skin = matches[values_at(before.skin, matches[:, 0])]
    right, right_growth = _growth_after_aligning(scene, on_skin, before.lesion, after.lesion)

    text = (
        f"True growth {second.true_percent:+.0f}%. Aligned on SIFT's points anywhere (left): {left_growth}. "
        f"On the skin (right): {right_growth}."
    )
    return np.hstack([left, right]), text
