"""One photograph, prepared for comparison."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from skinrepro.imaging.decoding import Picture, read_reduced
from skinrepro.imaging.filters import outside_lens
from skinrepro.imaging.geometry import centroid, diameter
from skinrepro.imaging.mask_files import as_mask, read_mask
from skinrepro.imaging.masks import grow
from skinrepro.imaging.measurements import checked_scale
from skinrepro.imaging.sizes import Size, resize, shrink, size_of, with_long_side
from skinrepro.methods import segmenter
from skinrepro.sp_sift.features import Features
from skinrepro.support.errors import InputError
from skinrepro.support.files import at_home

WORKING_SIDE = 640  # pixels: enough to show the skin's pores and lines, on which visits are registered
SMALLEST_SIDE = 400  # smaller pictures are enlarged, so that enough patches of skin fit into them
LENS_SIDE = 256  # black corners are found on a copy of this size

HALO_OF_PICTURE = 0.01  # skin starts this share of the picture's side away from the lesion,
HALO_OF_LESION = 0.03  # plus this share of the lesion's diameter

DENSITY_WEIGHTS = np.array([[0.1, 0.5, 0.4]])  # of red, green and blue: pigment and vessels hardly show in red
BLACK_LEVEL = 10  # added before a logarithm, which would otherwise magnify the noise in dark pixels

SIFT_SIDE = 320  # features only propose a transform, so half of the working size serves
SIFT_POINTS = 1200
SIFT_CONTRAST = 0.02


def is_file(picture: Picture) -> bool:
    """Whether a picture or mask is given by its path. Anything else is taken as pixels."""
    return isinstance(picture, str | Path)


def _drawn_mask(mask: Picture, picture: Picture, full_size: Size) -> np.ndarray:
    """A user's mask, checked against the size of its photograph."""
    if isinstance(mask, str | Path):
        photograph = at_home(picture) if isinstance(picture, str | Path) else None
        drawn = read_mask(at_home(mask), of=photograph)
    else:
        drawn = as_mask(mask)
    if size_of(drawn) != full_size:
        name = mask if is_file(mask) else "The mask"
        raise InputError(f"{name} measures {size_of(drawn)} and its image {full_size}; they must be equal.")
    return drawn


def _even_contrast(density: np.ndarray) -> np.ndarray:
    """A grey picture in which faint skin has as much contrast as the lesion."""
    detail = density - cv2.GaussianBlur(density, (0, 0), 8)
    local_contrast = cv2.blur(np.abs(detail), (33, 33)) + 0.004  # the floor keeps flat areas flat
    return np.clip(128 + 40 * detail / local_contrast, 0, 255).astype(np.uint8)


@dataclass(frozen=True)
class Visit:
    """A photograph at the working size, with its lesion.

    Attributes:
        image: RGB uint8 (H, W, 3).
        lesion: A bool mask (H, W) within the lesion's visible edge, empty if no lesion was found.
        with_margin: The lesion with any paler surround that a clinician would outline too.
        in_view: A bool mask (H, W) of everything but the dermatoscope's black corners.
        full_size: The photograph's own width and height.
        own_mask: Whether the user drew `lesion`.
        is_unfamiliar: Whether the model outlined a picture that is unlike any it learnt from.
        confidence: The model's, in its outline. It is 1 for the user's own.
    """

    image: np.ndarray
    lesion: np.ndarray
    with_margin: np.ndarray
    in_view: np.ndarray
    full_size: Size
    own_mask: bool
    is_unfamiliar: bool
    confidence: float

    @classmethod
    def of(cls, picture: Picture, mask: Picture | None = None, weights: str | Path | None = None) -> Visit:
        """Decode a photograph and find its lesion.

        Args:
            picture: Anything that `skinrepro.segment` takes as one image.
            mask: The lesion as the user drew it, at the photograph's size. Without it, the model finds it.
            weights: A fine-tuned model, in place of the shipped one.
        """
        decoded, full_size = read_reduced(picture, at_least=WORKING_SIDE // 2)
        long_side = min(max(*full_size, SMALLEST_SIDE), WORKING_SIDE)
        size = with_long_side(full_size, long_side)
        image = resize(decoded, size)

        if mask is None:
            outline = segmenter(weights=weights)(image)
            edge = outline.edge() if outline.edge else outline
            lesion = edge.mask(size)
            with_margin = lesion | outline.mask(size)
            is_unfamiliar = outline.is_unfamiliar
            confidence = outline.confidence
        else:
            lesion = resize(_drawn_mask(mask, picture, full_size), size)
            with_margin = lesion
            is_unfamiliar = False
            confidence = 1.0
        corners = outside_lens(shrink(image, LENS_SIDE))
        in_view = ~resize(corners, size)
        return cls(image, lesion, with_margin, in_view, full_size, mask is not None, is_unfamiliar, confidence)

    @property
    def size(self) -> Size:
        """The working size."""
        return size_of(self.image)

    def at_working_size(self, mm_per_pixel: float | None) -> float | None:
        """A scale of the full-size photograph, as millimetres per pixel of `image`."""
        checked_scale(mm_per_pixel)
        return mm_per_pixel * self.full_size[0] / self.size[0] if mm_per_pixel else None

    @cached_property
    def centre(self) -> np.ndarray:
        """The lesion's centre (x, y), or the picture's if there is no lesion."""
        return centroid(self.lesion)

    @cached_property
    def from_lesion_px(self) -> np.ndarray:
        """Each pixel's distance (H, W) from the lesion and its margin."""
        return cv2.distanceTransform((~self.with_margin).astype(np.uint8), cv2.DIST_L2, 3)

    @cached_property
    def skin(self) -> np.ndarray:
        """What surely did not grow: in view, and clear of the lesion and its halo."""
        halo_px = HALO_OF_PICTURE * max(self.size) + HALO_OF_LESION * diameter(self.lesion)
        return self.in_view & (self.from_lesion_px > halo_px)

    @cached_property
    def density(self) -> np.ndarray:
        """Log brightness (H, W). A change of exposure only adds a constant to it."""
        brightness = cv2.transform(self.image.astype(np.float32), DENSITY_WEIGHTS)
        return np.log(brightness + BLACK_LEVEL)

    def features(self) -> Features:
        """RootSIFT features, with their points at the working size."""
        grey = _even_contrast(shrink(self.density, SIFT_SIDE))
        where = grow(resize(self.in_view, size_of(grey)), -2)
        sift = cv2.SIFT.create(SIFT_POINTS, contrastThreshold=SIFT_CONTRAST)
        found = Features.of(*sift.detectAndCompute(grey, where.astype(np.uint8)))

        totals = found.descriptors.sum(axis=1, keepdims=True) + 1e-6
        enlargement = self.size[0] / grey.shape[1]
        return Features(found.points * enlargement, np.sqrt(found.descriptors / totals))
