"""Test a guessed transform against the pictures themselves, patch by patch, and find how each patch moved."""

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
from numba import njit

from skinrepro.change.visit import Visit
from skinrepro.imaging.geometry import apply, similarity, values_at, warp, zoom_at
from skinrepro.imaging.masks import box_of, grow
from skinrepro.imaging.sizes import Size, size_of
from skinrepro.support.parallel import at_once

# Lengths are in pixels of the frame in which both visits are laid.
FRAME_SIDE = 420
PATCH = 24  # a patch's side: several pores and skin lines wide
STRIDE = 16
SEARCH = 7  # how far from the guess a patch is sought, in each direction

MOST_ZOOM = 4  # a guess beyond this, in or out, is not worth testing
FOUND_CORRELATION = 0.4
VISIBLE_SHARE = 0.7  # of a patch, for it to be tried
LESION_SHARE = 0.15  # a patch with less lesion than this counts as skin
MARK_STRENGTH = 6  # detail so many times as strong as is usual nearby is hair, a ruler or dust
MARK_MARGIN = 6
_TO_BYTES = 2000  # OpenCV's wide median filter takes only bytes


@dataclass(frozen=True)
class Patches:
    """The N patches that both visits see.

    Attributes:
        before: (N, 2): their centres in the first visit.
        after: (N, 2): where each was found in the second.
        found: Whether each correlates well there.
        grain: Each one's correlation without strong marks (hair, rulers and dust), which other skin can share.
        on_skin: Whether each is clear of both lesions.
        pixel: One pixel of the frame, in pixels of the second visit.
    """

    before: np.ndarray
    after: np.ndarray
    found: np.ndarray
    grain: np.ndarray
    on_skin: np.ndarray
    pixel: float


def _textures(density: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """(2, H, W): fine detail at even contrast, and the same without its strongest marks."""
    detail = cv2.GaussianBlur(density, (0, 0), 1.0) - cv2.GaussianBlur(density, (0, 0), 3.5)
    strength = np.abs(detail)
    local_contrast = cv2.blur(strength, (13, 13)) + 5e-4
    texture = np.clip(detail / local_contrast, -2, 2) * valid

    sparse = cv2.convertScaleAbs(strength[::3, ::3], alpha=_TO_BYTES)
    usual = cv2.resize(cv2.medianBlur(sparse, 15) + np.float32(1), size_of(strength))
    marks = strength > MARK_STRENGTH / _TO_BYTES * usual
    return np.stack([texture, texture * ~grow(marks, MARK_MARGIN)])


@njit(cache=True, nogil=True, fastmath=True)
def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    least_energy = (a.size / 3) ** 2  # a patch that is mostly blanked out must not correlate well
    return (a * b).sum() / np.sqrt(max((a * a).sum() * (b * b).sum(), least_energy))


@njit(cache=True, nogil=True, fastmath=True)
def peak_offset(left: float, middle: float, right: float) -> float:
    """Where the parabola through three neighbouring scores peaks, in steps from the middle one."""
    return (right - left) / (2 * (2 * middle - left - right) + 1e-6)


@njit(cache=True, nogil=True, fastmath=True)
def _search(first: np.ndarray, second: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """(N, 4): for each patch of the textures (2, H, W), its shift (dx, dy), its correlation there, and its grain's."""
    result = np.zeros((len(corners), 4))
    shifts = 2 * SEARCH + 1
    scores = np.empty((shifts, shifts), np.float32)

    # The template is padded to the window's width. Flattened, a shift of the patch is then one long dot product.
    window_side = PATCH + 2 * SEARCH
    template = np.zeros((PATCH, window_side), np.float32)
    length = PATCH * window_side - 2 * SEARCH

    for n, (x, y) in enumerate(corners):
        template[:, :PATCH] = first[0, y : y + PATCH, x : x + PATCH]
        flat = template.ravel()
        window = second[0, y - SEARCH : y + PATCH + SEARCH, x - SEARCH : x + PATCH + SEARCH].flatten()
        for row in range(shifts):
            for column in range(shifts):
                shifted = window[row * window_side + column :]
                total = np.float32(0)
                for i in range(length):
                    total += flat[i] * shifted[i]
                scores[row, column] = total

        row, column = divmod(int(scores.argmax()), shifts)
        if not (0 < column < shifts - 1 and 0 < row < shifts - 1):
            continue  # a best score at the window's edge is no peak
        best = scores[row, column]
        result[n, 0] = column - SEARCH + peak_offset(scores[row, column - 1], best, scores[row, column + 1])
        result[n, 1] = row - SEARCH + peak_offset(scores[row - 1, column], best, scores[row + 1, column])

        left = x + column - SEARCH
        top = y + row - SEARCH
        for layer in range(2):
            patch = first[layer, y : y + PATCH, x : x + PATCH]
            result[n, 2 + layer] = _correlation(patch, second[layer, top : top + PATCH, left : left + PATCH])
    return result


def _grid(size: Size) -> np.ndarray:
    """(N, 2): the top left corners of all patches that can be sought within a frame."""
    width, height = size
    xs = slice(SEARCH, width - PATCH - SEARCH + 1, STRIDE)
    ys = slice(SEARCH, height - PATCH - SEARCH + 1, STRIDE)
    return np.mgrid[xs, ys].reshape(2, -1).T


def _share(mask: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """How much of each patch the mask covers."""
    return values_at(cv2.blur(mask.astype(np.float32), (PATCH, PATCH)), corners + PATCH // 2)


def match_patches(before: Visit, after: Visit, before_to_after: np.ndarray) -> Patches | None:
    """Lay both visits in one frame, at the coarser of their resolutions, and seek each patch near the guess.

    Args:
        before: The first visit.
        after: The second visit.
        before_to_after: The guess, a 3×3 transform between their working sizes.

    Returns:
        The patches, or None if the guess is absurd or leaves the visits too little in common.
    """
    zoom = zoom_at(before_to_after, before.centre)
    if not 1 / MOST_ZOOM < zoom < MOST_ZOOM:
        return None
    after_to_before = np.linalg.inv(before_to_after)
    box = box_of(before.in_view & warp(after.in_view, after_to_before, before.size))
    extent = box[2:] - box[:2]
    scale = min(1, zoom, FRAME_SIDE / max(*extent, 1))
    if min(extent) * scale < 2 * PATCH:
        return None

    before_to_frame = similarity(box[:2], np.full(2, SEARCH), scale)
    after_to_frame = before_to_frame @ after_to_before
    width, height = (extent * scale).astype(int) + 2 * SEARCH
    size = int(width), int(height)
    valid = grow(warp(before.in_view, before_to_frame, size) & warp(after.in_view, after_to_frame, size), -3)
    skin = warp(before.skin, before_to_frame, size) & warp(after.skin, after_to_frame, size)

    def textures_of(placed: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        density, to_frame = placed
        return _textures(warp(density, to_frame, size, repeat_edge=True), valid)

    textures = at_once(textures_of, [(before.density, before_to_frame), (after.density, after_to_frame)])
    corners = _grid(size)
    corners = corners[_share(valid, corners) > VISIBLE_SHARE]
    found = np.concatenate(at_once(partial(_search, *textures), np.array_split(corners, 2)))

    centres = corners + (PATCH - 1) / 2
    return Patches(
        before=apply(np.linalg.inv(before_to_frame), centres),
        after=apply(np.linalg.inv(after_to_frame), centres + found[:, :2]),
        found=found[:, 2] > FOUND_CORRELATION,
        grain=found[:, 3],
        on_skin=_share(valid & ~skin, corners) < LESION_SHARE,
        pixel=zoom / scale,
    )
