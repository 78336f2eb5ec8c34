"""Decode and resize each original once."""

from collections.abc import Sequence

import numpy as np

from skinrepro.data.datasets import Sample
from skinrepro.imaging.decoding import read_reduced
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.sizes import Size, resize
from skinrepro.imaging.stacks import Stack
from skinrepro.support.files import atomic, cache_folder, fingerprint
from skinrepro.support.parallel import each


def resized(sample: Sample, size: Size) -> tuple[np.ndarray, np.ndarray]:
    """A sample's image and mask, decoded and squeezed to `size`."""
    image, _ = read_reduced(sample.image, at_least=max(size))
    mask = read_mask(sample.mask, of=sample.image)
    return resize(image, size), resize(mask, size)


def load(sample: Sample, size: Size) -> tuple[np.ndarray, np.ndarray]:
    """What `resized` gives, from the cache. The entry's name covers both files, so a change is noticed."""
    entry = cache_folder() / "resized" / f"{fingerprint(sample.stamps(), size)}.npy"
    if not entry.exists():
        with atomic(entry) as temporary:
            np.save(temporary, np.dstack(resized(sample, size)))
    channels = np.load(entry)
    return np.ascontiguousarray(channels[..., :3]), channels[..., 3] > 0


def stack(samples: Sequence[Sample], size: Size) -> Stack:
    """The samples' images and masks at one size, in memory."""
    width, height = size
    images = np.empty((len(samples), height, width, 3), np.uint8)
    masks = np.empty((len(samples), height, width), bool)
    for index, (image, mask) in enumerate(each(lambda sample: load(sample, size), samples, "resizing")):
        images[index] = image
        masks[index] = mask
    return Stack(images, masks)
