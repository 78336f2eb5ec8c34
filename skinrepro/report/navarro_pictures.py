"""The figures of Navarro et al. that show photographs. Each is drawn from whichever samples it is given."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from skinrepro.change import growth
from skinrepro.data.datasets import Sample
from skinrepro.imaging import drawing
from skinrepro.imaging.geometry import warp
from skinrepro.imaging.masks import touches_frame
from skinrepro.imaging.scores import score
from skinrepro.imaging.sizes import resize, size_of, with_long_side
from skinrepro.methods import segment
from skinrepro.report.examples import NEAR_FRAME, SIDE_PX, evenly_spaced, merit, small_to_large
from skinrepro.report.style import picture_grid
from skinrepro.runs import Run
from skinrepro.sp_sift import distortions
from skinrepro.sp_sift.evolution import Evolution, evolution
from skinrepro.superpixels import slic
from skinrepro.superpixels.lf_slic import Steps, lf_slic
from skinrepro.superpixels.settings import PUBLISHED

GROWTH_PERCENT = 15  # of the lesion in the simulated second visit
FAILURE_CANDIDATES = 24
_CLEAR_CANDIDATES = 12
_DRAWN_MATCHES = 40  # more lines would hide the images
_GREENS = np.array([[0, 158, 115], [150, 220, 120], [0, 100, 70], [90, 200, 190], [190, 230, 60], [60, 140, 20]])


class _Visits(NamedTuple):
    before: np.ndarray
    after: np.ndarray
    result: Evolution


def _clear_image(samples: Sequence[Sample]) -> np.ndarray:
    """Of a few images, the one that best shows the method working: whole, of some size, and well segmented."""
    return max(evenly_spaced(samples, _CLEAR_CANDIDATES), key=partial(merit, method="lf-slic")).image


def _clear_visits(samples: Sequence[Sample]) -> _Visits:
    """Of a few simulated second visits, the one with most matches among those in which growth is seen."""
    examples = small_to_large(samples)
    wholes = [example for example in examples if not touches_frame(example.truth, NEAR_FRAME)]
    candidates = []
    for image, truth in wholes or examples[:1]:
        after = growth.follow_up(image, truth, 1 + GROWTH_PERCENT / 100, "one-sided", seed=1).image
        candidates.append(_Visits(image, after, evolution(image, after)))

    def matches_if_grown(visits: _Visits) -> int:
        return len(visits.result.alignment.matches) if visits.result.change_px > 0 else 0

    return max(candidates, key=matches_if_grown)


def overview(samples: Sequence[Sample], run: Run) -> Figure:
    """Fig. 1: an image, its mask, and that mask carried over to a later visit."""
    before, after, result = _clear_visits(samples)
    before_to_after = result.alignment.before_to_after
    later = ("not registered", after)
    if before_to_after is not None:
        carried = warp(result.before_mask, before_to_after, size_of(after))
        later = ("that border on a simulated later visit", drawing.contour(after, carried))
    return picture_grid([("image", before), ("LF-SLIC's mask", result.before_mask), later])


def seeding(samples: Sequence[Sample], run: Run) -> Figure:
    """Fig. 2: SLIC's superpixels beside LF-SLIC's, from equally many seeds."""
    steps = lf_slic(_clear_image(samples))
    plain = slic(steps.image, len(steps.seeds), compactness=PUBLISHED.compactness)

    enlarged = resize(steps.image, with_long_side(size_of(steps.image), SIDE_PX))
    zoom = SIDE_PX / max(size_of(steps.image))
    seeds = drawing.dots(enlarged, zoom * steps.seeds)
    seeds = drawing.dots(seeds, zoom * steps.anchors, drawing.BLUE)
    pictures = [
        ("image", enlarged),
        ("SLIC", drawing.seams(steps.image, plain)),
        ("SIFT points (blue) and seeds (green)", seeds),
        ("LF-SLIC", drawing.seams(steps.image, steps.graph.labels)),
    ]
    return picture_grid(pictures, columns=2)


def round_of(steps: Steps, number: int) -> np.ndarray:
    """The image after one round of labelling: the skin's regions in greens, and what is still lesion in red.

    Args:
        steps: What `lf_slic` returned.
        number: The round, from 0.
    """
    regions = steps.rounds[number][steps.graph.labels]
    is_skin = regions >= 0
    painted = drawing.tint(steps.image, is_skin, _GREENS[regions % len(_GREENS)], 0.7)
    painted = drawing.tint(painted, ~is_skin, drawing.RED, 0.35)
    return drawing.seams(painted, steps.graph.labels)


def labelling(samples: Sequence[Sample], run: Run) -> Figure:
    """Fig. 3: the skin grows inwards from the frame, and what it leaves is the lesion."""
    steps = lf_slic(_clear_image(samples))
    labels = steps.graph.labels
    border = drawing.tint(steps.image, steps.graph.on_border[labels], _GREENS[1], 0.7)
    pictures = [
        ("superpixels", drawing.seams(steps.image, labels)),
        ("the border is skin", drawing.seams(border, labels)),
    ]
    last = len(steps.rounds) - 1
    for number in (min(1, last), (last + 1) // 2, last):
        pictures.append((f"after round {number} of {last}", round_of(steps, number)))
    pictures.append(("mask", steps.mask))
    return picture_grid(pictures)


def registration(samples: Sequence[Sample], run: Run) -> Figure:
    """Fig. 4: two visits, their matches, and both masks in the first visit's frame."""
    before, after, result = _clear_visits(samples)
    matches = result.alignment.matches
    some_matches = matches[:: len(matches) // _DRAWN_MATCHES + 1]

    masks = drawing.contour(before, result.before_mask)
    outcome = "not registered"
    if result.aligned_mask is not None:
        masks = drawing.contour(masks, result.aligned_mask, drawing.RED)
        outcome = f"aligned masks: {result.change_px:+.1f} px in diameter"
    pictures = [
        ("first visit", before),
        ("second visit (simulated)", after),
        (f"{len(matches)} SP-SIFT matches", drawing.links(before, after, some_matches)),
        (outcome, masks),
    ]
    return picture_grid(pictures, columns=2)


def four_distortions(samples: Sequence[Sample], run: Run) -> Figure:
    """Fig. 7: a large lesion under each distortion of the matching experiment."""
    image = small_to_large(samples, 3)[-1].image
    pictures = [("original", image)]
    for kind in distortions.KINDS:
        distorted, _ = distortions.distort(image, kind, 3)
        pictures.append((kind, distorted))
    return picture_grid(pictures, columns=len(pictures))


def failures(samples: Sequence[Sample], run: Run) -> Figure:
    """Fig. 9: LF-SLIC's three worst masks, each between its image and the truth."""
    examples = evenly_spaced(samples, FAILURE_CANDIDATES)
    masks = [segment(example.image, "lf-slic") for example in examples]
    jaccards = [score(mask, example.truth)["JI"] for mask, example in zip(masks, examples, strict=True)]
    worst = np.argsort(jaccards, kind="stable")[:3]

    top_row = [("image", examples[n].image) for n in worst]
    middle_row = [(f"lf-slic: JI {jaccards[n]:.2f}", masks[n]) for n in worst]
    bottom_row = [("truth", examples[n].truth) for n in worst]
    return picture_grid(top_row + middle_row + bottom_row, columns=len(worst))
