"""A lesion seen along rays from its centre, on a logarithmic scale: growth by a factor is then a shift."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from skinrepro.change.frame import well_within

RAYS = 120
STEP = 0.01  # along a ray, each sample lies 1% further out than the one before
RADII = 3 * np.exp(STEP * np.arange(480))  # in pixels, out to beyond the shared frame's edge


def along_rays(layer: np.ndarray, centre: np.ndarray, border: int = cv2.BORDER_CONSTANT) -> np.ndarray:
    """A map (H, W) or image (H, W, 3) resampled to (rays, steps) or (rays, steps, 3), as float32."""
    directions = np.exp(2j * np.pi * np.arange(RAYS) / RAYS)
    places = np.outer(directions, RADII) + complex(*centre)
    xs = places.real.astype(np.float32)
    ys = places.imag.astype(np.float32)
    return cv2.remap(layer.astype(np.float32), xs, ys, cv2.INTER_LINEAR, borderMode=border)


def seen_along_rays(in_view: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """(rays, steps): 1 where a ray lies well within the view, and 0 near or beyond its edge."""
    return along_rays(well_within(in_view, 2), centre)


def sector_radii(cover: np.ndarray) -> np.ndarray:
    """For each ray of a mask or chance map (rays, steps), the radius of the sector of equal area."""
    ring_areas = 2 * STEP * RADII**2
    return np.sqrt(RADII[0] ** 2 + cover @ ring_areas)


def smoothed(values: np.ndarray, sigma_rays: float) -> np.ndarray:
    """Values (rays, ...) blurred from ray to ray, around the lesion."""
    return gaussian_filter1d(values, sigma_rays, axis=0, mode="wrap")


def samples_near(profiles: np.ndarray, radius: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Each ray's samples at these offsets (in steps) from its own radius (in pixels)."""
    own_step = (np.log(radius / RADII[0]) / STEP).round().astype(int)
    steps = (own_step[:, None] + offsets).clip(0, len(RADII) - 1)
    return profiles[np.arange(RAYS)[:, None], steps]
