"""Known changes, painted into a photograph, with which `compare` is tested.

Painted into the *second* photograph of a real pair, they come with real differences of camera, light and skin
stretch. Each kind has a strength, at which 1 is meant to be clearly visible.
"""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from skinrepro.change.frame import beyond_border
from skinrepro.change.growth import grow_lesion
from skinrepro.imaging.filters import weighted_blur
from skinrepro.imaging.geometry import diameter
from skinrepro.imaging.masks import grow
from skinrepro.support.errors import UsageError

BROWN = np.array([0.7, 1.05, 1.25], np.float32)  # how strongly new pigment absorbs red, green and blue

# At strength 1. A density of 0.15 takes about 14% of the light; radii are shares of the lesion's diameter.
GROWTH = 0.10
LOBE_RADIUS, LOBE_DENSITY = 0.2, 0.3
RIM_WIDTH, RIM_DENSITY = 0.125, 0.15
BLOTCH_RADIUS, BLOTCH_DENSITY = 0.12, 0.45
SPOT_RADIUS, SPOT_DENSITY, SPOT_DISTANCE = 0.1, 0.35, 0.25
FADING_RADIUS, FADED_SHARE = 0.16, 0.65
SCAR_DENSITY = -0.1  # removal beyond strength 1 leaves skin that is paler than its surroundings


@dataclass(frozen=True)
class Canvas:
    """A photograph to paint in.

    Attributes:
        image: RGB uint8 (H, W, 3).
        lesion: Its lesion, bool (H, W).
        allowed: Where a patch may be centred, bool (H, W): what the other photograph shows too.
        rng: Chooses places and shapes.
    """

    image: np.ndarray
    lesion: np.ndarray
    allowed: np.ndarray
    rng: np.random.Generator

    def depth(self) -> np.ndarray:
        """Each pixel's distance from the border, in lesion diameters: positive inside, negative outside."""
        return -beyond_border(self.lesion) / diameter(self.lesion)

    def patch(self, radius: float, depth: float) -> np.ndarray:
        """A soft, wavy disc from 0 to 1, centred as near to this depth as is allowed."""
        miss = np.where(self.allowed, np.abs(self.depth() - depth), np.inf)
        places = np.argwhere(miss <= miss.min() + 0.02)
        y, x = places[self.rng.choice(len(places))]
        ys, xs = np.indices(self.lesion.shape, np.float32)
        waves = 1 + 0.15 * np.cos(3 * np.arctan2(ys - y, xs - x) + self.rng.uniform(0, 2 * np.pi))
        return self.soft(np.hypot(xs - x, ys - y) < radius * diameter(self.lesion) * waves)

    def soft(self, mask: np.ndarray) -> np.ndarray:
        """A mask with the soft edge of pigment."""
        return cv2.GaussianBlur(mask.astype(np.float32), (0, 0), max(diameter(self.lesion) / 80, 1))

    def darkened(self, density: np.ndarray) -> np.ndarray:
        """The image under a layer of pigment (H, W)."""
        return cv2.convertScaleAbs(self.image * np.exp(-density[..., None] * BROWN))

    def faded(self, share: np.ndarray) -> np.ndarray:
        """The image blended towards the skin around the lesion, by a share (H, W)."""
        width_px = diameter(self.lesion)
        skin = self.allowed & (self.depth() < -0.05)
        bare = weighted_blur(self.image.astype(np.float32), skin * 1000.0, width_px / 4)
        return cv2.convertScaleAbs(self.image + share[..., None] * (bare - self.image))


Painted = tuple[np.ndarray, np.ndarray]  # the image, and the lesion in it


def _even(canvas: Canvas, strength: float) -> Painted:
    return grow_lesion(canvas.image, canvas.lesion, 1 + GROWTH * strength)


def _one_sided(canvas: Canvas, strength: float) -> Painted:
    direction = canvas.rng.uniform(0, 2 * np.pi)
    return grow_lesion(canvas.image, canvas.lesion, 1 + GROWTH * strength, "one-sided", direction)


def _lobe(canvas: Canvas, strength: float) -> Painted:
    lobe = canvas.patch(LOBE_RADIUS, depth=0) * canvas.soft(canvas.depth() < 0.05)
    return canvas.darkened(LOBE_DENSITY * strength * lobe), canvas.lesion | (lobe > 0.5)


def _rim(canvas: Canvas, strength: float) -> Painted:
    depth = canvas.depth()
    rim = (depth > -RIM_WIDTH) & (depth < 0.03)
    return canvas.darkened(RIM_DENSITY * strength * canvas.soft(rim)), canvas.lesion | rim


def _blotch(canvas: Canvas, strength: float) -> Painted:
    blotch = canvas.patch(BLOTCH_RADIUS, depth=2 * BLOTCH_RADIUS)
    return canvas.darkened(BLOTCH_DENSITY * strength * blotch), canvas.lesion


def _fading(canvas: Canvas, strength: float) -> Painted:
    patch = canvas.patch(FADING_RADIUS, depth=2 * FADING_RADIUS)
    return canvas.faded(FADED_SHARE * strength * patch), canvas.lesion


def _spot(canvas: Canvas, strength: float) -> Painted:
    spot = canvas.patch(SPOT_RADIUS, depth=-SPOT_DISTANCE)
    return canvas.darkened(SPOT_DENSITY * strength * spot), canvas.lesion


def _removal(canvas: Canvas, strength: float) -> Painted:
    """Below strength 1, the whole lesion only fades."""
    site = canvas.soft(grow(canvas.lesion, 0.05 * diameter(canvas.lesion)))
    bare = canvas.faded(min(strength, 1) * site)
    scar = SCAR_DENSITY * max(strength - 1, 0) * site
    lesion = canvas.lesion if strength < 1 else np.zeros_like(canvas.lesion)
    return cv2.convertScaleAbs(bare * np.exp(-scar)[..., None]), lesion


PAINTERS: dict[str, Callable[[Canvas, float], Painted]] = {
    "even growth": _even,
    "one-sided growth": _one_sided,
    "lobe": _lobe,
    "pale rim": _rim,
    "dark blotch": _blotch,
    "fading patch": _fading,
    "new spot": _spot,
    "removal": _removal,
}


def paint(
    image: np.ndarray,
    lesion: np.ndarray,
    kind: str,
    strength: float = 1.0,
    seed: int = 0,
    allowed: np.ndarray | None = None,
) -> Painted:
    """Paint one change into a photograph.

    Args:
        image: RGB uint8 (H, W, 3).
        lesion: Its lesion, bool (H, W), which must not be empty.
        kind: A name in `PAINTERS`.
        strength: It multiplies the growth, the density of new pigment, or the share of pigment lost.
        seed: Fixes the change's place and shape.
        allowed: Where a patch may be centred, bool (H, W). The default is anywhere.

    Returns:
        The painted image, and the lesion in it.
    """
    if kind not in PAINTERS:
        raise UsageError(f"There is no change {kind!r}. Choose one of {', '.join(PAINTERS)}.")
    allowed = np.ones_like(lesion) if allowed is None else allowed
    return PAINTERS[kind](Canvas(image, lesion, allowed, np.random.default_rng(seed)), strength)
