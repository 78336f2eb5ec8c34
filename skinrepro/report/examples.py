"""Choose the images that a figure shows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from skinrepro.data.datasets import Sample
from skinrepro.experiments.scoring import spread_out, with_truth
from skinrepro.imaging.sizes import resize, size_of, with_long_side

SIDE_PX = 512  # the long side at which an example is drawn, and segmented for the drawing
_CANDIDATES_PER_EXAMPLE = 4  # enough to span the sizes, without reading a whole split


class Example(NamedTuple):
    """An RGB image (H, W, 3) and its true mask (H, W), with a long side of `SIDE_PX`."""

    image: np.ndarray
    truth: np.ndarray


def evenly_spaced(samples: Sequence[Sample], count: int) -> list[Example]:
    """At most `count` examples, from all over the list."""
    examples = []
    for sample in spread_out(samples, count):
        image, truth = with_truth(sample, SIDE_PX)
        size = with_long_side(size_of(image), SIDE_PX)
        examples.append(Example(resize(image, size), resize(truth, size)))
    return examples


def small_to_large(samples: Sequence[Sample], count: int = 8) -> list[Example]:
    """At most `count` examples, from a small lesion to a large one."""
    candidates = evenly_spaced(samples, _CANDIDATES_PER_EXAMPLE * count)
    candidates.sort(key=lambda example: example.truth.mean())
    places = np.linspace(0, len(candidates) - 1, min(count, len(candidates)))
    return [candidates[int(place)] for place in places]
