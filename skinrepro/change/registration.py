"""Register two visits on their skin, so that a lesion's growth is never taken for zoom.

Guesses come from SIFT matches and from a search about the lesions' centres. None is believed for its own
sake: each must be borne out by patches of texture across the pictures.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from skinrepro.change import guesses
from skinrepro.change.patches import Patches, match_patches
from skinrepro.change.visit import Visit
from skinrepro.imaging.geometry import apply, lifted, resizing, values_at
from skinrepro.sp_sift.matching import matched_points
from skinrepro.support.parallel import at_once

TOLERANCE = 2.5  # how far from the fit a patch may lie, in pixels of the shared frame


@dataclass(frozen=True)
class Fit:
    """A transform, with the patches that agree with it."""

    before_to_after: np.ndarray
    patches: Patches
    agree: np.ndarray
    tried: int

    @property
    def confirmed(self) -> int:
        """Agreeing patches whose fine grain matches too."""
        return int((self.agree & (self.patches.grain > 0.3)).sum())

    @property
    def zoom_error(self) -> float:
        """The relative standard error of the zoom, were every fourth patch independent."""
        source, target = self.patches.before[self.agree], self.patches.after[self.agree]
        miss = np.sqrt(((apply(self.before_to_after, source) - target) ** 2).mean())
        spreads = np.linalg.eigvalsh(np.cov(target.T)).clip(1)
        return float((miss + 0.2 * self.patches.pixel) * np.sqrt((1 / spreads).sum() / len(source)))

    @property
    def holds(self) -> bool:
        return self.confirmed >= 8 + 0.06 * self.tried

    @property
    def is_beyond_chance(self) -> bool:
        """Enough to say that this is the same skin. In blurred pictures, chance alone can make a fit hold."""
        return self.confirmed >= 14 + 0.12 * self.tried

    @property
    def is_strong(self) -> bool:
        return self.confirmed >= 16 + 0.25 * self.tried


def _fit(patches: Patches | None, skin_only: bool) -> Fit | None:
    if patches is None:
        return None
    tried = patches.on_skin if skin_only else np.ones_like(patches.found)
    use, limit = patches.found & tried, TOLERANCE * patches.pixel
    if use.sum() < 5:
        return None
    estimate = cv2.estimateAffine2D if use.sum() >= 15 else cv2.estimateAffinePartial2D
    affine, _ = estimate(patches.before[use], patches.after[use], ransacReprojThreshold=limit)
    if affine is None or np.linalg.det(affine[:, :2]) <= 0 or np.linalg.cond(affine[:, :2]) > 1.6:
        return None
    miss = np.linalg.norm(apply(lifted(affine), patches.before) - patches.after, axis=1)
    return Fit(lifted(affine), patches, use & (miss < limit), int(tried.sum()))


def _better(first: Fit | None, second: Fit | None) -> Fit | None:
    return max(filter(None, (first, second)), key=lambda fit: fit.confirmed, default=None)


def _sharpened(before: Visit, after: Visit, guess: np.ndarray) -> tuple[Fit | None, Fit | None]:
    """Fit on everything and on the skin alone, and search again from the result while that helps."""
    whole = skin = None
    for _ in range(4):
        patches = match_patches(before, after, guess)
        fits = _fit(patches, False), _fit(patches, True)
        gained = fits[0] is not None and fits[0].confirmed > 1.15 * (whole.confirmed if whole else 2)
        whole, skin = _better(whole, fits[0]), _better(skin, fits[1])
        if not gained or whole is None or (skin and skin.confirmed > 0.7 * skin.tried):
            break
        guess = (skin if skin and skin.holds else whole).before_to_after
    return whole, skin


@dataclass
class Registration:
    """`whole` is the best fit to anything in the pictures; `skin` the best to the skin alone."""

    whole: Fit | None = None
    skin: Fit | None = None


def _guesses(before: Visit, after: Visit, so_far: Registration) -> Iterator[np.ndarray | None]:
    first, second = at_once(Visit.features, (before, after))
    points = matched_points(first, second, 0.88)
    unmoved = resizing(before.size, after.size)  # where marks on the lens would stay
    moved = np.linalg.norm(apply(unmoved, points[:, 0]) - points[:, 1], axis=1) > 2
    on_skin = values_at(before.skin, points[:, 0]) & values_at(after.skin, points[:, 1])
    if (~moved).sum() > moved.sum() / 4:
        yield unmoved
    yield guesses.from_matches(points[moved & on_skin])
    yield guesses.from_matches(points[moved])
    yield guesses.from_matches(points[moved & ~on_skin])
    for grain in (1.5, 3.0):
        if not (so_far.whole and so_far.whole.holds):
            yield guesses.about_centres(before, after, np.array([before.centre, after.centre]), False, grain)
    centre = apply(so_far.whole.before_to_after, before.centre) if so_far.whole and so_far.whole.holds else after.centre
    yield guesses.about_centres(before, after, np.array([before.centre, centre]), True, 1.0)


def register(before: Visit, after: Visit) -> Registration:
    """The fits that the pictures bear out. Either may be missing."""
    best, corners, seen = Registration(), np.array([[0, 0], before.size]), list[np.ndarray]()
    for guess in _guesses(before, after, best):
        if guess is None or any(np.abs(apply(guess, corners) - other).max() < 4 for other in seen):
            continue
        seen.append(apply(guess, corners))
        whole, skin = _sharpened(before, after, guess)
        best.whole, best.skin = _better(best.whole, whole), _better(best.skin, skin)
        if best.skin and best.skin.is_strong:
            break
    if not any(fit and fit.is_beyond_chance for fit in (best.whole, best.skin)):
        return Registration()
    return Registration(*(fit if fit and fit.holds else None for fit in (best.whole, best.skin)))
