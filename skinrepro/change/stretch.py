"""Undo the skin's uneven stretch under the glass, which one affine transform can't follow."""

import cv2
import numpy as np

from skinrepro.change.frame import SharedFrame
from skinrepro.change.patches import STRIDE
from skinrepro.change.registration import GRAIN_CORRELATION, Fit
from skinrepro.imaging.geometry import apply, zoom_at

REACH = 1.2  # a patch speaks for the skin this many strides around it
MOST_MOVE = 0.03  # of the frame's side: a larger move is no stretch, but growth or a wrong match
PULL_TO_REST = 0.1  # in patches: where none was found, the skin is taken not to have moved
GRID = 24  # the moves are worked out at so many places along each side, and interpolated


def unstretched(frame: SharedFrame, fit: Fit) -> np.ndarray:
    """The frame's second image (H, W, 3), bent so that the patches of the registration lie on the first's.

    The bending is smooth and small, so it can neither remove a patch of new colour nor hide much growth.
    Sizes are measured without it.
    """
    patches = fit.patches
    places = apply(frame.before_to_frame, patches.before)
    moves = apply(frame.after_to_frame, patches.after) - places
    height, width = frame.in_view.shape
    small_move = np.linalg.norm(moves, axis=1) < MOST_MOVE * max(height, width)
    trusted = patches.found & (patches.grain > GRAIN_CORRELATION) & small_move

    stride_px = STRIDE * patches.pixel * zoom_at(frame.after_to_frame, np.zeros(2))
    cell_centres = (np.arange(GRID) + 0.5) / GRID
    across = np.exp(-0.5 * ((cell_centres[:, None] * width - places[trusted, 0]) / (REACH * stride_px)) ** 2)
    down = np.exp(-0.5 * ((cell_centres[:, None] * height - places[trusted, 1]) / (REACH * stride_px)) ** 2)
    weights = down[:, None] * across[None]  # (GRID, GRID, patches)
    field = weights @ moves[trusted] / (weights.sum(axis=2, keepdims=True) + PULL_TO_REST)

    ys, xs = np.indices((height, width), np.float32)
    sources = np.dstack([xs, ys]) + cv2.resize(field.astype(np.float32), (width, height))
    return cv2.remap(frame.images[1], sources[..., 0], sources[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
