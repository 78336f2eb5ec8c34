"""Fit the trees of `lf-slic-refined` to images with true masks."""

from dataclasses import dataclass, replace

import numpy as np

from skinrepro.imaging.masks import box_of
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.superpixels.graph import means_over
from skinrepro.superpixels.lf_slic import working_copy
from skinrepro.superpixels.refined.cues import Cues, as_table, first_cues, second_cues
from skinrepro.superpixels.refined.scene import CleanedImage
from skinrepro.superpixels.refined.settings import REFINED
from skinrepro.superpixels.refined.trees import as_array, averaged, chance_of_lesion, fit_model
from skinrepro.superpixels.refined.voting import Voters
from skinrepro.support.parallel import each

_CROP_CHANCE = 0.5  # that an image which suits a crop gets one
_CROP_IMPORTANCE = 0.3  # a whole image counts 1
_LARGE = 0.4  # of the frame's side: a lesion this large suits a close crop, and a margin this wide a crop of skin
_CLOSE_MARGIN = (-0.08, 0.15)  # the range of a close crop's margins, as shares of the lesion's box
_SKIN_WINDOW = (0, 0.3, 0.33, 0.7)  # left, top, right and bottom, as shares of the frame
_ROW_STRIDE = 3  # neighbouring superpixels say much the same, so a third of them is enough


@dataclass(frozen=True)
class _View:
    """A training image, or a crop of one."""

    image: np.ndarray
    mask: np.ndarray
    importance: float


@dataclass(frozen=True)
class _Example:
    """A view's superpixels: their cues, which of them are lesion, and how much each counts."""

    scene: CleanedImage
    cues: Cues
    lesion: np.ndarray
    weights: np.ndarray


def fit_voters(images: np.ndarray, masks: np.ndarray, trees: int = 300) -> Voters:
    """Fit both sets of trees.

    The second set has to learn how good a first guess is on a new image. So the first set is fitted in two halves,
    each on every other image, and each image is guessed at by the half that has not seen it.

    Args:
        images: RGB uint8 (N, H, W, 3), at least two.
        masks: Their true masks (N, H, W).
        trees: The number of trees in each set.
    """
    rng = np.random.default_rng(0)
    views = []
    for image, mask in zip(images, masks, strict=True):
        views += _views(image, mask, rng)
    examples = each(_example, views, "superpixels")

    fitted_on_odd = _fit(examples[1::2], trees // 2)
    fitted_on_even = _fit(examples[0::2], trees // 2)
    guessed = []
    for number, example in enumerate(examples):
        guesser = fitted_on_odd if number % 2 == 0 else fitted_on_even
        chance = chance_of_lesion(guesser, as_table(example.cues))
        guessed.append(replace(example, cues=second_cues(example.scene, example.cues, chance)))
    return Voters(first=averaged(fitted_on_odd, fitted_on_even), second=_fit(guessed, trees))


def _views(image: np.ndarray, mask: np.ndarray, rng: np.random.Generator) -> list[_View]:
    """The image, and sometimes a crop of what ISIC seldom shows: a lesion that fills the frame, or plain skin."""
    whole = _View(image, mask, importance=1.0)
    frame = np.array(size_of(mask))
    box = box_of(mask)
    sides = box[2:] - box[:2]
    if (sides > _LARGE * frame).all() and rng.random() < _CROP_CHANCE:
        outwards = np.concatenate([-sides, sides])
        window = box + rng.uniform(*_CLOSE_MARGIN, size=4) * outwards
    elif box[0] > _LARGE * frame[0] and rng.random() < _CROP_CHANCE:
        window = np.array(_SKIN_WINDOW) * np.tile(frame, 2)
    else:
        return [whole]

    left, top, right, bottom = window.clip(min=0).astype(int)
    cropped_image = resize(image[top:bottom, left:right], size_of(mask))
    cropped_mask = resize(mask[top:bottom, left:right], size_of(mask))
    return [whole, _View(cropped_image, cropped_mask, _CROP_IMPORTANCE)]


def _example(view: _View) -> _Example:
    scene = CleanedImage.of(view.image, REFINED)
    truth = working_copy(view.mask, REFINED).astype(np.float32)
    share_in_lesion = means_over(scene.graph.labels, truth[..., None])[:, 0]

    # As the Jaccard index does, give a pixel more weight where the lesion is small, though within bounds.
    lesion_share = view.mask.mean() if view.mask.any() else 1.0
    weights = view.importance * scene.graph.areas / (lesion_share + 0.05) ** 0.75
    return _Example(scene, first_cues(scene), share_in_lesion > 0.5, weights)


def _fit(examples: list[_Example], count: int) -> np.ndarray:
    cues = np.concatenate([as_table(example.cues) for example in examples])
    lesion = np.concatenate([example.lesion for example in examples])
    weights = np.concatenate([example.weights for example in examples])
    return as_array(fit_model(cues[::_ROW_STRIDE], lesion[::_ROW_STRIDE], weights[::_ROW_STRIDE], count))
