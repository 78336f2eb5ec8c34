"""Register two visits on their skin, so that a lesion's growth is never taken for zoom.

Guesses come from SIFT matches and from a search about the lesions' centres. None is believed for its own
sake: each must be borne out by patches of texture across the pictures.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from skinrepro.change import guesses
from skinrepro.change.patches import Patches, match_patches
from skinrepro.change.visit import Visit
from skinrepro.imaging.geometry import apply, lifted, resizing, values_at, warp, zoom_at
from skinrepro.sp_sift.matching import matched_points
from skinrepro.support.parallel import at_once

MATCH_RATIO = 0.88  # looser than Lowe's 0.8, because the patches weed out wrong guesses
UNMOVED_PX = 2  # a match that moved less may be dust on the lens
SAME_GUESS_PX = 4  # guesses that put the picture's corners this close are tested once
SKIN_GRAIN = 1.0  # the scale of texture that the search about the centres compares on the skin,
GRAINS = (1.5, 3.0)  # and those that it tries on the whole picture

TOLERANCE = 2.5  # how far from the fit a patch may lie, in pixels of the patches' frame
GRAIN_CORRELATION = 0.3  # a patch confirms a fit if its fine grain correlates this well
PATCHES_FOR_SIMILARITY = 5
PATCHES_FOR_AFFINE = 15  # an affine transform also follows the skin's stretch, but needs more support
MOST_STRETCH = 1.6  # one direction against the other

ROUNDS = 4  # of searching and fitting, for one guess
WORTHWHILE_GAIN = 1.15  # another round follows only if this one confirmed so many times as many patches
NEARLY_ALL = 0.7  # or not at all, once this share of the skin's patches is confirmed

OUTER_SKIN = 0.25  # the share of the skin's patches, the farthest from the lesion, that is the outer skin
OUTER_AGREEING = 0.25  # a fit reaches it if this share of them agrees
NEARLY_EVERY_PATCH = 0.9
BULGE = 0.07  # near and far skin can differ in zoom by this much without any growth, so then neither is sure


@dataclass(frozen=True)
class Fit:
    """A transform, with the patches that agree with it.

    Chance confirms a few patches, and more when more are tried. So each of the three bars below is a number
    plus a share. They were set on the tuning half of the real pairs, against pairs of different lesions.

    Attributes:
        before_to_after: A 3×3 transform between the visits' working sizes.
        patches: All the patches that were sought.
        agree: Whether each was used, and lies where the transform puts it.
        tried: How many of them could have agreed.
    """

    before_to_after: np.ndarray
    patches: Patches
    agree: np.ndarray
    tried: int

    @property
    def confirmed(self) -> int:
        """The number of agreeing patches whose fine grain matches too."""
        return int((self.agree & (self.patches.grain > GRAIN_CORRELATION)).sum())

    @property
    def zoom_error(self) -> float:
        """The relative standard error of the zoom, were every fourth patch independent."""
        source = self.patches.before[self.agree]
        target = self.patches.after[self.agree]
        miss_px = np.sqrt(((apply(self.before_to_after, source) - target) ** 2).mean())
        least_miss_px = 0.2 * self.patches.pixel  # no patch is placed better than this
        spreads = np.linalg.eigvalsh(np.cov(target.T)).clip(1)
        return float((miss_px + least_miss_px) * np.sqrt((1 / spreads).sum() / len(source)))

    @property
    def holds(self) -> bool:
        """Enough to use this fit, once the pictures are known to show the same skin."""
        return self.confirmed >= 8 + 0.06 * self.tried

    @property
    def is_beyond_chance(self) -> bool:
        """Enough to say that this is the same skin. In blurred pictures, chance alone can make a fit hold."""
        return self.confirmed >= 14 + 0.12 * self.tried

    @property
    def is_strong(self) -> bool:
        """Enough to stop looking for a better fit."""
        return self.confirmed >= 16 + 0.25 * self.tried


@dataclass
class Registration:
    """The fits that the pictures bear out.

    Attributes:
        whole: The best fit to anything in the pictures.
        skin: The best to the skin alone.
        zoom_doubt: By how much the zoom of the outer skin differs from that fit's, as a log.
        close: Without a fit to the skin, one that holds only close to the lesion. It can't be trusted for the zoom.
    """

    whole: Fit | None = None
    skin: Fit | None = None
    zoom_doubt: float = 0.0
    close: Fit | None = None


def _fit(patches: Patches, tried: np.ndarray) -> Fit | None:
    """The transform that most of the `tried` patches agree on, unless it mirrors or overstretches the skin."""
    used = patches.found & tried
    if used.sum() < PATCHES_FOR_SIMILARITY:
        return None
    limit_px = TOLERANCE * patches.pixel
    estimate = cv2.estimateAffine2D if used.sum() >= PATCHES_FOR_AFFINE else cv2.estimateAffinePartial2D
    affine, _ = estimate(patches.before[used], patches.after[used], ransacReprojThreshold=limit_px)
    if affine is None or np.linalg.det(affine[:, :2]) <= 0 or np.linalg.cond(affine[:, :2]) > MOST_STRETCH:
        return None
    before_to_after = lifted(affine)
    miss_px = np.linalg.norm(apply(before_to_after, patches.before) - patches.after, axis=1)
    return Fit(before_to_after, patches, agree=used & (miss_px < limit_px), tried=int(tried.sum()))


def _better(first: Fit | None, second: Fit | None) -> Fit | None:
    if first is None or second is None:
        return first or second
    return second if second.confirmed > first.confirmed else first


def _if_it_holds(fit: Fit | None) -> Fit | None:
    return fit if fit and fit.holds else None


def _reaches_outer_skin(fit: Fit, before: Visit) -> bool:
    """Whether a fit to the skin holds far from the lesion.

    A pale part of a lesion may lie outside its outline. It passes for skin, but it grows with the lesion.
    """
    on_skin = fit.patches.on_skin
    distances = values_at(before.from_lesion_px, fit.patches.before[on_skin])
    outer = distances >= np.quantile(distances, 1 - OUTER_SKIN)
    return fit.holds and float(fit.agree[on_skin][outer].mean()) >= OUTER_AGREEING


def _skin_beyond(fit: Fit, before: Visit, after: Visit) -> guesses.Areas:
    """In each visit, the skin that lies farther from the lesion than nearly all the patches that agree with a fit."""
    distances = values_at(before.from_lesion_px, fit.patches.before[fit.agree])
    near = before.from_lesion_px <= np.quantile(distances, NEARLY_EVERY_PATCH)
    return before.skin & ~near, after.skin & ~warp(near, fit.before_to_after, after.size)


def _sharpened(before: Visit, after: Visit, guess: np.ndarray) -> Registration:
    """Fit on everything and on the skin alone, and search again from the result while that helps."""
    best = Registration()
    for _ in range(ROUNDS):
        patches = match_patches(before, after, guess)
        if patches is None:
            break
        whole = _fit(patches, np.ones_like(patches.found))
        to_beat = best.whole.confirmed if best.whole else 2
        best.whole = _better(best.whole, whole)
        best.skin = _better(best.skin, _fit(patches, patches.on_skin))

        if whole is None or whole.confirmed <= WORTHWHILE_GAIN * to_beat:
            break
        if best.skin and best.skin.confirmed > NEARLY_ALL * best.skin.tried:
            break
        guess = (_if_it_holds(best.skin) or whole).before_to_after
    return best


def _guesses(before: Visit, after: Visit, so_far: Registration) -> Iterator[np.ndarray | None]:
    """Transforms to test, the cheap and likely first. The later ones depend on what the earlier ones gave `so_far`."""
    centres = np.array([before.centre, after.centre])
    skins = before.skin, after.skin
    views = before.in_view, after.in_view
    yield guesses.about_centres(before, after, centres, skins, SKIN_GRAIN)  # far quicker than SIFT

    first, second = at_once(Visit.features, (before, after))
    points = matched_points(first, second, MATCH_RATIO)
    unmoved = resizing(before.size, after.size)  # where marks on the lens would stay
    moved = np.linalg.norm(apply(unmoved, points[:, 0]) - points[:, 1], axis=1) > UNMOVED_PX
    on_skin = values_at(before.skin, points[:, 0]) & values_at(after.skin, points[:, 1])

    if (~moved).sum() > moved.sum() / 4:
        yield unmoved
    yield guesses.from_matches(points[moved & on_skin])
    yield guesses.from_matches(points[moved])
    yield guesses.from_matches(points[moved & ~on_skin])

    for grain in GRAINS:
        if not _if_it_holds(so_far.whole):
            yield guesses.about_centres(before, after, centres, views, grain)

    # A fit to a grown lesion has the wrong zoom, but it still tells where the lesion's centre went.
    whole = _if_it_holds(so_far.whole)
    if whole:
        centres[1] = apply(whole.before_to_after, before.centre)
        yield guesses.about_centres(before, after, centres, skins, SKIN_GRAIN)

    # A fit that only holds close to the lesion may be one to a pale part of it. Ask the skin beyond alone.
    close_fit = _if_it_holds(so_far.skin)
    if close_fit:
        beyond = _skin_beyond(close_fit, before, after)
        centres[1] = apply(close_fit.before_to_after, before.centre)
        yield guesses.about_centres(before, after, centres, beyond, SKIN_GRAIN)
        is_beyond = values_at(beyond[0], points[:, 0]) & values_at(beyond[1], points[:, 1])
        yield guesses.from_matches(points[moved & is_beyond])


def register(before: Visit, after: Visit) -> Registration:
    """The fits that the pictures bear out. Both are None if the pictures may show different skin."""
    best = Registration()
    corners = np.array([[0, 0], before.size])
    far_fit: Fit | None = None
    tested: list[np.ndarray] = []
    for guess in _guesses(before, after, best):
        if guess is None:
            continue
        placed = apply(guess, corners)
        if any(np.abs(placed - earlier).max() < SAME_GUESS_PX for earlier in tested):
            continue
        tested.append(placed)

        found = _sharpened(before, after, guess)
        best.whole = _better(best.whole, found.whole)
        best.skin = _better(best.skin, found.skin)
        if found.skin and _reaches_outer_skin(found.skin, before):
            far_fit = _better(far_fit, found.skin)
        if far_fit and far_fit.is_beyond_chance and best.skin and best.skin.is_strong:
            break

    if not any(fit and fit.is_beyond_chance for fit in (best.whole, best.skin)):
        return Registration()
    whole = _if_it_holds(best.whole)
    if far_fit is None or best.skin is None:
        return Registration(whole, close=_if_it_holds(best.skin))
    zooms = [zoom_at(fit.before_to_after, before.centre) for fit in (best.skin, far_fit)]
    difference = abs(math.log(zooms[0] / zooms[1]))
    if difference > BULGE or not best.skin.holds:
        return Registration(whole, far_fit)
    return Registration(whole, best.skin, difference)
