"""How far the border moved, along rays from the lesion's centre.

Two masks of one lesion disagree by a few per cent even when nothing changed. So the masks only say where
to look: the move itself is read from the colour profile across the border. The masks take over where the
pictures differ in a way that no shift of that profile explains, as when a new, paler lobe appears.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from skinrepro.change.appearance import Appearance
from skinrepro.change.clutter import to_lab
from skinrepro.change.edge import follow_edge, really_differ
from skinrepro.change.frame import SharedFrame, beyond_border
from skinrepro.change.rays import RAYS, along_rays, sector_radii, seen_along_rays, smoothed
from skinrepro.change.regions import Region
from skinrepro.imaging.geometry import centroid, diameter
from skinrepro.imaging.masks import fill_holes

BRIDGE = 0.2  # of its diameter: the widest gap that is closed between a lesion and its new pigment
DIFFERENCE_SHARE = 0.15  # of the lesion's contrast: from such a difference on, the masks take over,
DIFFERENCE_RANGE = (1.2, 3)  # but never from less or more than this, in CIELAB units
CORE_SHARES = (0.55, 0.3)  # the pattern inside the lesion is followed at these shares of its radius


def _with_changed_pigment(lesions: np.ndarray, regions: list[Region]) -> np.ndarray:
    """Add each patch of pigment that came or went at the border to the lesion of the visit that has it.

    The model often takes a pale rim for skin, and may even draw the lesion smaller because of it.
    """
    lesions = lesions.copy()
    for region in regions:
        if region.place == "at the border" and region.is_pigment:
            visit = 1 if region.darker else 0
            joined = lesions[0] | lesions[1] | region.mask
            near = beyond_border(region.mask) < BRIDGE * diameter(joined)
            lesions[visit] = fill_holes(lesions[visit] | region.mask | (near & lesions[1 - visit]))
    return lesions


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
        left_to_masks: The mean share of the radius that the masks decided, because the edge could not.
    """

    covers: np.ndarray
    centre: np.ndarray
    found: np.ndarray
    radii: np.ndarray
    inside: np.ndarray
    contrast: float = np.inf
    core_moved: float = 0.0
    left_to_masks: float = 0.0

    @classmethod
    def of(cls, lesions: np.ndarray, in_view: np.ndarray) -> Border:
        """Take the two masks (2, H, W) as exact."""
        covers = lesions.astype(np.float32)
        centre = centroid(covers.prod(axis=0) + 1e-3 * covers.sum(axis=0))
        seen = seen_along_rays(in_view, centre)
        profiles = [along_rays(cover, centre) * seen for cover in covers]
        found = np.array([sector_radii(profile) for profile in profiles])

        last_seen = seen.shape[1] - 1 - (seen > 0.99)[:, ::-1].argmax(axis=1)
        inside = np.array([profile[np.arange(RAYS), last_seen] < 0.5 for profile in profiles])
        return cls(covers, centre, found, found, inside)

    @classmethod
    def followed(
        cls, frame: SharedFrame, appearance: Appearance, regions: list[Region], drawn: int | None = None
    ) -> Border:
        """Take the frame's lesions as a guide, and read the move from the two images.

        Args:
            frame: Both visits. Their lesions must overlap.
            appearance: How they differ in looks.
            regions: The patches of change on its map.
            drawn: The visit, 0 or 1, whose mask the user drew. That border stays, and the other takes the whole
                move. Otherwise each takes half.
        """
        blur_px = max(diameter(frame.lesions[0] & frame.lesions[1]) / 80, 1)
        labs = np.array([to_lab(image, blur_px) for image in frame.alike()])
        lesions = _with_changed_pigment(frame.lesions, regions)
        if drawn is not None:
            lesions[drawn] = frame.lesions[drawn]
        guide = cls.of(lesions, frame.in_view)
        found = guide.found
        colours = np.array([along_rays(lab, guide.centre, cv2.BORDER_REPLICATE) for lab in labs])
        seen = seen_along_rays(frame.in_view, guide.centre) * along_rays(~appearance.marks, guide.centre)

        edge_moved = follow_edge(colours, seen, found)
        floor = np.clip(DIFFERENCE_SHARE * appearance.contrast, *DIFFERENCE_RANGE)
        trust_in_masks = really_differ(colours, seen, found, edge_moved, floor)
        by_masks = trust_in_masks * (np.log(found[1] / found[0]) - edge_moved)
        moved = edge_moved + by_masks
        if drawn is None:
            radii = np.sqrt(found.prod(axis=0)) * np.exp(np.outer([-0.5, 0.5], moved))
        else:
            radii = found[drawn] * np.exp(np.outer([-drawn, 1 - drawn], moved))

        core_moves = [np.median(follow_edge(colours, seen, found * share)) for share in CORE_SHARES]
        return replace(
            guide,
            radii=radii,
            contrast=appearance.contrast,
            core_moved=float(max(core_moves, key=abs)),
            left_to_masks=float(np.abs(by_masks).mean()),
        )

    def swapped(self) -> Border:
        """The same with the visits in the other order."""
        return replace(
            self,
            covers=self.covers[::-1],
            found=self.found[::-1],
            radii=self.radii[::-1],
            inside=self.inside[::-1],
            core_moved=-self.core_moved,
        )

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
