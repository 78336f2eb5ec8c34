"""How far the colour profile across a lesion's border moved, ray by ray."""

import numpy as np
from numba import njit

from skinrepro.change.rays import RAYS, STEP, samples_near, smoothed

# In steps along a ray.
INSIDE = 50  # the profile that is compared reaches so far into the lesion,
OUTSIDE = 30  # and so far into the skin
MOST_SHIFT = 70  # borders are followed up to a doubling of the radius

PULL_TO_MASKS = 2  # where the profiles fit any shift equally well, the masks' own move wins


@njit(cache=True, nogil=True, fastmath=True)
def _covariances(first: np.ndarray, second: np.ndarray, valid: np.ndarray, window: np.ndarray) -> np.ndarray:
    """For each ray and shift, the windowed covariance of the two profiles, and each one's variance: (3, rays, shifts).

    Each profile moves by half of the shift, so neither visit is favoured.
    """
    result = np.zeros((3, len(first), MOST_SHIFT + 1))
    sums = np.empty((2, 3))
    for ray, shift in np.ndindex(len(first), MOST_SHIFT + 1):
        total = 1e-3
        both = own = other = 0.0
        sums[:] = 0.0
        for n in range(len(window)):
            i = 2 * n + MOST_SHIFT - shift
            j = 2 * n + shift
            weight = window[n] * valid[ray, i] * valid[ray, j]
            total += weight
            for channel in range(3):
                a = np.float64(first[ray, i, channel])
                b = np.float64(second[ray, j, channel])
                both += weight * a * b
                own += weight * a * a
                other += weight * b * b
                sums[0, channel] += weight * a
                sums[1, channel] += weight * b
        for channel in range(3):  # take the means out
            a, b = sums[0, channel], sums[1, channel]
            both -= a * b / total
            own -= a * a / total
            other -= b * b / total
        result[0, ray, shift] = both
        result[1, ray, shift] = max(own, 0)
        result[2, ray, shift] = max(other, 0)
    return result


def follow_edge(colours: np.ndarray, seen: np.ndarray, found: np.ndarray) -> np.ndarray:
    """For each ray, the log of the factor by which the colour profile across the border moved out.

    Args:
        colours: (2, rays, steps, 3): both visits in CIELAB.
        seen: (rays, steps): 1 where both visits see the skin.
        found: (2, rays): the radii of the two masks, in pixels. They say where to look.
    """
    middle = smoothed(np.sqrt(found.prod(axis=0)), 1.5)
    reach = np.arange(-INSIDE - MOST_SHIFT // 2, OUTSIDE + MOST_SHIFT // 2 + 1)
    first = samples_near(colours[0], middle, reach)
    second = samples_near(colours[1], middle, reach)
    valid = samples_near(seen, middle, reach)

    window = np.hanning((INSIDE + OUTSIDE) // 2 + 3)[1:-1]
    shade = first.mean(axis=1, keepdims=True)  # taken out first, to keep the sums of squares small
    covariances = _covariances(first - shade, second - shade, valid, window)
    both, own, other = (smoothed(part, 2.5) for part in covariances)
    correlation = both / (np.sqrt(own * other) + 1e-3)

    half_shifts = np.arange(MOST_SHIFT + 1) - MOST_SHIFT // 2
    expected = smoothed(np.log(found[1] / found[0]), 6)
    cost = np.log(1.01 - correlation) + PULL_TO_MASKS * (2 * STEP * half_shifts - expected[:, None]) ** 2

    best = cost[:, 1:-1].argmin(axis=1) + 1
    left, least, right = (cost[np.arange(RAYS), best + side] for side in (-1, 0, 1))
    between = ((left - right) / (2 * (left - 2 * least + right) + 1e-6)).clip(-1, 1)  # the parabola's lowest point
    return 2 * STEP * (half_shifts[best] + between)


def really_differ(
    colours: np.ndarray, seen: np.ndarray, found: np.ndarray, moved: np.ndarray, floor: float
) -> np.ndarray:
    """For each ray, from 0 to 1: whether the pictures differ where the masks do, beyond what `moved` explains.

    Only a difference of the right sign counts: the visit with the larger mask must have more pigment there.

    Args:
        colours: As for `follow_edge`.
        seen: As for `follow_edge`.
        found: As for `follow_edge`.
        moved: What `follow_edge` gave.
        floor: The difference in CIELAB units up to which the answer is 0. At twice as much it is 1.
    """
    inner, outer = np.sort([found[0] * np.exp(moved), found[1]], axis=0)  # as radii in the second visit
    inner_before = inner * np.exp(-moved)
    offsets = np.arange(90)
    difference = samples_near(colours[1], inner, offsets) - samples_near(colours[0], inner_before, offsets)
    valid = samples_near(seen, inner, offsets) * samples_near(seen, inner_before, offsets)

    def mean_difference(where: np.ndarray, sigma_rays: float) -> np.ndarray:
        weight = (where * valid)[..., None]
        return smoothed((difference * weight).sum(axis=1), sigma_rays) / (smoothed(weight.sum(axis=1), sigma_rays) + 1)

    length = np.log(outer / inner)[:, None] / STEP
    disputed = offsets <= length
    skin_beyond = (offsets > length + 5) & (offsets < length + 25)
    excess = mean_difference(disputed, 2) - mean_difference(skin_beyond, 4)
    deeper = excess[:, 1] - excess[:, 0] > 0  # darker or redder in the second visit
    as_the_masks_say = deeper == (found[1] > found[0] * np.exp(moved))
    return (np.linalg.norm(excess, axis=1) / floor - 1).clip(0, 1) * as_the_masks_say
