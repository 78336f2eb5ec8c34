"""One photograph, prepared for comparison."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from skinrepro.imaging.decoding import read_reduced
from skinrepro.imaging.filters import outside_lens
from skinrepro.imaging.geometry import centroid, diameter
from skinrepro.imaging.mask_files import as_mask, read_mask
from skinrepro.imaging.masks import grow
from skinrepro.imaging.sizes import Size, resize, shrink, size_of, with_long_side
from skinrepro.methods import segment
from skinrepro.sp_sift.features import Features
from skinrepro.support.errors import InputError

WORKING_SIDE = 640
_SMALLEST_SIDE, _SIFT_SIDE = 400, 320


@dataclass(frozen=True)
class Visit:
    image: np.ndarray  # at the working size
    lesion: np.ndarray
    in_view: np.ndarray  # not in a black corner
    full_size: Size
    own_mask: bool  # the user drew `lesion`

    @classmethod
    def of(cls, picture: np.ndarray | str | Path, mask: np.ndarray | str | Path | None = None) -> "Visit":
        """From arrays or files. Without a mask, the shipped model finds the lesion."""
        path = None if isinstance(picture, np.ndarray) else Path(picture)
        image, full_size = read_reduced(picture, at_least=WORKING_SIDE // 2)
        image = resize(image, with_long_side(full_size, min(max(*full_size, _SMALLEST_SIDE), WORKING_SIDE)))
        if mask is None:
            lesion = segment(image)
        else:
            drawn = as_mask(mask) if isinstance(mask, np.ndarray) else read_mask(mask, of=path)
            if size_of(drawn) != full_size:
                name = "The mask" if isinstance(mask, np.ndarray) else mask
                raise InputError(f"{name} measures {size_of(drawn)} and its image {full_size}; they must be equal.")
            lesion = resize(drawn, size_of(image))
        in_view = ~resize(outside_lens(shrink(image, 256)), size_of(image))
        return cls(image, lesion, in_view, full_size, mask is not None)

    @property
    def size(self) -> Size:
        return size_of(self.image)

    @cached_property
    def centre(self) -> np.ndarray:
        return centroid(self.lesion)

    @cached_property
    def skin(self) -> np.ndarray:
        """What surely did not grow: in view, and clear of the lesion and its halo."""
        distance = cv2.distanceTransform((~self.lesion).astype(np.uint8), cv2.DIST_L2, 3)
        return self.in_view & (distance > max(self.size) / 100 + 0.03 * diameter(self.lesion))

    @cached_property
    def density(self) -> np.ndarray:
        """Log brightness in green and blue, where pigment and vessels show. Exposure only shifts it."""
        return np.log(cv2.transform(self.image.astype(np.float32), np.array([[0.1, 0.5, 0.4]])) + 10)

    def features(self) -> Features:
        """RootSIFT on a picture of even contrast, so that faint skin gives as many points as the lesion."""
        small = shrink(self.density, _SIFT_SIDE)
        detail = small - cv2.GaussianBlur(small, (0, 0), 8)
        grey = np.clip(128 + 40 * detail / (cv2.blur(np.abs(detail), (33, 33)) + 0.004), 0, 255).astype(np.uint8)
        where = grow(resize(self.in_view, size_of(small)), -2).astype(np.uint8)
        found = Features.of(*cv2.SIFT.create(1200, contrastThreshold=0.02).detectAndCompute(grey, where))
        root = np.sqrt(found.descriptors / (found.descriptors.sum(1, keepdims=True) + 1e-6))
        return Features(found.points * (self.size[0] / small.shape[1]), root)
