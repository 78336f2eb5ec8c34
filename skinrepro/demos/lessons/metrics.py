"""Demo 13: what the scores reward, shown on synthetic discs."""

import numpy as np

from skinrepro.demos.sketch import BLUE, ORANGE, enlarged
from skinrepro.demos.view import View
from skinrepro.imaging.scores import NAMES, score

_WIDTH_PX = 384
_HEIGHT_PX = 288
_KEY = {"hit": (40, 40, 40), "miss": BLUE, "false alarm": ORANGE, "the rest": (235, 235, 235)}
_LARGE_PERCENT = 40  # the pooling demo's large lesion, as a share of the frame
_LARGE_SHIFT = 0.02  # in diameters: that lesion is found almost exactly


def _discs(percent: float, shift: float) -> tuple[np.ndarray, np.ndarray]:
    """A true disc that covers `percent` of the frame, and a prediction that lies `shift` diameters to its right."""
    radius = np.sqrt(percent / 100 * _WIDTH_PX * _HEIGHT_PX / np.pi)
    ys, xs = np.indices((_HEIGHT_PX, _WIDTH_PX))
    across = xs - _WIDTH_PX / 2
    down = ys - _HEIGHT_PX / 2
    truth = np.hypot(across + radius * shift, down) <= radius
    predicted = np.hypot(across - radius * shift, down) <= radius
    return truth, predicted


def _errors(predicted: np.ndarray, truth: np.ndarray) -> np.ndarray:
    picture = np.full((*truth.shape, 3), _KEY["the rest"], np.uint8)
    picture[truth & predicted] = _KEY["hit"]
    picture[truth & ~predicted] = _KEY["miss"]
    picture[~truth & predicted] = _KEY["false alarm"]
    return enlarged(picture)


def overlap_scores(lesion_percent: float, shift: float) -> View:
    """Every score of a disc that is predicted in the wrong place.

    Args:
        lesion_percent: The disc's share of the frame.
        shift: How far off the prediction is, in diameters.
    """
    truth, predicted = _discs(lesion_percent, shift)
    scores = score(predicted, truth)
    text = ", ".join(f"{name} {scores[name]:.3f}" for name in NAMES)
    return View({"A synthetic lesion and its prediction": _errors(predicted, truth)}, text, _KEY)


def pooled_scores(small_percent: float, small_shift: float) -> View:
    """The mean JI of a large and a small lesion, beside the JI of their pooled pixels.

    Args:
        small_percent: The small lesion's share of its frame.
        small_shift: How far off its prediction is, in diameters.
    """
    large_truth, large_predicted = _discs(_LARGE_PERCENT, _LARGE_SHIFT)
    small_truth, small_predicted = _discs(small_percent, small_shift)
    large = score(large_predicted, large_truth)["JI"]
    small = score(small_predicted, small_truth)["JI"]
    pooled = score(np.hstack([large_predicted, small_predicted]), np.hstack([large_truth, small_truth]))["JI"]

    pictures = {
        f"The first image: JI {large:.2f}": _errors(large_predicted, large_truth),
        f"The second image: JI {small:.2f}": _errors(small_predicted, small_truth),
    }
    return View(pictures, f"The mean JI is {(large + small) / 2:.2f}. Pooling the pixels gives {pooled:.2f}.", _KEY)
