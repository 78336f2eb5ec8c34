"""An image after cleaning and LF-SLIC, and the ways in which the cues read it."""

from dataclasses import dataclass

import cv2
import numpy as np

from skinrepro.imaging.filters import weighted_blur
from skinrepro.imaging.sizes import size_of
from skinrepro.superpixels.graph import Graph
from skinrepro.superpixels.lf_slic import Steps, lf_slic, working_copy
from skinrepro.superpixels.refined.cleaning import clean
from skinrepro.superpixels.settings import LfSlicSettings

_FINE_WINDOW = (3, 3)  # pixels at the working size
_COARSE_WINDOW = (9, 9)
_STRIDE = 4  # a neighbourhood's mean is smooth, so every fourth pixel is enough for it


@dataclass(frozen=True)
class CleanedImage:
    """An image with J superpixels, at the working size (H, W).

    Attributes:
        steps: The paper's method, run on the cleaned image.
        lab: The cleaned image in CIELAB (H, W, 3), with L from 0 to 100.
        in_view: The pixels (H, W) that are not in a black corner.
        texture: In grey levels (H, W, 3): fine detail, coarser detail, and what cleaning removed.
    """

    steps: Steps
    lab: np.ndarray
    in_view: np.ndarray
    texture: np.ndarray

    @classmethod
    def of(cls, image: np.ndarray, settings: LfSlicSettings) -> CleanedImage:
        """Resize and clean an RGB uint8 image of any size, and run LF-SLIC on it."""
        image = working_copy(image, settings)
        cleaned, in_view = clean(image)
        lab = cv2.cvtColor(cleaned.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)

        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32)
        cleaned_grey = cv2.cvtColor(cleaned, cv2.COLOR_RGB2GRAY).astype(np.float32)
        fine = grey - cv2.blur(grey, _FINE_WINDOW)
        coarse = cleaned_grey - cv2.blur(cleaned_grey, _COARSE_WINDOW)
        removed = grey - cleaned_grey
        texture = np.abs(np.dstack([fine, coarse, removed]))
        return cls(lf_slic(cleaned, settings), lab, in_view, texture)

    @property
    def graph(self) -> Graph:
        return self.steps.graph

    @property
    def places(self) -> np.ndarray:
        """The superpixels' centres (J, 2), with x and y running from -1 to 1 across the frame."""
        return self.graph.centres / size_of(self.lab) * 2 - 1

    def at_centres(self, values: np.ndarray) -> np.ndarray:
        """The values (J,) of a map (H, W) at the superpixels' centres."""
        x, y = self.graph.centres.round().astype(int).T
        return values[y, x]

    def around(self, values: np.ndarray, reach: float, weight: np.ndarray | None = None) -> np.ndarray:
        """The Gaussian-weighted means (J, C) of some values around each superpixel, leaving out black corners.

        Args:
            values: (J, C), a row for each superpixel.
            reach: The Gaussian's deviation, as a share of the long side.
            weight: How much each superpixel (J,) counts. By default all count alike.
        """
        labels = self.graph.labels[::_STRIDE, ::_STRIDE]
        weights = self.in_view[::_STRIDE, ::_STRIDE]
        if weight is not None:
            weights = weights * weight[labels]
        painted = values.astype(np.float32)[labels]
        blurred = weighted_blur(painted, weights, sigma_px=reach * max(labels.shape))
        x, y = (self.graph.centres // _STRIDE).astype(int).T
        return blurred[y, x]
