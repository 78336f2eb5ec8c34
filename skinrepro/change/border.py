"""How far the border moved, along rays from the lesion's centre.

Two masks of one lesion disagree by a few per cent even when nothing changed. So the masks only say where
to look: the move itself is read from the colour profile across the border. The masks take over where the
pictures differ in a way that no shift of that profile explains, as when a new, paler lobe appears.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numba import njit
from scipy.ndimage import gaussian_filter1d

from skinrepro.imaging.geometry import centroid, diameter
from skinrepro.imaging.masks import grow

RAYS = 120
STEP = 0.01  # along a ray, each sample lies 1% further out than the one before
_RADII = 3 * np.exp(STEP * np.arange(480))
_INSIDE, _OUTSIDE = 50, 30  # steps: the profile that is compared, on either side of the border
_MOST = 70  # steps: borders are followed up to a doubling of the radius


def along_rays(layer: np.ndarray, centre: np.ndarray, border: int = cv2.BORDER_CONSTANT) -> np.ndarray:
    """A map or image resampled to (rays, steps)."""
    places = np.outer(np.exp(2j * np.pi * np.arange(RAYS) / RAYS), _RADII) + complex(*centre)
    xs, ys = places.real.astype(np.float32), places.imag.astype(np.float32)
    return cv2.remap(layer.astype(np.float32), xs, ys, cv2.INTER_LINEAR, borderMode=border)


def radii(cover: np.ndarray) -> np.ndarray:
    """For each ray of a mask or chance map, the radius of the sector of equal area."""
    return np.sqrt(_RADII[0] ** 2 + cover @ (2 * STEP * _RADII**2))


def _seen(in_view: np.ndarray, centre: np.ndarray) -> np.ndarray:
    return along_rays(grow(np.pad(in_view, 1), -2)[1:-1, 1:-1], centre)


def _around(values: np.ndarray, rays: float) -> np.ndarray:
    return gaussian_filter1d(values, rays, axis=0, mode="wrap")


def _near(profiles: np.ndarray, radius: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Each ray's samples at these steps from its own radius."""
    steps = (np.log(radius / _RADII[0]) / STEP).round().astype(int)[:, None] + offsets
    return profiles[np.arange(RAYS)[:, None], steps.clip(0, len(_RADII) - 1)]


@njit(cache=True, nogil=True, fastmath=True)
def _covariances(first: np.ndarray, second: np.ndarray, valid: np.ndarray, window: np.ndarray) -> np.ndarray:
    """For each ray and shift, the windowed covariance of the two profiles, and each one's variance: (3, rays, shifts).

    Each profile moves by half of the shift, so neither visit is favoured.
    """
    result, means = np.zeros((3, len(first), _MOST + 1)), np.empty((2, 3))
    for ray, shift in np.ndindex(len(first), _MOST + 1):
        total, both, own, other, means[:] = 1e-3, 0.0, 0.0, 0.0, 0.0
        for n in range(len(window)):
            i, j = 2 * n + _MOST - shift, 2 * n + shift
            weight = window[n] * valid[ray, i] * valid[ray, j]
            total += weight
            for c in range(3):
                a, b = np.float64(first[ray, i, c]), np.float64(second[ray, j, c])
                both, own, other = both + weight * a * b, own + weight * a * a, other + weight * b * b
                means[0, c] += weight * a
                means[1, c] += weight * b
        for c in range(3):
            a, b = means[0, c], means[1, c]
            both, own, other = both - a * b / total, own - a * a / total, other - b * b / total
        result[0, ray, shift], result[1, ray, shift], result[2, ray, shift] = both, max(own, 0), max(other, 0)
    return result


def follow_edge(colours: np.ndarray, seen: np.ndarray, found: np.ndarray) -> np.ndarray:
    """For each ray, the log of the factor by which the colour profile across the border moved out.

    `colours` is (2, rays, steps, 3), `seen` (rays, steps), and `found` (2, rays) the radii of the two masks.
    """
    middle, expected = _around(np.sqrt(found.prod(0)), 1.5), _around(np.log(found[1] / found[0]), 6)
    halves, reach = np.arange(_MOST + 1) - _MOST // 2, np.arange(-_INSIDE - _MOST // 2, _OUTSIDE + _MOST // 2 + 1)
    first, second, valid = (_near(layer, middle, reach) for layer in (*colours, seen))
    window, shade = np.hanning((_INSIDE + _OUTSIDE) // 2 + 3)[1:-1], first.mean(1, keepdims=True)
    both, own, other = (_around(part, 2.5) for part in _covariances(first - shade, second - shade, valid, window))
    misfit = np.log(1.01 - both / (np.sqrt(own * other) + 1e-3))
    cost = misfit + 2 * (2 * STEP * halves - expected[:, None]) ** 2
    best = cost[:, 1:-1].argmin(1) + 1
    low, mid, high = (cost[np.arange(RAYS), best + k] for k in (-1, 0, 1))
    between = ((low - high) / (2 * (low - 2 * mid + high) + 1e-6)).clip(-1, 1)
    return 2 * STEP * (halves[best] + between)


def _really_differ(
    colours: np.ndarray, seen: np.ndarray, found: np.ndarray, moved: np.ndarray, floor: float
) -> np.ndarray:
    """From 0 to 1: whether the pictures differ in the stretch that one mask claims and `moved` does not explain."""
    ends = np.sort([found[0] * np.exp(moved), found[1]], axis=0)  # as radii in the second visit
    offsets, length = np.arange(90), np.log(ends[1] / ends[0])[:, None] / STEP
    difference = _near(colours[1], ends[0], offsets) - _near(colours[0], ends[0] * np.exp(-moved), offsets)
    valid = _near(seen, ends[0], offsets) * _near(seen, ends[0] * np.exp(-moved), offsets)

    def mean(where: np.ndarray, rays: float) -> np.ndarray:
        weight = (where * valid)[..., None]
        return _around((difference * weight).sum(1), rays) / (_around(weight.sum(1), rays) + 1)

    excess = mean(offsets <= length, 2) - mean((offsets > length + 5) & (offsets < length + 25), 4)
    return (np.linalg.norm(excess, axis=1) / floor - 1).clip(0, 1)


def _contrast(labs: np.ndarray, covers: np.ndarray, in_view: np.ndarray) -> float:
    """The colour distance between the lesion and the skin just around it."""
    lesions = covers > 0.5
    core, ring = lesions.all(0), grow(lesions[0] | lesions[1], 12) & ~lesions.any(0) & in_view
    return float(np.linalg.norm(labs[0][core].mean(0) - labs[0][ring].mean(0))) if ring.any() else 1.0


def _with_new_pigment(labs: np.ndarray, covers: np.ndarray, in_view: np.ndarray, contrast: float) -> np.ndarray:
    """Add to the second lesion any broad patch beside it that has clearly darkened or reddened.

    The reverse is not done: a shadow in the first picture must not be able to hide growth.
    """
    width, difference = max(diameter(covers[0] > 0.5) / 25, 4), labs[1] - labs[0]
    distance, skin = np.linalg.norm(difference, axis=2), in_view & (covers[0] < 0.5)
    usual = np.percentile(distance[skin], 30) if skin.any() else np.inf  # how much unchanged skin differs
    clear = distance > np.clip(3.5 * usual, 3.5, max(10, 0.25 * contrast))
    deeper = difference[..., 1] - difference[..., 0] > 0.5 * distance  # darker, or redder
    broad = grow(grow(clear & deeper & skin, -width), width)  # hairs are not
    pieces = cv2.connectedComponents(broad.astype(np.uint8))[1]
    beside = np.setdiff1d(pieces[grow(covers[1] > 0.5, 2)], [0])
    return np.array([covers[0], np.maximum(covers[1], np.isin(pieces, beside))])


@dataclass(frozen=True)
class Border:
    covers: np.ndarray  # (2, H, W): the two lesions, from 0 to 1
    centre: np.ndarray
    found: np.ndarray  # (2, rays): their radii
    radii: np.ndarray  # (2, rays): the radii as measured
    inside: np.ndarray  # (2, rays): whether each visit's border lies within what both see
    contrast: float = np.inf  # between lesion and skin, in CIELAB units
    core_moved: float = 0.0  # the log of the factor by which the pattern inside the lesion grew

    @classmethod
    def of(cls, covers: np.ndarray, in_view: np.ndarray) -> "Border":
        """Take the two covers as exact."""
        centre = centroid(covers.prod(0) + 1e-3 * covers.sum(0))
        seen = _seen(in_view, centre)
        rays = [along_rays(cover, centre) * seen for cover in covers]
        found, last = np.array([radii(cover) for cover in rays]), (seen > 0.99)[:, ::-1].argmax(1)
        inside = np.array([cover[:, ::-1][np.arange(RAYS), last] < 0.5 for cover in rays])
        return cls(covers, centre, found, found, inside)

    @classmethod
    def followed(cls, covers: np.ndarray, in_view: np.ndarray, images: list[np.ndarray]) -> "Border":
        """Take the covers as a guide, and read the move from the images."""
        blur = max(diameter(covers[0] > 0.5) / 80, 1)
        labs = np.array(
            [
                cv2.GaussianBlur(cv2.cvtColor(i.astype(np.float32) / 255, cv2.COLOR_RGB2Lab), (0, 0), blur)
                for i in images
            ]
        )
        contrast = _contrast(labs, covers, in_view)
        guide = cls.of(_with_new_pigment(labs, covers, in_view, contrast), in_view)
        colours = np.array([along_rays(lab, guide.centre, cv2.BORDER_REPLICATE) for lab in labs])
        seen, found = _seen(in_view, guide.centre), guide.found
        moved = follow_edge(colours, seen, found)
        trust = _really_differ(colours, seen, found, moved, np.clip(0.15 * contrast, 1.2, 3))
        moved += trust * (np.log(found[1] / found[0]) - moved)
        core = max((np.median(follow_edge(colours, seen, found * share)) for share in (0.55, 0.3)), key=abs)
        measured = np.sqrt(found.prod(0)) * np.exp(np.outer([-0.5, 0.5], moved))
        return replace(guide, radii=measured, contrast=contrast, core_moved=float(core))

    @property
    def seen(self) -> np.ndarray:
        return self.inside[0] & self.inside[1]

    def factor(self, radii: np.ndarray, rays: np.ndarray) -> float:
        """The factor by which the equivalent diameter changed, going by these rays."""
        before, after = (radii[:, rays] ** 2).sum(1)
        return float(np.sqrt(after / before))

    def mask(self, visit: int) -> np.ndarray:
        """A visit's mask with its border moved to the measured radii."""
        cover = self.covers[visit]
        ys, xs = np.indices(cover.shape, np.float32)
        xs, ys = xs - np.float32(self.centre[0]), ys - np.float32(self.centre[1])
        ray = (cv2.phase(xs, ys) * (RAYS / 2 / np.pi)).round().astype(int) % RAYS
        stretch = _around(np.where(self.seen, self.found[visit] / self.radii[visit], 1), 1).astype(np.float32)[ray]
        places = xs * stretch + np.float32(self.centre[0]), ys * stretch + np.float32(self.centre[1])
        return cv2.remap(cover, *places, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE) > 0.5
