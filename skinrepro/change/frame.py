"""Both visits in one frame and one colour balance."""

from dataclasses import dataclass

import cv2
import numpy as np

from skinrepro.change.visit import Visit
from skinrepro.imaging.filters import weighted_blur
from skinrepro.imaging.geometry import similarity, warp
from skinrepro.imaging.masks import box_of, grow

SIDE = 320
_CONTEXT = 0.5  # skin shown on each side of the lesions, as a share of their extent


@dataclass(frozen=True)
class SharedFrame:
    """A window on the first visit, around the lesion. Each array's first axis is the visit."""

    before_to_frame: np.ndarray
    images: np.ndarray  # the second is relit so that its skin has the colour of the first's
    lesions: np.ndarray  # as found in each visit alone
    in_view: np.ndarray  # (H, W): what both visits see

    @classmethod
    def of(cls, before: Visit, after: Visit, before_to_after: np.ndarray) -> "SharedFrame":
        after_to_before = np.linalg.inv(before_to_after)
        seen = before.in_view & warp(after.in_view, after_to_before, before.size)
        box, limit = box_of(before.lesion | warp(after.lesion, after_to_before, before.size)), box_of(seen)
        margin = max(_CONTEXT * (box[2:] - box[:2]).max(), max(before.size) / 10)
        start, end = np.maximum(box[:2] - margin, limit[:2]), np.minimum(box[2:] + margin, limit[2:])
        scale = SIDE / max(*(end - start), 1)
        width, height = ((end - start) * scale).astype(int).clip(16).tolist()
        to_frame, size = similarity(start, np.zeros(2), scale), (width, height)
        visits = [(before, to_frame), (after, to_frame @ after_to_before)]
        images = np.stack([warp(visit.image, move, size, repeat_edge=True) for visit, move in visits])
        lesions = np.stack([warp(visit.lesion, move, size) for visit, move in visits])
        in_view = warp(seen, to_frame, size)
        images[1] = _relit(images, in_view & ~grow(lesions[0] | lesions[1], 3), in_view)
        return cls(to_frame, images, lesions, in_view)

    def alike(self) -> list[np.ndarray]:
        """The two images with the lesions' cores matched in colour too, and with the same filling out of view.

        A border should not move because one camera has more contrast.
        """
        images = self.images.astype(np.float32)
        core, skin = self.lesions.all(0) & self.in_view, ~self.lesions.any(0) & self.in_view
        if min(core.sum(), skin.sum()) > 50:
            light, dark = (
                np.median(images[:, skin][:, ::5], axis=1),
                np.percentile(images[:, core][:, ::5], 35, axis=1),
            )
            depth = (light - dark).clip(0) + 8
            gains = (np.sqrt(depth.prod(0)) / depth).clip(0.6, 1.6)
            images = (images - light[:, None, None]) * gains[:, None, None] + light.mean(0)
        if not self.in_view.all():
            mean = images.mean(0).astype(np.float32)
            images[:, ~self.in_view] = weighted_blur(mean, self.in_view * 100.0, SIDE / 16)[~self.in_view]
        return list(images.clip(0, 255).astype(np.uint8))


def _relit(images: np.ndarray, skin: np.ndarray, in_view: np.ndarray) -> np.ndarray:
    """The second image times a tilted gain for each channel, fitted so that its skin matches the first's."""
    ys, xs = np.indices(skin.shape, np.float32) / SIDE - 0.5
    where = (skin if skin.mean() > 0.03 else in_view)[::4, ::4]
    if not where.any():
        return images[1]
    logs = np.log(images[:, ::4, ::4][:, where] + 5.0)
    terms, ratio = np.dstack([xs**0, xs, ys]), logs[0] - logs[1]
    some, fitted = terms[::4, ::4][where], np.median(ratio, axis=0)
    for _ in range(3):
        weighted = some.T / (1 + ((ratio - fitted) ** 2).sum(1) / 0.005)
        solution = np.linalg.solve(weighted @ some + np.diag([0, 0.01, 0.01]) * weighted[0].sum(), weighted @ ratio)
        fitted = some @ solution
    return cv2.convertScaleAbs(((images[1] + np.float32(5)) * np.exp(terms @ solution.astype(np.float32)) - 5).clip(0))
