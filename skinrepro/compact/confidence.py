"""The confidence of an outline: the Jaccard index that it can be expected to score against a clinician's mask.

A network is surer of itself than it should be. So its own signs are only the inputs of a small regression, which is
fitted on images that it was not trained on.
"""

import math

import numpy as np

UNCALIBRATED = (0.0, 0.5, 0.5)  # an intercept, and a weight for each sign: the mean of the two as they come
_PULL = 0.5  # towards the earlier weights, so that a handful of images can't give wild ones
_NEWTON_STEPS = 20
_NEAR_CERTAIN = 0.995


def signs_of(expected_jaccard: float, quality: float) -> np.ndarray:
    """The regression's inputs.

    Args:
        expected_jaccard: What the outline would score if the network's chances for each pixel were right.
        quality: The logit of the network's own guess at its score.
    """
    share = min(max(expected_jaccard, 1 - _NEAR_CERTAIN), _NEAR_CERTAIN)
    return np.array([1, math.log(share / (1 - share)), quality])


def expected_scores(signs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The confidence, from 0 to 1, for each row of `signs_of`."""
    return 1 / (1 + np.exp(-signs @ np.asarray(weights)))


def fitted_weights(signs: np.ndarray, scores: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """Logistic regression of the scores on the signs, by Newton's method.

    Args:
        signs: (N, 3), from `signs_of`.
        scores: (N,): the Jaccard indices that those outlines reached.
        earlier: (3,): the weights so far. They stay if there are no images.
    """
    weights = np.zeros(len(earlier))
    for _ in range(_NEWTON_STEPS):
        expected = expected_scores(signs, weights)
        slope = signs.T @ (expected - scores) + _PULL * (weights - earlier)
        curvature = (signs.T * expected * (1 - expected)) @ signs + _PULL * np.eye(len(earlier))
        weights -= np.linalg.solve(curvature, slope)
    return weights
