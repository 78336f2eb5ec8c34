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


def _sources(mask: np.ndarray, factor: float, kind: str, direction: float) -> np.ndarray:
    """For each pixel of the grown lesion, the place (as x + iy) that it is copied from."""
    ys, xs = np.indices(mask.shape, np.float32)
    centre, turn = complex(*centroid(mask)), np.exp(1j * direction)
    place = (xs + 1j * ys - centre) / turn
    if kind in ("even", "spreading"):
        place /= factor
    elif kind == "one-sided":  # the half beyond the centre stretches until the whole has the wanted area
        stretch = 1 + (factor**2 - 1) / max((place.real[mask] > 0).mean(), 0.1)
        place = np.where(place.real > 0, place.real / stretch, place.real) + 1j * place.imag
    else:
        raise UsageError(f"There is no growth {kind!r}. Choose one of {', '.join(KINDS)}.")
    return place * turn + centre


def grow_lesion(
    image: np.ndarray, mask: np.ndarray, factor: float, kind: str = "even", direction: float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """The image and mask with the lesion's diameter `factor` times as large.

    "even" enlarges the lesion, pattern and all. "one-sided" stretches the half that faces `direction`
    (radians). "spreading" leaves the old pattern where it was and only adds pigment.
    """
    sources = _sources(mask, factor, kind, direction)
    margin = max(image.shape) / 100
    cover = cv2.GaussianBlur(grow(mask, 1.5 * margin).astype(np.float32), (0, 0), margin / 2)
    layers = [image.astype(np.float32), mask.astype(np.float32), cover]
    moved, grown, cover = (
        cv2.remap(
            layer,
            sources.real.astype(np.float32),
            sources.imag.astype(np.float32),
            cv2.INTER_LINEAR,
            borderMode=cv2.BORDER_REPLICATE,
        )
        for layer in layers
    )
    if kind == "spreading":
        darker = cv2.GaussianBlur((moved - layers[0]).sum(2), (0, 0), margin) < 0
        cover *= cv2.GaussianBlur((darker | ~mask).astype(np.float32), (0, 0), margin)
    return cv2.convertScaleAbs(layers[0] + cover[..., None] * (moved - layers[0])), grown > 0.5


@dataclass(frozen=True)
class FollowUp:
    image: np.ndarray
    mask: np.ndarray
    unmoved_mask: np.ndarray  # the grown lesion in the first picture's frame
    before_to_after: np.ndarray  # the camera's move
    true_percent: float  # the change in diameter, from the two masks


def follow_up(image: np.ndarray, mask: np.ndarray, factor: float, kind: str = "even", seed: int = 0) -> FollowUp:
    """A second visit: the lesion grown; then the picture turned (±30°), zoomed (±15%), moved, relit and noisy."""
    rng, size = np.random.default_rng(seed), size_of(image)
    grown, grown_mask = grow_lesion(image, mask, factor, kind, rng.uniform(0, 2 * np.pi))
    centre = np.array(size) / 2
    camera = similarity(
        centre, centre * rng.uniform(0.95, 1.05, 2), np.exp(rng.uniform(-0.15, 0.15)), rng.uniform(-30, 30)
    )
    retaken = relight(warp(grown, camera, size, repeat_edge=True), rng, 0.6) + rng.normal(0, 1.5, image.shape)
    percent = 100 * (diameter(grown_mask) / max(diameter(mask), 1) - 1)
    return FollowUp(retaken.clip(0, 255).astype(np.uint8), warp(grown_mask, camera, size), grown_mask, camera, percent)
