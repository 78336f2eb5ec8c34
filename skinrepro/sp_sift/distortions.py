"""Navarro's four ways to retake a picture (section IV-B and Fig. 7). The paper gives no ranges; these are ours."""

import cv2
import numpy as np

from skinrepro.imaging.geometry import similarity, warp
from skinrepro.imaging.sizes import size_of
from skinrepro.support.errors import UsageError

KINDS = ("light", "scale", "viewpoint", "orientation")

ZOOM = (1.2, 1.6)  # times, in or out
TILT_DEGREES = (25, 45)
TURN_DEGREES = (15, 180)
CAMERA_DISTANCE = 2  # image widths

# The most by which `relight` changes each, either way. All but the slope are logarithms, so 0.25 is about 25%.
EXPOSURE = 0.25
GAMMA = 0.3
LIGHT_SLOPE = 0.12  # from the middle of the picture to its left and right edges
COLOUR_CAST = 0.06  # for each of R, G and B


def distort(image: np.ndarray, kind: str, seed: int, strength: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
    """Simulate "a capture in a different instant/conditions".

    Args:
        image: RGB uint8 (H, W, 3).
        kind: One of `KINDS`.
        seed: Of the random numbers that choose the amount and the direction.
        strength: 1 draws from the ranges above, and 0 changes nothing.

    Returns:
        The distorted image (H, W, 3), and the transform (3, 3) that takes a point (x, y) of the original to it.
    """
    rng = np.random.default_rng(seed)
    size = size_of(image)
    centre = (np.array(size) - 1) / 2
    signed_strength = strength * rng.choice([-1, 1])
    if kind == "light":
        return relight(image, rng, strength), np.eye(3)

    if kind == "scale":
        transform = similarity(centre, centre, zoom=rng.uniform(*ZOOM) ** signed_strength)
    elif kind == "viewpoint":
        degrees = signed_strength * rng.uniform(*TILT_DEGREES)
        transform = _tilt(centre, degrees, axis_degrees=rng.uniform(0, 180))
    elif kind == "orientation":
        transform = similarity(centre, centre, degrees=signed_strength * rng.uniform(*TURN_DEGREES))
    else:
        raise UsageError(f"There is no distortion {kind!r}. Choose one of {', '.join(KINDS)}.")
    return warp(image, transform, size, repeat_edge=True), transform


def relight(image: np.ndarray, rng: np.random.Generator, strength: float = 1.0) -> np.ndarray:
    """Change an RGB uint8 image's exposure, gamma and colour at random, and light one side more than the other.

    `strength` scales the ranges above.
    """
    exposure = strength * rng.uniform(-1, 1) * EXPOSURE
    gamma = strength * rng.uniform(-1, 1) * GAMMA
    slope = strength * rng.uniform(-1, 1) * LIGHT_SLOPE
    cast = strength * rng.uniform(-1, 1, size=3) * COLOUR_CAST

    levels = np.linspace(0, 1, 256)[:, None]
    tone_curves = 255 * levels ** np.exp(gamma) * np.exp(exposure + cast)  # (256, 3)
    toned = cv2.LUT(image, tone_curves[None].astype(np.float32))
    gain_by_column = np.linspace(1 - slope, 1 + slope, image.shape[1], dtype=np.float32)
    return cv2.convertScaleAbs(toned * gain_by_column[:, None])


def _tilt(centre: np.ndarray, degrees: float, axis_degrees: float) -> np.ndarray:
    """The homography to a view from `degrees` off the skin's normal, leaning about an axis through `centre`."""
    angle = np.radians(degrees)
    width_px = 2 * centre[0]
    foreshortening = np.cos(angle)
    perspective = np.sin(angle) / (CAMERA_DISTANCE * width_px)
    lean = np.array([[foreshortening, 0, 0], [0, 1, 0], [perspective, 0, 1]])
    image_to_axis = similarity(centre, np.zeros(2), degrees=axis_degrees)
    return np.linalg.inv(image_to_axis) @ lean @ image_to_axis
