"""Decode and resize each original once."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from skinrepro.data.layouts import Sample
from skinrepro.files import atomic, cache_folder, fingerprint, stamp
from skinrepro.images import Size, read_image, read_mask, resize
from skinrepro.parallel import each


@dataclass(frozen=True)
class Arrays:
    """Images (N, H, W, 3) and masks (N, H, W) of one size."""

    images: np.ndarray
    masks: np.ndarray

    def __len__(self) -> int:
        return len(self.images)

    def digest(self) -> str:
        return "".join(hashlib.sha256(part.data).hexdigest() for part in (self.images, self.masks))


def load(sample: Sample, size: Size) -> tuple[np.ndarray, np.ndarray]:
    """A sample's image and mask at `size`. The entry's name covers both files, so a change is noticed."""
    entry = cache_folder() / "resized" / f"{fingerprint(stamp(sample.image), stamp(sample.mask), size)}.npy"
    if not entry.exists():
        image = resize(read_image(sample.image, at_least=max(size)), size)
        mask = resize(read_mask(sample.mask, of=sample.image), size)
        with atomic(entry) as temporary:
            np.save(temporary, np.dstack([image, mask]))
    both = np.load(entry)
    return np.ascontiguousarray(both[..., :3]), both[..., 3] > 0


def stack(samples: Sequence[Sample], size: Size) -> Arrays:
    shape = (len(samples), size[1], size[0])
    arrays = Arrays(np.empty((*shape, 3), np.uint8), np.empty(shape, bool))
    for index, pair in enumerate(each(lambda sample: load(sample, size), samples, "resizing")):
        arrays.images[index], arrays.masks[index] = pair
    return arrays
