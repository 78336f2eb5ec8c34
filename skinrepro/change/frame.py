"""Both visits in one frame and one colour balance."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from skinrepro.change.visit import Visit
from skinrepro.imaging.filters import weighted_blur
from skinrepro.imaging.geometry import similarity, warp, zoom_at
from skinrepro.imaging.masks import box_of, grow
from skinrepro.imaging.sizes import MIN_SIDE

SIDE = 320  # the frame's longer side, in pixels
CONTEXT = 0.7  # skin shown on each side of the lesions, as a share of their extent
DARK_LEVEL = 5.0  # added before a logarithm, which would otherwise magnify the noise in dark pixels
CEILING = 253  # of 255, with room for compression
SKIN_NEEDED = 0.03  # with a smaller share of skin in the frame, the lighting is fitted to everything
OUTLIER_LOG_RATIO = 0.005  # squared: skin that differs by more than about 7% counts for less


def well_within(view: np.ndarray, margin_px: float) -> np.ndarray:
    """The part of a mask that lies at least so far from its border, and from the picture's."""
    return grow(np.pad(view, 1), -margin_px)[1:-1, 1:-1]


def beyond_border(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance from a mask's border, in pixels: positive outside it, negative inside."""
    outside = cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, 3)
    inside = cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, 3)
    return (outside - inside).clip(-sum(mask.shape), sum(mask.shape))  # finite even if there is no border


@dataclass(frozen=True)
class SharedFrame:
    """A window on the first visit, around the lesion.

    Attributes:
        before_to_frame: 3×3, from the first visit at its working size.
        after_to_frame: 3×3, from the second.
        images: (2, H, W, 3) uint8. The second is relit so that its skin has the colour of the first's.
        lesions: (2, H, W) bool: as measured or, without a measurement, as found in each visit alone.
        with_margins: (2, H, W) bool: the lesions as found, with any paler surround.
        in_view: (H, W) bool: what both visits see.
        overexposed: (H, W) bool: where either visit has a channel at its ceiling, so that its colour is not true.
    """

    before_to_frame: np.ndarray
    after_to_frame: np.ndarray
    images: np.ndarray
    lesions: np.ndarray
    with_margins: np.ndarray
    in_view: np.ndarray
    overexposed: np.ndarray

    @classmethod
    def of(cls, before: Visit, after: Visit, before_to_after: np.ndarray) -> SharedFrame:
        """Lay two visits in one frame, given the transform between their working sizes."""
        after_to_before = np.linalg.inv(before_to_after)
        seen = before.in_view & warp(after.in_view, after_to_before, before.size)
        box = box_of(before.with_margin | warp(after.with_margin, after_to_before, before.size))
        limit = box_of(seen)
        margin = max(CONTEXT * (box[2:] - box[:2]).max(), max(before.size) / 10)
        start = np.maximum(box[:2] - margin, limit[:2])
        end = np.minimum(box[2:] + margin, limit[2:])

        scale = SIDE / max(*(end - start), 1)
        width, height = ((end - start) * scale).astype(int).clip(MIN_SIDE).tolist()
        size = width, height
        before_to_frame = similarity(start, np.zeros(2), scale)
        after_to_frame = before_to_frame @ after_to_before
        placed = [(before, before_to_frame), (after, after_to_frame)]
        images = np.stack([warp(visit.image, to_frame, size, repeat_edge=True) for visit, to_frame in placed])
        lesions = np.stack([warp(visit.lesion, to_frame, size) for visit, to_frame in placed])
        with_margins = np.stack([warp(visit.with_margin, to_frame, size) for visit, to_frame in placed])
        in_view = warp(seen, before_to_frame, size)

        overexposed = np.maximum.reduce([*cv2.split(images[0]), *cv2.split(images[1])]) >= CEILING
        skin = in_view & ~grow(with_margins[0] | with_margins[1], 3)
        images[1] = _relit(images, skin if skin.mean() > SKIN_NEEDED else in_view)
        return cls(before_to_frame, after_to_frame, images, lesions, with_margins, in_view, overexposed)

    @property
    def enlargement(self) -> float:
        """How many of the frame's pixels one pixel of the coarser visit spans."""
        return max(zoom_at(to_frame, np.zeros(2)) for to_frame in (self.before_to_frame, self.after_to_frame))

    def swapped(self) -> SharedFrame:
        """The same window with the visits in the other order."""
        return replace(
            self,
            before_to_frame=self.after_to_frame,
            after_to_frame=self.before_to_frame,
            images=self.images[::-1],
            lesions=self.lesions[::-1],
            with_margins=self.with_margins[::-1],
        )

    def lesion_in(self, visit: Visit, number: int) -> np.ndarray:
        """The lesion of visit 0 or 1, taken back to that visit. Outside the shared view it stays as it was found."""
        frame_to_visit = np.linalg.inv((self.before_to_frame, self.after_to_frame)[number])
        shared = warp(grow(self.in_view, -1), frame_to_visit, visit.size)
        return np.where(shared, warp(self.lesions[number], frame_to_visit, visit.size), visit.lesion)

    def alike(self) -> list[np.ndarray]:
        """The two images with the lesions' cores matched in colour too, and with the same filling out of view.

        A border should not move because one camera has more contrast.
        """
        images = self.images.astype(np.float32)
        core = self.lesions.all(axis=0) & self.in_view
        skin = ~self.lesions.any(axis=0) & self.in_view
        if min(core.sum(), skin.sum()) > 50:
            light = np.median(images[:, skin][:, ::5], axis=1)
            dark = np.percentile(images[:, core][:, ::5], 35, axis=1)
            depth = (light - dark).clip(0) + 8  # the floor keeps a faint lesion from setting a wild gain
            gains = (np.sqrt(depth.prod(axis=0)) / depth).clip(0.6, 1.6)
            images = (images - light[:, None, None]) * gains[:, None, None] + light.mean(axis=0)
        if not self.in_view.all():
            mean = images.mean(axis=0).astype(np.float32)
            filling = weighted_blur(mean, self.in_view * 100.0, SIDE / 16)
            images[:, ~self.in_view] = filling[~self.in_view]
        return list(images.clip(0, 255).astype(np.uint8))


def _relit(images: np.ndarray, skin: np.ndarray) -> np.ndarray:
    """The second image times a tilted gain for each channel, fitted so that its skin matches the first's."""
    sampled = skin[::4, ::4]
    if not sampled.any():
        return images[1]
    ys, xs = np.indices(skin.shape, np.float32) / SIDE - 0.5
    plane = np.dstack([np.ones_like(xs), xs, ys])
    terms = plane[::4, ::4][sampled]
    logs = np.log(images[:, ::4, ::4][:, sampled] + DARK_LEVEL)
    ratio = logs[0] - logs[1]

    fitted = np.median(ratio, axis=0)
    for _ in range(3):  # reweighted least squares, so that hair and new spots do not tilt the light
        weighted = terms.T / (1 + ((ratio - fitted) ** 2).sum(axis=1) / OUTLIER_LOG_RATIO)
        against_tilt = np.diag([0, 0.01, 0.01]) * weighted[0].sum()
        solution = np.linalg.solve(weighted @ terms + against_tilt, weighted @ ratio)
        fitted = terms @ solution
    gain = np.exp(plane @ solution.astype(np.float32))
    return cv2.convertScaleAbs(((images[1] + np.float32(DARK_LEVEL)) * gain - DARK_LEVEL).clip(0))
