"""Decode and resize each original once."""

from collections.abc import Sequence

import numpy as np

from skinrepro.data.datasets import Sample
from skinrepro.imaging.decoding import read_reduced
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.sizes import Size, resize
from skinrepro.imaging.stacks import Stack
from skinrepro.support.files import atomic, cache_folder, fingerprint, stamp
from skinrepro.support.parallel import each


def load(sample: Sample, size: Size) -> tuple[np.ndarray, np.ndarray]:
    """A sample's image and mask at `size`. The entry's name covers both files, so a change is noticed."""
    entry = cache_folder() / "resized" / f"{fingerprint(stamp(sample.image), stamp(sample.mask), size)}.npy"
    if not entry.exists():
        image = resize(read_reduced(sample.image, at_least=max(size))[0], size)
        mask = resize(read_mask(sample.mask, of=sample.image), size)
        with atomic(entry) as temporary:
            np.save(temporary, np.dstack([image, mask]))
    both = np.load(entry)
    return np.ascontiguousarray(both[..., :3]), both[..., 3] > 0


def stack(samples: Sequence[Sample], size: Size) -> Stack:
    shape = (len(samples), size[1], size[0])
    arrays = Stack(np.empty((*shape, 3), np.uint8), np.empty(shape, bool))
    for index, pair in enumerate(each(lambda sample: load(sample, size), samples, "resizing")):
        arrays.images[index], arrays.masks[index] = pair
    return arrays
