"""Demo 10: LF-SLIC's seeds, and the labelling of its superpixels."""

from dataclasses import replace

import numpy as np

from skinrepro.demos.scenes import Scene, View, once
from skinrepro.imaging import drawing
from skinrepro.imaging.scores import score
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.report.navarro_pictures import round_of
from skinrepro.superpixels import slic
from skinrepro.superpixels.lf_slic import classify, lf_slic
from skinrepro.superpixels.quality import best_jaccard
from skinrepro.superpixels.seeds import lf_superpixels, sift_points
from skinrepro.superpixels.settings import PUBLISHED

_NO_SCORE = "There is no lesion to score against."


def _sift_points(image: np.ndarray) -> tuple:
    return tuple(sift_points(image, PUBLISHED.sift_contrast))


def seeding(scene: Scene, count: int, compactness: float, spread: float) -> View:
    """SLIC's superpixels beside LF-SLIC's.

    Args:
        scene: The image.
        count: How many seeds both methods start from.
        compactness: The weight of distance against colour. Higher values give rounder superpixels.
        spread: How widely LF-SLIC scatters its seeds around the SIFT points.
    """
    settings = replace(PUBLISHED, n_segments=count, compactness=compactness, spread=spread)
    anchors, _, guided = lf_superpixels(scene.image, settings, once(_sift_points, scene))
    plain = slic(scene.image, count, compactness=compactness)

    left = drawing.seams(scene.image, plain)
    right = drawing.dots(drawing.seams(scene.image, guided), anchors, drawing.BLUE)
    scores = _NO_SCORE
    if scene.truth.any():
        best_plain = best_jaccard(plain, scene.truth)
        best_guided = best_jaccard(guided, scene.truth)
        scores = f"Best possible JI: SLIC (left) {best_plain:.3f}, LF-SLIC (right) {best_guided:.3f}."
    return np.hstack([left, right]), f"{scores} Blue: {len(anchors)} SIFT points."


def labelling(scene: Scene, step: int, alpha: float) -> View:
    """One round of the skin's growth, beside the final mask.

    Args:
        scene: The image.
        step: The round to show. Any number past the last round shows the last.
        alpha: The significance level of Grubbs' test. Higher values call more superpixels lesion.
    """
    steps = once(lf_slic, scene)
    rounds, mask = classify(steps.graph, steps.artifacts, replace(PUBLISHED, alpha=alpha))
    last = len(rounds) - 1
    step = min(step, last)

    size = size_of(scene.image)
    mask = resize(mask, size)
    left = resize(round_of(replace(steps, rounds=rounds), step), size)
    right = drawing.contour(drawing.contour(scene.image, scene.truth), mask, drawing.RED)
    scores = _NO_SCORE
    if scene.truth.any():
        scores = f"The final mask (red) has JI {score(mask, scene.truth)['JI']:.3f}."
    return np.hstack([left, right]), f"Round {step} of {last}. {scores}"
