"""Rings that follow a lesion's border. A faint rim, which no single place shows clearly, stands out along them."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from skinrepro.change.frame import beyond_border
from skinrepro.imaging.geometry import centroid, diameter

# In lesion diameters from the border.
INNERMOST, OUTERMOST = -0.15, 0.3
WIDTH = 0.025
RINGS = round((OUTERMOST - INNERMOST) / WIDTH) + 1

SECTORS = 24
BLUR = (0.7, 3.0)  # the deviation of the mean along the border, in rings and in sectors
ALL_ROUND = 65  # a level is all round if this percentage of a ring reaches it
LEAST_SECTORS = 12  # and so many of the ring's sectors are in view


@dataclass(frozen=True)
class Rings:
    """Each pixel's place around a lesion. The arrays are (H, W).

    Attributes:
        distance: From the border, in lesion diameters; negative inside.
        ring: Its ring's number. The first and the last hold all that lies out of range.
        sector: Its sector's number.
    """

    distance: np.ndarray
    ring: np.ndarray
    sector: np.ndarray

    @classmethod
    def around(cls, lesion: np.ndarray) -> Rings:
        """The rings of a bool mask that is not empty."""
        distance = beyond_border(lesion) / diameter(lesion)
        ring = ((distance.clip(INNERMOST, OUTERMOST) - INNERMOST) / WIDTH).round().astype(int)
        ys, xs = np.indices(lesion.shape, np.float32)
        centre_x, centre_y = centroid(lesion).astype(np.float32)
        turns = cv2.phase(xs - centre_x, ys - centre_y) / (2 * np.pi)
        return cls(distance, ring, (turns * SECTORS).astype(int) % SECTORS)

    def mean_along(self, values: np.ndarray, weight: np.ndarray) -> np.ndarray:
        """Values (H, W, C) averaged along about a quarter of each ring; 0 out of range."""
        cells = self.ring * SECTORS + self.sector

        def sums(layer: np.ndarray) -> np.ndarray:
            by_cell = np.bincount(cells.ravel(), layer.ravel(), RINGS * SECTORS).reshape(RINGS, SECTORS)
            return gaussian_filter(by_cell, BLUR, mode=("nearest", "wrap"))

        means = np.dstack([sums(layer * weight) for layer in cv2.split(values)]) / (sums(weight)[..., None] + 1e-3)
        means[[0, -1]] = 0
        return means.astype(np.float32).reshape(RINGS * SECTORS, -1)[cells]

    def all_round(self, values: np.ndarray, where: np.ndarray) -> np.ndarray:
        """(H, W): the level, positive or negative, that most of each pixel's ring reaches; else 0."""
        levels = np.zeros(RINGS, np.float32)
        for ring in range(1, RINGS - 1):
            pixels = where & (self.ring == ring)
            if np.count_nonzero(np.bincount(self.sector[pixels])) >= LEAST_SECTORS:
                ordered = np.sort(values[pixels])
                rank = len(ordered) * (100 - ALL_ROUND) // 100
                levels[ring] = max(ordered[rank], 0) + min(ordered[-1 - rank], 0)
        return levels[self.ring]
