"""Navarro's four ways to retake a picture (Fig. 7). The paper gives no ranges; these are ours."""

import cv2
import numpy as np

from skinrepro.imaging.geometry import similarity, warp
from skinrepro.imaging.sizes import size_of
from skinrepro.support.errors import UsageError

KINDS = ("light", "scale", "viewpoint", "orientation")


def relight(image: np.ndarray, rng: np.random.Generator, strength: float = 1.0) -> np.ndarray:
    """Change exposure (up to ±25%), gamma (±30%) and colour (±6%), and tilt the light (±12%)."""
    exposure, gamma, tilt, *cast = strength * rng.uniform(-1, 1, 6) * [0.25, 0.3, 0.12, 0.06, 0.06, 0.06]
    levels = 255 * np.linspace(0, 1, 256)[:, None] ** np.exp(gamma) * np.exp(exposure + np.array(cast))
    toned = cv2.LUT(image, levels[None].astype(np.float32))
    return cv2.convertScaleAbs(toned * np.linspace(1 - tilt, 1 + tilt, image.shape[1], dtype=np.float32)[:, None])


def _tilt(centre: np.ndarray, degrees: float, axis_degrees: float) -> np.ndarray:
    """The skin as seen from `degrees` off its normal, by a camera two image widths away."""
    angle = np.radians(degrees)
    lean = np.array([[np.cos(angle), 0, 0], [0, 1, 0], [np.sin(angle) / (4 * centre[0]), 0, 1]])
    to_axis = similarity(centre, np.zeros(2), degrees=axis_degrees)
    return np.linalg.inv(to_axis) @ lean @ to_axis


def distort(image: np.ndarray, kind: str, seed: int, strength: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
    """The distorted image, and the transform from the original to it.

    At strength 1 the zoom is 1.2 to 1.6 times in or out, the tilt 25° to 45°, and the turn 15° to 180°.
    """
    rng, centre = np.random.default_rng(seed), (np.array(size_of(image)) - 1) / 2
    signed = strength * rng.choice([-1, 1])
    if kind == "light":
        return relight(image, rng, strength), np.eye(3)
    if kind == "scale":
        transform = similarity(centre, centre, zoom=rng.uniform(1.2, 1.6) ** signed)
    elif kind == "viewpoint":
        transform = _tilt(centre, signed * rng.uniform(25, 45), rng.uniform(0, 180))
    elif kind == "orientation":
        transform = similarity(centre, centre, degrees=signed * rng.uniform(15, 180))
    else:
        raise UsageError(f"There is no distortion {kind!r}. Choose one of {', '.join(KINDS)}.")
    return warp(image, transform, size_of(image), repeat_edge=True), transform
