"""Simulated growth: a lesion of known new size over skin that stays put."""

from dataclasses import dataclass

import cv2
import numpy as np

from skinrepro.imaging.geometry import centroid, diameter, similarity, warp
from skinrepro.imaging.masks import grow
from skinrepro.imaging.sizes import size_of
from skinrepro.sp_sift.distortions import relight
from skinrepro.support.errors import UsageError

KINDS = ("even", "one-sided", "spreading")

# How a second photograph differs from the first, at most.
MOST_SHIFT = 0.05  # of the distance from the corner to the centre
MOST_LOG_ZOOM = 0.15
MOST_DEGREES = 30
RELIGHTING = 0.6  # the strength given to `relight`
NOISE_LEVELS = 1.5  # the deviation of the sensor's noise, of 255


def _sources(mask: np.ndarray, factor: float, kind: str, direction: float) -> np.ndarray:
    """For each pixel of the grown lesion, the place (as x + iy) that it is copied from."""
    if kind not in KINDS:
        raise UsageError(f"There is no growth {kind!r}. Choose one of {', '.join(KINDS)}.")
    ys, xs = np.indices(mask.shape, np.float32)
    centre = complex(*centroid(mask))
    turn = np.exp(1j * direction)
    place = (xs + 1j * ys - centre) / turn  # from the centre, with the real axis along `direction`

    if kind == "one-sided":  # the half beyond the centre stretches until the whole has the wanted area
        beyond = place.real > 0
        share_beyond = max(beyond[mask].mean(), 0.1)
        stretch = 1 + (factor**2 - 1) / share_beyond
        place = np.where(beyond, place.real / stretch, place.real) + 1j * place.imag
    else:
        place /= factor
    return place * turn + centre


def grow_lesion(
    image: np.ndarray, mask: np.ndarray, factor: float, kind: str = "even", direction: float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """Enlarge a lesion, and leave the skin around it where it is.

    Args:
        image: RGB uint8 (H, W, 3).
        mask: The lesion, bool (H, W).
        factor: How many times as large its equivalent diameter becomes.
        kind: "even" enlarges the lesion, pattern and all. "one-sided" stretches one half of it. "spreading"
            leaves the old pattern where it was and only adds pigment.
        direction: Where the stretched half faces, in radians.

    Returns:
        The new image and the new mask.
    """
    sources = _sources(mask, factor, kind, direction)
    xs = sources.real.astype(np.float32)
    ys = sources.imag.astype(np.float32)

    def moved(layer: np.ndarray) -> np.ndarray:
        return cv2.remap(layer.astype(np.float32), xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    margin_px = max(image.shape) / 100  # the lesion's halo moves with it, and fades into the unmoved skin
    with_halo = grow(mask, 1.5 * margin_px).astype(np.float32)
    cover = moved(cv2.GaussianBlur(with_halo, (0, 0), margin_px / 2))
    difference = moved(image) - image
    if kind == "spreading":
        darker = cv2.GaussianBlur(difference.sum(axis=2), (0, 0), margin_px) < 0
        cover *= cv2.GaussianBlur((darker | ~mask).astype(np.float32), (0, 0), margin_px)
    return cv2.convertScaleAbs(image + cover[..., None] * difference), moved(mask) > 0.5


@dataclass(frozen=True)
class FollowUp:
    """A simulated second visit.

    Attributes:
        image: RGB uint8 (H, W, 3).
        mask: The grown lesion in that image.
        unmoved_mask: The grown lesion in the first picture's frame.
        before_to_after: The camera's move, 3×3.
        true_percent: The change in equivalent diameter, from the two masks.
    """

    image: np.ndarray
    mask: np.ndarray
    unmoved_mask: np.ndarray
    before_to_after: np.ndarray
    true_percent: float


def follow_up(image: np.ndarray, mask: np.ndarray, factor: float, kind: str = "even", seed: int = 0) -> FollowUp:
    """Grow a lesion as `grow_lesion` does, then turn, zoom, move and relight the picture, and add noise.

    The seed fixes the direction of growth and everything about the camera.
    """
    rng = np.random.default_rng(seed)
    grown, grown_mask = grow_lesion(image, mask, factor, kind, direction=rng.uniform(0, 2 * np.pi))
    true_percent = 100 * (diameter(grown_mask) / max(diameter(mask), 1) - 1)

    size = size_of(image)
    centre = np.array(size) / 2
    new_centre = centre * rng.uniform(1 - MOST_SHIFT, 1 + MOST_SHIFT, 2)
    zoom = np.exp(rng.uniform(-MOST_LOG_ZOOM, MOST_LOG_ZOOM))
    camera = similarity(centre, new_centre, zoom, rng.uniform(-MOST_DEGREES, MOST_DEGREES))

    relit = relight(warp(grown, camera, size, repeat_edge=True), rng, RELIGHTING)
    noisy = relit + rng.normal(0, NOISE_LEVELS, image.shape)
    retaken = noisy.clip(0, 255).astype(np.uint8)
    return FollowUp(retaken, warp(grown_mask, camera, size), grown_mask, camera, true_percent)
