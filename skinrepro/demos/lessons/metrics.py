"""Demo 13: what the scores reward, shown on synthetic discs."""

import numpy as np

from skinrepro.demos.scenes import View
from skinrepro.imaging.scores import NAMES, score

_WIDTH_PX, _HEIGHT_PX = 384, 288
_CENTRE_X_PX = 160  # left of the middle, which leaves room to shift a disc to the right
_GREY, _BLUE, _ORANGE, _GREEN = (235, 235, 235), (0, 114, 178), (230, 159, 0), (0, 158, 115)
_LARGE_PERCENT = 40  # the pooling demo's large lesion, as a share of the frame
_LARGE_SHIFT = 0.02  # in diameters: that lesion is found almost exactly


def _disc(percent: float, shift: float = 0) -> np.ndarray:
    """A disc that covers `percent` of the frame, moved `shift` diameters to the right."""
    radius = np.sqrt(percent / 100 * _WIDTH_PX * _HEIGHT_PX / np.pi)
    ys, xs = np.indices((_HEIGHT_PX, _WIDTH_PX))
    return np.hypot(xs - _CENTRE_X_PX - 2 * radius * shift, ys - _HEIGHT_PX / 2) <= radius


def _errors(predicted: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Hits in green, misses in blue, false alarms in orange."""
    picture = np.full((*truth.shape, 3), _GREY, np.uint8)
    picture[truth & predicted] = _GREEN
    picture[truth & ~predicted] = _BLUE
    picture[~truth & predicted] = _ORANGE
    return picture


def overlap_scores(lesion_percent: float, shift: float) -> View:
    """Every score of a disc that is predicted in the wrong place.

    Args:
        lesion_percent: The disc's share of the frame.
        shift: How far off the prediction is, in diameters.
    """
    truth = _disc(lesion_percent)
    predicted = _disc(lesion_percent, shift)
    scores = score(predicted, truth)
    return _errors(predicted, truth), ", ".join(f"{name} {scores[name]:.3f}" for name in NAMES)


def pooled_scores(small_percent: float, small_shift: float) -> View:
    """The mean JI of a large and a small lesion, beside the JI of their pooled pixels.

    Args:
        small_percent: The small lesion's share of its frame.
        small_shift: How far off its prediction is, in diameters.
    """
    truths = [_disc(_LARGE_PERCENT), _disc(small_percent)]
    predictions = [_disc(_LARGE_PERCENT, _LARGE_SHIFT), _disc(small_percent, small_shift)]
    large = score(predictions[0], truths[0])["JI"]
    small = score(predictions[1], truths[1])["JI"]

    all_truth = np.hstack(truths)
    all_predicted = np.hstack(predictions)
    pooled = score(all_predicted, all_truth)["JI"]
    text = (
        f"JI {large:.2f} and {small:.2f}: their mean is {(large + small) / 2:.2f}, "
        f"but pooling the pixels gives {pooled:.2f}."
    )
    return _errors(all_predicted, all_truth), text
