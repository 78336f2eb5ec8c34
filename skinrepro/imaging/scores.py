"""The scores of the ISIC challenges, per image, and intervals for their means."""

import numpy as np
from numpy.typing import ArrayLike

from skinrepro.support.errors import InputError

NAMES = ("AC", "DC", "JI", "SE", "SP")
THRESHOLD = 0.65  # ISIC 2018 counts an image whose Jaccard is below this as a failure
_DRAWS_AT_ONCE = 100


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 1.0  # nothing to find and nothing found, as in the official scorer


def score(predicted: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """Accuracy, Dice, Jaccard, sensitivity, specificity and thresholded Jaccard of one mask.

    Args:
        predicted: A bool mask (H, W).
        truth: The true mask, of the same shape.

    Returns:
        AC, DC, JI, SE, SP and TJI, each from 0 to 1.
    """
    if predicted.shape != truth.shape:
        raise InputError(
            f"The prediction has shape {predicted.shape} and the truth {truth.shape}. "
            "Scores are taken at the truth's size: resize the prediction."
        )
    tp = int(np.count_nonzero(np.logical_and(predicted, truth)))  # true positives: lesion, and found
    fp = int(np.count_nonzero(predicted)) - tp  # false positives: skin taken for lesion
    fn = int(np.count_nonzero(truth)) - tp  # false negatives: lesion missed
    tn = truth.size - tp - fp - fn  # true negatives
    jaccard = _share(tp, tp + fp + fn)
    return {
        "AC": _share(tp + tn, truth.size),
        "DC": _share(2 * tp, 2 * tp + fp + fn),
        "JI": jaccard,
        "SE": _share(tp, tp + fn),
        "SP": _share(tn, tn + fp),
        "TJI": jaccard if jaccard >= THRESHOLD else 0.0,
    }


def interval(values: ArrayLike, resamples: int = 2000, seed: int = 0) -> tuple[float, float]:
    """The 95% percentile-bootstrap interval of a mean over images.

    Args:
        values: One for each image. Pass differences between two methods for a paired interval.
        resamples: How many times the images are drawn again, with replacement.
        seed: Fixes the draws, so that a table is the same every time.
    """
    sample = np.asarray(values, float)
    rng = np.random.default_rng(seed)
    means: list[float] = []
    while len(means) < resamples:
        count = min(_DRAWS_AT_ONCE, resamples - len(means))
        drawn = rng.integers(len(sample), size=(count, len(sample)))
        means += sample[drawn].mean(axis=1).tolist()
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)
