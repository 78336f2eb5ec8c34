"""`lf-slic-refined`: LF-SLIC on a cleaned image, a learned vote on each superpixel, and a pixel-level border.

The vote comes from two small sets of boosted decision trees, fitted on ISIC 2017's training images.
There is no neural network.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from safetensors.numpy import load_file, save

from skinrepro.imaging.masks import box_of
from skinrepro.imaging.outline import Outline
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.superpixels.graph import means_over
from skinrepro.superpixels.lf_slic import working_copy
from skinrepro.superpixels.refined.cues import CleanedImage, first_cues, second_cues
from skinrepro.superpixels.refined.settings import REFINED
from skinrepro.superpixels.refined.trees import chance_of_lesion, fit_trees
from skinrepro.support.files import PACKAGE, write_bytes
from skinrepro.support.parallel import each

SHIPPED = PACKAGE / "weights" / "lf-slic-refined.safetensors"
THRESHOLD = 0.4  # chosen on the validation images and fold 0


@dataclass(frozen=True)
class Voters:
    first: np.ndarray
    second: np.ndarray

    def save(self, path: Path) -> None:
        write_bytes(path, save({"first": self.first, "second": self.second}, {"format": "1"}))

    def vote(self, scene: CleanedImage) -> np.ndarray:
        """Each superpixel's chance of being lesion."""
        cues = first_cues(scene)
        return chance_of_lesion(self.second, second_cues(scene, cues, chance_of_lesion(self.first, cues)))


@cache
def shipped_voters() -> Voters:
    return Voters(**load_file(SHIPPED))


def pixel_level(scene: CleanedImage, chance: np.ndarray) -> np.ndarray:
    """Spread the superpixels' votes over pixels of like lightness (a guided filter), then smooth them."""
    votes, guide = chance.astype(np.float32)[scene.graph.labels], scene.lab[..., 0]

    def mean(values: np.ndarray) -> np.ndarray:
        return cv2.blur(values, (13, 13))

    slope = (mean(guide * votes) - mean(guide) * mean(votes)) / (mean(guide**2) - mean(guide) ** 2 + 4)
    fitted = mean(slope) * guide + mean(mean(votes) - slope * mean(guide))
    return cv2.GaussianBlur(fitted, (0, 0), 2) * scene.in_view


def refined_level(image: np.ndarray, voters: Voters | None = None) -> np.ndarray:
    """A smooth map, at the working size, of each pixel's chance of being lesion."""
    scene = CleanedImage.of(image, REFINED)
    return pixel_level(scene, (voters or shipped_voters()).vote(scene))


def _reframed(image: np.ndarray, mask: np.ndarray, rng: np.random.Generator) -> list[tuple[np.ndarray, np.ndarray]]:
    """The image, and sometimes a crop of what ISIC seldom shows: a lesion that fills the frame, or plain skin."""
    box, frame = box_of(mask), np.array(size_of(mask))
    sides, windows = box[2:] - box[:2], [np.array([0, 0, *frame])]
    if (sides > 0.4 * frame).all() and rng.random() < 0.5:
        windows.append(box + rng.uniform(-0.08, 0.15, 4) * np.concatenate([-sides, sides]))
    elif box[0] > 0.4 * frame[0] and rng.random() < 0.5:
        windows.append(np.array([0, 0.3, 0.33, 0.7]) * np.tile(frame, 2))
    crops = [np.s_[top:bottom, left:right] for left, top, right, bottom in np.clip(windows, 0, None).astype(int)]
    return [(resize(image[crop], size_of(mask)), resize(mask[crop], size_of(mask))) for crop in crops]


def fit_voters(images: np.ndarray, masks: np.ndarray, trees: int = 300) -> Voters:
    """Fit both sets of trees. The second learns from first guesses on images that the guesser had not seen."""
    rng = np.random.default_rng(0)
    framings = [_reframed(image, mask, rng) for image, mask in zip(images, masks, strict=True)]
    views = [(*view, 0.3 if number else 1.0) for framing in framings for number, view in enumerate(framing)]
    scenes = each(lambda view: CleanedImage.of(view[0], REFINED), views, "superpixels")
    firsts, lesion, weights = each(first_cues, scenes, "cues"), [], []
    for scene, (_, mask, importance) in zip(scenes, views, strict=True):
        share = means_over(scene.graph.labels, working_copy(mask, REFINED)[..., None].astype(np.float32))[:, 0]
        lesion.append(share > 0.5)
        # As the Jaccard does, give a pixel more weight where the lesion is small.
        weights.append(importance * scene.graph.areas / ((mask.mean() or 1) + 0.05) ** 0.75)

    def fit(cues: list[np.ndarray], part: slice, count: int) -> np.ndarray:
        # Neighbouring superpixels say much the same, so a third of them is enough.
        rows, labels, weighting = (np.concatenate(values[part])[::3] for values in (cues, lesion, weights))
        return fit_trees(rows, labels, weighting, count)

    halves = [fit(firsts, slice(start, None, 2), trees // 2) for start in (1, 0)]
    seconds = [
        second_cues(scene, cues, chance_of_lesion(halves[index % 2], cues))
        for index, (scene, cues) in enumerate(zip(scenes, firsts, strict=True))
    ]
    averaged = np.concatenate(halves) * np.array([1, 1, 1, 1, 0.5], np.float32)
    return Voters(averaged, fit(seconds, slice(None), trees))


def refined_outline(image: np.ndarray, voters: Voters | None = None) -> Outline:
    return Outline.of(refined_level(image, voters).clip(0, 1), THRESHOLD)
