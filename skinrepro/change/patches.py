"""Test a guessed transform against the pictures themselves, patch by patch, and find how each patch moved."""

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
from numba import njit

from skinrepro.change.visit import Visit
from skinrepro.imaging.geometry import apply, similarity, values_at, warp, zoom_at
from skinrepro.imaging.masks import box_of, grow
from skinrepro.support.parallel import at_once

PATCH, STRIDE, SEARCH = 24, 16, 7  # pixels of the shared frame
_LONG_SIDE = 420


@dataclass(frozen=True)
class Patches:
    """The patches that both visits see."""

    before: np.ndarray  # (N, 2): their centres in the first visit
    after: np.ndarray  # (N, 2): where each was found in the second
    found: np.ndarray  # whether a patch correlates well there
    grain: np.ndarray  # its correlation without strong marks: hair, rulers and dust, which other skin can share
    on_skin: np.ndarray
    pixel: float  # one pixel of the shared frame, in pixels of the second visit


def _texture(density: np.ndarray, valid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fine detail at even contrast; and the same without its strongest marks."""
    detail = cv2.GaussianBlur(density, (0, 0), 1.0) - cv2.GaussianBlur(density, (0, 0), 3.5)
    strength = np.abs(detail)
    texture = np.clip(detail / (cv2.blur(strength, (13, 13)) + 5e-4), -2, 2) * valid
    usual = cv2.medianBlur(cv2.convertScaleAbs(strength[::3, ::3], alpha=2000), 15) + np.float32(1)
    marks = strength > 6 / 2000 * cv2.resize(usual, strength.shape[::-1])
    return texture, texture * ~grow(marks, 6)


@njit(cache=True, nogil=True, fastmath=True)
def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    return (a * b).sum() / np.sqrt(max((a * a).sum() * (b * b).sum(), (a.size / 3) ** 2))


@njit(cache=True, nogil=True, fastmath=True)
def _search(first: np.ndarray, second: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """For each patch of the textures (2, H, W): its shift (dx, dy), its correlation there, and its grain's."""
    result, side = np.zeros((len(corners), 4)), PATCH + 2 * SEARCH
    template = np.zeros((PATCH, side), np.float32)  # as wide as the window, so that one long product is a shift
    scores, length = np.empty((2 * SEARCH + 1, 2 * SEARCH + 1), np.float32), PATCH * side - 2 * SEARCH
    for n, (x, y) in enumerate(corners):
        template[:, :PATCH] = first[0, y : y + PATCH, x : x + PATCH]
        window, flat = (
            second[0, y - SEARCH : y + PATCH + SEARCH, x - SEARCH : x + PATCH + SEARCH].flatten(),
            template.ravel(),
        )
        for dy in range(2 * SEARCH + 1):
            for dx in range(2 * SEARCH + 1):
                total, shifted = np.float32(0), window[dy * side + dx :]
                for i in range(length):
                    total += flat[i] * shifted[i]
                scores[dy, dx] = total
        dy, dx = divmod(int(scores.argmax()), 2 * SEARCH + 1)
        if 0 < dx < 2 * SEARCH and 0 < dy < 2 * SEARCH:
            for axis, (place, line) in enumerate(
                ((dx, scores[dy, dx - 1 : dx + 2].copy()), (dy, scores[dy - 1 : dy + 2, dx].copy()))
            ):
                result[n, axis] = place - SEARCH + (line[2] - line[0]) / (2 * (2 * line[1] - line[0] - line[2]) + 1e-6)
            left, top = x + dx - SEARCH, y + dy - SEARCH
            for layer in range(2):
                a, b = (
                    first[layer, y : y + PATCH, x : x + PATCH],
                    second[layer, top : top + PATCH, left : left + PATCH],
                )
                result[n, 2 + layer] = _correlation(a, b)
    return result


def match_patches(before: Visit, after: Visit, before_to_after: np.ndarray) -> Patches | None:
    """Lay both visits in one frame, at the coarser of their resolutions, and search near the guess."""
    zoom = zoom_at(before_to_after, before.centre)
    if not 1 / 4 < zoom < 4:
        return None
    after_to_before = np.linalg.inv(before_to_after)
    box = box_of(before.in_view & warp(after.in_view, after_to_before, before.size))
    extent = box[2:] - box[:2]
    scale = min(1, zoom, _LONG_SIDE / max(*extent, 1))
    if min(extent) * scale < 2 * PATCH:
        return None
    to_frame = similarity(box[:2], np.full(2, SEARCH), scale)
    width, height = (extent * scale).astype(int) + 2 * SEARCH
    moves, size = (to_frame, to_frame @ after_to_before), (int(width), int(height))
    valid = grow(warp(before.in_view, moves[0], size) & warp(after.in_view, moves[1], size), -3)
    densities = before.density, after.density
    textures = at_once(lambda n: np.stack(_texture(warp(densities[n], moves[n], size, True), valid)), (0, 1))
    corners = (
        np.mgrid[SEARCH : width - PATCH - SEARCH + 1 : STRIDE, SEARCH : height - PATCH - SEARCH + 1 : STRIDE]
        .reshape(2, -1)
        .T
    )

    def share(mask: np.ndarray) -> np.ndarray:
        return values_at(cv2.blur(mask.astype(np.float32), (PATCH, PATCH)), corners + PATCH // 2)

    corners = corners[share(valid) > 0.7]
    skin = warp(before.skin, moves[0], size) & warp(after.skin, moves[1], size)
    found = np.concatenate(at_once(partial(_search, *textures), np.array_split(corners, 2)))
    centres = corners + (PATCH - 1) / 2
    places = apply(np.linalg.inv(moves[0]), centres), apply(np.linalg.inv(moves[1]), centres + found[:, :2])
    return Patches(*places, found[:, 2] > 0.4, found[:, 3], share(valid & ~skin) < 0.15, zoom / scale)
