"""How far the border moved, along rays from the lesion's centre.

Two masks of one lesion disagree by a few per cent even when nothing changed. So the masks only say where
to look: the move itself is read from the colour profile across the border. The masks take over where the
pictures differ in a way that no shift of that profile explains, as when a new, paler lobe appears.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from skinrepro.change.edge import follow_edge, really_differ
from skinrepro.change.rays import RAYS, along_rays, sector_radii, seen_along_rays, smoothed
from skinrepro.imaging.geometry import centroid, diameter
from skinrepro.imaging.masks import grow

RING_PX = 12  # the lesion's contrast is taken against a ring of skin this wide
CORE_SHARES = (0.55, 0.3)  # the pattern inside the lesion is followed at these shares of its radius


def _lab(image: np.ndarray, blur_px: float) -> np.ndarray:
    lab = cv2.cvtColor(image.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    return cv2.GaussianBlur(lab, (0, 0), blur_px)


def _contrast(lab: np.ndarray, covers: np.ndarray, in_view: np.ndarray) -> float:
    """The colour distance between the lesion and the skin just around it."""
    lesions = covers > 0.5
    either = lesions[0] | lesions[1]
    ring = grow(either, RING_PX) & ~either & in_view
    if not ring.any():
        return 1.0
    return float(np.linalg.norm(lab[lesions.all(axis=0)].mean(axis=0) - lab[ring].mean(axis=0)))


def _with_new_pigment(labs: np.ndarray, covers: np.ndarray, in_view: np.ndarray, contrast: float) -> np.ndarray:
    """Add to the second lesion any broad patch beside it that has clearly darkened or reddened.

    The reverse is not done: a shadow in the first picture must not be able to hide growth.
    """
    difference = labs[1] - labs[0]
    distance = np.linalg.norm(difference, axis=2)
    skin = in_view & (covers[0] < 0.5)
    usual = np.percentile(distance[skin], 30) if skin.any() else np.inf  # how much unchanged skin differs
    clear = distance > np.clip(3.5 * usual, 3.5, max(10, 0.25 * contrast))
    darker_or_redder = difference[..., 1] - difference[..., 0] > 0.5 * distance

    width_px = max(diameter(covers[0] > 0.5) / 25, 4)  # hairs are thinner
    broad = grow(grow(clear & darker_or_redder & skin, -width_px), width_px)
    _, pieces = cv2.connectedComponents(broad.astype(np.uint8))
    beside = np.setdiff1d(pieces[grow(covers[1] > 0.5, 2)], [0])
    return np.array([covers[0], np.maximum(covers[1], np.isin(pieces, beside))])


@dataclass(frozen=True)
class Border:
    """A lesion's border in both visits, in the shared frame.

    Attributes:
        covers: (2, H, W): the two lesions, from 0 to 1.
        centre: Where the rays start, (x, y).
        found: (2, rays): the covers' radii, in pixels.
        radii: (2, rays): the radii as measured.
        inside: (2, rays): whether each visit's border lies within what both see.
        contrast: Between lesion and skin, in CIELAB units.
        core_moved: The log of the factor by which the pattern inside the lesion grew.
    """

    covers: np.ndarray
    centre: np.ndarray
    found: np.ndarray
    radii: np.ndarray
    inside: np.ndarray
    contrast: float = np.inf
    core_moved: float = 0.0

    @classmethod
    def of(cls, covers: np.ndarray, in_view: np.ndarray) -> "Border":
        """Take the two covers (2, H, W) as exact."""
        centre = centroid(covers.prod(axis=0) + 1e-3 * covers.sum(axis=0))
        seen = seen_along_rays(in_view, centre)
        profiles = [along_rays(cover, centre) * seen for cover in covers]
        found = np.array([sector_radii(profile) for profile in profiles])

        last_seen = seen.shape[1] - 1 - (seen > 0.99)[:, ::-1].argmax(axis=1)
        inside = np.array([profile[np.arange(RAYS), last_seen] < 0.5 for profile in profiles])
        return cls(covers, centre, found, found, inside)

    @classmethod
    def followed(cls, covers: np.ndarray, in_view: np.ndarray, images: list[np.ndarray]) -> "Border":
        """Take the covers as a guide, and read the move from the two images."""
        blur_px = max(diameter(covers[0] > 0.5) / 80, 1)
        labs = np.array([_lab(image, blur_px) for image in images])
        contrast = _contrast(labs[0], covers, in_view)
        guide = cls.of(_with_new_pigment(labs, covers, in_view, contrast), in_view)
        found = guide.found
        colours = np.array([along_rays(lab, guide.centre, cv2.BORDER_REPLICATE) for lab in labs])
        seen = seen_along_rays(in_view, guide.centre)

        moved = follow_edge(colours, seen, found)
        trust_in_masks = really_differ(colours, seen, found, moved, floor=np.clip(0.15 * contrast, 1.2, 3))
        moved += trust_in_masks * (np.log(found[1] / found[0]) - moved)
        measured = np.sqrt(found.prod(axis=0)) * np.exp(np.outer([-0.5, 0.5], moved))

        core_moves = [np.median(follow_edge(colours, seen, found * share)) for share in CORE_SHARES]
        return replace(guide, radii=measured, contrast=contrast, core_moved=float(max(core_moves, key=abs)))

    @property
    def seen(self) -> np.ndarray:
        """For each ray, whether both borders are in view."""
        return self.inside[0] & self.inside[1]

    def factor(self, radii: np.ndarray) -> float:
        """The factor by which the equivalent diameter changed, going by these radii (2, rays) where they are seen."""
        before, after = (radii[:, self.seen] ** 2).sum(axis=1)
        return float(np.sqrt(after / before))

    def mask(self, visit: int) -> np.ndarray:
        """A visit's mask (H, W), with its border moved to the measured radii."""
        cover = self.covers[visit]
        centre_x, centre_y = self.centre.astype(np.float32)
        ys, xs = np.indices(cover.shape, np.float32)
        xs -= centre_x
        ys -= centre_y
        ray = (cv2.phase(xs, ys) * (RAYS / 2 / np.pi)).round().astype(int) % RAYS

        stretch_by_ray = smoothed(np.where(self.seen, self.found[visit] / self.radii[visit], 1), 1)
        stretch = stretch_by_ray.astype(np.float32)[ray]
        sources = xs * stretch + centre_x, ys * stretch + centre_y
        return cv2.remap(cover, *sources, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE) > 0.5
