"""Choose the images that a figure shows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from skinrepro.data.datasets import Sample
from skinrepro.experiments.scoring import spread_out, with_truth
from skinrepro.imaging.masks import touches_frame
from skinrepro.imaging.scores import score
from skinrepro.imaging.sizes import resize, size_of, with_long_side
from skinrepro.methods import segment

SIDE_PX = 512  # the long side at which an example is drawn, and segmented for the drawing
NEAR_FRAME = 0.1  # a lesion this close to the frame, as a share of its side, makes a poor illustration
_SMALL_SHARE = 0.05  # and so does one that covers less of the frame than this
_CANDIDATES_PER_EXAMPLE = 4  # enough to span the sizes, without reading a whole split


class Example(NamedTuple):
    """An RGB image (H, W, 3) and its true mask (H, W), with a long side of `SIDE_PX`."""

    image: np.ndarray
    truth: np.ndarray


def example_of(sample: Sample) -> Example:
    """A sample's image and mask, at the size for drawing."""
    image, truth = with_truth(sample, SIDE_PX)
    size = with_long_side(size_of(image), SIDE_PX)
    return Example(resize(image, size), resize(truth, size))


def evenly_spaced(samples: Sequence[Sample], count: int) -> list[Example]:
    """At most `count` examples, from all over the list."""
    return [example_of(sample) for sample in spread_out(samples, count)]


def merit(example: Example, method: str) -> float:
    """How well an example shows a method at work: its JI, less 1 for each flaw of the lesion as an illustration."""
    image, truth = example
    flaws = [touches_frame(truth, NEAR_FRAME), truth.mean() < _SMALL_SHARE, not truth.any()]
    return score(segment(image, method), truth)["JI"] - flaws.count(True)


def small_to_large(samples: Sequence[Sample], count: int = 8) -> list[Example]:
    """At most `count` examples, from a small lesion to a large one."""
    candidates = evenly_spaced(samples, _CANDIDATES_PER_EXAMPLE * count)
    candidates.sort(key=lambda example: example.truth.mean())
    places = np.linspace(0, len(candidates) - 1, min(count, len(candidates)))
    return [candidates[int(place)] for place in places]
