"""Demo 12: matching, what a descriptor reads, and growth that an alignment hides."""

from functools import lru_cache

import cv2
import numpy as np

from skinrepro.change import growth, guesses
from skinrepro.change.visit import Visit
from skinrepro.demos.scenes import Scene, once
from skinrepro.demos.sketch import BLACK, BLUE, ORANGE, WHITE, YELLOW, Sketch
from skinrepro.demos.view import View
from skinrepro.imaging import drawing
from skinrepro.imaging.geometry import apply, diameter, resizing, values_at, warp
from skinrepro.imaging.masks import touches_frame
from skinrepro.imaging.sizes import size_of
from skinrepro.sp_sift import distortions, features
from skinrepro.sp_sift.matching import judge, matched_points
from skinrepro.superpixels.seeds import lf_superpixels, sift_points
from skinrepro.superpixels.settings import PUBLISHED

LAST_POINT = 30  # the descriptor demo's slider runs from 0 to this, at most
_DRAWN_MATCHES = 40  # more lines would hide the images
_POINT_SIZES_PX = (4, 25)  # a smaller point's window is hard to see; a larger one's covers the whole picture
_WINDOW_PER_SIZE = 6  # SIFT's window is 4 cells wide, and a cell is 1.5 times the point's size
_LARGEST_ZOOM = 3  # beyond this, in or out, a fit has collapsed onto a few wrong matches
_AGREEING_NEEDED = 6  # fewer matches can agree by chance
_NEW_BORDER_PX = 3
_OLD_BORDER_PX = 9  # it must show on both sides of a new border that lies exactly on it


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

    drawn = np.random.default_rng(0).permutation(len(points)) < _DRAWN_MATCHES
    ends = points + np.array([[0, 0], [scene.image.shape[1], 0]])
    sketch = Sketch(np.hstack([scene.image, distorted]))
    sketch.lines(ends[drawn & correct], BLUE).lines(ends[drawn & ~correct], ORANGE)
    text = (
        f"{correct.sum()} correct matches, {(~correct).sum()} wrong ones, and {unmatched} features unmatched. "
        f"{drawn.sum()} matches are drawn."
    )
    return View({"The image and its distorted copy": sketch.pixels}, text, {"correct": BLUE, "wrong": ORANGE})


def _superpixels(image: np.ndarray) -> np.ndarray:
    return lf_superpixels(image, PUBLISHED).labels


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
        point: Which point to show, from 0 (the largest). Any number past the last point shows the last.
    """
    points = once(_points_by_size, scene)
    if not points:
        return View({"The image": Sketch(scene.image).pixels}, "This image has no SIFT point.")
    last = len(points) - 1
    chosen = points[min(point, last)]
    centre = np.array([chosen.pt])
    labels = once(_superpixels, scene)

    side = _WINDOW_PER_SIZE * chosen.size
    corners = cv2.boxPoints((chosen.pt, (side, side), chosen.angle)).round().astype(np.int32)
    window = cv2.fillConvexPoly(np.zeros(labels.shape, np.uint8), corners, (1,)) > 0
    in_superpixel = window & (labels == values_at(labels, centre)[0])

    pictures = {}
    for title, read in (("SIFT", window), ("SP-SIFT", in_superpixel)):
        dimmed = drawing.tint(scene.image, ~read, BLACK, 0.5)
        pictures[title] = Sketch(dimmed).outline(read, WHITE).dots(centre, YELLOW).pixels
    text = f"SIFT reads {window.sum()} pixels, and SP-SIFT {in_superpixel.sum()} of them."
    return View(pictures, text, {"the point": YELLOW, "what is read": WHITE}, highest={"point": last})


@lru_cache(maxsize=4)
def _first_visit(scene: Scene) -> Visit:
    return Visit.of(scene.image, scene.truth)


def _aligned_on(matches: np.ndarray, scene: Scene, later_mask: np.ndarray) -> tuple[np.ndarray, str]:
    """Lay the later border on the scene by the matches (M, 2, 2), and say how much the diameter then has grown."""
    sketch = Sketch(scene.image).outline(scene.truth, BLUE, _OLD_BORDER_PX)
    first_to_later = guesses.from_matches(matches)
    if first_to_later is None:
        return sketch.pixels, "no fit"
    zoom = np.hypot(*first_to_later[0, :2])
    misses_px = np.linalg.norm(apply(first_to_later, matches[:, 0]) - matches[:, 1], axis=1)
    agreeing = np.unique(matches[misses_px < guesses.RANSAC_PX, 0], axis=0)
    if len(agreeing) < _AGREEING_NEEDED or not 1 / _LARGEST_ZOOM < zoom < _LARGEST_ZOOM:
        return sketch.pixels, "no fit"

    aligned = warp(later_mask, np.linalg.inv(first_to_later), size_of(scene.image))
    sketch.dots(agreeing, WHITE).outline(aligned, YELLOW, _NEW_BORDER_PX)
    factor = diameter(later_mask) / zoom / diameter(scene.truth)
    return sketch.pixels, f"{round(100 * (factor - 1)):+d}%"


def hidden_growth(scene: Scene, percent: int, points: str) -> View:
    """Simulated growth, measured after aligning on points that may have moved, and after aligning on the skin.

    Args:
        scene: The image, which must show a lesion.
        percent: The growth of the lesion's diameter.
        points: Which matches align the left picture: those "in the lesion", or those "anywhere".
    """
    later = growth.follow_up(scene.image, scene.truth, 1 + percent / 100, seed=2)
    before = _first_visit(scene)
    after = Visit.of(later.image, later.mask)
    matches = matched_points(before.features(), after.features())
    in_lesion = values_at(before.lesion, matches[:, 0])
    on_skin = values_at(before.skin, matches[:, 0])
    visit_to_scene = resizing(size_of(before.image), size_of(scene.image))
    matches = apply(visit_to_scene, matches.reshape(-1, 2)).reshape(-1, 2, 2)

    left, left_growth = _aligned_on(matches if points == "anywhere" else matches[in_lesion], scene, later.mask)
    right, right_growth = _aligned_on(matches[on_skin], scene, later.mask)
    pictures = {f"Points {points}: {left_growth}": left, f"Points on the skin: {right_growth}": right}
    text = f"The true growth is {percent:+d}%."
    if touches_frame(later.mask) or touches_frame(later.unmoved_mask):
        text += " The frame cuts the lesion off, so even a right fit can read too little."
    return View(
        pictures, text, {"old border": BLUE, "new border, aligned": YELLOW, "match that the fit follows": WHITE}
    )
