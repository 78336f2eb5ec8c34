"""Demo 10: LF-SLIC's seeds, and the labelling of its superpixels."""

from dataclasses import replace

import numpy as np

from skinrepro.demos.scenes import Scene, once
from skinrepro.demos.sketch import BLUE, WHITE, YELLOW, Sketch
from skinrepro.demos.view import View
from skinrepro.imaging import drawing
from skinrepro.imaging.scores import score
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.superpixels import slic
from skinrepro.superpixels.labelling import LESION, grubbs_bound
from skinrepro.superpixels.lf_slic import classify, lf_slic
from skinrepro.superpixels.quality import best_jaccard
from skinrepro.superpixels.seeds import lf_superpixels, sift_points
from skinrepro.superpixels.settings import PUBLISHED

_NO_SCORE = "There is no lesion to score against."
_SKIN = (70, 70, 70)


def _sift_points(image: np.ndarray) -> tuple:
    return tuple(sift_points(image, PUBLISHED.sift_contrast))


def seeding(scene: Scene, count: int, compactness: float, spread: float) -> View:
    """SLIC's superpixels beside LF-SLIC's.

    Args:
        scene: The image.
        count: How many seeds both methods start from.
        compactness: The weight of distance against colour. Higher values give rounder superpixels.
        spread: How widely LF-SLIC scatters its seeds around the SIFT points, as a share of the image's width.
    """
    settings = replace(PUBLISHED, n_segments=count, compactness=compactness, spread=spread)
    points, _, guided = lf_superpixels(scene.image, settings, once(_sift_points, scene))
    plain = slic(scene.image, count, compactness=compactness)
    pictures = {
        "SLIC": Sketch(scene.image).seams(plain).pixels,
        "LF-SLIC": Sketch(scene.image).seams(guided).dots(points, YELLOW).pixels,
    }

    scores = _NO_SCORE
    if scene.truth.any():
        best_plain = best_jaccard(plain, scene.truth)
        best_guided = best_jaccard(guided, scene.truth)
        scores = f"Best possible JI: SLIC {best_plain:.3f}, LF-SLIC {best_guided:.3f}."
    areas = np.bincount(guided.ravel())
    seeds = f"LF-SLIC's largest superpixel is {areas.max() / areas.mean():.1f} times its mean one."
    if not len(points):
        seeds = "This image has no SIFT point, so LF-SLIC starts from SLIC's grid, whatever the spread."
    return View(pictures, f"{scores} {seeds}", {"superpixel's border": WHITE, "SIFT point": YELLOW})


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

    is_skin = rounds[step][steps.graph.labels] != LESION
    growing = Sketch(drawing.tint(steps.image, is_skin, _SKIN, 0.7)).seams(steps.graph.labels)
    mask = resize(mask, size_of(scene.image))
    final = Sketch(scene.image).outline(scene.truth, BLUE).outline(mask, YELLOW)

    pictures = {f"Round {step} of {last}": growing.pixels, "The final mask": final.pixels}
    text = f"The final mask has JI {score(mask, scene.truth)['JI']:.3f}." if scene.truth.any() else _NO_SCORE
    skin_regions = rounds[step].max() + 1
    text += f" In this round, a neighbour joins the skin if its G is at most {grubbs_bound(skin_regions, alpha):.2f}."
    key = {"skin so far": _SKIN, f"{scene.whose} border": BLUE, "LF-SLIC's border": YELLOW}
    return View(pictures, text, key, highest={"step": last})
