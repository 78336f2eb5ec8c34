"""`lf-slic-refined`: LF-SLIC on a cleaned image, a learned vote on each superpixel, and a pixel-level border.

The vote comes from two small sets of boosted decision trees. There is no neural network.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from skinrepro.imaging.outline import Outline, Segmenter
from skinrepro.superpixels.refined.cues import as_table, first_cues, second_cues
from skinrepro.superpixels.refined.scene import CleanedImage
from skinrepro.superpixels.refined.settings import REFINED
from skinrepro.superpixels.refined.trees import TREE_SHAPE, chance_of_lesion
from skinrepro.support.errors import UsageError
from skinrepro.support.files import write_bytes

KIND = "Trees"  # what a weights file's record calls these
THRESHOLD = 0.4  # chosen on the validation images and fold 0
_GUIDE_WINDOW = (13, 13)  # pixels at the working size: about one superpixel
_GUIDE_NOISE = 2  # in CIELAB's L; a fainter edge does not steer the votes
_SMOOTHING_PX = 2
_WAY_OUT = (
    "Leave out --weights to use the shipped trees, or fit your own with `skinrepro reproduce -p refit_trees true`."
)


@dataclass(frozen=True)
class Voters:
    """Two sets of trees. The first votes on `first_cues`, and the second on `second_cues`."""

    first: np.ndarray
    second: np.ndarray

    @classmethod
    def load(cls, path: Path) -> Voters:
        """Read a weights file. It is known by its arrays, because the shipped one has no record."""
        try:
            with safe_open(path, "numpy") as file:
                names = file.keys()
                shapes = {name: tuple(file.get_slice(name).get_shape()[1:]) for name in names}
                if shapes != {"first": TREE_SHAPE, "second": TREE_SHAPE}:
                    raise UsageError(f"{path} holds other weights than the trees of lf-slic-refined. {_WAY_OUT}")
                return cls(file.get_tensor("first"), file.get_tensor("second"))
        except (OSError, SafetensorError) as error:
            raise UsageError(
                f"{path} is not a whole weights file ({error}); expected the trees of lf-slic-refined. {_WAY_OUT}"
            ) from error

    def save(self, path: Path, record: dict[str, Any]) -> None:
        """Write a weights file. `record` says what the trees were fitted on, in the form of a network's record."""
        metadata = {"skinrepro": json.dumps(record | {"kind": KIND})}
        write_bytes(path, save({"first": self.first, "second": self.second}, metadata))

    def vote(self, scene: CleanedImage) -> np.ndarray:
        """Each superpixel's chance (J,) of being lesion."""
        cues = first_cues(scene)
        first_chance = chance_of_lesion(self.first, as_table(cues))
        cues = second_cues(scene, cues, first_chance)
        return chance_of_lesion(self.second, as_table(cues))

    def outline(self, image: np.ndarray) -> Outline:
        """Find the lesion in an RGB uint8 image (H, W, 3) of any size."""
        scene = CleanedImage.of(image, REFINED)
        chance = pixel_level(scene, self.vote(scene))
        return Outline.of(chance.clip(0, 1), THRESHOLD)


def refined_segmenter(trees: Path) -> Segmenter:
    """The `lf-slic-refined` method, with the trees in this weights file."""
    return Voters.load(trees).outline


def pixel_level(scene: CleanedImage, chance: np.ndarray) -> np.ndarray:
    """Carry the superpixels' votes to the pixels, an improvement that Navarro's section V proposes.

    This is a guided filter. In each small window it fits the votes as a linear function of lightness, so that the
    result has its edges where the image does.

    Args:
        scene: The image and its J superpixels.
        chance: Each superpixel's chance (J,) of being lesion.

    Returns:
        Each pixel's chance (H, W), which may overshoot 0 and 1 a little. It is 0 in black corners.
    """
    votes = chance.astype(np.float32)[scene.graph.labels]
    lightness = scene.lab[..., 0]

    mean_vote = _window_mean(votes)
    mean_lightness = _window_mean(lightness)
    covariance = _window_mean(lightness * votes) - mean_lightness * mean_vote
    variance = _window_mean(lightness**2) - mean_lightness**2
    slope = covariance / (variance + _GUIDE_NOISE**2)
    intercept = mean_vote - slope * mean_lightness

    fitted = _window_mean(slope) * lightness + _window_mean(intercept)
    return cv2.GaussianBlur(fitted, (0, 0), _SMOOTHING_PX) * scene.in_view


def _window_mean(values: np.ndarray) -> np.ndarray:
    return cv2.blur(values, _GUIDE_WINDOW)
