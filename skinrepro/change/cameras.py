"""What remains of the difference between two aligned pictures once camera and light are accounted for.

Two cameras differ in colour and contrast, and two lamps in how they shade the skin. Both are smooth laws that
hold all over the picture, so one robust regression can learn them. A change in the lesion obeys neither.
"""

import numpy as np

SAMPLING = 3  # the fit reads every third pixel in each direction
ROUNDS = 5  # of reweighting
OUTLIER_SPREADS = 2.0  # a pixel that misses by so many times the median miss has a quarter of the weight
LEAST_MISS = 0.5  # in CIELAB units: even identical pictures are not expected to fit better
RIDGE = 2e-4  # holds a term at "no difference" unless the pictures call for it
TYPICAL_LIGHTNESS = 60  # of skin, in CIELAB units
BEND_SCALE = 0.15  # a smaller term is held more firmly: a free bend would explain away a dark centre
COLOUR_UNIT = 30  # colours are divided by this, so that all terms are of about one size


def _terms(lab: np.ndarray, skin_colour: np.ndarray) -> np.ndarray:
    """(H, W, 10): a constant, the colour, a bend of the tone curve, and a quadratic shading."""
    height, width = lab.shape[:2]
    ys, xs = np.meshgrid(np.linspace(-1, 1, height), np.linspace(-1, 1, width), indexing="ij")
    shading = np.dstack([xs, ys, xs * xs, xs * ys, ys * ys]).astype(np.float32)
    shading *= lab[..., :1] / TYPICAL_LIGHTNESS  # light multiplies, so it shows less on a dark lesion
    colour = (lab - skin_colour) / COLOUR_UNIT
    bend = BEND_SCALE * colour[..., :1] ** 2
    return np.dstack([np.ones_like(bend), colour, bend, shading])


def unexplained(source: np.ndarray, target: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """How the target differs from what the source predicts.

    Args:
        source: One visit in CIELAB, float32 (H, W, 3).
        target: The other, aligned with it.
        trust: (H, W) from 0 to 1: how much each pixel may teach. It must not be 0 everywhere.

    Returns:
        (H, W, 3) in CIELAB units.
    """
    sampled = np.zeros(trust.shape, bool)
    sampled[::SAMPLING, ::SAMPLING] = trust[::SAMPLING, ::SAMPLING] > 0
    terms = _terms(source, np.median(source[sampled], axis=0))
    difference = target - source

    known = terms[sampled].astype(np.float64)
    wanted = difference[sampled]
    prior = trust[sampled]
    ridge = RIDGE * np.diag([0.0] + [1.0] * (known.shape[1] - 1))
    weights = prior
    for _ in range(ROUNDS):
        weighted = known.T * (weights / weights.sum())
        solution = np.linalg.solve(weighted @ known + ridge, weighted @ wanted)
        miss = np.linalg.norm(wanted - known @ solution, axis=1)
        weights = prior / (1 + (miss / (OUTLIER_SPREADS * max(np.median(miss), LEAST_MISS))) ** 2) ** 2
    return difference - terms @ solution.astype(np.float32)
