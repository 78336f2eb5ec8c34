"""The images that the demos work on: phantoms, a dataset's images, and the reader's photographs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np

from skinrepro.change.growth import follow_up
from skinrepro.data.datasets import Sample
from skinrepro.data.layouts import open_dataset
from skinrepro.data.phantoms import phantom
from skinrepro.experiments.scoring import spread_out, with_truth
from skinrepro.imaging.sizes import resize, size_of, with_long_side
from skinrepro.methods import segment

SIDE_PX = 384  # a scene's long side: small enough for every slider to answer at once
PHANTOMS = [f"phantom {seed}" for seed in (3, 1, 2, 4, 5, 6, 7, 8, 9)]  # the first opens every demo
LATER = ", later"  # after a phantom's name: its simulated second visit
LATER_GROWTH = 1.2  # of the diameter, by then
_OFFERED_IMAGES = 20  # of a dataset; more would make the menu unwieldy


@dataclass(frozen=True, eq=False)
class Scene:
    """One image to experiment on.

    Attributes:
        image: RGB uint8, (H, W, 3), with a long side of `SIDE_PX`.
        truth: The lesion's bool mask, (H, W). It is empty if the image shows no lesion.
        name: What the image is called, and whether it is synthetic.
        photograph: The image with all the detail that is at hand.
        is_true: False if nobody knows the true mask, so that the shipped model's stands in.
    """

    image: np.ndarray
    truth: np.ndarray
    name: str
    photograph: np.ndarray
    is_true: bool = True

    @property
    def whose(self) -> str:
        """The word for `truth` in a colour key, as in "true border"."""
        return "true" if self.is_true else "shipped model's"

    @property
    def label(self) -> str:
        """The name, with a warning if scores are not against a true mask."""
        return self.name if self.is_true else f"{self.name}; the shipped model's mask stands in for the truth"


@lru_cache(maxsize=16)
def once(function: Callable[[np.ndarray], Any], scene: Scene) -> Any:
    """`function` of the scene's image. The result is kept, since no slider changes it."""
    return function(scene.image)


def at_scene_size(pixels: np.ndarray) -> np.ndarray:
    """An image or a mask, resized to a long side of `SIDE_PX`."""
    return resize(pixels, with_long_side(size_of(pixels), SIDE_PX))


@cache
def samples_by_id(data: str) -> dict[str, Sample]:
    """The images of the dataset in the folder `data`; none if `data` is empty."""
    if not data:
        return {}
    return {sample.id: sample for sample in open_dataset(data).samples}


def dataset_ids(data: str) -> list[str]:
    """The ids that a menu offers of the dataset in the folder `data`."""
    samples = list(samples_by_id(data).values())
    return [sample.id for sample in spread_out(samples, _OFFERED_IMAGES)]


@cache
def scene_named(name: str, data: str = "") -> Scene:
    """A phantom, such as "phantom 3" or "phantom 3, later", or the image with this id in the folder `data`."""
    if name in samples_by_id(data):
        image, truth = with_truth(samples_by_id(data)[name])
        return Scene(at_scene_size(image), at_scene_size(truth), name, image)
    seed = int(name.removeprefix("phantom ").removesuffix(LATER))
    drawn = phantom(seed, (SIDE_PX, SIDE_PX * 3 // 4))
    visit = follow_up(drawn.image, drawn.mask, LATER_GROWTH) if name.endswith(LATER) else drawn
    return Scene(visit.image, visit.mask, f"synthetic {name}", visit.image)


def scene_of_photograph(photograph: np.ndarray, name: str) -> Scene:
    """The scene of an RGB uint8 image whose true mask nobody knows."""
    image = at_scene_size(photograph)
    return Scene(image, segment(image), name, photograph, is_true=False)
