"""The images that the demos work on: phantoms, a dataset's images, and uploads."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from skinrepro.data.datasets import Sample
from skinrepro.data.layouts import open_dataset
from skinrepro.data.phantoms import phantom
from skinrepro.experiments.scoring import spread_out, with_truth
from skinrepro.imaging.decoding import as_image
from skinrepro.imaging.sizes import resize, size_of, with_long_side
from skinrepro.methods import segment
from skinrepro.support.errors import InputError

SIDE_PX = 384  # a scene's long side: small enough for every slider to answer at once
PHANTOMS = [f"phantom {seed}" for seed in (3, 1, 2, 4, 5, 6, 7, 8, 9)]  # the first opens every demo
_OFFERED_IMAGES = 20  # of a dataset; more would make the menu unwieldy

View = tuple[np.ndarray, str]  # an RGB picture, and the line of text below it


@dataclass(frozen=True, eq=False)
class Scene:
    """One image to experiment on.

    Attributes:
        image: RGB uint8, (H, W, 3).
        truth: The lesion's bool mask, (H, W). It is empty if the image shows no lesion.
        label: Says whether the image is synthetic, and whose mask `truth` is.
    """

    image: np.ndarray
    truth: np.ndarray
    label: str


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


def scene_names(data: str = "") -> list[str]:
    """What a demo's menu offers: the phantoms, then some ids of the dataset in the folder `data`."""
    samples = list(samples_by_id(data).values())
    return PHANTOMS + [sample.id for sample in spread_out(samples, _OFFERED_IMAGES)]


@cache
def scene_named(name: str, data: str = "") -> Scene:
    """A phantom, such as "phantom 3", or the image with this id in the folder `data`."""
    if name.startswith("phantom "):
        seed = int(name.removeprefix("phantom "))
        drawn = phantom(seed, (SIDE_PX, SIDE_PX * 3 // 4))
        return Scene(drawn.image, drawn.mask, f"synthetic {name}")
    image, truth = with_truth(samples_by_id(data)[name])
    return Scene(at_scene_size(image), at_scene_size(truth), name)


def uploaded_scene(name: str, content: bytes) -> Scene:
    """The scene of an uploaded file, which goes no further than the kernel.

    An upload has no true mask, so the shipped model's stands in.

    Args:
        name: The file's name, for the label and for messages.
        content: The file's bytes.
    """
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"upload{Path(name).suffix}"
        path.write_bytes(content)
        try:
            image = at_scene_size(as_image(path))
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from None
    return Scene(image, segment(image), f"{name}; its mask is the model's, not a true one")
